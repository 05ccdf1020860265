"""Finding which of a weave's lines a base has. The base is the text as it was committed, or as it is staged."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from house_lsp.rules.diff.matching import Match, matching_lines, unique_matches
from house_lsp.rules.diff.stitches import Stitch, WovenLine
from house_lsp.tuples import NamedTuple

_MOST_PAIRS = 250_000  # of lines that are compared one by one, between two that are surely the same
_WORTH_OF_A_MATCH = 1_000_000  # matching one more line outweighs every expectation
_WORTH_OF_SENIORITY = 0.001  # where nothing is alike, a line's successor is among the first that were seen


class PlacedBase(NamedTuple):
    """All the `lines` of a weave and of a base, in one order.

    A line of the base that the weave never saw has no stitches.
    """

    lines: list[WovenLine]
    in_base: set[WovenLine]


def place_base(woven: Sequence[WovenLine], base: Sequence[str], uncommitted_from: float) -> PlacedBase:
    """Match a base's lines with a weave's. Steps from `uncommitted_from` on were taken after the base was made.

    Lines that read alike, such as blank ones, are told apart by the lines that came and went together with them.
    """
    texts, expected = [line.text for line in woven], _expectations(woven, base, uncommitted_from)
    matches: list[Match] = []
    start = base_start = 0
    for end, base_end in [*unique_matches(texts, base), (len(texts), len(base))]:
        between = _likeliest_matches(texts[start:end], expected[start:end], base[base_start:base_end])
        matches += [(start + place, base_start + row) for place, row in between]
        matches.append((end, base_end))
        start, base_start = end + 1, base_end + 1
    placed = PlacedBase([], set())
    start = base_start = 0
    for end, base_end in matches:
        unseen = [WovenLine(text) for text in base[base_start:base_end]]
        placed.lines.extend([*_with_unseen(woven[start:end], unseen), *woven[end : end + 1]])
        placed.in_base.update(unseen, woven[end : end + 1])
        start, base_start = end + 1, base_end + 1
    return placed


def addition_of(line: WovenLine) -> Stitch | None:
    """The latest addition of a line that isn't undone."""
    counting = (stitch for stitch in reversed(line.stitches) if not stitch.undos and not stitch.lapsed)
    return next((stitch for stitch in counting if stitch.adds), None)


def removal_of(line: WovenLine) -> Stitch | None:
    """The removal for which a line doesn't stand."""
    last = line.last()
    return last if last and not last.adds else None


def _expectations(woven: Sequence[WovenLine], base: Sequence[str], uncommitted_from: float) -> list[int]:
    """For each line, how likely the base is to have it: above 0 if it is, and further from 0 the surer that is."""
    counts, in_base = Counter(line.text for line in woven), set(base)
    lives = [tuple(stitch.step for stitch in line.stitches) for line in woven]
    nearest: list[tuple[int, bool] | None] = [None] * len(woven)
    for places in range(len(woven)), reversed(range(len(woven))):
        telling: dict[tuple[int, ...], int] = {}
        for place in places:
            if counts[woven[place].text] == 1 or woven[place].text not in in_base:
                telling[lives[place]] = place
            if (other := telling.get(lives[place])) is not None:
                evidence = abs(other - place), woven[other].text in in_base
                nearest[place] = min(nearest[place] or evidence, evidence)
    expected = []
    for line, life, found in zip(woven, lives, nearest, strict=True):
        if found and life != (0,):  # a line that was there all along says nothing of the others that were
            expected.append(2 if found[1] else -2)
        else:
            expected.append(1 if line.stands(before=uncommitted_from) else -1)
    return expected


def _likeliest_matches(texts: Sequence[str], expected: Sequence[int], base: Sequence[str]) -> list[Match]:
    """As many matches as there can be, and among those the most expected."""
    likely = [place for place, likelihood in enumerate(expected) if likelihood > 0]
    likely_texts = [texts[place] for place in likely]
    if likely_texts == list(base) or len(texts) * len(base) > _MOST_PAIRS:
        return [(likely[at], row) for at, row in matching_lines(likely_texts, base)]
    best = [[0] * (len(base) + 1) for _ in range(len(texts) + 1)]  # for what is left from each pair of places on
    for place in reversed(range(len(texts))):
        here, below = best[place], best[place + 1]
        for row in reversed(range(len(base))):
            matched = below[row + 1] + _WORTH_OF_A_MATCH + expected[place] if texts[place] == base[row] else 0
            here[row] = max(matched, below[row], here[row + 1])
    matches, place, row = [], 0, 0
    while best[place][row]:
        if (
            texts[place] == base[row]
            and best[place][row] == best[place + 1][row + 1] + _WORTH_OF_A_MATCH + expected[place]
        ):
            matches.append((place, row))
            place, row = place + 1, row + 1
        elif best[place][row] == best[place + 1][row]:
            place += 1
        else:
            row += 1
    return matches


def _with_unseen(woven: Sequence[WovenLine], unseen: list[WovenLine]) -> list[WovenLine]:
    """Put each line that only the base has just above what the person has made of it."""
    persons = [line for line in woven if not line.stitches[0].source and not line.stitches[0].handover]
    if not persons or not unseen or len(persons) * len(unseen) > _MOST_PAIRS:
        return [*unseen, *woven]
    above: dict[WovenLine, list[WovenLine]] = {}
    for line, successor in zip(unseen, _successors(unseen, persons), strict=True):
        above.setdefault(successor, []).append(line)
    return [line for own in woven for line in (*above.get(own, ()), own)]


def _successors(old: Sequence[WovenLine], new: Sequence[WovenLine]) -> list[WovenLine]:
    """For each old line the new one that is most like it, in order. Several may have one, as when they were joined."""
    new_words = [set(re.findall(r"\w+", line.text)) for line in new]
    first_step = min(line.stitches[0].step for line in new)
    seniority = [_WORTH_OF_SENIORITY * (line.stitches[0].step == first_step) for line in new]
    totals = [[0.0] * len(new)]  # for each old line: the best that it and those above it can do, with each successor
    for line in old:
        words = set(re.findall(r"\w+", line.text))
        likeness = (len(words & other) / (len(words | other) or 1) for other in new_words)
        totals.append(list(map(sum, zip(likeness, seniority, accumulate(totals[-1], max), strict=True))))
    successors, place = [], len(new) - 1
    for total in reversed(totals[1:]):
        place = max(range(place + 1), key=total.__getitem__)
        successors.append(new[place])
    return successors[::-1]
