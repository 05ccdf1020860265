"""Locks on files, which the system drops when their holder dies."""

import os
import sys
from contextlib import suppress

_BEING_REMOVED: tuple[type[OSError], ...] = (PermissionError,) if sys.platform == "win32" else ()


def take(path: str) -> int | None:
    """The descriptor that holds the lock, unless another has it or is looking at it."""
    try:
        descriptor = os.open(path, os.O_CREAT | os.O_RDONLY, 0o600)
    except _BEING_REMOVED:
        return None
    # A holder unlinks before it lets go, and a lock on an unlinked file excludes nobody.
    if _lock(descriptor, shared=False) and os.fstat(descriptor).st_nlink:
        return descriptor
    os.close(descriptor)
    return None


def release(path: str, descriptor: int) -> None:
    if sys.platform == "win32":  # where a file that anyone has open can't be removed
        os.close(descriptor)
        with suppress(FileNotFoundError, PermissionError):
            os.unlink(path)
    else:
        with suppress(FileNotFoundError):
            os.unlink(path)
        os.close(descriptor)


def is_held(path: str) -> bool:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    except _BEING_REMOVED:
        return False
    try:
        return not _lock(descriptor, shared=True)
    finally:
        os.close(descriptor)


def _lock(descriptor: int, *, shared: bool) -> bool:
    if sys.platform == "win32":
        from house_lsp.platform import windows

        return windows.lock(descriptor, shared=shared)
    import fcntl

    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
