"""Which lines two texts have in common, found with an amount of work that grows only in step with their length.

The ledger names kept and undone lines as this aligns them. So its results are part of the ledger's format, which is why
it is no library's, and a change to them needs a migration.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, count
from operator import sub

from house_lsp.tuples import NamedTuple

Match = tuple[int, int]  # a line's place in the old text, and in the new
SharedRun = tuple[int, int, int]  # where some neighbouring lines start in both, and how many they are

# Myers' search costs the square of the differences that it looks ahead. It looks less far in a very long text.
_MOST_LOOKAHEAD, _LEAST_LOOKAHEAD = 200, 8
_WORK_BUDGET = 6_000_000


class _SearchPath(NamedTuple):
    """One way through both texts: how far it has come, and the run of `shared` lines with which it ends."""

    old_end: int
    new_end: int
    shared: int
    previous: "_SearchPath | None"


def matching_lines(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    """The places of the shared lines, in order. They are as many as can be, unless the texts differ very often."""
    return [(old_at + row, new_at + row) for old_at, new_at, length in shared_runs(old, new) for row in range(length)]


def shared_runs(old: Sequence[str], new: Sequence[str]) -> Iterator[SharedRun]:
    """`matching_lines` as runs, of which a long text with few changes has few."""
    in_both = set(old).intersection(new)
    old_shared, old_skipped = _only(in_both, old)
    new_shared, new_skipped = _only(in_both, new)
    for old_at, new_at, left in _match(old_shared, new_shared):
        while left:  # a run ends where either text has a line that was skipped
            length = min(
                bisect(old_skipped, old_skipped[old_at], old_at, old_at + left) - old_at,
                bisect(new_skipped, new_skipped[new_at], new_at, new_at + left) - new_at,
            )
            yield old_at + old_skipped[old_at], new_at + new_skipped[new_at], length
            old_at, new_at, left = old_at + length, new_at + length, left - length


def unique_matches(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    """The most lines that stand once on each side and in the same order."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {line: place for place, line in enumerate(new) if old_counts[line] == new_counts[line] == 1}
    least_ends: list[int] = []  # of a rising run of each length
    candidates = []
    for old_at, line in enumerate(old):
        if line in places:
            length = bisect(least_ends, places[line])
            least_ends[length : length + 1] = [places[line]]
            candidates.append((length, old_at, places[line]))
    run: list[Match] = []
    for length, old_at, new_at in reversed(candidates):
        if length == len(least_ends) - len(run) - 1:
            run.append((old_at, new_at))
    return run[::-1]


def _only(wanted: set[str], lines: Sequence[str]) -> tuple[list[str], list[int]]:
    """The wanted lines, and for each how many others were skipped before it."""
    is_wanted = list(map(wanted.__contains__, lines))
    return list(compress(lines, is_wanted)), list(map(sub, compress(count(), is_wanted), count()))


def _match(old: list[str], new: list[str]) -> list[SharedRun]:
    """Where the shortest way isn't found soon, the texts are cut at their unique lines and each piece is searched."""
    if not old:
        return []
    lookahead = max(_LEAST_LOOKAHEAD, min(_MOST_LOOKAHEAD, _WORK_BUDGET // (len(old) + len(new))))
    path = _search(old, new, _SearchPath(0, 0, 0, None), (len(old), len(new)), lookahead)
    if (path.old_end, path.new_end) != (len(old), len(new)):
        path = _SearchPath(0, 0, 0, None)
        for old_at, new_at in unique_matches(old, new):
            path = _SearchPath(old_at + 1, new_at + 1, 1, _reach(old, new, path, (old_at, new_at), lookahead))
        path = _reach(old, new, path, (len(old), len(new)), lookahead)
    return _runs_along(path)


def _reach(old: list[str], new: list[str], path: _SearchPath, goal: Match, lookahead: int) -> _SearchPath:
    """Go on from the best that each bounded search finds, until one side is at the goal."""
    while path.old_end < goal[0] and path.new_end < goal[1]:
        path = _search(old, new, path, goal, lookahead)
    return path


def _search(old: list[str], new: list[str], start: _SearchPath, goal: Match, lookahead: int) -> _SearchPath:
    """Myers' search: the way to the goal with the fewest differences, or the one that gets furthest with so many."""
    old_goal, new_goal = goal

    def slide(old_at: int, new_at: int, previous: _SearchPath) -> _SearchPath:
        shared, most = 0, min(old_goal - old_at, new_goal - new_at)
        while shared < most and old[old_at + shared] == new[new_at + shared]:
            shared += 1
        return _SearchPath(old_at + shared, new_at + shared, shared, previous)

    first = slide(start.old_end, start.new_end, start)
    furthest = {first.old_end - first.new_end: first}  # by diagonal
    for _ in range(lookahead):
        arrived = furthest.get(old_goal - new_goal)
        if arrived and arrived.old_end == old_goal:
            return arrived
        steps: dict[int, tuple[int, _SearchPath]] = {}
        for diagonal, path in furthest.items():
            if path.new_end < new_goal and path.old_end >= steps.get(diagonal - 1, (0,))[0]:
                steps[diagonal - 1] = path.old_end, path
            if path.old_end < old_goal and path.old_end + 1 > steps.get(diagonal + 1, (0,))[0]:
                steps[diagonal + 1] = path.old_end + 1, path
        furthest = {diagonal: slide(old_at, old_at - diagonal, path) for diagonal, (old_at, path) in steps.items()}
    return max(furthest.values(), key=lambda path: path.old_end + path.new_end)


def _runs_along(last: _SearchPath) -> list[SharedRun]:
    runs: list[SharedRun] = []
    path: _SearchPath | None = last
    while path:
        runs.append((path.old_end - path.shared, path.new_end - path.shared, path.shared))
        path = path.previous
    return runs[::-1]
