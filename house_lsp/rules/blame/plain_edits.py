"""A quick way through the usual change: a few edits to a long file, of which none only formats or moves lines.

Blame may have hundreds of versions to compare, and the review's own alignment costs ten times as much for each.
"""

from house_lsp.rules.blame.lines import words_of
from house_lsp.rules.diff.formatting import has_same_letters
from house_lsp.rules.diff.hunks import Hunk, differences, shared_start
from house_lsp.rules.trees.imports import may_be_import

_MOST_EDITS = 20
_MOST_LINES_IN_AN_EDIT = 60
_LINES_THAT_END_AN_EDIT = 10
_LINES_COMPARED_AT_ONCE = 100


def plain_edits(old: list[str], new: list[str]) -> list[Hunk] | None:
    """The hunks between two texts, or None if it takes a closer look to say which lines live on."""
    hunks: list[Hunk] = []
    old_at = new_at = 0  # up to where both are done
    for _ in range(_MOST_EDITS):
        shared = _shared_from(old, new, old_at, new_at)
        if (old_at + shared, new_at + shared) == (len(old), len(new)):
            return None if any(map(_may_keep_lines, hunks)) or _may_move_lines(hunks) else hunks
        if not (end := _end_of_edit(old, new, old_at + shared, new_at + shared)):
            return None
        skipped = max(0, shared - _LINES_THAT_END_AN_EDIT)  # a hunk needs room to slide into its place
        old_at, new_at = old_at + skipped, new_at + skipped
        for hunk in differences(old[old_at : end[0]], new[new_at : end[1]]):
            hunks.append(hunk._replace(old_start=old_at + hunk.old_start, new_start=new_at + hunk.new_start))
        old_at, new_at = end
    return None


def _shared_from(old: list[str], new: list[str], old_at: int, new_at: int) -> int:
    """How many lines the texts share from two places on. Comparing lists is quicker than comparing lines."""
    shared = 0
    while True:
        old_part = old[old_at + shared : old_at + shared + _LINES_COMPARED_AT_ONCE]
        new_part = new[new_at + shared : new_at + shared + _LINES_COMPARED_AT_ONCE]
        if not old_part or old_part != new_part:
            return shared + shared_start(old_part, new_part)
        shared += len(old_part)


def _end_of_edit(old: list[str], new: list[str], old_at: int, new_at: int) -> tuple[int, int] | None:
    """The end of the next lines that both texts have, and that begin with one which neither has twice."""
    ahead = {line: row for row, line in enumerate(old[old_at : old_at + _MOST_LINES_IN_AN_EDIT], old_at)}
    for new_row, line in enumerate(new[new_at : new_at + _MOST_LINES_IN_AN_EDIT], new_at):
        if (old_row := ahead.get(line)) is None:
            continue
        following = new[new_row : new_row + _LINES_THAT_END_AN_EDIT]
        if old[old_row : old_row + _LINES_THAT_END_AN_EDIT] == following and old.count(line) == new.count(line) == 1:
            return old_row + len(following), new_row + len(following)
    is_near_the_end = max(len(old) - old_at, len(new) - new_at) <= _MOST_LINES_IN_AN_EDIT
    return (len(old), len(new)) if is_near_the_end else None


def _may_keep_lines(hunk: Hunk) -> bool:
    """Whether a hunk may be wrapping, joining or respelling some of its lines."""
    old, new = ([words for words in map(words_of, side) if words] for side in (hunk.removed, hunk.added))
    if not old or not new:
        return False
    all_old, all_new = b"".join(old), b"".join(new)
    if any(words in all_new for words in old) or any(words in all_old for words in new):
        return True
    return has_same_letters("".join(hunk.removed), "".join(hunk.added))


def _may_move_lines(hunks: list[Hunk]) -> bool:
    removed = [line for hunk in hunks for line in hunk.removed if line.strip()]
    return any(map(may_be_import, removed)) or not {line for hunk in hunks for line in hunk.added}.isdisjoint(removed)
