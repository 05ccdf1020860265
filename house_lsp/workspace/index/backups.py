"""Making sure that a file's present bytes can be had later: from git if it vouches for them, else from a copy."""

import os
from collections.abc import Mapping

from house_lsp import limits
from house_lsp.platform import files
from house_lsp.rules.change import GIT_BLOB_PREFIX, Version
from house_lsp.workspace.disk import Disk, stamp_of, unread
from house_lsp.workspace.git.clean_blobs import GitIndex
from house_lsp.workspace.git.dot_git import enclosing_repository, has_dot_git
from house_lsp.workspace.git.repository import Repository, blob_hasher

# Asking git costs more than copying this much.
_FEW_FILES, _FEW_BYTES = 64, limits.MIB
# One `rm -r` takes a nested repository's objects along with its files, so a small one is copied.
_SMALL_NESTED = 32 * limits.MIB


class Backups:
    """Keeps the bytes of the files that one scan finds. With `ask_git` off, git is asked only once copies add up."""

    def __init__(self, disk: Disk, ask_git: bool) -> None:
        self._disk = disk
        self._ask_git = ask_git
        self._copies = self._copied = self._copied_ignored = 0
        self._repositories: dict[str, tuple[str | None, str]] = {}
        self._git_indexes: dict[str, GitIndex] = {}
        self._folders: dict[str, set[str]] = {}

    def is_tracked(self, path: str, *, folder: bool) -> bool:
        top, inside = self._repository_of(path)
        return top is not None and (inside in self._git_index(top) or (folder and inside in self._folders_of(top)))

    def tracked_folders(self) -> list[str]:
        """The folders in which the workspace's own repository tracks something."""
        top, start = self._repository_of("")
        return [folder[len(start) :] for folder in self._folders_of(top) if folder.startswith(start)] if top else []

    def vouched(self, folder: str, stamps: Mapping[str, tuple[int, ...]]) -> dict[str, str]:
        """Where the bytes are, of those files in a folder that git last found unchanged with these stamps."""
        top, start = self._repository_of(f"{folder}/" if folder else "")
        return (
            {name: GIT_BLOB_PREFIX + blob for name, blob in self._git_index(top).unchanged(start, stamps)}
            if top
            else {}
        )

    def keep(self, path: str, status: os.stat_result, earlier: str | None, ignored: bool) -> str | None:
        """Where the file's bytes now are, or None if it has gone."""
        if status.st_size > limits.KEPT_BYTES or earlier == unread(status).digest:
            return unread(status).digest
        try:
            return self._in_git(path, status, earlier) or self._copy(path, status, ignored)
        except FileNotFoundError:
            return None
        except PermissionError:
            if files.is_readable(self._disk.absolute(path)):
                raise
            return unread(status).digest

    def _in_git(self, path: str, status: os.stat_result, earlier: str | None) -> str | None:
        if (
            earlier
            and earlier.startswith(GIT_BLOB_PREFIX)
            and self._is_blob(path, status, earlier.removeprefix(GIT_BLOB_PREFIX))
        ):
            return earlier
        if not self._ask_git and self._copies < _FEW_FILES and self._copied + status.st_size < _FEW_BYTES:
            return None
        top, inside = self._repository_of(path)
        if top is None:
            return None
        name = inside.rpartition("/")[2]
        for _, blob in self._git_index(top).unchanged(inside.removesuffix(name), {name: stamp_of(status)}):
            return GIT_BLOB_PREFIX + blob
        likely = self._git_index(top).candidate(inside, status.st_size)
        return GIT_BLOB_PREFIX + likely if likely and self._is_blob(path, status, likely) else None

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

    def _repository_of(self, path: str) -> tuple[str | None, str]:
        """The repository that holds a path, and the path inside it."""
        folder, _, name = path.rpartition("/")
        top, inside = self._repositories.get(folder) or self._locate(folder)
        return top, inside + name

    def _locate(self, folder: str) -> tuple[str | None, str]:
        absolute = f"{self._disk.root.rstrip('/')}/{folder}".rstrip("/")
        inherits = folder and not has_dot_git(absolute)
        top = self._repository_of(folder)[0] if inherits else enclosing_repository(absolute)
        self._repositories[folder] = top, f"{absolute}/"[len(top or "") :].lstrip("/")
        return self._repositories[folder]

    def _git_index(self, top: str) -> GitIndex:
        if top not in self._git_indexes:
            is_nested = len(top) > len(self._disk.root) and os.path.isdir(os.path.join(top, ".git"))
            self._git_indexes[top] = GitIndex(Repository(top), least_bytes=_SMALL_NESTED if is_nested else 0)
        return self._git_indexes[top]

    def _folders_of(self, top: str) -> set[str]:
        if top not in self._folders:
            self._folders[top] = self._git_index(top).folders()
        return self._folders[top]


def fetch_from_git(disk: Disk, version: Version | None, repositories: list[Repository]) -> Version | None:
    """The version by SHA-256, with its bytes in the house's contents. A blob that git has lost is unread."""
    if version is None or not (blob := version.git_blob):
        return version
    for repository in repositories:
        digest = disk.contents.put_chunks(repository.blob(blob))
        hasher = blob_hasher(blob, disk.contents.size(digest) or 0)
        for chunk in disk.contents.chunks(digest):
            hasher.update(chunk)
        if hasher.hexdigest() == blob:
            return version._replace(digest=digest)
    return Version.unread(version.digest, version.mode)


def with_line_ends_restored(disk: Disk, version: Version | None, size: int | None) -> Version | None:
    """A blob that was fetched from git, as the file of this size held it.

    They differ if git converted the file under a setting that has since been dropped. Line ends can be put back.
    """
    if version is None or size is None or disk.contents.size(version.digest) in (None, size):
        return version
    data = (disk.contents.small(version.digest) or b"").replace(b"\n", b"\r\n")
    if len(data) != size:
        return Version.unread(version.digest, version.mode)
    return version._replace(digest=disk.contents.put(data))
