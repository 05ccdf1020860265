"""Recognising lines that were seen before: back from a stash or another branch, or moved from elsewhere.

Lines are compared by their words alone, across line breaks, so they may have been formatted meanwhile.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from zlib import crc32

from house_lsp.rules.blame.lines import UNKNOWN, Author, Line, laid_out_anew, line_of, words_of_each
from house_lsp.rules.diff.blocks import depth_change
from house_lsp.tuples import NamedTuple

_MOST_CANDIDATES = 20  # of the places at which one line was seen, the latest
_CONTEXT_ROWS = 15
_EVIDENCE_OF_AN_EDGE = 8  # the file's start or end counts as a neighbour of so many bytes


class Passage(NamedTuple):
    """Lines that stood together, with the nearest above and below them that have words. None is the file's edge."""

    lines: Sequence[Line]
    above: Line | None = None
    below: Line | None = None
    taken_out_by: Author | None = None  # an agent, or the person's undo. None if the house didn't see them go


class Alteration(NamedTuple):
    """Some `rows` of a text have the words of the lines `span` of a passage, and not their very text."""

    span: range
    rows: range


class Recognition(NamedTuple):
    """Some rows of a text are the lines `span` of one of the passages.

    `evidence` counts the bytes that agree, with those of the neighbours. It `is_framed` if both neighbours agree, and
    `is_contested` if another writer's lines fit as well. `repunctuated` are the rows that agree only in their words.
    """

    passage: int
    span: range
    lines: dict[int, Line]
    evidence: int
    is_framed: bool
    repunctuated: Sequence[int] = ()
    altered: Sequence[Alteration] = ()
    is_contested: bool = False

    def is_sure(self, least_evidence: int) -> bool:
        return not self.is_contested and (self.is_framed or self.evidence >= least_evidence)


def passage_at(lines: Sequence[Line], span: range, taken_out_by: Author | None = None) -> Passage:
    above = next((lines[at] for at in range(span.start - 1, -1, -1) if lines[at].length), None)
    below = next((lines[at] for at in range(span.stop, len(lines)) if lines[at].length), None)
    return Passage(lines[span.start : span.stop], above, below, taken_out_by)


def part_of(passage: Passage, span: range) -> Passage:
    part = passage_at(passage.lines, span, passage.taken_out_by)
    return part._replace(above=part.above or passage.above, below=part.below or passage.below)


def spans_of(rows: Iterable[int]) -> Iterator[range]:
    """Rising numbers, as ranges."""
    for _, pairs in groupby(enumerate(rows), key=lambda pair: pair[1] - pair[0]):
        together = [row for _, row in pairs]
        yield range(together[0], together[-1] + 1)


class SeenWords:
    """The `length` and the `words` of at least all the lines in some passages.

    A long history leaves thousands of lines behind, and mostly none comes back. These sets tell so at once.
    """

    def __init__(self, passages: Iterable[Passage] = ()) -> None:
        self.lengths: set[int] = set()
        self.words: set[int] = set()
        self.add(passages)

    def add(self, passages: Iterable[Passage]) -> None:
        lines = [line for passage in passages for line in passage.lines if line.length]
        self.lengths.update([line.length for line in lines])
        self.words.update([line.words for line in lines])


class Recogniser:
    """Finds where the rows of one text were seen before. It may be asked about many files, and reads a row once."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._stretches: dict[range, _Stretch] = {}

    def recognise(
        self, passages: Sequence[Passage], rows: Sequence[int], seen: SeenWords | None = None
    ) -> list[Recognition]:
        """What some rows have in common with the passages, of which the latest come last."""
        if not passages or not rows:
            return []
        self._stretches = {span: self._stretches.get(span) or _Stretch(self._texts, span) for span in spans_of(rows)}
        stretches = list(self._stretches.values())
        search = _Search(passages, stretches, seen or SeenWords(passages))
        return [found for stretch in stretches for found in search.through(stretch)] if search.has_candidates else []


class _Stretch:
    """Neighbouring rows that are to be recognised, as one stream of words with those around them."""

    def __init__(self, texts: Sequence[str], span: range) -> None:
        self.texts, self.span = texts, span
        self._first = max(0, span.start - _CONTEXT_ROWS)
        words = words_of_each(texts[self._first : span.stop + _CONTEXT_ROWS])
        self._stream = b"".join(words)
        self._offsets = [0, *accumulate(map(len, words))]
        self.end = self.offset_of(span.stop)

    @cached_property
    def lines(self) -> dict[int, Line]:
        return {row: line_of(self.texts[row], UNKNOWN, row) for row in self.span}

    def is_bare(self, row: int) -> bool:
        return self.offset_of(row) == self.offset_of(row + 1)

    def offset_of(self, row: int) -> int:
        return self._offsets[row - self._first]

    def row_at(self, offset: int) -> int | None:
        """The first row that starts there, if one does."""
        at = bisect_left(self._offsets, offset)
        return self._first + at if self._offsets[at] == offset else None

    def checksum(self, offset: int, length: int) -> int:
        return crc32(self._stream[offset : offset + length])

    def beginnings(self, row: int, lengths: Sequence[int]) -> list[tuple[int, int]]:
        """Each of some rising lengths that fits, with the checksum of so many bytes from a row on."""
        offset = self.offset_of(row)
        fitting = () if self.is_bare(row) else lengths[: bisect_left(lengths, self.end - offset + 1)]
        return [(length, crc32(self._stream[offset : offset + length])) for length in fitting]

    def has_above(self, row: int, line: Line | None) -> bool:
        offset = self.offset_of(row)
        if line is None:
            return not offset
        return offset >= line.length and self.checksum(offset - line.length, line.length) == line.words

    def has_from(self, row: int, line: Line | None) -> bool:
        offset = self.offset_of(row)
        return offset == len(self._stream) if line is None else self.checksum(offset, line.length) == line.words


class _Search:
    def __init__(self, passages: Sequence[Passage], stretches: Sequence[_Stretch], seen: SeenWords) -> None:
        self._passages = passages
        lengths = sorted(seen.lengths)
        # What the words that begin in each row would be, if they were as long as some line of the passages.
        self._beginnings = {row: stretch.beginnings(row, lengths) for stretch in stretches for row in stretch.span}
        sought = {words for beginnings in self._beginnings.values() for _, words in beginnings}
        self._places: dict[tuple[int, int], list[tuple[int, int]]] = {}  # by a line's length and words
        self._bare: dict[int, list[tuple[int, int]]] = {}  # the passages without words, by their first line's form
        if not sought.isdisjoint(seen.words):
            for number, passage in enumerate(passages):
                for at, line in enumerate(passage.lines):
                    if line.words in sought:
                        self._places.setdefault((line.length, line.words), []).append((number, at))
        if any(stretch.is_bare(row) for stretch in stretches for row in stretch.span):
            for number, passage in enumerate(passages):
                if passage.lines and not passage.lines[0].length and not any(line.length for line in passage.lines):
                    self._bare.setdefault(passage.lines[0].form, []).append((number, 0))
        self.has_candidates = bool(self._places or self._bare)

    def through(self, stretch: _Stretch) -> Iterator[Recognition]:
        row = free_from = stretch.span.start
        while row < stretch.span.stop:
            places = self._candidates(stretch, row)
            fits = [fit for place in places if (fit := self._follow(stretch, row, free_from, *place))]
            if not stretch.lines[row].length:  # a blank line is like any other, so only its place can tell
                fits = [fit for fit in fits if fit.is_framed]
            if not fits:
                row += 1
                continue
            best = max(fits, key=lambda fit: (fit.evidence, fit.is_framed, not fit.altered, fit.passage))
            rivals = (fit for fit in fits if (fit.evidence, fit.is_framed) == (best.evidence, best.is_framed))
            writers = {(author.session, author.is_agent) for author in (fit.lines[row].author for fit in rivals)}
            yield best._replace(is_contested=len(writers) > 1)
            row = free_from = max(best.lines) + 1

    def _candidates(self, stretch: _Stretch, row: int) -> list[tuple[int, int]]:
        if not stretch.lines[row].length:
            return self._bare.get(stretch.lines[row].form, [])[-_MOST_CANDIDATES:]
        seen = map(self._places.get, self._beginnings[row])
        return [place for places in seen if places for place in places[-_MOST_CANDIDATES:]]

    def _follow(self, stretch: _Stretch, start: int, free_from: int, number: int, first: int) -> Recognition | None:
        """Go down a passage and the stretch together for as long as they agree, and up over their bare lines."""
        old = self._passages[number].lines
        lines: dict[int, Line] = {}
        repunctuated, altered = [], []
        at, row, end = first, start, first
        while at < len(old) and row < stretch.span.stop:
            new = stretch.lines[row]
            if old[at].form == new.form and old[at].length == new.length:
                lines[row] = new.credited_as(old[at])
                if old[at].exact != new.exact:
                    altered.append(Alteration(range(at, at + 1), range(row, row + 1)))
                at, row, end = at + 1, row + 1, at + 1
            elif not old[at].length:
                at += 1
            elif not new.length:
                row += 1
            elif stop := _end_of_same_words(old, at, stretch, row):
                rows = range(row, stop[1])
                lines |= zip(rows, laid_out_anew(old[at : stop[0]], [stretch.lines[it] for it in rows]), strict=True)
                altered.append(Alteration(range(at, stop[0]), rows))
                if stop == (at + 1, row + 1):
                    repunctuated.append(row)
                at, row, end = *stop, stop[0]
            else:
                break
        if start not in lines:
            return None
        while first and start > free_from and old[first - 1].form == stretch.lines[start - 1].form:
            first, start = first - 1, start - 1
            lines[start] = stretch.lines[start].credited_as(old[first])
            if old[first].exact != lines[start].exact:
                altered.append(Alteration(range(first, first + 1), range(start, start + 1)))
        part = part_of(self._passages[number], range(first, end))
        sides = (
            (part.above, stretch.has_above(start, part.above)),
            (part.below, stretch.has_from(max(lines) + 1, part.below)),
        )
        evidence = sum(line.length for line in lines.values())
        evidence += sum(side.length if side else _EVIDENCE_OF_AN_EDGE for side, agrees in sides if agrees)
        is_framed = all(agrees for _, agrees in sides)
        return Recognition(number, range(first, end), lines, evidence, is_framed, repunctuated, altered)


def _end_of_same_words(old: Sequence[Line], at: int, stretch: _Stretch, row: int) -> tuple[int, int] | None:
    """The next place at which both sides end a line, if their words agree up to it. Closing brackets are taken in."""
    offset = stretch.offset_of(row)
    for stop in range(at + 1, len(old) + 1):
        line = old[stop - 1]
        if offset + line.length > stretch.end or stretch.checksum(offset, line.length) != line.words:
            return None
        offset += line.length
        if (end := stretch.row_at(offset)) is not None:
            depth = depth_change("".join(stretch.texts[row:end]))
            while depth > 0 and end < stretch.span.stop and _is_lone_bracket(stretch, end):
                depth, end = depth + depth_change(stretch.texts[end]), end + 1
            return stop, end
    return None


def _is_lone_bracket(stretch: _Stretch, row: int) -> bool:
    return not stretch.lines[row].length and depth_change(stretch.texts[row]) < 0
