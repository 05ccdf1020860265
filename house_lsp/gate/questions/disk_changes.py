"""Changes to known files that no trial made, as an editor's watcher reports them."""

import stat
from collections.abc import Iterable

from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.questions import late_saves
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.review.catching_up.hand_changes import note_changed_paths
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts


def note_disk_changes(house: House, hints: Iterable[str]) -> None:
    """Record `house.file_changed` where the bytes differ, and close the questions that went stale.

    A hint may be a folder, or empty for the whole workspace.
    """
    late_saves.land_arrived(house)
    if not in_flight.foreground_commands(house):  # while one runs, observing it decides whose a change is
        paths = sorted({path for hint in hints for path in (hint, *house.views.known_paths(hint))})
        note_changed_paths(house, paths)
        for path in paths:
            _record_if_changed(house, path)
    questions.close_outdated(house)


def _record_if_changed(house: House, path: str) -> None:
    if not _unrecorded_change(house, path):
        return
    with transaction(house) as tx:  # a landing, or another server, may be ahead of the look without the lock
        if changed := _unrecorded_change(house, path):
            tx.append(None, facts.FILE_CHANGED, changed)


def _unrecorded_change(house: House, path: str) -> facts.FileChanged | None:
    is_known, before = house.views.known(path)
    if not is_known:
        return None
    now = house.disk.version(path)
    after = now.digest if now and not stat.S_ISDIR(now.mode) else None
    if after == before or in_flight.is_expected(house, path, after):
        return None
    return {"path": path, "before": before, "after": after}
