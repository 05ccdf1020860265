"""Whether a hunk is among what one step did to a file, such as a commit, whatever else that step did.

Lines are compared without their layout, since a formatter may have run in between.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from house_lsp.rules.diff.hunks import Hunk

_LAYOUT = re.compile(r"""[\s\ufeff'",;()]+""")
_EDGE = "\ud802"  # stands for a file's start and its end. No bytes decode to this.
# Text of this length is itself wherever it stands. Shorter text must have one of its neighbours too.
_UNMISTAKABLE_CHARACTERS = 80


class TextStep:
    """A file's lines before and after some change."""

    def __init__(self, before: Sequence[str], after: Sequence[str]) -> None:
        self._sides = before, after

    def makes(self, hunk: Hunk, lines: Sequence[str]) -> bool:
        """Whether this step does all that a hunk does. `lines` are the file from which the hunk's new side comes."""
        removed, added = _content(hunk.removed), _content(hunk.added)
        start, end = hunk.new_start, hunk.new_start + len(hunk.added)
        if removed == added:  # all that the hunk changes is layout
            above, below = _exact(lines[max(0, start - 1) : start]) or _EDGE, _exact(lines[end : end + 1]) or _EDGE
            return self._exactly.gains(above + _exact(hunk.added) + below)
        above, below = _nearest(lines, range(start - 1, -1, -1)), _nearest(lines, range(end, len(lines)))
        counts = self._by_content
        if not added:
            removed_lines = [text for line in hunk.removed if (text := _content([line]))]
            if len(removed) >= _UNMISTAKABLE_CHARACTERS and all(map(counts.loses, removed_lines)):
                return True
            return counts.gains(above + below) and counts.loses(removed)
        if removed not in added and counts.retains(above + removed) and counts.retains(removed):
            return False
        if len(added) >= _UNMISTAKABLE_CHARACTERS and counts.gains(added):
            return True
        return counts.gains(above + added) or counts.gains(added + below)

    def lines_made(self, hunk: Hunk, lines: Sequence[str]) -> int:
        """How many of a hunk's lines this step adds or removes too. One line alone, out of its place, is chance."""
        if self.makes(hunk, lines):
            return len(hunk.removed) + len(hunk.added)
        added, removed = ([text for line in side if (text := _content([line]))] for side in (hunk.added, hunk.removed))
        gained = sum(map(self._by_content.gains, added))
        if gained < 2:
            return 0
        made = gained + sum(map(self._by_content.loses, removed))
        return made * (len(hunk.removed) + len(hunk.added)) // (len(added) + len(removed))

    @cached_property
    def _by_content(self) -> "_Occurrences":
        return _Occurrences(*([_content([line]) for line in side] for side in self._sides))

    @cached_property
    def _exactly(self) -> "_Occurrences":
        return _Occurrences(*([_exact([line]) for line in side] for side in self._sides))


class _Occurrences:
    """Compares how often some whole lines, joined, stand in a text before and after a step."""

    def __init__(self, before: list[str], after: list[str]) -> None:
        self._before, self._after = _JoinedLines(before), _JoinedLines(after)

    def gains(self, text: str) -> bool:
        count = self._after.count(text)
        return count > 0 and count > self._before.count(text)

    def loses(self, text: str) -> bool:
        return self._after.count(text) < self._before.count(text)

    def retains(self, text: str) -> bool:
        return 0 < self._before.count(text) <= self._after.count(text)


class _JoinedLines:
    def __init__(self, lines: list[str]) -> None:
        pieces = [_EDGE, *lines, _EDGE]
        self._text = "".join(pieces)
        self._boundaries = {0, *accumulate(map(len, pieces))}

    def count(self, text: str) -> int:
        """How often the text stands here from the start of one line to the end of another."""
        count, at = 0, self._text.find(text)
        while at >= 0:
            count += at in self._boundaries and at + len(text) in self._boundaries
            at = self._text.find(text, at + 1)
        return count


def _content(lines: Iterable[str]) -> str:
    return _LAYOUT.sub("", "".join(lines))


def _exact(lines: Iterable[str]) -> str:
    """Git may keep other line ends than the file has."""
    return "".join(line.rstrip("\r\n") + "\n" for line in lines)


def _nearest(lines: Sequence[str], rows: range) -> str:
    """The content of the first of these rows that has a word, with that of the rows on the way to it."""
    passed = []
    for row in rows:
        passed.append(_content([lines[row]]))
        if any(map(str.isalnum, passed[-1])):
            break
    else:
        passed.append(_EDGE)
    return "".join(passed[:: rows.step])
