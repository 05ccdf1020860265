"""Taking out of what changed on disk whatever the house knows someone else to have written."""

import re
from collections.abc import Iterator, Mapping, Sequence

from house_lsp.gate.commands.background_writers import Background
from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.live.sightings import Sighting
from house_lsp.ledger import facts as f
from house_lsp.rules.change import Change

Seen = Mapping[str, Sequence[Sighting]]


def commands_own(house: House, changes: list[Change], since: int, seen: Seen) -> list[Change]:
    """Leave out other trials' landings since a `seq`, a person's saves, and git's bookkeeping."""
    landed = _landed_since(house, since)
    own = []
    for path, before, after, *_ in (part for whole in changes for part in _around_saves(whole, seen)):
        for landing in landed.get(path, ()):
            before = landing.after if landing.before == before else before
        for landing in reversed(landed.get(path, ())):
            after = landing.before if landing.after == after != before else after
        change = Change(path, before, after)
        if before != after and not in_flight.expected(house, path, after.digest if after else None):
            own += [] if _is_bookkeeping(house, change) else [change]
    return own


def note_strangers(house: House, changes: list[Change], since: int, seen: Seen) -> None:
    """These changed between two commands. Where no edit, undo or save did it, something else is writing."""
    known = {*_landed_since(house, since), *seen}
    Background(house).note_between(change for change in changes if change.path not in known)


def _around_saves(change: Change, seen: Seen) -> Iterator[Change]:
    """The stretches of a change before, between and after the person's saves."""
    start = reached = change.before
    for version, saved in seen.get(change.path, ()):
        if saved:
            yield Change(change.path, start, reached)
            start = version
        reached = version
    yield Change(change.path, start, change.after)


def _landed_since(house: House, seq: int) -> dict[str, list[Change]]:
    found: dict[str, list[Change]] = {}
    for fact in house.ledger.after(seq, f.TRIAL_LANDED, f.TRIAL_UNDONE, f.UNDONE, f.REDONE):
        for change in house.views.written_by(fact):
            found.setdefault(change.path, []).append(change)
    return found


def _is_bookkeeping(house: House, change: Change) -> bool:
    """A new repository's own files, or a branch's tracking entry."""
    if not f"/{change.path}".endswith(("/.git", "/.git/config")) or change.after is None:
        return False
    if change.before is None:
        return True
    if not all(house.contents.has(version.digest) for version in (change.before, change.after)):
        return False
    branches = rb'(?m)^\[branch ".*"\]\s*\n(?:[ \t]+(?:remote|merge|rebase|pushRemote|vscode-merge-base) *=.*\n)*'
    old, new = (re.sub(branches, b"", house.contents.get(version.digest)) for version in (change.before, change.after))
    return old == new and change.before.mode == change.after.mode
