"""Files that an ignore rule kept out of view until git came to track them, as after `git add --force`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

from house_lsp.platform import slashed
from house_lsp.workspace.git.repository import Repository
from house_lsp.workspace.index.git_position import Position
from house_lsp.workspace.index.store import IGNORED_FILE, IGNORED_FOLDER, Folders


def folders_that_hide_tracked_files(
    root: str, folders: Folders, before: Mapping[str, Position], after: Mapping[str, Position], *, is_first_scan: bool
) -> list[str]:
    """The folders that list a newly tracked file, or a folder around one, as ignored.

    Git is asked only once HEAD has moved or its index has another size, which a mere `git status` doesn't give it.
    """
    earlier, sizes = folders.note("git_index_sizes") or {}, {top: _index_size(after[top]) for top in after}
    if sizes != earlier:
        folders.set_note("git_index_sizes", sizes)
    if is_first_scan:
        return []
    stamps_in, hiding = cache(folders.stamps), set()
    for top, position in after.items():
        head = before[top].head if top in before else ""
        if (earlier.get(top), head) == (sizes[top], position.head):
            continue
        for path in _tracked_since(root, top, head):
            folder, name = os.path.split(path)
            while folder and stamps_in(folder) is None:
                folder, name = os.path.split(folder)
            if (stamps_in(folder) or {}).get(name) in (IGNORED_FILE, IGNORED_FOLDER):
                hiding.add(folder)
    return sorted(hiding)


def _index_size(position: Position) -> int:
    with suppress(OSError):
        return os.stat(os.path.join(position.folder, "index")).st_size
    return 0


def _tracked_since(root: str, top: str, commit: str) -> Iterator[str]:
    """The workspace's paths that a repository tracks now, and that a commit lacks."""
    added = ("diff-index", "-z", "--cached", "--name-only", "--diff-filter=A", commit, "--")
    for name in Repository(top).names(*(added if commit else ("ls-files", "-z"))):
        if path := slashed.below(root, slashed.join(top, name)):
            yield path
