"""Telling whether the files that some patterns cover are as they once were."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from house_lsp.platform import slashed
from house_lsp.rules.config.policy import matches
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.ignore import Ignore

# Running a check may write in these, whether or not the project ignores them.
_NEVER_SOURCES = (".git", ".jj", "__pycache__")


class CoveredFiles:
    """The files that gitignore patterns match and git doesn't ignore.

    `stamps` sums up their names, sizes and times. Only where those differ is it worth taking the `digest`.
    """

    def __init__(self, disk: Disk, patterns: Sequence[str]) -> None:
        self._disk = disk
        ignore = Ignore.on_disk(disk.root)
        stamps = {
            path: (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            for path in _files_below(disk, ignore, "")
            if matches(patterns, path) and not ignore.matches(path) and (status := disk.status(path))
        }
        self._paths = sorted(stamps)
        self.stamps = _summed_up(sorted(stamps.items()))

    def digest(self) -> str:
        """Sums up their names and bytes."""
        versions = {}
        for path in self._paths:
            with suppress(OSError):  # a check can't read that file either
                versions[path] = version.digest if (version := self._disk.version(path)) else None
        return _summed_up(versions)


def _files_below(disk: Disk, ignore: Ignore, folder: str) -> Iterator[str]:
    try:
        entries = list(os.scandir(disk.absolute(folder)))
    except OSError:
        return
    for entry in entries:
        path = slashed.join(folder, entry.name)
        if entry.name in _NEVER_SOURCES:
            continue
        if not entry.is_dir(follow_symlinks=False):
            yield path
        elif not ignore.matches(path, folder=True):
            yield from _files_below(disk, ignore, path)


def _summed_up(data: object) -> str:
    return hashlib.sha256(ascii(data).encode()).hexdigest()
