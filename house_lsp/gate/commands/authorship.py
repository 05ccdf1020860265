"""Taking out of what changed on disk whatever the house knows someone other than the command to have written."""

import re
from collections.abc import Iterator, Sequence

from house_lsp.gate.commands.background_writers import BackgroundWriters
from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.live.sightings import EditorSaves
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.rules.change import Change

_BRANCH_TRACKING = rb'(?m)^\[branch ".*"\]\s*\n(?:[ \t]+(?:remote|merge|rebase|pushRemote|vscode-merge-base) *=.*\n)*'


def without_others_changes(house: House, changes: list[Change], since_seq: int, saves: EditorSaves) -> list[Change]:
    """Leave out the edits, undos and renames that landed since a fact, the person's saves, and git's bookkeeping."""
    landed = _written_since(house, since_seq)
    own = []
    for whole in changes:
        for stretch in _between_saves(whole, saves):
            change = _without_landings(stretch, landed.get(stretch.path, ()))
            if change.before == change.after or _is_bookkeeping(house, change):
                continue
            if not in_flight.is_expected(house, change.path, change.after.digest if change.after else None):
                own.append(change)
    return own


def note_unexplained_changes(house: House, changes: list[Change], since_seq: int, saves: EditorSaves) -> None:
    """These changed between two commands. Where no edit, undo or save did it, something else is writing."""
    explained = {*_written_since(house, since_seq), *saves}
    if unexplained := [change for change in changes if change.path not in explained]:
        with transaction(house) as tx:
            BackgroundWriters(tx).note_between_commands(unexplained)


def _between_saves(change: Change, saves: EditorSaves) -> Iterator[Change]:
    """The stretches of a change before, between and after the person's saves."""
    start = reached = change.before
    for version, saved in saves.get(change.path, ()):
        if saved:
            yield Change(change.path, start, reached)
            start = version
        reached = version
    yield Change(change.path, start, change.after)


def _without_landings(change: Change, landings: Sequence[Change]) -> Change:
    """The change, less the landings with which it begins and those with which it ends."""
    before, after = change.before, change.after
    for landing in landings:
        if landing.before == before:
            before = landing.after
    for landing in reversed(landings):
        if landing.after == after != before:
            after = landing.before
    return Change(change.path, before, after)


def _written_since(house: House, seq: int) -> dict[str, list[Change]]:
    by_path: dict[str, list[Change]] = {}
    for fact in house.ledger.after(
        seq, facts.TRIAL_LANDED, facts.TRIAL_UNDONE, facts.UNDONE, facts.REDONE, facts.MOVED
    ):
        for change in house.views.footprint(fact).written:
            by_path.setdefault(change.path, []).append(change)
    return by_path


def _is_bookkeeping(house: House, change: Change) -> bool:
    """Whether it is only a new repository's own files, or a branch's tracking entry."""
    if not f"/{change.path}".endswith(("/.git", "/.git/config")) or change.after is None:
        return False
    if change.before is None:
        return True
    versions = change.before, change.after
    if not all(house.contents.has(version.digest) for version in versions):
        return False
    old, new = (re.sub(_BRANCH_TRACKING, b"", house.contents.get(version.digest)) for version in versions)
    return old == new and change.before.mode == change.after.mode
