"""The difference between two texts, as hunks that can be shown and taken one by one."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

# difflib is quadratic at worst. A larger changed region is one hunk.
_MOST_COMPARED_LINES = 20_000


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
    old, new = split_lines(before), split_lines(after)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_COMPARED_LINES:
        return [Hunk(head, old, head, new)]
    return [
        Hunk(head + old_start, old[old_start:old_end], head + new_start, new[new_start:new_end])
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def apply_hunks(before: str, chosen: Iterable[Hunk]) -> str:
    lines = split_lines(before)
    for hunk in sorted(chosen, reverse=True):
        lines[hunk.old_start : hunk.old_start + len(hunk.removed)] = hunk.added
    return "".join(lines)


def _shared(one: list[str], other: list[str]) -> int:
    differing = (index for index, (left, right) in enumerate(zip(one, other, strict=False)) if left != right)
    return next(differing, min(len(one), len(other)))
