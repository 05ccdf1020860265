"""Changes in words, and their lines as far as a message can carry them. Every cut says how much it leaves out."""

import stat
from collections.abc import Iterable, Sequence
from mimetypes import guess_type
from typing import NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.rules.change import Version
from house_lsp.rules.diff.hunks import Hunk
from house_lsp.rules.text import clip, counted, one_line
from house_lsp.server.protocol.snapshot import Json

_MOST_LINES = 200
_MOST_CHARACTERS = 1000
_WHITESPACE = str.maketrans({" ": "·", "\t": "→", "\r": "␍", "\xa0": "⍽"})


class Sides(NamedTuple):
    """What is known of a file before and after, apart from its text. A side that doesn't exist has no mode."""

    old_mode: int | None
    new_mode: int | None
    added: int
    removed: int
    binary: Json | None = None
    moved_from: str | None = None
    moves_to: str | None = None


def detail(sides: Sides, flags: Iterable[Json] = ()) -> str:
    """Such as "deleted, 120 lines" or "moved from a.py · made executable"."""
    old, new = sides.old_mode, sides.new_mode
    if sides.moves_to and new is None:
        return one_line(f"moves to {sides.moves_to}")
    parts = [f"moved from {sides.moved_from}"] if sides.moved_from else []
    kind = "link" if stat.S_ISLNK(new or old or 0) else "file"
    size = _sizes(sides.binary) if sides.binary else counted(sides.added + sides.removed, "line")
    if new is None or (old is None and not sides.moved_from):
        what = f"new {kind}" if new is not None else "deleted" if kind == "file" else "deleted link"
        parts.append(what if kind == "link" else f"{what}, {size}")
    elif sides.binary:
        parts.append(size)
    elif sides.added or sides.removed:
        parts.append(line_counts(sides.added, sides.removed) + (", a link" if kind == "link" else ""))
    if old is not None and new is not None and old != new:
        parts.append(_mode_change(old, new))
    return one_line(" · ".join([*parts, *(flag["words"] for flag in flags)]))


def line_counts(added: int, removed: int) -> str:
    return f"+{added:,} −{removed:,}"


def binary(path: str, before: int | None, after: int | None) -> Json:
    kind = guess_type(path)[0] or ""
    return {"before": before, "after": after, "picture": kind.startswith("image/")}


def size_of(house: House, path: str, version: Version | None) -> int | None:
    """The house doesn't hold a copy of every file, and then the one on disk is the best that it knows."""
    if version is None:
        return None
    if (size := queries.content_size(house, version.digest)) is not None:
        return size
    return status.st_size if (status := house.disk.status(path)) else 0


def is_whitespace(hunk: Hunk) -> bool:
    """Whether the sides differ, and would look alike."""
    return hunk.removed != hunk.added and "".join("".join(hunk.removed).split()) == "".join("".join(hunk.added).split())


def spelled(line: str) -> str:
    return line.translate(_WHITESPACE)


def hunk_lines(hunk: Hunk) -> Json:
    """`removed`, `added`, `note` and `cut`."""
    faint = is_whitespace(hunk)
    shown: Json = {"note": "Only whitespace changes" if faint else ""}
    left_out, characters = [], 0
    for side, lines in (("removed", hunk.removed), ("added", hunk.added)):
        bare = [spelled(line.removesuffix("\n")) if faint else line.rstrip("\r\n") for line in lines[:_MOST_LINES]]
        shown[side] = [
            clip(one_line(line[: _MOST_CHARACTERS + 2].removeprefix("\ufeff")), _MOST_CHARACTERS) for line in bare
        ]
        characters += sum(len(line) - _MOST_CHARACTERS + 1 for line in bare if len(line) > _MOST_CHARACTERS)
        if len(lines) > _MOST_LINES:
            left_out.append(counted(len(lines) - _MOST_LINES, f"more {side} line"))
    left_out += [f"{counted(characters, 'character')} of long lines"] if characters else []
    return shown | {"cut": f"Not shown: {' and '.join(left_out)}. The diff has it all." if left_out else ""}


def hunks_cut(left_out: Sequence[Hunk]) -> str:
    if not left_out:
        return ""
    counts = line_counts(sum(len(hunk.added) for hunk in left_out), sum(len(hunk.removed) for hunk in left_out))
    return f"Not shown: {counted(len(left_out), 'more hunk')} ({counts}). The diff has it all."


def bytes_in_words(size: int) -> str:
    return f"{size:,} byte{'' if size == 1 else 's'}"


def _sizes(binary: Json) -> str:
    sizes = [bytes_in_words(size) for size in (binary["before"], binary["after"]) if size is not None]
    return f"{'picture' if binary['picture'] else 'binary'}, {' → '.join(sizes)}"


def _mode_change(old: int, new: int) -> str:
    if stat.S_ISLNK(old) != stat.S_ISLNK(new):
        return "becomes a link" if stat.S_ISLNK(new) else "was a link"
    modes = f"mode {stat.S_IMODE(old):o} to {stat.S_IMODE(new):o}"
    if (old ^ new) & stat.S_IXUSR:
        return f"{'made' if new & stat.S_IXUSR else 'no longer'} executable ({modes})"
    return modes
