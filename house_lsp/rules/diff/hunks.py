"""The difference between two texts, as hunks that can be shown and taken one by one."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress, count
from operator import ne

from house_lsp.rules.diff.matching import shared_runs
from house_lsp.tuples import NamedTuple

_MOST_SLIDE = 100


class Hunk(NamedTuple):
    """A run of changed lines, with no context. Starts count from 0, and lines keep their ends."""

    old_start: int
    removed: list[str]
    new_start: int
    added: list[str]

    @property
    def old_end(self) -> int:
        return self.old_start + len(self.removed)

    @property
    def new_end(self) -> int:
        return self.new_start + len(self.added)


def split_lines(text: str) -> list[str]:
    """Lines as editors count them: a form feed or U+2028 ends none."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def hunks(before: str, after: str) -> list[Hunk]:
    return differences(split_lines(before), split_lines(after))


def differences(old: list[str], new: list[str]) -> list[Hunk]:
    """The hunks that make the new lines of the old. See `matching` before changing what this finds."""
    head, tail = shared_ends(old, new)
    old_stop, new_stop = len(old) - tail, len(new) - tail
    between = shared_runs(old[head:old_stop], new[head:new_stop])
    runs = [(head + old_at, head + new_at, length) for old_at, new_at, length in between]
    found, old_at, new_at = [], head, head
    for old_end, new_end, length in [*runs, (old_stop, new_stop, 0)]:
        if (old_at, new_at) != (old_end, new_end):
            found.append(Hunk(old_at, old[old_at:old_end], new_at, new[new_at:new_end]))
        old_at, new_at = old_end + length, new_end + length
    return _slid_into_place(found, old, new)


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many lines two texts share at their start, and how many more at their end."""
    head = shared_start(old, new)
    return head, shared_start(old[head:][::-1], new[head:][::-1])


def hunk_between(old: list[str], new: list[str], start: tuple[int, int], end: tuple[int, int]) -> Hunk:
    """All the lines from one place in both texts to another, as one hunk."""
    return Hunk(start[0], old[start[0] : end[0]], start[1], new[start[1] : end[1]])


def apply_hunks(before: str, chosen: Iterable[Hunk]) -> str:
    lines = split_lines(before)
    for hunk in sorted(chosen, reverse=True):
        lines[hunk.old_start : hunk.old_end] = hunk.added
    return "".join(lines)


def shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _slid_into_place(found: list[Hunk], old: list[str], new: list[str]) -> list[Hunk]:
    """Lines that are only added or only removed can often lie higher or lower to the same effect.

    Such a hunk joins a neighbour that it can reach, and otherwise starts where a block of code does.
    """
    placed: list[Hunk] = []
    for number, hunk in enumerate(found):
        room_above = hunk.old_start - (placed[-1].old_end if placed else 0)
        room_below = (found[number + 1].old_start if number + 1 < len(found) else len(old)) - hunk.old_end
        shift = 0
        if not (hunk.removed and hunk.added):
            lines, start, end = (
                (new, hunk.new_start, hunk.new_end) if hunk.added else (old, hunk.old_start, hunk.old_end)
            )
            shifts = _possible_shifts(lines, start, end, room_above, room_below)
            if placed and -room_above in shifts:
                shift = -room_above
            elif number + 1 < len(found) and room_below in shifts:
                shift = room_below
            else:
                shift = min(reversed(shifts), key=lambda by: _oddness_as_start(lines[start + by : end + by]))
        first = hunk.old_start + shift, hunk.new_start + shift
        if placed and placed[-1].old_end == first[0]:
            joined = placed.pop()
            first = joined.old_start, joined.new_start
        placed.append(hunk_between(old, new, first, (hunk.old_end + shift, hunk.new_end + shift)))
    return placed


def _possible_shifts(lines: list[str], start: int, end: int, room_above: int, room_below: int) -> range:
    up = down = 0
    while up < min(room_above, _MOST_SLIDE) and lines[start - up - 1] == lines[end - up - 1]:
        up += 1
    while down < min(room_below, _MOST_SLIDE) and lines[start + down] == lines[end + down]:
        down += 1
    return range(-up, down + 1)


def _oddness_as_start(lines: list[str]) -> tuple[bool, int, bool]:
    """A block starts with no closing bracket, far to the left, and on a line that isn't blank."""
    first = next((line for line in lines if line.strip()), "")
    return first.lstrip().startswith(("}", ")", "]")), len(indent_of(first)), not lines[0].strip()
