"""Giving lines that come back the line ends and the indentation that their neighbours have been given meanwhile."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from house_lsp.rules.diff.hunks import indent_of
from house_lsp.rules.diff.stitches import Stitch, WovenLine
from house_lsp.rules.trees.grammars import rows_inside_strings

_MOST_NEIGHBOURS = 40


class LineFate(NamedTuple):
    """Whether a line `stands` now, and whether it `would_stand` after an undo or a redo."""

    line: WovenLine
    stands: bool
    would_stand: bool


class _Restyling(NamedTuple):
    """One neighbour, as it was when a line fell and as it is now."""

    then: str
    now: str


def restyled(path: str, fates: Sequence[LineFate], undone: Container[Stitch], *, has_formatting: bool) -> list[str]:
    """The lines that would stand. Where the formatting itself is `undone`, its lines come back as they were."""
    texts = [fate.line.text for fate in fates if fate.would_stand]
    if not has_formatting:
        return texts
    standing = [fate.line for fate in fates if fate.stands]
    indents: dict[int, str] = {}
    row = place = 0  # among the lines that would stand, and among those that do
    neighbours: dict[tuple[int, int], list[_Restyling]] = {}
    for line, stands, would_stand in fates:
        if would_stand and not stands:
            undoes_formatting = line.stitches[-1].handover and line.stitches[-1] in undone
            key = place, line.left_at + bool(undoes_formatting)
            if key not in neighbours:
                neighbours[key] = list(_restylings(standing, *key, undone))
            texts[row] = _with_line_end(line.text, neighbours[key])
            if line.text.strip() and (indent := _indent(line.text, neighbours[key])) != indent_of(line.text):
                indents[row] = indent
        row, place = row + would_stand, place + stands
    for row in indents.keys() - (rows_inside_strings(path, texts) if indents else set()):
        texts[row] = indents[row] + texts[row].lstrip(" \t")
    return texts


def _restylings(standing: list[WovenLine], place: int, since: int, undone: Container[Stitch]) -> Iterator[_Restyling]:
    """The neighbours that were there before a step, the nearest first."""
    for distance in range(_MOST_NEIGHBOURS):
        for at in (place + distance, place - 1 - distance):
            if not 0 <= at < len(standing):
                continue
            then = now = standing[at]
            while then.formatted_from and then.stitches[0].step >= since:
                if then.stitches[0] in undone:  # this formatting goes too
                    now = then.formatted_from
                then = then.formatted_from
            first = then.stitches[0]
            if first.step < since or (first.step == since and not first.handover and first.source):
                yield _Restyling(then.text, now.text)


def _line_end(text: str) -> str:
    return text[len(text.rstrip("\r\n")) :]


def _with_line_end(text: str, neighbours: list[_Restyling]) -> str:
    alike = (now for then, now in neighbours if _line_end(then) == _line_end(text))
    return text.rstrip("\r\n") + _line_end(next(alike, text))


def _indent(text: str, neighbours: list[_Restyling]) -> str:
    """As the neighbours that were as deep are indented now, or else in proportion to the nearest that was indented."""
    indent = indent_of(text)
    changes = [(indent_of(then), indent_of(now)) for then, now in neighbours if then.strip()]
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
