"""Cutting two texts into blocks that correspond, although a formatter has moved the line breaks.

Each line is reduced to its content: no white space, quotes, commas, semicolons or brackets. A line break in one text
corresponds to a line break in the other where the content so far and the depth of brackets are the same.

This is only a guess at what belongs together. `formatting` says whether a block means what it did. A landing's blocks
decide which of its lines the ledger can name, so see `matching` before changing what this finds.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from house_lsp.rules.diff.hunks import Hunk, differences, hunk_between
from house_lsp.rules.diff.matching import Match, matching_lines

_NO_CONTENT = str.maketrans("", "", "\ufeff'\"`,;()[]{}\\")
# How much content must agree for two places to be taken for the same: first over a whole change, then in what is left.
_ANCHOR_WIDTHS = 24, 8
_MOST_SEARCHED_LINES = 200


def content(line: str) -> str:
    return "".join(line.translate(_NO_CONTENT).lower().split())


def depth_change(line: str) -> int:
    """How many more brackets a text opens than it closes."""
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))


def blocks(old: list[str], new: list[str]) -> list[Hunk]:
    """The hunks between two texts, in which each stretch that was only laid out anew is a hunk of its own."""
    return as_blocks(differences(old, new), old, new)


def as_blocks(hunks: list[Hunk], old: list[str], new: list[str]) -> list[Hunk]:
    """`blocks`, for a caller who has the texts' `differences`."""
    if not any(map(_may_hold_formatting, hunks)):
        return hunks
    # Where indentation has changed, the lines that are byte for byte the same are often the wrong ones to go by.
    start, end = (hunks[0].old_start, hunks[0].new_start), (hunks[-1].old_end, hunks[-1].new_end)
    cut = list(_cut(hunk_between(old, new, start, end), _ANCHOR_WIDTHS))
    return cut if any(map(_is_laid_out_anew, cut)) else hunks


def _may_hold_formatting(hunk: Hunk) -> bool:
    """Whether the content of a line on one side is somewhere in the other. Most changes fail this quick test."""
    old, new = ([content(line) for line in side if line.strip()] for side in (hunk.removed, hunk.added))
    if not old or not new:
        return False
    if not set(old).isdisjoint(new) or len(old) + len(new) > _MOST_SEARCHED_LINES:
        return True
    old_text, new_text = "".join(old), "".join(new)
    return any(line in new_text for line in old) or any(line in old_text for line in new)


def _is_laid_out_anew(block: Hunk) -> bool:
    old, new = "".join(block.removed), "".join(block.added)
    return old != new and bool(old.strip() and new.strip()) and content(old) == content(new)


class LineStream:
    """Lines read in one direction, with how much content and how many open brackets lie before each."""

    def __init__(self, lines: list[str], contents: list[str], *, backwards: bool) -> None:
        self.lines = lines[::-1] if backwards else lines
        pieces = [piece[::-1] for piece in reversed(contents)] if backwards else contents
        self.stream = "".join(pieces)
        self.offsets = [0, *accumulate(map(len, pieces))]
        self.depths = [0, *accumulate(map(depth_change, self.lines))]
        # Whether a comma follows each line break. Where it has crossed the break, the two lines are one block.
        self.comma_follows = [*(line.lstrip().startswith(",") for line in lines), False][:: -1 if backwards else 1]

    def is_blank(self, at: int) -> bool:
        return not self.lines[at].strip()

    def is_bare(self, at: int) -> bool:
        """Whether a line has no content, as a lone bracket has none."""
        return self.offsets[at] == self.offsets[at + 1]

    def is_lone_mark(self, at: int) -> bool:
        """Whether a line is only a quote, a comma or the like, which belongs with the line before it."""
        return self.is_bare(at) and self.depths[at] == self.depths[at + 1] and not self.is_blank(at)


def _cut(region: Hunk, anchor_widths: Sequence[int]) -> Iterator[Hunk]:
    """Follow both sides from the start for as long as their content agrees.

    Where it doesn't, go on from the next place that is surely the same in both, and follow them backwards from there.
    """
    old, new = region.removed, region.added
    if not anchor_widths or not old or not new:
        yield from _line_by_line(region)
        return
    contents = [content(line) for line in old], [content(line) for line in new]
    forwards = LineStream(old, contents[0], backwards=False), LineStream(new, contents[1], backwards=False)
    backwards = LineStream(old, contents[0], backwards=True), LineStream(new, contents[1], backwards=True)
    end = len(old), len(new)

    def mirrored(place: Match) -> Match:
        return end[0] - place[0], end[1] - place[1]

    cuts = [(0, 0), *_follow(*forwards, (0, 0), end)]
    for anchor in [*_anchors(*forwards, anchor_widths[0]), end] if cuts[-1] != end else ():
        is_ahead = anchor[0] >= cuts[-1][0] and anchor[1] >= cuts[-1][1] and anchor != cuts[-1]
        after_anchor = list(_follow(*forwards, anchor, end)) if is_ahead else []
        if after_anchor or (is_ahead and anchor == end):
            before_anchor = list(_follow(*backwards, mirrored(anchor), mirrored(cuts[-1])))
            cuts += [*map(mirrored, reversed(before_anchor)), anchor, *after_anchor]
    for start, stop in pairwise(cuts):
        block = hunk_between(old, new, start, stop)
        if block.removed == block.added:
            continue
        for hunk in [block] if _is_laid_out_anew(block) else _cut(block, anchor_widths[1:]):
            if hunk.removed != hunk.added:
                yield hunk._replace(
                    old_start=region.old_start + hunk.old_start, new_start=region.new_start + hunk.new_start
                )


def _line_by_line(changed: Hunk) -> Iterator[Hunk]:
    """A stretch whose content differs, cut at the lines whose own content doesn't."""
    old, new = changed.removed, changed.added
    keys = [[content(line) or line.strip().rstrip(",;") for line in side] for side in (old, new)]
    at = 0, 0
    for match in [*matching_lines(*keys), (len(old), len(new))]:
        past_match = match[0] + 1, match[1] + 1
        for hunk in hunk_between(old, new, at, match), hunk_between(old, new, match, past_match):
            yield hunk._replace(
                old_start=changed.old_start + hunk.old_start, new_start=changed.new_start + hunk.new_start
            )
        at = past_match


def _anchors(old: LineStream, new: LineStream, width: int) -> Iterator[Match]:
    """The line breaks after which so much content is the same on both sides."""
    starts = [[at for at in range(len(side.lines)) if not side.is_bare(at)] for side in (old, new)]
    old_ahead = [old.stream[old.offsets[at] : old.offsets[at] + width] for at in starts[0]]
    new_ahead = [new.stream[new.offsets[at] : new.offsets[at] + width] for at in starts[1]]
    for old_at, new_at in matching_lines(old_ahead, new_ahead):
        yield starts[0][old_at], starts[1][new_at]


def _follow(old: LineStream, new: LineStream, start: Match, stop: Match) -> Iterator[Match]:
    """Each corresponding line break after `start`, up to `stop` or to where the content differs."""
    at: Match | None = start
    while at and at != stop:
        if at := next_cut(old, new, at, stop):
            yield at


def next_cut(old: LineStream, new: LineStream, start: Match, stop: Match) -> Match | None:
    """The first line breaks after `start` that correspond. None if the content differs before there are any."""
    old_at, new_at = start
    old_blank, new_blank = old_at < stop[0] and old.is_blank(old_at), new_at < stop[1] and new.is_blank(new_at)
    if old_blank or new_blank:
        return old_at + old_blank, new_at + new_blank
    if old_at < stop[0] and new_at < stop[1] and old.lines[old_at] == new.lines[new_at]:
        return old_at + 1, new_at + 1
    compared = 0
    while True:
        old_length, new_length = (
            old.offsets[old_at] - old.offsets[start[0]],
            new.offsets[new_at] - new.offsets[start[1]],
        )
        shared = min(old_length, new_length)
        old_from, new_from = old.offsets[start[0]], new.offsets[start[1]]
        if old.stream[old_from + compared : old_from + shared] != new.stream[new_from + compared : new_from + shared]:
            return None
        compared = shared
        old_has_more, new_has_more = old_at < stop[0], new_at < stop[1]
        if old_length != new_length:
            takes_old = old_length < new_length
        elif old_at == start[0] or new_at == start[1]:
            takes_old = old_at == start[0]
        else:
            imbalance = (old.depths[old_at] - old.depths[start[0]]) - (new.depths[new_at] - new.depths[start[1]])
            old_mark, new_mark = old_has_more and old.is_lone_mark(old_at), new_has_more and new.is_lone_mark(new_at)
            comma_has_crossed = old.comma_follows[old_at] != new.comma_follows[new_at] and old_has_more and new_has_more
            if not imbalance and old_mark == new_mark and not comma_has_crossed:
                return old_at, new_at
            takes_old = old_mark if not imbalance else _old_mends(old, new, (old_at, new_at), stop, imbalance)
        if not (old_has_more if takes_old else new_has_more):
            return None
        old_at, new_at = old_at + takes_old, new_at + (not takes_old)


def _old_mends(old: LineStream, new: LineStream, at: Match, stop: Match, imbalance: int) -> bool:
    """Whether the old side should take its next line, and not the new, where their brackets don't agree yet."""
    old_at, new_at = at
    if old_at == stop[0] or new_at == stop[1]:
        return old_at < stop[0]
    if old.is_bare(old_at) != new.is_bare(new_at):
        return old.is_bare(old_at)
    return (old.depths[old_at + 1] - old.depths[old_at]) * imbalance < 0
