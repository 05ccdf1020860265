"""The stored counts of what waits: always what `house diff` would show, and read again only where something changed."""

import os

import pytest

from house_lsp.gate.review import counting, file_stamps, tally, unreviewed
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undo_keep import undo_keep
from house_lsp.gate.review.undoing.undo import redo, undo_selection
from house_lsp.ledger.mark_kinds import REVIEW_TALLY
from house_lsp.platform import files
from tests.review.helpers import TEXT, by_hand


@pytest.fixture
def look(ws, monkeypatch):
    """Counts, and returns the count with the paths that were read for it. No file is too young for its stamp."""
    monkeypatch.setattr(file_stamps, "TICK_NS", -(10**12))
    read, count_files = [], counting.count_files

    def noting(*arguments):
        counts = list(count_files(*arguments))
        read.extend(path for count in counts for path in count.paths)
        return counts

    monkeypatch.setattr(counting, "count_files", noting)

    def count():
        read.clear()
        waiting = tally.waiting_files(ws.house)
        assert waiting == len(unreviewed.files(ws.house))
        return waiting, sorted(read)

    return count


def test_only_the_files_that_a_keep_an_undo_or_a_save_touched_are_read_again(ws, agent, look):
    for path in ("a.txt", "b.txt"):
        agent.edit(path, "line 05", "five")
        agent.edit(path, "line 15", "fifteen")
    assert look() == (2, ["a.txt", "b.txt"])
    assert look() == (2, [])
    keep(ws.house, Selection(["a.txt"]), "test")
    assert look() == (1, [])
    undo_keep(ws.house, "test")
    assert look() == (2, ["a.txt"])
    undo_selection(ws.house, Selection(["b.txt"]), "test")
    assert look() == (1, ["b.txt"])
    redo(ws.house, "test")
    assert look() == (2, ["b.txt"])
    os.utime(ws.root / "a.txt", (1, 1))
    assert look() == (2, [])
    ws.write("a.txt", TEXT)
    assert look() == (1, ["a.txt"])


def test_the_counts_follow_renames_ctrl_z_branches_and_commits(ws, agent, look):
    ws.write("src/c.txt", "the third file\nhas two lines\n")
    ws.commit()
    agent.edit("a.txt", "line 05", "five")
    agent.edit("src/c.txt", "two lines", "a second line")
    assert look()[0] == 2
    ws.sh("mv src lib")
    assert look() == (2, ["lib/c.txt", "src/c.txt"])
    with_work = ws.read("a.txt")
    undo_selection(ws.house, Selection(["a.txt"]), "test")
    assert look()[0] == 1
    ws.write("a.txt", with_work)
    assert look()[0] == 2
    ws.sh("git stash -q -- a.txt && git switch -qc other")
    assert look()[0] == 1
    ws.sh("git switch -q - && git stash pop -q")
    assert look()[0] == 2
    ws.commit()
    assert look()[0] == 0


def test_a_young_file_is_hashed_although_its_stamp_is_the_same(ws, agent, monkeypatch):
    monkeypatch.setattr(file_stamps, "stamp_of", lambda status: (1,))  # as within one tick of a coarse clock
    monkeypatch.setattr(file_stamps, "TICK_NS", 10**12)
    agent.edit("a.txt", "line 05", "five")
    assert tally.waiting_files(ws.house) == 1
    by_hand(ws, "a.txt", "five", "line 05")
    assert tally.waiting_files(ws.house) == 0


@pytest.mark.parametrize(
    "stored", ['{"a.txt": [[1], 9, 0, 0, []]}', '["", 1, [], [[["a.txt"], [], "", true, true, "9"]]]']
)
def test_counts_of_another_shape_are_made_anew(ws, agent, stored):
    agent.edit("a.txt", "line 05", "five")
    ws.house.ledger.db.rows("REPLACE INTO marks VALUES ('tally', x'', ?)", stored)
    assert ws.house.marks.get(REVIEW_TALLY) is None
    assert tally.waiting_files(ws.house) == 1


def test_an_undone_file_that_cant_be_read_hides_no_other(ws, agent, monkeypatch):
    for path in ("a.txt", "b.txt"):
        agent.edit(path, "line 05", "five")
    undo_selection(ws.house, Selection(["a.txt"]), "test")
    open_to_read = files.open_to_read

    def refusing(path, **how):  # a mode would do, but not for root
        if path.endswith("a.txt"):
            raise PermissionError(13, "Permission denied", path)
        return open_to_read(path, **how)

    monkeypatch.setattr(files, "open_to_read", refusing)
    assert [tally.waiting_files(ws.house), tally.waiting_files(ws.house)] == [1, 1]
