"""What attached editors tell the gate. Each note dies with the language server that left it."""

import time
from collections.abc import Iterable

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.live import sightings
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.mark_kinds import EDITOR_RUNS, EDITOR_USED_AT, UNSAVED_PATHS, StartedRun

_IN_USE_SECONDS = 300


class UnsavedError(HouseError):
    """A write would land over text that the person hasn't saved."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(f"{paths[0]} has unsaved changes in an editor. Save or discard them first.")
        self.paths = paths


class Editor:
    """One language server's place in a house, from when it is made until it `leave`s or its process dies."""

    def __init__(self, house: House) -> None:
        self._house = house
        self._presence = house.presences.announce("editor")
        self._data_version = 0
        self._forget_dead_editors()

    def set_unsaved(self, paths: Iterable[str]) -> None:
        with transaction(self._house) as tx:
            tx.set_mark(UNSAVED_PATHS, self._presence.name, sorted(paths))

    def note_use(self) -> None:
        """The person is at this editor, so a question would be seen there."""
        with transaction(self._house) as tx:
            tx.set_mark(EDITOR_USED_AT, self._presence.name, time.time())

    def note_save(self, path: str) -> None:
        sightings.note_save(self._house, path)

    def note_run(self, run: StartedRun) -> None:
        with transaction(self._house) as tx:
            tx.set_mark(EDITOR_RUNS, run.name, (self._presence.name, run))

    def forget_run(self, run: StartedRun) -> None:
        with transaction(self._house) as tx:
            tx.clear_mark(EDITOR_RUNS, run.name)

    def adopt_runs(self) -> list[StartedRun]:
        """Take over the runs of editors that have gone. Each goes to one editor."""
        if not self._orphaned_runs():
            return []
        with transaction(self._house):
            orphans = self._orphaned_runs()
            for run in orphans:
                self.note_run(run)
        return orphans

    def others_wrote(self) -> bool:
        """Whether another process has written to the ledger since the last call. A mark changes with no fact."""
        before, self._data_version = self._data_version, self._house.ledger.db.value("PRAGMA data_version")
        return bool(before != self._data_version)

    def leave(self) -> None:
        self._presence.release()

    def _orphaned_runs(self) -> list[StartedRun]:
        runs = self._house.marks.all(EDITOR_RUNS).values()
        return [run for editor, run in runs if not self._house.presences.is_alive(editor)]

    def _forget_dead_editors(self) -> None:
        house = self._house
        for name in {*house.marks.all(UNSAVED_PATHS), *house.marks.all(EDITOR_USED_AT)}:
            if not house.presences.is_alive(name):
                with transaction(house) as tx:
                    tx.clear_mark(UNSAVED_PATHS, name)
                    tx.clear_mark(EDITOR_USED_AT, name)


def unsaved_paths(house: House) -> set[str]:
    """The files that have unsaved text in any living editor."""
    by_editor = house.marks.all(UNSAVED_PATHS).items()
    return {path for editor, paths in by_editor if paths and house.presences.is_alive(editor) for path in paths}


def require_saved(house: House, paths: Iterable[str]) -> None:
    if unsaved := unsaved_paths(house).intersection(paths):
        raise UnsavedError(sorted(unsaved))


def editor_in_use(house: House) -> bool:
    """Whether the person has used a living editor in the last few minutes."""
    since = time.time() - _IN_USE_SECONDS
    return any(at > since and house.presences.is_alive(name) for name, at in house.marks.all(EDITOR_USED_AT).items())
