"""Held changes that are amended or merged, a command's change file by file, comments, and the mode."""

import os

import pytest

from house_lsp import limits
from house_lsp.errors import CallError, StaleError
from house_lsp.gate.commands.shell import Shell
from house_lsp.gate.review import comments
from house_lsp.gate.sessions.news import take_news
from tests.review.helpers import TEXT, by_hand, shown
from tests.support.workspace import call


@pytest.fixture
def asking(ws, agent):
    return ws.session()


def test_two_held_edits_far_apart_both_land_beside_the_persons_save(ws, asking):
    first, second = asking.edit("a.txt", "line 02", "two"), asking.edit("a.txt", "line 18", "eighteen")
    by_hand(ws, "a.txt", "line 10", "mine")
    ws.approve(first.question)
    landed = ws.approve(second.question)
    assert ws.read("a.txt") == TEXT.replace("line 02", "two").replace("line 18", "eighteen").replace("line 10", "mine")
    assert not shown(ws)
    ws.cli("undo", landed.trial)
    assert ws.read("a.txt") == TEXT.replace("line 02", "two").replace("line 10", "mine")


@pytest.mark.parametrize("then", ["mine", "two"])
def test_a_held_edit_is_stale_once_its_own_lines_change(ws, asking, then):
    held = asking.edit("a.txt", "line 02", "two")
    by_hand(ws, "a.txt", "line 02", then)
    assert ws.json("show", held.question)["state"] == "stale"
    assert ws.json("show", held.trial)["state"] == "stale"


@pytest.mark.parametrize("how", ["--with", "--edit"])
def test_the_persons_version_lands_and_the_agent_sees_how_it_differs(ws, asking, how, tmp_path, monkeypatch):
    held = asking.edit("a.txt", "line 02", "two")
    (tmp_path / "mine").write_text(TEXT.replace("line 02", "TWO"))
    monkeypatch.setenv("VISUAL", "sed -i s/two/TWO/")
    done = ws.json("approve", held.question, how, *([tmp_path / "mine"] if how == "--with" else []))
    assert (done["outcome"], ws.read("a.txt"), shown(ws)) == ("landed", TEXT.replace("line 02", "TWO"), {})
    assert "-two\n+TWO" in take_news(ws.house, asking.id)[0]


def test_a_failed_editor_approves_nothing_and_typing_that_cannot_land_is_kept(ws, asking, monkeypatch):
    held = asking.edit("a.txt", "line 02", "two")
    monkeypatch.setenv("VISUAL", "false")
    assert (ws.cli("approve", held.question, "--edit").returncode, len(ws.pending())) == (1, 1)
    monkeypatch.setenv("VISUAL", "sed -i 's/line 02/theirs/; s/two/typed/' a.txt")
    kept = ws.cli("approve", held.question, "--edit").stderr.rpartition("kept in ")[2].strip().rstrip(".")
    with open(kept) as file:
        assert "typed" in file.read()


def test_a_commands_change_is_kept_and_reverted_file_by_file_sparing_a_later_edit(ws, agent):
    ws.write("c.txt", TEXT)
    ws.run_in_place("sed -i s/'line 02'/two/ a.txt b.txt c.txt")
    by_hand(ws, "a.txt", "line 15", "mine")
    by_hand(ws, "b.txt", "two", "mine")
    with pytest.raises(StaleError, match=r"b\.txt.*--path"):
        ws.deny(ws.pending()[0].id)
    assert ws.json("approve", ws.pending()[0].id, "--path", "b.txt")["paths"] == ["b.txt"]
    assert ws.json("deny", ws.pending()[0].id, "--path", "a.txt")["outcome"] == "reverted"
    assert (ws.read("a.txt"), ws.read("b.txt")) == (TEXT.replace("line 15", "mine"), TEXT.replace("line 02", "mine"))
    assert ([question.paths for question in ws.pending()], "two" in ws.read("c.txt")) == ([["c.txt"]], True)


def test_a_comment_reaches_the_last_agent_once_with_its_lines_and_names_the_file(ws, agent, asking):
    ws.approve(asking.edit("a.txt", "line 09", "nine").question, "once")
    take_news(ws.house, asking.id)
    assert ws.json("comment", "a.txt:9", "use digits, as b.txt does")["session"] == asking.id
    assert [left.delivered for left in comments.recent(ws.house)] == [False]
    (news,) = take_news(ws.house, asking.id)
    assert "a.txt:9: use digits, as b.txt does\n  6: line 06\n  7: line 07\n  8: line 08\n> 9: nine\n" in news
    assert ([left.delivered for left in comments.recent(ws.house)], take_news(ws.house, asking.id)) == ([True], [])
    assert asking.reasons(asking.edit("a.txt", "nine", "9")) == ["named"]
    assert asking.edit("b.txt", "line 09", "9").state == "held"
    assert "nobody to tell" in ws.cli("comment", "b.txt", "why?").stderr


def test_comments_that_one_notice_cannot_hold_come_with_the_next(ws, agent):
    agent.edit("a.txt", "line 09", "nine")
    for letter in "xy":
        comments.comment(ws.house, "a.txt", None, letter * limits.COMMENT_CHARACTERS, "test")
    assert [[said[-1] for said in take_news(ws.house, agent.id)] for _ in range(3)] == [["x"], ["y"], []]


def test_the_mode_is_the_flag_else_the_variable_else_the_stored_one_else_the_files(ws, monkeypatch):
    def ran(*options):
        ws.cli("run", "look", "--script", ws.script("done"), *options)
        return ws.facts("session.invoked")[-1].data["mode"]

    ws.write("house.toml", '[agent]\nmode = "ask"\n')
    assert (ws.json("mode"), ws.json("mode", "review"), ran()) == ({"mode": "ask"}, {"mode": "review"}, "review")
    monkeypatch.setenv("HOUSE_MODE", "auto")
    assert (ran(), ran("--mode", "ask")) == ("auto", "ask")
    monkeypatch.delenv("HOUSE_MODE")
    assert ws.json("mode", "--reset") == {"mode": "ask"}


def test_in_the_mode_review_a_run_edits_unnamed_files_and_ends_with_what_waits(ws, agent, sandbox):
    steps = (
        call("edit", path="a.txt", pairs=[{"find": "line 01", "replace": "one"}]),
        call("run", command="date >> b.txt"),
    )
    done = ws.cli("run", "tidy", "--mode", "review", "--script", ws.script(*steps, call("make", path="c.txt"), "done"))
    assert done.returncode == 0
    assert "This prompt changed 3 files (2 not named in your prompts). Run `house diff`." in done.stderr


def test_in_the_mode_review_all_else_that_asks_still_asks(ws, agent):
    ws.write(".env", "A=1\n")
    agent.prompt("don't touch a.txt")
    outcomes = agent.edit(".env", "1", "2"), agent.edit("a.txt", "line 01", "one"), agent.delete("b.txt")
    assert [(outcome.state, *agent.reasons(outcome)) for outcome in outcomes] == [
        ("held", "protected"),
        ("held", "excluded"),
        ("held", "target_not_named"),
    ]


def test_the_built_in_agents_shell_is_held_to_the_same_list(ws, agent):
    with pytest.raises(CallError, match="Only the person"):
        Shell(ws.house, True, os.fspath).question_before(agent.id, "house keep --all")
