"""Untracked files that were in view until a new ignore rule covered them. For a day, their deletion is still seen."""

import time
from collections.abc import Collection, Mapping

from house_lsp.rules.change import Change, Version
from house_lsp.rules.paths.irreplaceable import is_built, is_scratch
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.index.store import Folders

_WATCHED_SECONDS = 86_400
_MOST_FILES = 200  # each costs every look one call to the system


def deletions_among_newly_ignored(
    disk: Disk, folders: Folders, hidden: Mapping[str, Version], in_view: Collection[str]
) -> list[Change]:
    """Add the files that have just been `hidden`, and return those that have gone. Any `in_view` again are dropped."""
    earlier = folders.note("newly_ignored") or {}
    if not earlier and not hidden:
        return []
    now = time.time()
    watched = {path: entry for path, entry in earlier.items() if now - entry[0] < _WATCHED_SECONDS}
    for path, version in hidden.items():
        if len(watched) < _MOST_FILES and not is_scratch(path) and not any(map(is_built, path.split("/")[:-1])):
            watched[path] = [now, *version]
    watched = {path: entry for path, entry in watched.items() if path not in in_view}
    gone = {path: Version(*watched.pop(path)[1:]) for path in list(watched) if not disk.status(path)}
    if watched != earlier:
        folders.set_note("newly_ignored", watched)
    return [Change(path, version, None) for path, version in gone.items()]
