"""The review and undo of files that begin with a byte-order mark."""

import pytest

from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import redo, undo_selection
from tests.review.helpers import shown


def as_bytes(text):
    """A ^ stands for the mark."""
    return text.replace("^", "\ufeff").encode()


def play(ws, path, before, written, *saved):
    ws.write(path, before)
    ws.commit()
    agent = ws.session(f"change {path}")
    ws.write("../written", written)
    ws.run_in_place(f"cp ../written {path}", agent)
    for data in saved:
        ws.write(path, data)
    return agent


def on_disk(ws, path):
    return (ws.root / path).read_bytes()


MARK_CASES = {
    "put on the agent's line": ("a;\nz;\n", "b;\na;\nz;\n", "^b;\na;\nz;\n", "^a;\nz;\n"),
    "put on an only line": ("a;", "b;\na;", "^b;\na;", "^a;"),
    "put above a deleted line": ("a;\nz;\n", "z;\n", "^z;\n", "^a;\nz;\n"),
    "taken off": ("^a;\nz;\n", "^b;\nz;\n", "b;\nz;\n", "a;\nz;\n"),
    "first line deleted": ("^a;\nz;\n", "^z;\n", "^mine;\nz;\n", "^a;\nmine;\nz;\n"),
    "first line changed": ("^a;\nz;\n", "^b;\nz;\n", "^mine;\nb;\nz;\n", "^mine;\na;\nz;\n"),
    "first line added": ("^a;\nz;\n", "^b;\na;\nz;\n", "^b;\nmine;\na;\nz;\n", "^mine;\na;\nz;\n"),
    "dropped by the agent": ("^a;\nz;\n", "a;\nz;\n", "a;\nz;\nmine;\n", "^a;\nz;\nmine;\n"),
    "dropped above the person's line": ("^a;\nz;\n", "a;\nz;\n", "mine;\na;\nz;\n", "^mine;\na;\nz;\n"),
    "added by the agent": ("a;\nz;\n", "^a;\nz;\n", "^mine;\na;\nz;\n", "mine;\na;\nz;\n"),
    "one in the middle": ("^a;\n^a;\nz;\n", "^a;\n^a;\ny;\n", "^a;\n^a;\ny;\nmine;\n", "^a;\n^a;\nz;\nmine;\n"),
}


@pytest.mark.parametrize("form", ["path", "session"])
@pytest.mark.parametrize("case", MARK_CASES)
def test_a_byte_order_mark_belongs_to_the_file_and_not_to_its_first_line(ws, case, form):
    before, written, saved, undone = map(as_bytes, MARK_CASES[case])
    agent = play(ws, "a.c", before, written, saved)
    undo_selection(ws.house, Selection(["a.c"]) if form == "path" else Selection(session=agent.id), "test")
    assert (on_disk(ws, "a.c"), shown(ws)) == (undone, {})
    ws.write("a.c", undone + b"\nlater;\n")
    redo(ws.house, "test")
    assert on_disk(ws, "a.c") == saved + b"\nlater;\n"


@pytest.mark.parametrize("case", MARK_CASES)
def test_git_takes_back_the_patch_of_a_file_with_a_byte_order_mark(ws, case):
    before, written, saved, undone = map(as_bytes, MARK_CASES[case])
    play(ws, "a.c", before, written, saved)
    ws.write("../review.patch", ws.cli("diff").stdout)
    ws.sh("git apply -R ../review.patch")
    assert on_disk(ws, "a.c") == undone


def test_a_mark_that_an_agent_pushed_down_is_at_the_start_again(ws):
    play(ws, "a.c", *map(as_bytes, ["^a;\nz;\n", "b;\n^a;\nz;\n", "b;\n^a;\nz;\nmine;\n"]))
    undo_selection(ws.house, Selection(["a.c"]), "test")
    assert on_disk(ws, "a.c") == as_bytes("^a;\nz;\nmine;\n")
