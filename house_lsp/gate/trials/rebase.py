"""Carrying a change over to files that have changed elsewhere since it was made."""

from collections.abc import Sequence
from contextlib import suppress

from house_lsp.errors import CallError, StaleError
from house_lsp.gate.house import House
from house_lsp.rules.change import Change, Version
from house_lsp.rules.text import decode, encode, is_binary


def rebased(house: House, changes: Sequence[Change], removed_folders: Sequence[str] = ()) -> list[Change]:
    """The changes as they apply now, with their bytes stored. Raises StaleError if a later change overlaps."""
    found = []
    for change in changes:
        now = house.landing.now(change.path)
        if now != change.before and now and (merged := _merged(house, change, now)):
            data, mode = merged
            change = change._replace(before=house.disk.keep(change.path), after=Version(house.contents.put(data), mode))
            if change.before != now:
                raise StaleError(f"{change.path} is being written, so nothing was changed. Try again.")
        found.append(change)
    if path := house.landing.stale_path(found, removed_folders):
        raise StaleError(f"{path} has changed since, in the same lines, so nothing was written.")
    return [change for change in found if change.before != change.after]


def applies(house: House, changes: Sequence[Change], removed_folders: Sequence[str] = ()) -> bool:
    """Whether `rebased` would give something to land. This stores nothing."""
    if not house.landing.stale_path(changes, removed_folders):
        return True
    as_now = []
    for change in changes:
        now = house.landing.now(change.path)
        as_now.append(change._replace(before=now) if now and _adds_something(house, change, now) else change)
    return not house.landing.stale_path(as_now, removed_folders)


def _adds_something(house: House, change: Change, now: Version) -> bool:
    merged = now != change.before and _merged(house, change, now)
    return bool(merged) and merged != (house.disk.text_bytes(change.path), now.mode)


def _merged(house: House, change: Change, now: Version) -> tuple[bytes, int] | None:
    from house_lsp.rules.diff.merge import merged  # most hook calls merge nothing

    before, after = change.before, change.after
    if not before or not after or change.moved_from or before.is_link or after.is_link:
        return None
    base, theirs = house.contents.small(before.digest), house.contents.small(after.digest)
    with suppress(CallError):  # it is no text any more
        ours = house.disk.text_bytes(change.path)
        texts = [decode(data) for data in (base, ours, theirs) if data is not None and not is_binary(data)]
        if len(texts) == 3 and (both := merged(*texts)) is not None:
            return encode(both), now.mode if after.mode == before.mode else after.mode
    return None
