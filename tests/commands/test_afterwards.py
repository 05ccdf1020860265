"""What is asked and said once a command has run, where nothing could be foreseen of it."""

import pytest

from house_lsp.gate.review import unreviewed
from house_lsp.gate.sessions.news import take_news

MINE = "\n\ndef mine():\n    return 3\n"


def asked(ws):
    return [(question.reason, question.paths) for question in ws.pending()]


@pytest.mark.parametrize("command", ["git checkout -- app.py", "git show HEAD:app.py > app.py", "rm app.py"])
def test_a_discard_of_the_persons_lines_is_asked_about_though_their_file_is_named(ws, start, command):
    agent = start()
    whole = ws.write("app.py", ws.read("app.py") + MINE).read_text()
    agent.runs(command)
    (question,) = ws.pending()
    assert (question.reason, "app.py loses 2 lines that you wrote" in question.message) == ("discards", True)
    assert "It destroyed work that isn't yours" in take_news(ws.house, agent.id)[0]
    ws.deny(question.id)
    assert ws.read("app.py") == whole
    assert agent.edit("app.py", "return 1", "return 10").state == "landed"


def test_editing_or_moving_the_persons_lines_is_no_discard(ws, start):
    agent = start("Fix app.py, and move it to main.py")
    ws.write("app.py", ws.read("app.py") + MINE)
    agent.runs("sed -i s/3/4/ app.py && git commit -qam x && echo y = 1 >> app.py")
    agent.runs("mv app.py main.py")
    assert asked(ws) == []


def test_an_agent_may_take_back_its_own_work(ws, start):
    agent = start("Tidy up")
    agent.runs("echo x = 1 > scratch.py")
    ws.approve(agent.edit("src/util.py", "x = 1", "x = 2").question, "once")
    agent.runs("git checkout -q -- . && git clean -fq")
    assert (asked(ws), ws.sh("git status --short")) == ([], "")


def test_a_commit_of_the_persons_that_is_now_on_no_branch_is_asked_about(ws, start):
    agent = start()
    ws.write("app.py", ws.read("app.py") + MINE)
    ws.sh("git commit -qam mine")
    agent.runs("git commit -q --amend -m reworded")
    assert asked(ws) == []
    commit = ws.sh("git rev-parse --short=12 HEAD").strip()
    agent.runs("git reset -q --hard HEAD~1")
    (question,) = ws.pending()
    assert (
        f"2 lines that you wrote in a commit that is now on no branch (`git branch rescued {commit}`"
        in question.message
    )
    ws.deny(question.id)
    assert ws.read("app.py").endswith(MINE)


def test_a_file_that_is_first_ignored_and_then_deleted_is_asked_about_and_restored(ws, start):
    ws.write("drafts/idea.py", "x = 1\n")
    agent = start("Tidy up .gitignore")
    agent.runs("echo drafts/ >> .gitignore")
    agent.runs("git clean -qfdX")
    assert asked(ws) == [("discards", ["drafts/idea.py"])]
    ws.deny(ws.pending()[0].id)
    assert ws.read("drafts/idea.py") == "x = 1\n"


def test_under_trust_by_task_an_unnamed_change_waits_for_the_review_and_a_banned_one_asks(ws, start):
    ws.write("house.toml", '[gate]\ntrust = "task"\n')
    start().runs("sed -i s/1/2/ src/*.py")
    assert asked(ws) == [("excluded", ["src/constants.py"])]
    assert [(file.path, file.reasons) for file in unreviewed.files(ws.house)] == [("src/util.py", {"deferred"})]


def test_the_agent_is_told_to_restore_a_banned_file_and_doing_so_ends_the_question(ws, start):
    agent = start()
    agent.runs("sed -i s/1/2/ src/constants.py")
    (told,) = take_news(ws.house, agent.id)
    assert "Off limits to you: src/constants.py. Restore what was there, or ask the person" in told
    assert agent.foresees("git checkout src/constants.py") == []
    agent.runs("git checkout -q src/constants.py")
    assert (asked(ws), take_news(ws.house, agent.id)) == ([], [])


def test_an_edit_that_restores_a_banned_file_is_not_asked_about_and_leaves_nothing_to_undo(ws, start):
    agent = start()
    agent.runs("sed -i s/1/2/ src/constants.py")
    ws.deny(agent.edit("src/constants.py", "2", "3").question)

    assert agent.edit("src/constants.py", "2", "1").state == "landed"

    assert (asked(ws), unreviewed.files(ws.house)) == ([], [])
    assert ws.json("blame", "src/constants.py")["lines"][0]["by"] == "person"
    ws.cli("undo", "--prompt", "1", "--yes")
    assert ws.read("src/constants.py") == "LIMIT = 1\n"
    assert agent.reasons(agent.edit("src/constants.py", "1", "2")) == ["excluded"]


def test_a_no_reverts_the_files_that_the_agent_has_not_restored_yet(ws, start):
    agent = start("Fix app.py. Don't touch src/")
    agent.runs("sed -i s/1/2/ src/*.py")
    agent.edit("src/constants.py", "2", "1")

    assert ws.deny(ws.pending()[0].id).message == "Reverted src/util.py."

    assert (asked(ws), unreviewed.files(ws.house)) == ([], [])
    ws.cli("undo", "--prompt", "1", "--yes")
    assert ws.sh("git status --short") == ""


def test_a_change_in_question_that_leaves_the_files_is_in_the_review_once_it_is_back(ws, start):
    start().runs("sed -i s/1/2/ src/constants.py")
    ws.sh("git stash -q")
    assert (asked(ws), unreviewed.files(ws.house), ws.json("status")["unreviewed"]) == ([], [], 0)

    ws.sh("git stash pop -q")

    assert [file.path for file in unreviewed.files(ws.house)] == ["src/constants.py"]


@pytest.mark.parametrize(
    ("comments", "reasons"),
    [
        (["Why?"], ["excluded"]),
        (["Why did you change this? Who changed it?"], ["excluded"]),
        (["Make it 3"], ["named"]),
        (["Why did you change this? Make it 3."], ["named"]),
        (["Make it 3", "why?"], ["named"]),
    ],
)
def test_a_comment_that_only_asks_why_leaves_a_ban_in_force(ws, start, comments, reasons):
    agent = start()
    agent.runs("sed -i s/1/2/ src/constants.py")
    for text in comments:
        ws.cli("comment", "src/constants.py:1", text)

    assert agent.reasons(agent.edit("src/constants.py", "2", "3")) == reasons


def test_a_new_file_of_the_persons_is_seen_to_go_whatever_its_name(ws, start):
    ws.write("my notes.py", "x = 1\n")
    agent = start()
    assert agent.foresees("rm my*") == [("discards", "discard 1 line that you wrote in my notes.py")]
    agent.runs("rm my*")
    assert asked(ws) == [("discards", ["my notes.py"])]
