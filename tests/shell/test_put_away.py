"""An edit that leaves the files before its own command ends, in a stash or in a commit on another branch."""

import pytest

from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from tests.review.helpers import TEXT, by_hand, shown

EDIT = "sed -i 's/line 05/edited/' a.txt"
ON_A_BRANCH = "git switch -qc topic && {} && git add -A && git commit -qm work && git switch -q main"
WAYS = [
    ("{} && git stash -u", "git stash pop"),
    ("{} && git stash -u && git switch -qc other", "git stash apply"),
    (ON_A_BRANCH, "git merge topic"),
    (ON_A_BRANCH, "git switch topic"),
    (ON_A_BRANCH, "git merge --squash topic && git commit -m squashed"),
    ("{} && git add -A && git commit -qm work && git branch topic && git reset --hard HEAD^", "git cherry-pick topic"),
]
ways = pytest.mark.parametrize(("away", "back"), WAYS)


@pytest.fixture(autouse=True)
def repository(ws):
    ws.write("a.txt", TEXT)
    ws.commit()


@pytest.fixture
def agent(ws):
    return ws.session("Fix a.txt")


@ways
@pytest.mark.parametrize("by_agent", [True, False])
def test_it_is_in_the_review_once_it_is_in_the_files(ws, watch, agent, away, back, by_agent):
    assert watch(agent, away.format(f"{EDIT} && sed -i '/line 10/d' a.txt && echo new > new.txt")) == []
    assert shown(ws) == {}

    watch(agent, back) if by_agent else ws.sh(back.replace("git commit", "true"))

    assert shown(ws) == {"a.txt": [("line 05", "edited"), ("line 10", "")], "new.txt": [("", "new")]}
    assert ws.pending() == []
    undo_selection(ws.house, Selection(session=agent.id), "test")
    assert ws.read("a.txt") == TEXT


@ways
def test_the_persons_uncommitted_line_that_goes_with_it_stays_theirs(ws, watch, agent, away, back):
    by_hand(ws, "a.txt", "line 15", "mine")
    watch(agent, away.format(EDIT))
    assert ws.pending() == []
    watch(agent, back)

    assert shown(ws) == {"a.txt": [("line 05", "edited")]}


@ways
def test_the_agents_earlier_edit_that_goes_with_it_still_waits(ws, watch, agent, away, back):
    agent.edit("a.txt", "line 15", "earlier")
    watch(agent, away.format(EDIT))
    watch(agent, back)

    assert shown(ws) == {"a.txt": [("line 05", "edited"), ("line 15", "earlier")]}


@pytest.mark.parametrize("restoring", ["pop", "apply"])
def test_the_persons_line_that_is_set_aside_meanwhile_stays_theirs(ws, watch, agent, restoring):
    by_hand(ws, "a.txt", "line 15", "mine")
    watch(agent, f"git stash && {ON_A_BRANCH.format(EDIT)} && git stash {restoring}")
    assert (shown(ws), ws.pending()) == ({}, [])

    ws.sh("git commit -qam mine && git merge topic")

    assert shown(ws) == {"a.txt": [("line 05", "edited")]}


def test_the_persons_line_that_is_thrown_away_first_is_asked_about(ws, watch, agent):
    by_hand(ws, "a.txt", "line 15", "mine")
    watch(agent, f"git checkout . && {ON_A_BRANCH.format(EDIT)}")

    assert [question.reason for question in ws.pending()] == ["discards"]


@pytest.mark.parametrize(
    ("before", "command"),
    [
        ("git stash", "git stash pop && git stash"),
        ("git stash", ON_A_BRANCH.format("git stash apply")),
        ("echo '*.o' > .git/info/exclude && echo built > a.o", "git stash --all"),
    ],
)
def test_the_persons_work_that_is_only_put_away_is_no_edit(ws, watch, agent, before, command):
    by_hand(ws, "a.txt", "line 15", "mine")
    ws.sh(before)
    watch(agent, command)

    assert not ws.facts("session.trial_run_recorded")


def test_a_line_that_is_deleted_on_another_branch_waits_only_there(ws, watch, agent):
    ws.sh(ON_A_BRANCH.format("sed -i 's/line 10/&\\nonly on the topic/' a.txt"))
    watch(agent, "git switch topic && sed -i /only/d a.txt && git commit -am work && git switch main")
    assert shown(ws) == {}

    ws.sh("git switch topic")

    assert shown(ws) == {"a.txt": [("only on the topic", "")]}


@ways
def test_one_that_needs_a_yes_is_asked_about_when_a_command_brings_it_back(ws, watch, away, back):
    agent = ws.session("Fix the bug, but don't touch a.txt")
    (line,) = watch(agent, away.format(EDIT))
    assert line.startswith("a.txt was edited by a command")
    assert ws.pending() == []

    watch(agent, back)

    (question,) = ws.pending()
    ws.deny(question.id)
    assert (ws.read("a.txt"), shown(ws)) == (TEXT, {})


def test_after_a_yes_it_comes_and_goes_with_no_question(ws, watch):
    agent = ws.session("Fix the bug, but don't touch a.txt")
    for command in (f"{EDIT} && git stash", "git stash pop"):
        watch(agent, command)
    ws.approve(ws.pending()[0].id)

    assert watch(agent, "git stash") + watch(agent, "git stash pop") == []
    assert shown(ws) == {}


def test_it_has_the_line_ends_that_git_gives_the_file(ws, watch, agent):
    ws.sh("echo '*.txt eol=crlf' > .gitattributes && git add -A && git commit -qm crlf && rm a.txt && git checkout .")
    watch(agent, f"{EDIT} && git stash")
    watch(agent, "git stash pop")

    assert shown(ws) == {"a.txt": [("line 05", "edited")]}
    undo_selection(ws.house, Selection(session=agent.id), "test")
    assert ws.read("a.txt") == TEXT.replace("\n", "\r\n")


@ways
def test_the_persons_stash_that_is_popped_and_goes_with_it_stays_theirs(ws, watch, agent, away, back):
    by_hand(ws, "a.txt", "line 15", "mine")
    ws.sh("git stash")
    watch(agent, away.format(f"git stash pop && {EDIT}"))
    assert ws.pending() == []
    watch(agent, back)

    assert shown(ws) == {"a.txt": [("line 05", "edited")]}
