"""The outline of a request: its text with every path as `§§§`, its lists, and the bans that are found in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from house_lsp.tuples import NamedTuple

_CODE_BLOCK = r"(?s)```(?!(?:te?xt|markdown|md)\b)\w.*?(?:```|\Z)"
_PATH = (
    r"(?<![^\s,;()|—])(?!e\.g\b|i\.e\b|and/or|w/o)(?=[^\s,;()|—]*?(?:/|\.[a-z]|readme|changelog|(?:make|docker)file))"
)
_BULLET = r"(?:[-*+•]|\d++[.)])\s|\|"
# A line that stops at one of these was only wrapped, and so was one above a line of nothing but paths.
_DANGLING = r",|\b(?:and|or|the|in|to|of|not|don't|touch|change|edit|modify)"
_WRAPPED = rf"(?m)({_DANGLING})\n(?![ \t]*+(?:{_BULLET}|$))|(§)\n(?=§++$)"
_ITEM = rf"([ \t]*+)({_BULLET}|(?=§|\S++$))"


class Ban(NamedTuple):
    """`words` forbid a change to whatever `files` names. Both are places in the request.

    A plain ban, such as "don't touch", always holds. Any other yields to an order to change the same file.
    """

    words: range
    files: range
    is_plain: bool


class Clauses:
    """A text in clauses, each of which starts after one of the `openers` and ends at one of the `closers`."""

    def __init__(self, text: str, openers: Sequence[re.Match[str]], closers: Sequence[re.Match[str]]) -> None:
        self._starts = sorted([0, *(opener.end() for opener in openers)])
        self._ends = sorted([*(closer.start() for closer in closers), len(text)])

    def after(self, at: int) -> range:
        """From a position to the end of its clause."""
        return range(at, self._ends[bisect_left(self._ends, at)])

    def before(self, at: int) -> range:
        """From the start of a position's clause up to it."""
        return range(self._starts[bisect_right(self._starts, at) - 1], at)


def outline_of(text: str) -> str:
    """A lower-case request with code blanked, paths marked and wrapped lines joined. Positions carry over.

    So every dot that is left ends a sentence, and skip.py holds no word.
    """
    text = re.sub(_CODE_BLOCK, lambda block: " " * len(block[0]), text.replace("’", "'").replace("§", "?"))
    text = re.sub(rf"{_PATH}[^\s,;()|—]++", lambda token: _marked(token[0]), text)
    return re.sub(_WRAPPED, r"\1\2 ", text)


def list_items(outline: str, at: int) -> Iterator[range]:
    """The items of the list below the line that ends at this position, without their bullets."""
    heading = re.compile(rf"([ \t]*+)(?:{_BULLET})").match(outline, outline.rfind("\n", 0, at) + 1)
    # What stands beside a heading that has a bullet itself is no part of its list.
    least_indent = len(heading[1]) + 1 if heading else 0
    first_bullet = None
    for line in re.compile(r"\S.*").finditer(outline, at):
        item = re.compile(_ITEM, re.MULTILINE).match(outline, outline.rfind("\n", 0, line.start()) + 1)
        if not item or len(item[1]) < least_indent or line[0].endswith(":"):
            return
        bullet = item[2].strip().lstrip("0123456789")
        if first_bullet is None:
            first_bullet, least_indent = bullet, len(item[1])
        elif bullet != first_bullet and len(item[1]) == least_indent:
            return
        yield range(item.end(), line.end())


def compiled(pattern: str) -> re.Pattern[str]:
    """A pattern for outlines. It is multi-line, and a space in it stands for any run of spaces."""
    return re.compile(pattern.replace(" ", " ++"), re.MULTILINE)


def places_in(span: range, places: Sequence[int]) -> Sequence[int]:
    """Those of the sorted places that lie in a span."""
    return places[bisect_left(places, span.start) : bisect_left(places, span.stop)]


def _marked(token: str) -> str:
    path = token.rstrip('.:!?*"”').removesuffix("'s")
    return "§" * len(path) + re.sub('[*"”]', " ", token[len(path) :])
