"""Finding lines that went in one hunk and came in another, although a formatter may have wrapped or joined them."""

from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterable, Iterator, Mapping

from house_lsp.rules.diff.blocks import LineStream, content, next_cut

_FEWEST_CHARACTERS = 8  # of a line that is found by itself, although others like it went or came
_WRAPPED_WIDTH = 24  # how much content must agree for lines to be found that break in other places
_LONGEST_BLOCK = 200


def moved_blocks(
    old: list[str], new: list[str], gone: Mapping[int, int], come: Mapping[int, int]
) -> Iterator[tuple[list[int], list[int]]]:
    """The old and new rows of each block that has moved.

    A short line counts if it is the only one of its kind that went and that came, or follows a block in both texts.
    `gone` and `come` have the rows that are still to be accounted for, in order, each with the number of its hunk.
    """
    if not gone or not come or len({*gone.values(), *come.values()}) < 2:
        return
    old_side, new_side = (LineStream(lines, [*map(content, lines)], backwards=False) for lines in (old, new))
    unique = _met_once(old, gone) & _met_once(new, come)
    free = dict(come)
    arrivals: dict[str, deque[int]] = defaultdict(deque)
    for row in free:
        for key in _keys(new_side, row, unique):
            arrivals[key].append(row)
    ends = 0, -1  # of the last block that was found
    for row, hunk in gone.items():
        if row < ends[0]:
            continue
        starts = [ends[1]] if ends[1] in free else []
        for places in (arrivals[key] for key in _keys(old_side, row, unique)):
            while places and places[0] not in free:
                places.popleft()
            if places and free[places[0]] != hunk:
                starts.append(places[0])
        ends = row + 1, -1
        for start in starts:
            stop = min(len(old), row + _LONGEST_BLOCK), min(len(new), start + _LONGEST_BLOCK)
            cut = next_cut(old_side, new_side, (row, start), stop)
            if cut and cut[0] > row and cut[1] > start:
                ends, arrived = cut, [at for at in range(start, cut[1]) if at in free]
                for at in arrived:
                    del free[at]
                yield [at for at in range(row, cut[0]) if at in gone], arrived
                break


def _met_once(lines: list[str], rows: Iterable[int]) -> set[str]:
    """The contents that just one of these rows has. One with no letter or digit says too little."""
    counts = Counter(content(lines[row]) for row in rows)
    return {text for text, count in counts.items() if count == 1 and any(map(str.isalnum, text))}


def _keys(side: LineStream, row: int, unique: Container[str]) -> list[str]:
    """What a line is looked for by: its own content, and the content from there on."""
    start, end = side.offsets[row], side.offsets[row + 1]
    text = side.stream[start:end]
    own = [text] if len(text) >= _FEWEST_CHARACTERS or text in unique else []
    return [*own, f" {side.stream[start : start + _WRAPPED_WIDTH]}"] if end > start else []
