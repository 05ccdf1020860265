"""The hunks of a change that landed while the ledger had format 1 or 2.

Keeps and undos name a landing's lines by their numbers, so those facts mean what they meant only if it is aligned as
it was then. Nothing else uses this.
"""

from difflib import SequenceMatcher

from house_lsp.rules.diff.hunks import Hunk, shared_ends
from house_lsp.rules.diff.matching import unique_matches

_MOST_COMPARED_LINES = 20_000
_FEWEST_ANCHORED_LINES = 200


def format_2_differences(old: list[str], new: list[str]) -> list[Hunk]:
    head, tail = shared_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    found, old_at, new_at = [], 0, 0
    anchors = unique_matches(old, new) if len(new) >= _FEWEST_ANCHORED_LINES else []
    for old_end, new_end in [*anchors, (len(old), len(new))]:
        found += _compared(old[old_at:old_end], head + old_at, new[new_at:new_end], head + new_at)
        old_at, new_at = old_end + 1, new_end + 1
    return found


def _compared(old: list[str], old_at: int, new: list[str], new_at: int) -> list[Hunk]:
    if old == new:
        return []
    if max(len(old), len(new)) > _MOST_COMPARED_LINES:
        return [Hunk(old_at, old, new_at, new)]
    return [
        Hunk(old_at + old_start, old[old_start:old_end], new_at + new_start, new[new_start:new_end])
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]
