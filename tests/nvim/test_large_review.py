"""150 hunks in 40 files are reviewed from the keyboard, and the walk never loses its place."""

import base64
import re
from pathlib import Path

import pytest

from tests.support.reviewing import hunk_counts, large_review, png

pytestmark = pytest.mark.editor

NO_BROWSER = "vim.ui.open = function(page) vim.g.page = page end"
KEYS = """
vim.keymap.set("n", "K", "<Plug>(house-keep)")
vim.keymap.set("n", "U", "<Plug>(house-undo)")
vim.keymap.set("n", "F", "<Plug>(house-keep-file)")
vim.keymap.set("n", "X", "<Plug>(house-undo-file)")
"""
# Each answer takes a second of reading, so only some stops get one. The first hunk of a text adds six lines.
ANSWERS = {
    ("f01.txt", 11): "5jU",
    ("f02.txt", 47): "K",
    ("f03.txt", 20): "F",
    ("f05.png", None): "K",
    ("f10.txt", 75): "U",
    ("f15.png", None): "U",
    ("f20.txt", 11): "X",
    ("f25.bin", None): "K",
}


def test_the_walk_goes_on_from_where_it_was_whatever_is_kept_or_undone(ws, open_nvim):
    stops = large_review(ws)
    nvim = open_nvim(init=NO_BROWSER + KEYS, ready="40 to review")
    left, finished, moved_up = hunk_counts(ws), set(), {}

    for name, line in stops:
        if name in finished:
            continue
        nvim.press("]h")
        nvim.shows(f"{name} ", f" {(line or 1) - moved_up.get(name, 0)}:1\n")
        if name == "f05.png":
            nvim.shows("picture, ", ":House picture shows it")
            nvim.command("House picture")
            page = Path(nvim.until(lambda: nvim.value("get(g:, 'page')"))).read_text()
            shown = list(map(base64.b64decode, re.findall('base64,(.*?)"', page)))
            assert shown == [png(40, b"\xd0\x30\x30"), png(60, b"\x90\x90\x20")]
        if keys := ANSWERS.get((name, line)):
            nvim.press(keys[:-1])
            nvim.answer_with(keys[-1])
            left[name] = 0 if keys in "FX" else left[name] - 1
            finished |= {name} if keys in "FX" else set()
            moved_up[name] = 6 if keys == "5jU" else 0
            nvim.catch_up()
            assert hunk_counts(ws) == {name: count for name, count in left.items() if count}

    nvim.press("]h")
    nvim.shows("f00.txt ", " 11:1\n")
    assert (ws.root / "f15.png").read_bytes() == png(40, b"\x30\xd0\x30")
