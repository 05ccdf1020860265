"""Telling which of a command's new files are old ones that moved, so that they keep their origin."""

import os
from collections.abc import Callable, Sequence

from house_lsp import limits
from house_lsp.gate.house import House
from house_lsp.rules.change import Change, Version, same_bytes
from house_lsp.rules.paths.irreplaceable import database_of

# Comparing every pair by its lines is for a handful of files. A larger move is found by digest and name.
_MOST_PAIRS = 400


def with_moves(house: House, changes: Sequence[Change]) -> list[Change]:
    gone = {change.path: change.before for change in changes if change.before and change.after is None}
    by_digest = {version.digest: path for path, version in gone.items()}
    by_both = {(os.path.basename(path), version.digest): path for path, version in gone.items()}
    by_name = {os.path.basename(path): path for path in gone}
    by_identity = {house.disk.identity(path): path for path in gone}
    few = len(gone) * len(changes) <= _MOST_PAIRS

    def source(change: Change) -> str | None:
        if change.after is None or same_bytes(change.before, change.after):
            return None
        if twin := by_identity.get(house.disk.identity(change.path)):  # only its letters' case is new
            return twin
        name, digest = os.path.basename(change.path), change.after.digest
        if exact := by_both.get((name, digest)) or by_digest.get(digest):
            return exact
        if change.before:
            return None
        rivals = list(gone) if few else [by_name[name]] if name in by_name else []
        return next((path for path in rivals if _alike(house, gone[path], change.after)), None)

    return [change._replace(moved_from=source(change)) for change in changes] if gone else list(changes)


def _alike(house: House, one: Version, other: Version) -> bool:
    """Whether half of the first one's lines are in the other."""
    sizes = [house.contents.size(version.digest) for version in (one, other)]
    if not all(size and size <= limits.MIB for size in sizes):
        return False
    old, new = (set(house.contents.get(version.digest).splitlines()) - {b""} for version in (one, other))
    return 2 * len(old & new) >= len(old) > 0


def tied_to(picked: list[Change]) -> Callable[[Change], bool]:
    """What must be kept or reverted with these.

    That is the other end of a move, a file that is in a folder's way, and a database together with its journal.
    """
    names = {name for change in picked for name in (change.path, change.moved_from) if name}
    names |= set(filter(None, map(database_of, names)))
    in_the_way = names | folders_around(list(names))
    return lambda change: (
        change.path in in_the_way
        or not names.isdisjoint({change.moved_from, database_of(change.path), *folders_around([change.path])})
    )


def folders_around(paths: list[str]) -> set[str]:
    return {path[:at] for path in paths for at, character in enumerate(path) if character == "/"}
