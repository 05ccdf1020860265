"""The difference between two texts, as hunks that can be shown and taken one by one."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import compress, count
from operator import ne
from typing import NamedTuple

# difflib is quadratic at worst. A longer stretch with no line that stands once on each side is one hunk.
_MOST_COMPARED_LINES = 20_000
# From here on difflib would pass over common lines, such as blank ones, so the text is cut into stretches first.
_FEWEST_ANCHORED_LINES = 200


class Hunk(NamedTuple):
    """A run of changed lines, with no context. Starts count from 0, and lines keep their ends."""

    old_start: int
    removed: list[str]
    new_start: int
    added: list[str]


def split_lines(text: str) -> list[str]:
    """Lines as editors count them: a form feed or U+2028 ends none."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def hunks(before: str, after: str) -> list[Hunk]:
    return differences(split_lines(before), split_lines(after))


def differences(old: list[str], new: list[str]) -> list[Hunk]:
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    found, old_at, new_at = [], 0, 0
    anchors = _anchors(old, new) if len(new) >= _FEWEST_ANCHORED_LINES else []
    for old_end, new_end in [*anchors, (len(old), len(new))]:
        found += _compared(old[old_at:old_end], head + old_at, new[new_at:new_end], head + new_at)
        old_at, new_at = old_end + 1, new_end + 1
    return found


def apply_hunks(before: str, chosen: Iterable[Hunk]) -> str:
    lines = split_lines(before)
    for hunk in sorted(chosen, reverse=True):
        lines[hunk.old_start : hunk.old_start + len(hunk.removed)] = hunk.added
    return "".join(lines)


def _compared(old: list[str], old_at: int, new: list[str], new_at: int) -> list[Hunk]:
    if old == new:
        return []
    if max(len(old), len(new)) > _MOST_COMPARED_LINES:
        return [Hunk(old_at, old, new_at, new)]
    return [
        Hunk(old_at + old_start, old[old_start:old_end], new_at + new_start, new[new_start:new_end])
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Where to cut a long text: the most lines that stand once on each side and in the same order."""
    counts = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if counts[0][line] == counts[1][line] == 1}
    ends: list[int] = []  # the least end of a rising run of each length
    lengths = []
    for at, line in enumerate(old):
        if line in places:
            length = bisect(ends, places[line])
            ends[length : length + 1] = [places[line]]
            lengths.append((length, at, places[line]))
    run: list[tuple[int, int]] = []
    for length, old_at, new_at in reversed(lengths):
        if length == len(ends) - len(run) - 1:
            run.append((old_at, new_at))
    return run[::-1]


def _shared(one: list[str], other: list[str]) -> int:
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))
