"""Reading the workspace's files as they are now. Nothing here follows a link or opens a FIFO."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from operator import attrgetter

from house_lsp import limits
from house_lsp.errors import CallError
from house_lsp.ledger.contents import CHUNK, Contents
from house_lsp.platform import files, names, slashed
from house_lsp.rules.change import Change, Version
from house_lsp.rules.text import is_binary

# A file changed within one tick of the file system's clock can change again and keep its stamp.
TICK_NS = 2 * 10**9
# What a write to a file changes in its status.
stamp_of: Callable[[os.stat_result], tuple[int, ...]] = attrgetter(
    "st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino"
)


class Disk:
    """The files of one workspace, by their paths from its root."""

    def __init__(self, root: str, contents: Contents) -> None:
        self.root = root
        self.contents = contents

    def absolute(self, path: str) -> str:
        return slashed.join(self.root, path)

    def status(self, path: str) -> os.stat_result | None:
        """On a disk that ignores case too, there is nothing at `Tax.py` while the file is called `tax.py`."""
        status = files.status(self.absolute(path))
        return None if status is None or self._is_miscased(path) else status

    def twin(self, path: str) -> str | None:
        """What takes a path's place under other letters, on a disk that ignores case."""
        taken = self.ignores_case and files.status(self.absolute(path)) and self._is_miscased(path)
        return names.as_listed(self.root, path) if taken else None

    @cached_property
    def ignores_case(self) -> bool:
        return names.ignores_case(self.root)

    def identity(self, path: str) -> str:
        """The same for all the paths that are one file on this disk, whether or not it exists."""
        return names.folded(path) if self.ignores_case else path

    def is_folder(self, path: str) -> bool:
        return (status := self.status(path)) is not None and stat.S_ISDIR(status.st_mode)

    def version(self, path: str) -> Version | None:
        """Hash what is at the path."""
        return self._version(path, _hash)

    def keep(self, path: str) -> Version | None:
        """Hash what is at the path, and store its bytes."""
        return self._version(path, self.contents.put_chunks)

    def file_at(self, path: str) -> Version | None:
        """Hash the file at a path. A folder is no file, nor is what lies behind a link."""
        if self.first_non_folder(os.path.dirname(path)) or self.is_folder(path):
            return None
        return self.version(path)

    def first_non_folder(self, folder: str) -> str | None:
        """The first part of a folder's path that is missing, a file or a link."""
        return next((part for part in folders_down_to(folder) if not self.is_folder(part)), None)

    def stale_path(self, changes: Sequence[Change], removed_folders: Sequence[str] = ()) -> str | None:
        """A path that no longer holds what its change began from, or that something else is in the way of."""
        leaving = {change.path for change in changes if change.after is None}
        first_non_folder = cache(self.first_non_folder)  # this runs under the house's lock, and files share folders
        for change in changes:
            blocked = first_non_folder(os.path.dirname(change.path))
            if blocked and blocked not in leaving and self.status(blocked):
                return change.path
            if (twin := self.twin(blocked or change.path)) and twin not in leaving and twin not in removed_folders:
                return change.path
            is_folder = not blocked and self.is_folder(change.path)
            if is_folder and change.path not in removed_folders:
                return change.path
            if (None if blocked or is_folder else self.version(change.path)) != change.before:
                return change.path
        return None

    def text_bytes(self, path: str) -> bytes | None:
        """The bytes of a text file of ordinary size, or None if there is nothing at the path."""
        if (status := self.status(path)) is None:
            return None
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "no regular file"
            raise CallError(f"{path or '.'} is {kind}. Give the path of a file.")
        if status.st_size > limits.TEXT_BYTES:
            most = limits.size(limits.TEXT_BYTES)
            raise CallError(f"{path} is over {most}, too large to read or edit as text. Use a command.")
        data = b"".join(self.chunks(path, status))
        if is_binary(data):
            raise CallError(f"{path} is binary, or UTF-16, so it can't be read or edited as text. Use a command.")
        return data

    def chunks(self, path: str, status: os.stat_result) -> Iterator[bytes]:
        if stat.S_ISLNK(status.st_mode):
            yield os.fsencode(os.readlink(self.absolute(path)))
            return
        with open(files.open_to_read(self.absolute(path)), "rb") as file:
            while chunk := file.read(CHUNK):
                yield chunk

    def _is_miscased(self, path: str) -> bool:
        return self.ignores_case and names.is_miscased(self.root, path)

    def _version(self, path: str, digest: Callable[[Iterable[bytes]], str]) -> Version | None:
        if (status := self.status(path)) is None:
            return None
        if not is_file(status.st_mode) or status.st_size > limits.KEPT_BYTES:
            return unread(status)
        try:
            return Version(digest(self.chunks(path, status)), status.st_mode)
        except FileNotFoundError:
            return None


def folders_down_to(folder: str) -> list[str]:
    """A folder and those that hold it, the outermost first: `a`, `a/b`, `a/b/c`."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[: count + 1]) for count in range(len(parts))]


def is_file(mode: int) -> bool:
    """A regular file or a link: what a trial can hold."""
    return stat.S_ISREG(mode) or stat.S_ISLNK(mode)


def unread(status: os.stat_result) -> Version:
    return Version.unread(f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}", status.st_mode)


def holds_at_most(folder: str, most: int) -> bool:
    """Whether a folder has no more files and folders than that, at any depth. It stops counting there."""
    waiting = [folder]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if (most := most - 1) < 0:
                    return False
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
    return True


def _hash(chunks: Iterable[bytes]) -> str:
    hasher = hashlib.sha256()
    for chunk in chunks:
        hasher.update(chunk)
    return hasher.hexdigest()
