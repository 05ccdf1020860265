"""How alike two texts are, whatever their layout: for telling a file that has moved from one that only resembles it."""

import re
from collections.abc import Mapping
from itertools import pairwise

WordPairs = frozenset[tuple[str, str]]


def word_pairs(text: str) -> WordPairs:
    """Each word with the one after it. The first word follows an empty one."""
    return frozenset(pairwise(["", *re.findall(r"\w+", text)]))


class LikenessIndex:
    """Finds the few among many named texts that can hold half of another, without comparing it with each."""

    def __init__(self, texts: Mapping[str, WordPairs]) -> None:
        self._holders: dict[tuple[str, str], list[str]] = {}
        for name, pairs in texts.items():
            for pair in pairs:
                self._holders.setdefault(pair, []).append(name)

    def may_hold_half_of(self, part: WordPairs) -> set[str]:
        """Such a text has one of any pairs that are more than half of them, so the rarest are asked for."""
        holders = sorted((self._holders.get(pair, ()) for pair in part), key=len)
        return {name for names in holders[: len(part) // 2 + 1] for name in names}


def share_in(part: WordPairs, whole: WordPairs) -> float:
    """How much of one text is in another, from 0 to 1. Nothing of an empty one is."""
    return len(part & whole) / len(part) if part else 0
