"""What attached editors tell the gate. Each note dies with the server that left it."""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.live import sightings
from house_lsp.ledger.marks import Mark

_IN_USE_SECONDS = 300


class UnsavedError(HouseError):
    """A write would land over text that the person hasn't saved."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(f"{paths[0]} has unsaved changes in an editor. Save or discard them first.")
        self.paths = paths


class StartedRun(NamedTuple):
    """A `house run` that an editor started, and whose end nobody has been told. `given` would start it again."""

    name: str
    process: int
    given: dict[str, Any]
    session: str | None


# By the name of an editor's presence.
_UNSAVED, _USED = Mark[list[str]]("unsaved"), Mark[float]("editor-used")
# By the name of a run, with the editor that watches it.
_RUN = Mark("editor-run", lambda pair: (str(pair[0]), StartedRun(*pair[1])))


class Editor:
    """One language server's place in a house."""

    def __init__(self, house: House) -> None:
        self._house = house
        self._presence = house.presences.announce("editor")
        self._version = 0
        for kind in (_UNSAVED, _USED):
            for name in kind.all(house.marks):
                if not house.presences.is_alive(name):
                    kind.clear(house.marks, name)

    def set_unsaved(self, paths: Iterable[str]) -> None:
        _UNSAVED.set(self._house.marks, self._presence.name, sorted(paths))

    def note_use(self) -> None:
        _USED.set(self._house.marks, self._presence.name, time.time())

    def note_save(self, path: str) -> None:
        sightings.note_save(self._house, path)

    def note_run(self, run: StartedRun) -> None:
        _RUN.set(self._house.marks, run.name, (self._presence.name, run))

    def forget_run(self, run: StartedRun) -> None:
        _RUN.clear(self._house.marks, run.name)

    def adopt_runs(self) -> list[StartedRun]:
        """Take over the runs of editors that have gone. Each goes to one editor."""
        if not self._orphans():
            return []
        with self._house.transaction():
            for run in (orphans := self._orphans()):
                self.note_run(run)
        return orphans

    def others_wrote(self) -> bool:
        """Since the last call. A mark, such as a question's holder or the mode, changes with no fact to say so."""
        before, self._version = self._version, self._house.ledger.db.value("PRAGMA data_version")
        return bool(before != self._version)

    def _orphans(self) -> list[StartedRun]:
        runs = _RUN.all(self._house.marks).values()
        return [run for editor, run in runs if not self._house.presences.is_alive(editor)]

    def leave(self) -> None:
        self._presence.release()


def unsaved_paths(house: House) -> set[str]:
    notes = _UNSAVED.all(house.marks).items()
    return {path for name, paths in notes if paths and house.presences.is_alive(name) for path in paths}


def require_saved(house: House, paths: Iterable[str]) -> None:
    if unsaved := unsaved_paths(house).intersection(paths):
        raise UnsavedError(sorted(unsaved))


def editor_in_use(house: House) -> bool:
    since = time.time() - _IN_USE_SECONDS
    return any(at > since and house.presences.is_alive(name) for name, at in _USED.all(house.marks).items())
