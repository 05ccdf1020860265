"""Telling whether the files that some patterns cover are as they once were."""

import hashlib
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress

from house_lsp.platform import slashed
from house_lsp.rules.config.policy import matches
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.git.dot_git import enclosing_repository
from house_lsp.workspace.git.repository import Repository, git_mode
from house_lsp.workspace.ignore import Ignore

# Running a check may write in these, whether or not the project ignores them.
_NEVER_SOURCES = (".git", ".jj", "__pycache__")


class CoveredFiles:
    """The files that gitignore patterns match, but for those that git ignores and doesn't track.

    `stamps` sums up their names, sizes and times. Only where those differ is it worth taking the `digest`.
    """

    def __init__(self, disk: Disk, patterns: Sequence[str]) -> None:
        self._disk = disk
        stamps = {
            path: (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            for path in _Sources(disk).paths()
            if matches(patterns, path) and (status := disk.status(path)) and not stat.S_ISDIR(status.st_mode)
        }
        self._paths = sorted(stamps)
        self.stamps = _summed_up(sorted(stamps.items()))

    def digest(self) -> str:
        """Sums up their names, their bytes, and their modes as git would commit them."""
        versions = {}
        for path in self._paths:
            with suppress(OSError):  # a check can't read that file either
                versions[path] = (version.digest, git_mode(version)) if (version := self._disk.version(path)) else None
        return _summed_up(versions)


class _Sources:
    """Finds a workspace's files. Git is asked which it tracks only in a repository where something is ignored."""

    def __init__(self, disk: Disk) -> None:
        self._disk, self._ignore = disk, Ignore.on_disk(disk.root)
        self._folders_with_ignored: set[str] = set()

    def paths(self) -> set[str]:
        found, root = set(self._not_ignored_below("")), self._disk.root
        tops = {enclosing_repository(slashed.join(root, folder).rstrip("/")) for folder in self._folders_with_ignored}
        for top in filter(None, tops):
            inside = slashed.below(root, top) or ""  # where that repository's part of the workspace begins
            names = Repository(top).names("-C", self._disk.absolute(inside), "ls-files", "-z")
            found.update(slashed.join(inside, name) for name in names if "__pycache__/" not in name)
        return found

    def _not_ignored_below(self, folder: str) -> Iterator[str]:
        try:
            entries = [entry for entry in os.scandir(self._disk.absolute(folder)) if entry.name not in _NEVER_SOURCES]
        except OSError:
            return
        for entry in entries:
            path, is_folder = slashed.join(folder, entry.name), entry.is_dir(follow_symlinks=False)
            if self._ignore.matches(path, folder=is_folder):
                self._folders_with_ignored.add(folder)
            elif is_folder:
                yield from self._not_ignored_below(path)
            else:
                yield path


def _summed_up(data: object) -> str:
    return hashlib.sha256(ascii(data).encode()).hexdigest()
