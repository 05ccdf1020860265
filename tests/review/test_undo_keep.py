"""`house keep --undo`."""

from house_lsp.gate.review import tally
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undo_keep import undo_keep
from house_lsp.gate.upkeep.gc import rebuild_views
from tests.review.helpers import TEXT, ids, shown


def test_keeps_are_taken_back_one_at_a_time_from_the_latest(ws, agent):
    agent.implement("a.txt", TEXT.replace("line 02", "two").replace("line 09", "nine").replace("line 17", "seventeen"))
    states = []
    for hunk in ids(ws, "a.txt"):
        states.append(shown(ws))
        keep(ws.house, Selection(hunks=[hunk]), "test")
    assert tally.summary(ws.house, agent.id) == ""

    for earlier in reversed(states):
        assert undo_keep(ws.house, "test").paths == ["a.txt"]
        assert shown(ws) == earlier
        rebuild_views(ws.house)
        assert shown(ws) == earlier
    assert tally.summary(ws.house, agent.id).startswith("This prompt changed 1 file")
    refused = ws.cli("keep", "--undo")
    assert (refused.returncode, refused.stderr) == (1, "house: there is no keep to take back.\n")


def test_a_keep_that_is_taken_back_is_no_yes(ws, agent):
    agent.edit("a.txt", "line 02", "two")
    ws.cli("keep", "a.txt")
    assert ws.json("why", "a.txt")["reason"] == "approved"
    assert ws.json("keep", "--undo")["paths"] == ["a.txt"]
    assert ws.json("why", "a.txt")["reason"] == "target_not_named"


def test_what_a_commit_kept_is_passed_over(ws, agent):
    agent.edit("a.txt", "line 02", "two")
    agent.edit("b.txt", "line 02", "two")
    ws.cli("keep", "a.txt")
    ws.sh("git commit -qm mine b.txt")
    assert shown(ws) == {}
    undo_keep(ws.house, "test")
    assert shown(ws) == {"a.txt": [("line 02", "two")]}
