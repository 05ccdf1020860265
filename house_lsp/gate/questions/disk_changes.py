"""Changes to known files that no trial made, as a watcher reports them."""

import stat
from collections.abc import Iterable

from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.ledger import facts as f


def note_changes(house: House, hints: Iterable[str]) -> None:
    """Record `house.file_changed` where the bytes differ, and close the questions that went stale.

    A hint may be a folder, or empty for the whole workspace.
    """
    paths = {path for hint in hints for path in (hint, *house.views.known_paths(hint))}
    # While a command runs, its observation decides whose change it is.
    for path in sorted(paths) if not in_flight.is_observing(house) else ():
        if _difference(house, path):
            # Look again under the lock: a landing, or another server, may be ahead of this one.
            with house.transaction():
                if changed := _difference(house, path):
                    house.ledger.append(None, f.FILE_CHANGED, changed)
    questions.reconcile(house)


def _difference(house: House, path: str) -> f.FileChanged | None:
    known, before = house.views.known(path)
    if not known:
        return None
    now = house.disk.version(path)
    after = now.digest if now and not stat.S_ISDIR(now.mode) else None
    if after == before or in_flight.expected(house, path, after):
        return None
    return {"path": path, "before": before, "after": after}
