"""Asking the resident process what has changed in its workspace, so that a hook needn't sweep it."""

import os

from house_lsp.platform import sockets
from house_lsp.tuples import NamedTuple

SOCKET = "hints.sock"
# A reply ends with one of these, so one that a dying process cut short is no reply. No relative path begins with `/`.
_SURE, _UNSURE = b"/sure", b"/unsure"


class Hints(NamedTuple):
    """The paths that may have changed since a cursor. A folder stands for all below it.

    `paths` is None when nobody can be sure, and then the caller must sweep. `cursor` is the one to ask with next
    time. It holds for a scan that starts after the reply, and is empty if nobody answered.
    """

    cursor: str
    paths: set[str] | None

    def encoded(self) -> bytes:
        ending = _UNSURE if self.paths is None else _SURE
        return b"\0".join([self.cursor.encode(), *map(os.fsencode, self.paths or ()), ending])


def changed_since(state: str, cursor: str) -> Hints:
    """Ask the resident of the house whose state folder this is."""
    try:
        with sockets.connected(state, SOCKET) as connection:
            connection.sendall(cursor.encode() + b"\n")
            reply = b"".join(iter(lambda: connection.recv(1 << 16), b""))
    except OSError:
        reply = b""
    *fields, ending = reply.split(b"\0")
    if not fields or ending not in (_SURE, _UNSURE):
        return Hints("", None)
    new_cursor, *paths = fields
    return Hints(new_cursor.decode(), set(map(os.fsdecode, paths)) if ending == _SURE else None)
