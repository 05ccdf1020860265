"""The person's version of a held change: from an editor's text back to the file's own kind of bytes."""

import re
from difflib import SequenceMatcher

from house_lsp.rules.diff.hunks import differences, split_lines
from house_lsp.rules.text import encode, visible
from house_lsp.server.buffers.line_map import as_shown, bare_lines

_BOM = "\ufeff"


def as_edited(original: str, text: str) -> bytes:
    """The bytes to write for `text`, which the person made of `original`.

    Lines that they left alone keep their bytes, and the others take the file's usual line end.
    """
    lines = split_lines(original.removeprefix(_BOM))
    end = "\r\n" if 2 * original.count("\r\n") > original.count("\n") else "\n"
    typed = bare_lines(text)
    # An editor may have been given control characters spelled out, so lines are compared that way.
    shown = [visible(as_shown(line).rstrip("\r\n")) for line in lines]
    for hunk in reversed(differences(shown, [visible(line) for line in typed])):
        replaced = slice(hunk.old_start, hunk.old_start + len(hunk.removed))
        new = "".join(line + end for line in typed[hunk.new_start : hunk.new_start + len(hunk.added)])
        lines[replaced] = split_lines(_with_lost_bytes("".join(lines[replaced]), new))
    edited = "".join(line if line.endswith(("\n", "\r")) else line + end for line in lines)
    if original and not original.endswith(("\n", "\r")):
        edited = edited.removesuffix("\n").removesuffix("\r")
    if original.startswith(_BOM):
        edited = _BOM + edited
    return encode(edited)


def _with_lost_bytes(old: str, new: str) -> str:
    """Put back the bytes that aren't UTF-8, wherever the person left standing the U+FFFD that an editor shows."""
    if "\ufffd" not in new:
        return new
    pieces, characters = re.findall("(?s)[\udc80-\udcff]+|.", old), list(new)
    # A run of such bytes may be shown as several marks. The first stands for the run.
    units = [(mark, "" if at else piece) for piece in pieces for at, mark in enumerate(as_shown(piece))]
    for old_at, new_at, size in SequenceMatcher(None, [mark for mark, _ in units], characters).get_matching_blocks():
        characters[new_at : new_at + size] = [piece for _, piece in units[old_at : old_at + size]]
    return "".join(characters)
