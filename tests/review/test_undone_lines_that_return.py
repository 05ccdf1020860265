"""Git brings undone lines back, with a branch, a checkout or a stash. They wait for review again."""

import pytest

from house_lsp.gate.review.catching_up.hand_changes import take_news
from house_lsp.gate.review.selection import EVERYTHING, Selection
from house_lsp.gate.review.undoing.undo import can_redo, undo_selection
from tests.review.helpers import TEXT, by_hand, ids, shown

COMMIT = "git add -A && git commit -qm work"
TEN = {"a.txt": [("line 10", "ten")]}


def undo_on_a_new_branch(ws, agent):
    ws.run_in_place(COMMIT, agent)
    ws.sh("git switch -qc try")
    undo_selection(ws.house, EVERYTHING, "test")


@pytest.mark.parametrize("leaving", ["git checkout -qf main", f"{COMMIT} && git switch -q main"])
def test_lines_that_were_undone_on_another_branch_wait_on_their_own(ws, agent, leaving):
    agent.edit("a.txt", "line 10", "ten")
    undo_on_a_new_branch(ws, agent)
    ws.sh(leaving)

    assert shown(ws) == TEN
    undo_selection(ws.house, Selection(session=agent.id), "test")
    assert ws.read("a.txt") == TEXT


@pytest.mark.parametrize("command", ["sed -i '/line 10/d' a.txt", "rm a.txt", "mv a.txt c.txt", "echo new > c.txt"])
def test_so_does_every_kind_of_change_and_it_stays_out_of_the_branch_that_undid_it(ws, agent, command):
    agent.say("Change, move or delete a.txt")
    ws.run_in_place(command, agent)
    waiting = shown(ws)
    assert ws.pending() == []
    undo_on_a_new_branch(ws, agent)
    ws.sh(f"{COMMIT} && git switch -q main")

    assert shown(ws) == waiting != {}
    ws.sh("git switch -q try")
    assert shown(ws) == {}
    ws.sh("git switch -q main")
    assert shown(ws) == waiting


def test_the_agent_may_be_the_first_to_touch_the_file_there(ws, agent):
    agent.edit("a.txt", "line 10", "ten")
    undo_on_a_new_branch(ws, agent)
    ws.sh("git checkout -qf main")
    agent.edit("a.txt", "line 15", "fifteen")

    assert shown(ws) == {"a.txt": [("line 10", "ten"), ("line 15", "fifteen")]}


@pytest.mark.parametrize("command", ["sed -i '/topic/d' a.txt", "rm topic.txt"])
def test_a_branch_that_never_had_the_deleted_lines_takes_back_no_undo(ws, agent, command):
    ws.sh("git switch -qc topic")
    by_hand(ws, "a.txt", "line 10\n", "line 10\nonly on the topic\n")
    ws.write("topic.txt", "only on the topic\n")
    ws.sh(COMMIT)
    ws.run_in_place(command, agent)
    undo_selection(ws.house, Selection(session=agent.id), "test")
    ws.sh("git switch -q main")

    assert shown(ws) == {}
    assert can_redo(ws.house)
    assert len(take_news(ws.house, agent.id)) == 1


@pytest.mark.parametrize("returning", ["git checkout -q -- a.txt", "git stash -q", "git reset -q --hard"])
def test_git_may_bring_back_only_the_small_part_that_was_committed(ws, agent, returning):
    agent.edit("a.txt", "line 10", "ten")
    ws.run_in_place(COMMIT, agent)
    agent.edit("a.txt", "line 15", "one\ntwo\nthree\nfour\nfive")
    undo_selection(ws.house, EVERYTHING, "test")
    ws.sh(returning)

    assert shown(ws) == TEN


def test_a_stash_may_have_a_copy_of_the_undone_lines(ws, agent):
    agent.edit("a.txt", "line 10", "ten")
    ws.sh("git stash -q && git stash apply -q")
    undo_selection(ws.house, EVERYTHING, "test")
    ws.sh("git stash pop -q")

    assert shown(ws) == TEN


@pytest.mark.parametrize("by_hunk", [False, True])
def test_an_undo_leaves_a_stashed_change_for_when_it_is_back(ws, agent, by_hunk):
    agent.edit("a.txt", "line 10", "ten")
    ws.sh("git stash -q")
    agent.edit("a.txt", "line 11", "eleven")
    undo_selection(ws.house, Selection(hunks=ids(ws, "a.txt")) if by_hunk else Selection(session=agent.id), "test")
    ws.sh("git stash pop -q")

    assert shown(ws) == TEN


def test_redo_says_so_if_the_lines_are_back_already(ws, agent):
    agent.edit("b.txt", "line 01", "one")
    undo_selection(ws.house, EVERYTHING, "test")
    agent.edit("a.txt", "line 10", "ten")
    undo_on_a_new_branch(ws, agent)
    ws.sh("git checkout -qf main")

    assert "back in the files already" in ws.cli("redo").stderr
    assert shown(ws) == TEN


def test_undoing_a_hunk_brings_back_no_neighbour_that_was_formatted_and_then_deleted_by_hand(ws, agent):
    ws.write("a.py", "one = 'a'\ntwo = 'b'\nthree = 3\n")
    agent.edit("a.py", "one = 'a'", 'one = "a"')
    agent.edit("a.py", "two = 'b'", 'two = "b"\nnew = 0')
    agent.edit("a.py", "three = 3", "three = 33")
    by_hand(ws, "a.py", 'two = "b"\n', "")
    undo_selection(ws.house, EVERYTHING, "test")

    assert ws.read("a.py") == "one = 'a'\nthree = 3\n"
