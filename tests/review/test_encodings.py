"""The review and undo of files that begin with a byte-order mark, and of those that can't be read as lines."""

import pytest

from house_lsp.errors import ConflictError
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.keep import keep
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


WRITTEN = "one\r\nagent\r\ntwo\r\n"


@pytest.mark.parametrize(
    ("encoding", "saved"),
    [
        ("utf-16", f"{WRITTEN}mine\r\n".encode("utf-16")),
        ("utf-16", WRITTEN.encode()),
        ("utf-8", WRITTEN.encode("utf-16")),
    ],
    ids=["appended to", "saved as UTF-8", "saved as UTF-16"],
)
def test_a_change_stays_in_sight_where_the_persons_edit_cannot_be_read_as_lines(ws, encoding, saved):
    before, written = "one\r\ntwo\r\n".encode(encoding), WRITTEN.encode(encoding)
    agent = play(ws, "a.ps1", before, written, saved)

    (file,) = unreviewed.files(ws.house)
    assert [hunk.edited for hunk in file.hunks] == [True]
    assert "you have edited hunk" in ws.cli("diff").stdout
    for selection in Selection(["a.ps1"]), Selection(session=agent.id), Selection(hunks=[file.hunks[0].id]):
        with pytest.raises(ConflictError):
            undo_selection(ws.house, selection, "test")
    keep(ws.house, Selection(), "test")
    assert (shown(ws), on_disk(ws, "a.ps1")) == ({}, saved)


def test_a_binary_file_that_the_person_puts_back_waits_no_longer(ws):
    play(ws, "a.bin", b"\0one", b"\0agent", b"\0one")
    assert shown(ws) == {}


def test_another_branchs_own_binary_file_is_no_edit(ws):
    ws.write("a.bin", b"\0other")
    ws.commit()
    ws.sh("git branch other")
    agent = play(ws, "a.bin", b"\0one", b"\0agent")
    ws.run_in_place("git commit -qam change", agent)
    ws.sh("git switch -q other")
    assert shown(ws) == {}
    ws.sh("git switch -q -")
    assert list(shown(ws)) == ["a.bin"]


def test_lines_are_followed_again_once_a_file_is_text_again(ws):
    agent = play(ws, "a.ps1", b"one\ntwo\n", b"one\nagent\ntwo\n", "one\nagent\ntwo\n".encode("utf-16"))
    ws.write("../written", "one\nagent\ntwo\nmore\n")
    ws.run_in_place("cp ../written a.ps1", agent)
    assert "agent" in str(shown(ws))
