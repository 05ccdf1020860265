"""What an editor saw of its open files while a command ran, so that a person's save hides nothing of the command's."""

from collections.abc import Iterable
from typing import NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.live.in_flight import is_observing
from house_lsp.ledger.marks import Mark
from house_lsp.rules.change import Version


class Sighting(NamedTuple):
    version: Version
    saved: bool  # by the person


_SEEN = Mark("sightings", lambda seen: [Sighting(Version(*version), saved) for version, saved in seen])


def note_written(house: House, paths: Iterable[str]) -> None:
    """Someone has written these files, which the person may be about to save over."""
    for path in paths if is_observing(house) else ():
        # A file is empty for an instant while it is saved.
        if (status := house.disk.status(path)) and status.st_size:
            _note(house, path, saved=False)


def note_save(house: House, path: str) -> None:
    """A save is the person's, even if an agent's command is running."""
    if is_observing(house):
        _note(house, path, saved=True)


def take(house: House) -> dict[str, list[Sighting]]:
    """What was seen since the last call, in order, of each file that the person saved."""
    if not _SEEN.all(house.marks):
        return {}
    with house.transaction():
        seen = _SEEN.all(house.marks)
        for path in seen:
            _SEEN.clear(house.marks, path)
    return {path: sightings for path, sightings in seen.items() if any(one.saved for one in sightings)}


def _note(house: House, path: str, *, saved: bool) -> None:
    if (version := house.disk.keep(path)) is None:
        return
    with house.transaction():
        seen = _SEEN.get(house.marks, path) or []
        if seen and seen[-1].version == version:  # the watcher and the editor both tell of a save, in either order
            saved |= seen.pop().saved
        elif seen and not saved and not seen[-1].saved:
            seen.pop()
        _SEEN.set(house.marks, path, [*seen, Sighting(version, saved)])
