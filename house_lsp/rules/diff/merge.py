"""Joining two changes to one text, by lines."""

from itertools import pairwise

from house_lsp.rules.diff.hunks import apply_hunks, hunks


def merged(base: str, ours: str, theirs: str) -> str | None:
    """None where the two differ in the same lines or in neighbouring ones, which is git's rule too."""
    both = {
        (hunk.old_start, len(hunk.removed), *hunk.added): hunk for side in (ours, theirs) for hunk in hunks(base, side)
    }
    chosen = sorted(both.values())
    if any(first.old_start + len(first.removed) >= second.old_start for first, second in pairwise(chosen)):
        return None
    return apply_hunks(base, chosen)
