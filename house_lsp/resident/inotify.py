"""Every change in a tree, straight from Linux's inotify.

A hook skips its sweep on this word, so it must be complete. watchfiles can't give it: it drops the kernel's
overflow event, loses an event that arrives as it hands over a batch, and follows links out of the tree.
"""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

assert sys.platform == "linux" or not TYPE_CHECKING  # elsewhere it may be imported, but is never used

_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVED_FROM, _MOVED_TO, _CREATE, _DELETE = 0x2, 0x4, 0x8, 0x40, 0x80, 0x100, 0x200
_DELETE_SELF, _MOVE_SELF, _UNMOUNT, _OVERFLOW, _IGNORED = 0x400, 0x800, 0x2000, 0x4000, 0x8000
_ONLY_FOLDER, _DONT_FOLLOW, _IS_FOLDER = 0x1000000, 0x2000000, 0x40000000
# A write through a memory map shows only as the close.
_WRITTEN = _MODIFY | _ATTRIB | _CLOSE_WRITE
_WANTED = _WRITTEN | _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE | _DELETE_SELF | _MOVE_SELF
_EVENT = struct.Struct("iIII")  # watch, mask, cookie, length of the name
_READ_BYTES = 1 << 16
_MOST_READS = 256
_MOST_FOLDERS = 100_000  # watches are shared with the person's other programs
_OWN_LINKS = 2  # a folder's name, and its `.`
_WATCHED_IN_GIT = ("config", "hooks", "info")
_SHARED_FILE_SYSTEMS = (
    *("nfs", "nfs4", "cifs", "smb3", "afs", "ceph", "lustre", "gpfs", "fuse"),
    *("9p", "drvfs", "virtiofs", "vboxsf", "prl_fs", "fakeowner"),
)


class LostTrackError(Exception):
    """Some changes went unseen. A new `TreeWatcher` starts afresh."""


class TreeWatcher:
    """A watch on every folder of a tree. Raises OSError if the system has no more watches to give."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._folders: dict[int, str] = {}
        self._disk_that_counts_folders = _disk_that_counts_folders(root)
        self._descriptor = _checked(self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))
        try:
            self._watch("")
        except BaseException:
            self.close()
            raise

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        os.close(self._descriptor)

    def changes(self) -> Iterator[str]:
        """Every path that changed before this call. The kernel queues an event before the write returns."""
        if not self._folders:
            raise LostTrackError
        for watch, mask, name in self._events():
            folder = self._folders.get(watch)
            if mask & (_OVERFLOW | _UNMOUNT) or (folder == "" and mask & (_DELETE_SELF | _MOVE_SELF)):
                raise LostTrackError
            if mask & _IGNORED:
                self._folders.pop(watch, None)
            if folder is None or not name or not _is_watched(folder, name):
                continue
            path = os.path.join(folder, name)
            if mask & _IS_FOLDER and mask & _MOVED_FROM:
                self._forget(path)
            elif mask & _IS_FOLDER and not mask & _DELETE:
                # Watched before it is reported, so what the watch came too late for is found by the rescan.
                self._watch(path)
            yield path

    def _events(self) -> Iterator[tuple[int, int, str]]:
        for _ in range(_MOST_READS):
            try:
                data, at = os.read(self._descriptor, _READ_BYTES), 0
            except BlockingIOError:
                return
            while at < len(data):
                watch, mask, _cookie, length = _EVENT.unpack_from(data, at)
                at += _EVENT.size + length
                yield watch, mask, os.fsdecode(data[at - length : at].rstrip(b"\0"))
        raise LostTrackError

    def _watch(self, top: str) -> None:
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            absolute = os.path.join(self._root, folder)
            # A folder that has gone, or changed its permissions, has an event of its own on the way.
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                mask = _WANTED | _ONLY_FOLDER | _DONT_FOLLOW
                watch = _checked(self._libc.inotify_add_watch(self._descriptor, os.fsencode(absolute), mask))
                self._folders[watch] = folder
                status = os.lstat(absolute)
                if (status.st_dev, status.st_nlink) != (self._disk_that_counts_folders, _OWN_LINKS):
                    waiting += [
                        os.path.join(folder, name) for name in _folders_in(absolute) if _is_watched(folder, name)
                    ]
            if len(self._folders) > _MOST_FOLDERS:
                raise OSError(errno.ENOSPC, f"over {_MOST_FOLDERS:,} folders")

    def _forget(self, top: str) -> None:
        for watch, folder in list(self._folders.items()):
            if folder == top or folder.startswith(f"{top}/"):
                del self._folders[watch]
                self._libc.inotify_rm_watch(self._descriptor, watch)


def sees_every_write(root: str) -> bool:
    """Whether inotify hears of all writes here. It doesn't on a disk that another machine, or a host, writes to."""
    device = os.stat(root).st_dev
    with open("/proc/self/mountinfo", errors="replace") as mounts:
        lines = [line for line in mounts if line.split()[2] == f"{os.major(device)}:{os.minor(device)}"]
    return not any(line.partition(" - ")[2].split()[0].partition(".")[0] in _SHARED_FILE_SYSTEMS for line in lines)


def _disk_that_counts_folders(root: str) -> int | None:
    """The root's disk, if it gives a folder one more link for each folder in it. Then most need no listing."""
    with suppress(OSError):
        status, inner = os.stat(root), len(_folders_in(root))
        if inner and status.st_nlink == _OWN_LINKS + inner:
            return status.st_dev
    return None


def _folders_in(folder: str) -> list[str]:
    with os.scandir(folder) as entries:
        return [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]


def _is_watched(folder: str, name: str) -> bool:
    return name in _WATCHED_IN_GIT or os.path.basename(folder) != ".git"


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
