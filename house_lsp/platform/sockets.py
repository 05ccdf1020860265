"""Connecting to a socket that lies in a folder. Only Linux has the resident process, and so any such socket."""

import _socket  # `socket` builds enums as it is imported, which every cold hook around a command would wait for
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

ARE_AVAILABLE = sys.platform == "linux"
_WAIT_SECONDS = 0.5


def address(folder_descriptor: int, name: str) -> str:
    """A short path for a socket. One may have only 107 bytes, and the folder's own path may be longer."""
    return f"/proc/self/fd/{folder_descriptor}/{name}"


@contextmanager
def connected(folder: str, name: str, kind: int = _socket.SOCK_STREAM) -> Iterator[_socket.socket]:
    """A connection on which nothing waits for long. Raises OSError if nobody listens."""
    if sys.platform != "linux":
        raise OSError("only Linux has the resident process")
    with closing(_socket.socket(_socket.AF_UNIX, kind)) as connection:
        connection.settimeout(_WAIT_SECONDS)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            connection.connect(address(descriptor, name))
        finally:
            os.close(descriptor)
        yield connection


def listening_process(folder: str, name: str) -> int:
    """The id of the process that listens for packets on a socket, or 0."""
    if sys.platform != "linux":
        return 0
    try:
        with connected(folder, name, _socket.SOCK_SEQPACKET) as connection:
            credentials = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    except OSError:
        return 0
    pid, _user, _group = memoryview(credentials).cast("I")
    return pid
