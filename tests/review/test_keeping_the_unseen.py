"""A keep takes in only what was shown. Lines that were out of the files at the time wait when they come back."""

import time

import pytest

from house_lsp.gate.review import absent, unreviewed
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import EVERYTHING, Selection
from tests.review.helpers import TEXT, by_hand, ids, shown

FIVE = {"a.txt": [("line 05", "five")]}
KEEPS = {
    "hunk": lambda ws, agent: keep(ws.house, Selection(hunks=ids(ws, "a.txt")), "test"),
    "all": lambda ws, agent: keep(ws.house, EVERYTHING, "test"),
    "session": lambda ws, agent: keep(ws.house, Selection(session=agent.id), "test"),
    "house commit": lambda ws, agent: ws.cli("commit", "-m", "work").check_returncode(),
    "git commit": lambda ws, agent: ws.sh("git commit -qam work"),
}


@pytest.mark.parametrize("keeping", KEEPS)
@pytest.mark.parametrize("later_line", ["line 06", "line 15"])
def test_a_stashed_change_waits_after_a_later_one_is_kept(ws, agent, keeping, later_line):
    agent.edit("a.txt", "line 05", "five")
    ws.sh("git stash -q")
    agent.edit("a.txt", later_line, "later")
    KEEPS[keeping](ws, agent)
    assert shown(ws) == {}

    by_hand(ws, "a.txt", "line 05", "five")  # as a pop does, once any conflict is resolved

    assert shown(ws) == FIVE


@pytest.mark.parametrize(
    ("edits", "hunk"),
    [
        ([("line 05\n", "")], ("line 05", "")),
        ([("line 05\n", "line 05\nnew\n")], ("", "new")),
        ([("line 05", "first"), ("first", "second"), ("second", "third")], ("line 05", "third")),
        ([("line 05", "first"), ("first\n", "")], ("line 05", "")),
    ],
)
def test_what_comes_back_from_a_patch_is_shown_whole(ws, agent, edits, hunk):
    for old, new in edits:
        agent.edit("a.txt", old, new)
    ws.sh("git diff > ../saved.patch && git checkout -q a.txt")
    agent.edit("a.txt", "line 15", "fifteen")
    keep(ws.house, EVERYTHING, "test")

    ws.sh("git apply ../saved.patch")

    assert shown(ws) == {"a.txt": [hunk]}


def test_a_stashed_change_waits_in_a_file_that_showed_nothing(ws, agent):
    agent.edit("a.txt", "line 05", "five")
    ws.sh("git stash -q")
    agent.edit("a.txt", "line 15", "fifteen")
    agent.edit("a.txt", "fifteen", "line 15")
    agent.edit("b.txt", "line 01", "one")
    keep(ws.house, EVERYTHING, "test")

    ws.sh("git stash pop -q")

    assert shown(ws) == FIVE


def test_the_stashed_half_of_a_change_waits_after_the_other_half_is_committed(ws, agent):
    agent.implement("a.txt", TEXT.replace("line 05", "five").replace("line 15", "fifteen"))
    ws.sh("printf 'n\\ny\\n' | git add -p && git commit -qm half && git stash -q")
    assert shown(ws) == {}

    ws.sh("git stash pop -q")

    assert shown(ws) == FIVE


def test_a_stashed_file_and_a_stashed_mode_wait_after_their_session_is_kept(ws, agent):
    agent.make("new.txt", "new\n")
    ws.run_in_place("chmod +x b.txt", agent)
    ws.sh("git stash -qu")
    agent.edit("a.txt", "line 15", "fifteen")
    keep(ws.house, Selection(session=agent.id), "test")

    ws.sh("git stash pop -q")

    assert sorted(shown(ws)) == ["b.txt", "new.txt"]


def test_a_keep_is_a_yes_to_a_file_though_the_person_deleted_one_of_the_lines(ws, agent):
    agent.edit("a.txt", "line 05", "one\ntwo\nthree")
    by_hand(ws, "a.txt", "two\n", "")
    keep(ws.house, EVERYTHING, "test")

    assert shown(ws) == {}
    assert [fact.data["deferred"] for fact in ws.facts("session.reviewed")] == [["a.txt"]]


@pytest.mark.parametrize("long_after", ["in days", "in changes"])
@pytest.mark.parametrize(
    ("taking_out", "still_read"),
    [
        ("git checkout -q a.txt && rm new.txt", []),
        ("git stash -qu && git stash drop -q", []),
        ("git stash -qu", ["a.txt", "new.txt"]),
    ],
)
def test_a_change_that_is_long_gone_is_read_no_more_unless_git_has_it(
    ws, agent, monkeypatch, long_after, taking_out, still_read
):
    agent.edit("a.txt", "line 05", "five")
    agent.make("new.txt", "new\n")
    ws.sh(taking_out)
    agent.edit("a.txt", "line 15", "fifteen")
    agent.make("new.txt", "another\n")
    if long_after == "in days":
        next_year = time.time() + 365 * 86_400
        monkeypatch.setattr(time, "time", lambda: next_year)
    else:
        monkeypatch.setattr(absent, "_MOST_LATER_CHANGES", 1)

    keep(ws.house, EVERYTHING, "test")

    assert unreviewed.waiting_paths(ws.house) == still_read
