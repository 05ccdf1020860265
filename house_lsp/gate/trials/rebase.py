"""Carrying a held change over to files that have changed elsewhere since it was proposed."""

from collections.abc import Sequence
from contextlib import suppress

from house_lsp.errors import CallError, StaleError
from house_lsp.gate.house import House
from house_lsp.rules.change import Change, Version
from house_lsp.rules.text import decode, encode, is_binary
from house_lsp.tuples import NamedTuple


class _MergedFile(NamedTuple):
    data: bytes
    mode: int


def rebased(house: House, changes: Sequence[Change], removed_folders: Sequence[str] = ()) -> list[Change]:
    """The changes as they apply now, with their bytes stored. Raises StaleError if a later change overlaps."""
    carried = []
    for change in changes:
        now = house.disk.file_at(change.path)
        if now and now != change.before and (merged := _merged(house, change, now)):
            after = Version(house.contents.put(merged.data), merged.mode)
            change = change._replace(before=house.disk.keep(change.path), after=after)
            if change.before != now:
                raise StaleError(f"{change.path} is being written, so nothing was changed. Try again.")
        carried.append(change)
    if path := house.disk.stale_path(carried, removed_folders):
        raise StaleError(f"{path} has changed since, in or next to the same lines, so nothing was written.")
    return [change for change in carried if change.before != change.after]


def still_applies(house: House, changes: Sequence[Change], removed_folders: Sequence[str] = ()) -> bool:
    """Whether `rebased` would give something to land. This stores nothing."""
    if not house.disk.stale_path(changes, removed_folders):
        return True
    carried = []
    for change in changes:
        now = house.disk.file_at(change.path)
        carried.append(change._replace(before=now) if now and _adds_something(house, change, now) else change)
    return not house.disk.stale_path(carried, removed_folders)


def carried_onto(house: House, change: Change, version: Version | None) -> Version | None:
    """A stored version of a file with the change in it too, if all sides are text and they don't overlap."""
    merged = version and _merged_with(house, change, house.contents.small(version.digest), version.mode)
    return Version(house.contents.put(merged.data), merged.mode) if merged else None


def _adds_something(house: House, change: Change, now: Version) -> bool:
    merged = now != change.before and _merged(house, change, now)
    return bool(merged) and merged != (house.disk.text_bytes(change.path), now.mode)


def _merged(house: House, change: Change, now: Version) -> _MergedFile | None:
    """The file as it is now with the change in it too, if all sides are text and they don't overlap."""
    with suppress(CallError):  # the file is no text any more
        return _merged_with(house, change, house.disk.text_bytes(change.path), now.mode)
    return None


def _merged_with(house: House, change: Change, ours: bytes | None, mode: int) -> _MergedFile | None:
    from house_lsp.rules.diff.merge import merged  # most hooks merge nothing, and a cold one is spared difflib

    before, after = change.before, change.after
    if not before or not after or change.moved_from or before.is_link or after.is_link:
        return None
    base, theirs = house.contents.small(before.digest), house.contents.small(after.digest)
    texts = [decode(data) for data in (base, ours, theirs) if data is not None and not is_binary(data)]
    if len(texts) == 3 and (both := merged(*texts)) is not None:
        return _MergedFile(encode(both), mode if after.mode == before.mode else after.mode)
    return None
