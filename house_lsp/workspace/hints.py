"""Asking a running language server what changed, so that a hook needn't sweep the workspace."""

import _socket  # `socket` would cost a hook more to import than the answer does
import os
import sys

_WAIT_SECONDS = 0.5
SURE, UNSURE = b"sure", b"unsure"


def changed_since(state: str, cursor: str) -> tuple[str, set[str] | None]:
    """A new cursor, and the paths that may have changed since the old one. A folder stands for all below it.

    The paths are None when nobody can be sure: then sweep. The new cursor holds for a sweep or a rescan
    that starts after this call, and is empty if no server answered.
    """
    try:
        reply = _ask(state, cursor.encode()) if sys.platform == "linux" else b""
    except OSError:
        reply = b""
    # The verdict comes last, so that a reply which a dying server cut short is no reply.
    *fields, verdict = reply.split(b"\0")
    if not fields or verdict not in (b"/" + SURE, b"/" + UNSURE):
        return "", None
    return fields[0].decode(), set(map(os.fsdecode, fields[1:])) if verdict == b"/" + SURE else None


def encode_reply(cursor: str, paths: set[str] | None) -> bytes:
    verdict = b"/" + (UNSURE if paths is None else SURE)  # no relative path begins so
    return b"\0".join([cursor.encode(), *map(os.fsencode, paths or ()), verdict])


def address(state_descriptor: int) -> str:
    """A socket's path may have 107 bytes, and the state folder's may be longer."""
    return f"/proc/self/fd/{state_descriptor}/hints.sock"


def _ask(state: str, cursor: bytes) -> bytes:
    folder = os.open(state, os.O_RDONLY)
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(_WAIT_SECONDS)
        connection.connect(address(folder))
        connection.sendall(cursor + b"\n")
        return b"".join(iter(lambda: connection.recv(1 << 16), b""))
    finally:
        connection.close()
        os.close(folder)
