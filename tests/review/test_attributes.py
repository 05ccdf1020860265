import os
import sys

import pytest

from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import redo, undo_selection

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there does Python read extended attributes")


@pytest.mark.parametrize("mode", [0o644, 0o444], ids=oct)
def test_an_edit_a_move_an_undo_and_a_redo_keep_a_files_extended_attributes(ws, mode):
    file = ws.write("a.txt", "one\n")
    os.setxattr(file, "user.tag", b"red")
    file.chmod(mode)
    agent = ws.session("edit a.txt and move it to b.txt")

    def state(path):
        return ws.read(path), os.getxattr(ws.root / path, "user.tag"), (ws.root / path).stat().st_mode & 0o777

    agent.edit("a.txt", "one", "two")
    assert state("a.txt") == ("two\n", b"red", mode)
    agent.move("a.txt", "b.txt")
    assert state("b.txt") == ("two\n", b"red", mode)
    undo_selection(ws.house, Selection(session=agent.id), "test")
    assert state("a.txt") == ("one\n", b"red", mode)
    redo(ws.house, "test")
    assert state("b.txt") == ("two\n", b"red", mode)
