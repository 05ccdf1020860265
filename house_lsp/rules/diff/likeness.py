"""How alike two texts are, whatever their layout: for telling a file that has moved from one that only resembles it."""

import re
from itertools import pairwise

WordPairs = frozenset[tuple[str, str]]


def word_pairs(text: str) -> WordPairs:
    """Each word with the one after it. The first word follows an empty one."""
    return frozenset(pairwise(["", *re.findall(r"\w+", text)]))


def share_in(part: WordPairs, whole: WordPairs) -> float:
    """How much of one text is in another, from 0 to 1. Nothing of an empty one is."""
    return len(part & whole) / len(part) if part else 0
