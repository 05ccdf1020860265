"""Giving lines that come back the line ends and the indentation that their neighbours have been given meanwhile."""

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import pairwise

from house_lsp.rules.diff.hunks import indent_of
from house_lsp.rules.diff.stitches import Stitch, WovenLine
from house_lsp.rules.trees.grammars import rows_inside_strings
from house_lsp.tuples import NamedTuple

_MOST_NEIGHBOURS = 40


class LineFate(NamedTuple):
    """Whether a line `stands` now, and whether it `would_stand` after an undo or a redo."""

    line: WovenLine
    stands: bool
    would_stand: bool


class _Restyling(NamedTuple):
    """One neighbour, as it was when a line fell and as it is now, and each formatting of it that is being undone."""

    then: str
    now: str
    undone: Sequence[tuple[str, str]] = ()

    def tells_of(self, aspect: Callable[[str], str]) -> bool:
        """It says nothing of an aspect, such as indentation, that goes back with the formatting which changed it."""
        return all(aspect(before) == aspect(after) for before, after in self.undone)


def restyled(path: str, fates: Sequence[LineFate], undone: Container[Stitch], *, has_formatting: bool) -> list[str]:
    """The lines that would stand. What a formatting that is itself `undone` had changed comes back as it was."""
    texts = [fate.line.text for fate in fates if fate.would_stand]
    if not has_formatting:
        return texts
    standing = [fate.line for fate in fates if fate.stands]
    indents: dict[int, str] = {}
    row = place = 0  # among the lines that would stand, and among those that do
    neighbours: dict[tuple[int, int], list[_Restyling]] = {}
    for line, stands, would_stand in fates:
        if would_stand and not stands:
            key = place, line.left_at
            if key not in neighbours:
                neighbours[key] = _restylings(standing, *key, undone)
            texts[row] = _with_line_end(line.text, neighbours[key])
            if line.text.strip() and (indent := _indent(line.text, neighbours[key])) != indent_of(line.text):
                indents[row] = indent
        row, place = row + would_stand, place + stands
    for row in indents.keys() - (rows_inside_strings(path, texts) if indents else set()):
        texts[row] = indents[row] + texts[row].lstrip(" \t")
    return texts


def _restylings(standing: list[WovenLine], place: int, since: int, undone: Container[Stitch]) -> list[_Restyling]:
    """The neighbours that were there before a step, the nearest first. Failing those, the ones that it brought."""
    older, brought = [], []
    for distance in range(_MOST_NEIGHBOURS):
        for at in (place + distance, place - 1 - distance):
            if not 0 <= at < len(standing):
                continue
            forms = list(_forms_of(standing[at]))
            steps = [(earlier.text, later.text) for later, earlier in pairwise(forms) if later.stitches[0] in undone]
            if then := next((form for form in forms if form.stitches[0].step < since), None):
                older.append(_Restyling(then.text, forms[0].text, steps))
            elif (first := forms[-1].stitches[0]).step == since and first.source and not first.handover:
                brought.append(_Restyling(forms[-1].text, forms[0].text, steps))
    return older or brought


def _forms_of(line: WovenLine | None) -> Iterator[WovenLine]:
    """A line, and each form that it had before it was formatted, the latest first."""
    while line:
        yield line
        line = line.formatted_from


def _line_end(text: str) -> str:
    return text[len(text.rstrip("\r\n")) :]


def _with_line_end(text: str, neighbours: list[_Restyling]) -> str:
    telling = (neighbour for neighbour in neighbours if neighbour.tells_of(_line_end))
    alike = (now for then, now, _ in telling if _line_end(then) == _line_end(text))
    return text.rstrip("\r\n") + _line_end(next(alike, text))


def _indent(text: str, neighbours: list[_Restyling]) -> str:
    """As the neighbours that were as deep are indented now, or else in proportion to the nearest that was indented."""
    indent = indent_of(text)
    telling = (neighbour for neighbour in neighbours if neighbour.tells_of(indent_of))
    changes = [(indent_of(then), indent_of(now)) for then, now, _ in telling if then.strip()]
    votes: dict[str, float] = {}
    for distance, (then, now) in enumerate(changes, 1):
        if then == indent:
            votes[now] = votes.get(now, 0) + distance**-0.5
    if votes:
        return max(votes, key=votes.__getitem__)
    then, now = next(((then, now) for then, now in changes if then and now), ("", ""))
    if then == now or not indent.startswith(then[0]):
        return indent
    return now[0] * (len(indent) * len(now) // len(then))
