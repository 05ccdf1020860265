"""Asking the process that watches a workspace what changed, so that a hook needn't sweep it."""

import _socket  # `socket` would cost a hook more to import than the answer does
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

SOCKET = "hints.sock"
FOLLOW = b"follow"  # in place of a cursor: the connection stays open, and gets a byte whenever there is news
_WAIT_SECONDS = 0.5
SURE, UNSURE = b"sure", b"unsure"


def changed_since(state: str, cursor: str) -> tuple[str, set[str] | None]:
    """A new cursor, and the paths that may have changed since the old one. A folder stands for all below it.

    The paths are None when nobody can be sure: then sweep. The new cursor holds for a sweep or a rescan
    that starts after this call, and is empty if nobody answered.
    """
    try:
        reply = _ask(state, cursor.encode())
    except OSError:
        reply = b""
    # The verdict comes last, so that a reply which a dying process cut short is no reply.
    *fields, verdict = reply.split(b"\0")
    if not fields or verdict not in (b"/" + SURE, b"/" + UNSURE):
        return "", None
    return fields[0].decode(), set(map(os.fsdecode, fields[1:])) if verdict == b"/" + SURE else None


def encode_reply(cursor: str, paths: set[str] | None) -> bytes:
    verdict = b"/" + (UNSURE if paths is None else SURE)  # no relative path begins so
    return b"\0".join([cursor.encode(), *map(os.fsencode, paths or ()), verdict])


def address(state_descriptor: int, name: str) -> str:
    """A socket's path may have 107 bytes, and the state folder's may be longer."""
    return f"/proc/self/fd/{state_descriptor}/{name}"


@contextmanager
def connected(state: str, name: str = SOCKET, kind: int = _socket.SOCK_STREAM) -> Iterator[_socket.socket]:
    if sys.platform != "linux":
        raise OSError("only Linux has a watcher that misses nothing")
    with closing(_socket.socket(_socket.AF_UNIX, kind)) as connection:
        connection.settimeout(_WAIT_SECONDS)
        folder = os.open(state, os.O_RDONLY)
        try:
            connection.connect(address(folder, name))
        finally:
            os.close(folder)
        yield connection


def _ask(state: str, cursor: bytes) -> bytes:
    with connected(state) as connection:
        connection.sendall(cursor + b"\n")
        return b"".join(iter(lambda: connection.recv(1 << 16), b""))
