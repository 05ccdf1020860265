"""Making sure that a file's present bytes can be had later: from git if it vouches for them, else from a copy."""

import os
import stat

from house_lsp import limits
from house_lsp.rules.change import UNREAD, Version
from house_lsp.workspace.disk import Disk, unread
from house_lsp.workspace.git import Repository, Tracked, blob_hasher
from house_lsp.workspace.git_files import enclosing_repository

IN_GIT = "git:"
# Asking git costs more than copying this much.
_FEW_FILES, _FEW_BYTES = 64, limits.MIB
# One `rm -r` takes a nested repository's objects along with its files, so a small one is copied.
_SMALL_NESTED = 32 * limits.MIB


class Keeper:
    """For one scan. With `ask_git` off, git is asked only once the copies add up."""

    def __init__(self, disk: Disk, ask_git: bool) -> None:
        self._disk = disk
        self._ask_git = ask_git
        self._copies = self._copied = self._copied_ignored = 0
        self._places: dict[str, tuple[str | None, str]] = {}
        self._listings: dict[str, dict[str, Tracked | None]] = {}
        self._folders: dict[str, set[str]] = {}

    def is_tracked(self, path: str, *, folder: bool) -> bool:
        top, inside = self._place(path)
        if top is None:
            return False
        if inside in self._listing(top):  # a file, or a submodule
            return True
        if folder and top not in self._folders:
            self._folders[top] = _with_parents({name.rpartition("/")[0] for name in self._listing(top)})
        return folder and inside in self._folders[top]

    def vouched(self, path: str, size: int, mtime: int, ctime: int) -> str | None:
        """Where the file's bytes are, if git last found it unchanged with these times."""
        tracked = self._tracked(path)
        if tracked and (tracked.size, tracked.stamp) == (size, (mtime, ctime)) and size <= limits.KEPT_BYTES:
            return IN_GIT + tracked.blob
        return None

    def keep(self, path: str, status: os.stat_result, earlier: str | None, ignored: bool) -> str | None:
        """Where the file's bytes now are, or None if it has gone."""
        if status.st_size > limits.KEPT_BYTES or earlier == unread(status).digest:
            return unread(status).digest
        try:
            return self._in_git(path, status, earlier) or self._copy(path, status, ignored)
        except FileNotFoundError:
            return None
        except PermissionError:
            if os.access(self._disk.absolute(path), os.R_OK):
                raise
            return unread(status).digest

    def _in_git(self, path: str, status: os.stat_result, earlier: str | None) -> str | None:
        if earlier and earlier.startswith(IN_GIT) and self._is_blob(path, status, earlier.removeprefix(IN_GIT)):
            return earlier
        if not self._ask_git and self._copies < _FEW_FILES and self._copied + status.st_size < _FEW_BYTES:
            return None
        if where := self.vouched(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns):
            return where
        tracked = self._tracked(path)
        same = tracked and tracked.size == status.st_size and self._is_blob(path, status, tracked.blob)
        return IN_GIT + tracked.blob if tracked and same else None

    def _tracked(self, path: str) -> Tracked | None:
        top, inside = self._place(path)
        return self._listing(top).get(inside) if top else None

    def _is_blob(self, path: str, status: os.stat_result, blob: str) -> bool:
        hasher = blob_hasher(blob, status.st_size)
        for chunk in self._disk.chunks(path, status):
            hasher.update(chunk)
        return hasher.hexdigest() == blob

    def _copy(self, path: str, status: os.stat_result, ignored: bool) -> str:
        of_ignored = self._copied_ignored + (status.st_size if ignored else 0)
        if self._copied + status.st_size > limits.SNAPSHOT_BYTES or of_ignored > limits.IGNORED_BYTES:
            return unread(status).digest
        self._copied_ignored = of_ignored
        self._copies, self._copied = self._copies + 1, self._copied + status.st_size
        return self._disk.contents.put_chunks(self._disk.chunks(path, status))

    def _place(self, path: str) -> tuple[str | None, str]:
        """The repository that holds a path, and the path inside it."""
        folder, _, name = path.rpartition("/")
        top, inside = self._places.get(folder) or self._locate(folder)
        return top, inside + name

    def _locate(self, folder: str) -> tuple[str | None, str]:
        absolute = self._disk.absolute(folder).rstrip("/")
        inherits = folder and not os.path.lexists(f"{absolute}/.git")
        top = self._place(folder)[0] if inherits else enclosing_repository(absolute)
        self._places[folder] = top, f"{absolute}/"[len(top or "") :].lstrip("/")
        return self._places[folder]

    def _listing(self, top: str) -> dict[str, Tracked | None]:
        if top not in self._listings:
            listing = Repository(top).tracked()
            nested = len(top) > len(self._disk.root) and os.path.isdir(os.path.join(top, ".git"))
            small = nested and sum(file.size for file in listing.values() if file) < _SMALL_NESTED
            self._listings[top] = dict.fromkeys(listing) if small else listing
        return self._listings[top]


def fetched(disk: Disk, version: Version | None, repositories: list[Repository]) -> Version | None:
    """The version by SHA-256, with its bytes in the house's contents. A blob that git has lost is `unread:`."""
    if version is None or not version.digest.startswith(IN_GIT):
        return version
    blob = version.digest.removeprefix(IN_GIT)
    for repository in repositories:
        digest = disk.contents.put_chunks(repository.blob(blob))
        hasher = blob_hasher(blob, disk.contents.size(digest) or 0)
        for chunk in disk.contents.chunks(digest):
            hasher.update(chunk)
        if hasher.hexdigest() == blob:
            return version._replace(digest=digest)
    return version._replace(digest=UNREAD + version.digest)


def git_mode(version: Version) -> str:
    return "120000" if version.is_link else "100755" if version.mode & stat.S_IXUSR else "100644"


def _with_parents(folders: set[str]) -> set[str]:
    for folder in list(folders):
        while (folder := folder.rpartition("/")[0]) and folder not in folders:
            folders.add(folder)
    return folders
