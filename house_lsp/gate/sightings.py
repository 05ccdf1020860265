"""What an editor saw of its open files while a command ran, so that a person's save hides nothing of the command's."""

from collections.abc import Iterable
from typing import NamedTuple

from house_lsp.gate.house import House
from house_lsp.rules.change import Version

_KIND = "sightings"


class Sighting(NamedTuple):
    version: Version
    saved: bool  # by the person


def note_written(house: House, paths: Iterable[str]) -> None:
    """Someone has written these files, which the person may be about to save over."""
    for path in paths if house.marks.all("observation") else ():
        # A file is empty for an instant while it is saved.
        if (status := house.disk.status(path)) and status.st_size:
            _note(house, path, saved=False)


def note_save(house: House, path: str) -> None:
    """A save is the person's, even if an agent's command is running."""
    if house.marks.all("observation"):
        _note(house, path, saved=True)


def take(house: House) -> dict[str, list[Sighting]]:
    """What was seen since the last call, in order, of each file that the person saved."""
    if not house.marks.all(_KIND):
        return {}
    with house.transaction():
        seen = {path: _of(house, path) for path in house.marks.all(_KIND)}
        for path in seen:
            house.marks.clear(_KIND, path)
    return {path: sightings for path, sightings in seen.items() if any(one.saved for one in sightings)}


def _note(house: House, path: str, *, saved: bool) -> None:
    if (version := house.disk.keep(path)) is None:
        return
    with house.transaction():
        seen = _of(house, path)
        if seen and seen[-1].version == version:  # the watcher and the editor both tell of a save, in either order
            saved |= seen.pop().saved
        elif seen and not saved and not seen[-1].saved:
            seen.pop()
        house.marks.set(_KIND, path, [*seen, Sighting(version, saved)])


def _of(house: House, path: str) -> list[Sighting]:
    return [Sighting(Version(*version), saved) for version, saved in house.marks.get(_KIND, path) or ()]
