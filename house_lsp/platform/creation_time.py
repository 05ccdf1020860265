"""When a file or a folder was made. Python's `stat` tells that on macOS and Windows, but not on Linux."""

import os
import sys

_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800
_STATX_BYTES, _BTIME_OFFSET = 256, 80


def created_ns(path: str) -> int | None:
    """In nanoseconds since 1970, or None where the file system doesn't record it."""
    if sys.platform == "linux":
        return _by_statx(path)
    status = os.lstat(path)
    if sys.platform == "win32":  # before Python 3.12, `st_ctime` is the only name for it
        return getattr(status, "st_birthtime_ns", status.st_ctime_ns)
    return max(0, int(getattr(status, "st_birthtime", 0) * 1e9)) or None


def _by_statx(path: str) -> int | None:
    import ctypes  # only Linux needs it
    import struct

    statx, answer = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX_BYTES)
    if not statx or statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer) != 0:
        return None
    (given,), (seconds, nanoseconds) = struct.unpack_from("I", answer), struct.unpack_from("qI", answer, _BTIME_OFFSET)
    return (seconds * 10**9 + nanoseconds or None) if given & _STATX_BTIME else None
