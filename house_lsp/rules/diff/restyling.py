"""Giving lines that come back the line ends and the indentation that their neighbours have been given meanwhile."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import islice, pairwise, takewhile

from house_lsp.rules.diff.hunks import indent_of
from house_lsp.rules.diff.stitches import Stitch, WovenLine
from house_lsp.rules.trees.grammars import rows_inside_strings
from house_lsp.rules.trees.markup import is_yaml
from house_lsp.tuples import NamedTuple

_MOST_NEIGHBOURS = 40
_MOST_LINES_OF_A_BLOCK = 500


class LineFate(NamedTuple):
    """Whether a line `stands` now, and whether it `would_stand` after an undo or a redo."""

    line: WovenLine
    stands: bool
    would_stand: bool


class _Restyling(NamedTuple):
    """One neighbour, as it was when a line fell and as it is now, and each formatting of it that is being undone.

    One that `is_brought` came with the very step in which that line fell.
    """

    then: str
    now: str
    undone: Sequence[tuple[str, str]] = ()
    is_brought: bool = False

    def tells_of(self, aspect: Callable[[str], str]) -> bool:
        """It says nothing of an aspect, such as indentation, that goes back with the formatting which changed it."""
        return all(aspect(before) == aspect(after) for before, after in self.undone)


def restyled(path: str, fates: Sequence[LineFate], undone: Container[Stitch], *, has_formatting: bool) -> list[str]:
    """The lines that would stand, unmarked. What a formatting that is `undone` had changed comes back as it was."""
    if not has_formatting or not any(fate.would_stand and not fate.stands for fate in fates):
        return [fate.line.unmarked for fate in fates if fate.would_stand]
    standing = [fate.line for fate in fates if fate.stands]
    indenter = _Indenter(path, fates, undone) if any(map(_was_indented_anew, standing)) else None
    texts: list[str] = []
    row = 0  # among the lines that stand
    nearby: dict[tuple[int, int], list[_Restyling]] = {}
    for line, stands, would_stand in fates:
        if would_stand and not stands:
            key = row, line.left_at
            if key not in nearby:
                nearby[key] = _nearby(standing, *key, undone)
            texts.append(_with_line_end(indenter.indent(line, nearby[key]) if indenter else line.unmarked, nearby[key]))
        elif would_stand:
            texts.append(line.unmarked)
        row += stands
    return texts


class _Indenter:
    """Indents each line that comes back as its own block is indented now. It must be given them from the top down."""

    def __init__(self, path: str, fates: Sequence[LineFate], undone: Container[Stitch]) -> None:
        self._undone, self._is_yaml = undone, is_yaml(path)
        in_strings = _inside_strings(path, [fate.line for fate in fates if fate.stands])
        in_strings |= _inside_strings(path, [fate.line for fate in fates if fate.would_stand])
        present = (fate for fate in fates if fate.stands or fate.would_stand)
        self._fates = [fate for fate in present if fate.line.unmarked.strip() and fate.line not in in_strings]
        self._places = {fate.line: place for place, fate in enumerate(self._fates)}
        self._indented: dict[WovenLine, str] = {}

    def indent(self, line: WovenLine, nearby: list[_Restyling]) -> str:
        """The line's text, indented. A blank line, or one inside a string, stays as it is."""
        if line not in self._places:
            return line.unmarked
        self._indented[line] = self._new_indent(line, nearby) + line.unmarked.lstrip(" \t")
        return self._indented[line]

    def _new_indent(self, line: WovenLine, nearby: list[_Restyling]) -> str:
        """As the line that took its place, or else as the others of its block, or else in the file's style."""
        depth = self._depth(line.unmarked)
        brought = [*self._brought_beside(line, -1), *self._brought_beside(line, 1)]
        if brought and min(self._depth(other.then) for other in brought) == depth:
            return indent_of(min((other.now for other in brought if self._depth(other.then) == depth), key=self._depth))
        (above, parent), (below, _) = self._rest_of_block(line, -1), self._rest_of_block(line, 1)
        siblings = [*enumerate(above, 1), *enumerate(below, 1)]
        if self._is_yaml and parent:  # one that has left the block is no guide
            siblings = [pair for pair in siblings if self._depth(pair[1].now) > self._depth(parent.now)]
        if siblings:
            return _commonest_indent(siblings)
        if self._is_yaml:  # any other block may be indented in another way, and a wrong guess changes the data
            shift = _yaml_key_column(parent.now) - _yaml_key_column(parent.then) if parent else 0
            return " " * (len(indent_of(line.unmarked)) + shift)
        return _indent_in_style_of(nearby, indent_of(line.unmarked))

    def _brought_beside(self, line: WovenLine, direction: int) -> Iterator[_Restyling]:
        """The lines that came where one fell, above it or with the direction 1 below it."""
        return takewhile(lambda other: other.is_brought, self._neighbours(line, direction, _MOST_NEIGHBOURS))

    def _rest_of_block(self, line: WovenLine, direction: int) -> tuple[list[_Restyling], _Restyling | None]:
        """The nearest lines on one side that were as deep in the same block, and the line at which that ended."""
        depth, siblings = self._depth(line.unmarked), list[_Restyling]()
        for other in self._neighbours(line, direction, _MOST_LINES_OF_A_BLOCK):
            if other.is_brought:
                continue
            if self._depth(other.then) < depth:
                return siblings, other
            if self._depth(other.then) == depth and other.now:
                siblings.append(other)
            if len(siblings) == _MOST_NEIGHBOURS // 4:
                break
        return siblings, None

    def _neighbours(self, line: WovenLine, direction: int, most: int) -> Iterator[_Restyling]:
        """The lines on one side when one fell, the nearest first. One that is yet to be indented has no `now`."""
        places = range(self._places[line] + direction, len(self._fates) if direction > 0 else -1, direction)
        for other, stands, _ in (self._fates[place] for place in islice(places, most)):
            if other.unmarked.lstrip().startswith(("#", "//")):
                continue  # a comment may stand at any depth
            restyling = _restyling_of(other, line.left_at, self._undone)
            if restyling and stands and restyling.tells_of(indent_of):
                yield restyling
            elif restyling and not stands and not restyling.is_brought and other.left_at >= line.left_at:
                yield restyling._replace(now=self._indented.get(other, ""))

    def _depth(self, text: str) -> tuple[int, bool]:
        """In YAML, a list's items are deeper than its key even if they are indented alike."""
        return len(indent_of(text).expandtabs()), self._is_yaml and _yaml_key_column(text) > len(indent_of(text))


def _yaml_key_column(text: str) -> int:
    """Where a line's words begin, after the dashes of a list."""
    return len(text) - len(re.sub(r"^\s*(?:-\s+)*", "", text))


def _inside_strings(path: str, lines: list[WovenLine]) -> set[WovenLine]:
    rows = rows_inside_strings(path, [line.unmarked for line in lines])
    return {line for row, line in enumerate(lines) if row in rows}


def _was_indented_anew(line: WovenLine) -> bool:
    return bool(line.formatted_from) and len({indent_of(form.unmarked) for form in _forms_of(line)}) > 1


def _nearby(standing: list[WovenLine], row: int, since: int, undone: Container[Stitch]) -> list[_Restyling]:
    """The neighbours that were there before a step, the nearest first. Failing those, the ones that it brought."""
    rows = (at for distance in range(_MOST_NEIGHBOURS) for at in (row + distance, row - 1 - distance))
    found = [*filter(None, (_restyling_of(standing[at], since, undone) for at in rows if 0 <= at < len(standing)))]
    return [neighbour for neighbour in found if not neighbour.is_brought] or found


def _restyling_of(line: WovenLine, since: int, undone: Container[Stitch]) -> _Restyling | None:
    """How a line has been formatted since a step. None if it came later."""
    forms = list(_forms_of(line))
    steps = [(earlier.unmarked, later.unmarked) for later, earlier in pairwise(forms) if later.stitches[0] in undone]
    if then := next((form for form in forms if form.stitches[0].step < since), None):
        return _Restyling(then.unmarked, line.unmarked, steps)
    if (first := forms[-1].stitches[0]).step == since and first.source and not first.handover:
        return _Restyling(forms[-1].unmarked, line.unmarked, steps, is_brought=True)
    return None


def _forms_of(line: WovenLine | None) -> Iterator[WovenLine]:
    """A line, and each form that it had before it was formatted, the latest first."""
    while line:
        yield line
        line = line.formatted_from


def _line_end(text: str) -> str:
    return text[len(text.rstrip("\r\n")) :]


def _with_line_end(text: str, neighbours: list[_Restyling]) -> str:
    telling = (neighbour for neighbour in neighbours if neighbour.tells_of(_line_end))
    alike = (neighbour.now for neighbour in telling if _line_end(neighbour.then) == _line_end(text))
    return text.rstrip("\r\n") + _line_end(next(alike, text))


def _commonest_indent(by_distance: Sequence[tuple[int, _Restyling]]) -> str:
    """How most of some lines are indented now. The nearer ones count for more."""
    votes: dict[str, float] = {}
    for distance, neighbour in by_distance:
        votes[indent_of(neighbour.now)] = votes.get(indent_of(neighbour.now), 0) + distance**-0.5
    return max(votes, key=votes.__getitem__)


def _indent_in_style_of(neighbours: list[_Restyling], indent: str) -> str:
    """As the neighbours that were as deep are indented now, or else in proportion to the nearest that was indented."""
    telling = [neighbour for neighbour in neighbours if neighbour.tells_of(indent_of) and neighbour.then.strip()]
    if as_deep := [(distance, other) for distance, other in enumerate(telling, 1) if indent_of(other.then) == indent]:
        return _commonest_indent(as_deep)
    changes = ((indent_of(neighbour.then), indent_of(neighbour.now)) for neighbour in telling)
    then, now = next(((then, now) for then, now in changes if then and now), ("", ""))
    if then == now or not indent.startswith(then[0]):
        return indent
    return now[0] * (len(indent) * len(now) // len(then))
