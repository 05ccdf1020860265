"""Finding a line again after its file has changed, by short digests of the line and its neighbours."""

import zlib
from collections import Counter
from collections.abc import Sequence

from house_lsp.rules.text import encode

_NEIGHBOURS = 3  # on each side
_OWN_WEIGHT = 3  # so a line that was rewritten in place wins over a copy of its old text elsewhere
_LEAST_SCORE = 2
_NO_LINE = -1


def anchor_of(lines: Sequence[str], index: int) -> list[int]:
    """What `find_line` needs. It is too little to tell what the lines say."""
    around = range(index - _NEIGHBOURS, index + _NEIGHBOURS + 1)
    return [_digest(lines[near]) if 0 <= near < len(lines) else _NO_LINE for near in around]


def find_line(lines: Sequence[str], anchor: Sequence[int], was_at: int) -> int:
    """The index of the line that fits an anchor best, and of equals the nearest. If none fits, the old one."""
    if anchor_of(lines, was_at) == list(anchor):
        return was_at
    scores: Counter[int] = Counter()
    for index, digest in enumerate(map(_digest, lines)):
        for offset, wanted in enumerate(anchor, -_NEIGHBOURS) if digest in anchor else ():
            if digest == wanted and 0 <= index - offset < len(lines):
                scores[index - offset] += 1 if offset else _OWN_WEIGHT
    fitting = [index for index, score in scores.items() if score >= _LEAST_SCORE]
    fallback = max(0, min(was_at, len(lines) - 1))
    return max(fitting, key=lambda index: (scores[index], -abs(index - was_at)), default=fallback)


def _digest(line: str) -> int:
    return zlib.crc32(encode(line.strip())) & 0xFFFF
