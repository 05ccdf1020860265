"""What an editor saw of its open files while a command ran, so that a person's save hides nothing of the command's."""

from collections.abc import Iterable, Mapping, Sequence

from house_lsp.gate.house import House
from house_lsp.gate.live.in_flight import running_commands
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.mark_kinds import CHURN, SIGHTINGS, Sighting

EditorSaves = Mapping[str, Sequence[Sighting]]  # by path


def note_written(house: House, paths: Iterable[str]) -> None:
    """Someone has written these files, which the person may be about to save over."""
    if not running_commands(house):
        return
    for path in paths:
        status = house.disk.status(path)
        if status and status.st_size:  # a file is empty for an instant while it is saved
            _note(house, path, saved=False)


def note_save(house: House, path: str) -> None:
    """A save is the person's, even if an agent's command is running.

    Between commands it matters only for a file that might otherwise pass for one that a server keeps writing.
    """
    if running_commands(house) or path in (house.marks.get(CHURN) or {}):
        _note(house, path, saved=True)


def take_saves(house: House) -> EditorSaves:
    """What was seen since the last call, in order, of each file that the person saved."""
    if not house.marks.all(SIGHTINGS):
        return {}
    with transaction(house) as tx:
        by_path = house.marks.all(SIGHTINGS)
        for path in by_path:
            tx.clear_mark(SIGHTINGS, path)
    return {path: seen for path, seen in by_path.items() if any(sighting.saved for sighting in seen)}


def _note(house: House, path: str, *, saved: bool) -> None:
    if (version := house.disk.keep(path)) is None:
        return
    with transaction(house) as tx:
        seen = house.marks.get(SIGHTINGS, path) or []
        if seen and seen[-1].version == version:  # the watcher and the editor both tell of a save, in either order
            saved |= seen.pop().saved
        elif not saved and len(seen) > 1 and not seen[-1].saved and not seen[-2].saved:
            del seen[-2]  # this version may yet turn out to be a save, so the one before it is still needed
        tx.set_mark(SIGHTINGS, path, [*seen, Sighting(version, saved)])
