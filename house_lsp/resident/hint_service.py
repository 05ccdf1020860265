"""The resident's list of what has changed in the workspace, and the socket on which hooks ask for it."""

import os
import selectors
import socket
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import islice, takewhile
from typing import TYPE_CHECKING

assert sys.platform == "linux" or not TYPE_CHECKING  # elsewhere it may be imported, but is never used
# ruff: noqa: E402

from house_lsp.platform import sockets
from house_lsp.resident.inotify import LostTrackError, TreeWatcher, sees_every_write
from house_lsp.workspace.watch import client

_MOST_KEPT = 50_000
_MOST_TOLD = 10_000  # past this a sweep is as quick
_CLIENT_SECONDS = 0.25


class Journal:
    """When each path last changed. Time is counted in turns, and each cursor that is given out begins one.

    A cursor is `era:turn`. A new era begins whenever changes are forgotten, so an older cursor gets no list.
    """

    def __init__(self) -> None:
        self._begin_era()

    def note(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._changed.pop(path, None)  # so that the latest come last
            self._changed[path] = self._turn
            if len(self._changed) > _MOST_KEPT:
                self._begin_era()

    def since(self, cursor: str) -> client.Hints:
        era, _, turn = cursor.partition(":")
        paths = None
        if era == self._era and turn.isdecimal() and int(turn) <= self._turn:
            recent = takewhile(lambda path: self._changed[path] >= int(turn), reversed(self._changed))
            paths = set(islice(recent, _MOST_TOLD + 1))
        if paths and len(paths) > _MOST_TOLD:
            paths = None
        self._turn += 1
        return client.Hints(f"{self._era}:{self._turn}", paths)

    def _begin_era(self) -> None:
        self._era, self._turn = os.urandom(8).hex(), 0
        self._changed: dict[str, int] = {}


class HintService:
    """Watches the tree, and answers `workspace.watch.client.changed_since`.

    It works through a selector, whose owner calls the `data` of each key that is ready.
    """

    def __init__(self, root: str, state: str, selector: selectors.BaseSelector) -> None:
        self._root, self._state, self._selector = root, state, selector
        self._open: ExitStack | None = None
        self._sees_every_write = sees_every_write(root)
        self.last_asked = time.monotonic()

    def start(self) -> None:
        """Begin to serve, unless it does already. Raises OSError if the tree can't be watched.

        Hooks are refused at once, and sweep, while the watches are set.
        """
        if self._open or not self._sees_every_write:
            return
        with ExitStack() as stack:
            self._tree = stack.enter_context(closing(TreeWatcher(self._root)))
            self._journal = Journal()
            self._listener = stack.enter_context(listen(self._state, client.SOCKET))
            for source, handler in ((self._tree, self._read_events), (self._listener, self._answer)):
                self._selector.register(source, selectors.EVENT_READ, partial(self._close_on_failure, handler))
                stack.callback(self._selector.unregister, source)
            self._open = stack.pop_all()

    def close(self) -> None:
        if self._open:
            self._open.close()
            self._open = None

    def _close_on_failure(self, handler: Callable[[], None]) -> None:
        """After any failure it is closed, and `start` begins afresh."""
        try:
            if self._open:
                handler()
        except (LostTrackError, OSError):
            self.close()

    def _read_events(self) -> None:
        self._journal.note(self._tree.changes())

    def _answer(self) -> None:
        try:
            accepted = self._listener.accept()[0]
        except BlockingIOError:
            return
        with accepted as connection:
            connection.settimeout(_CLIENT_SECONDS)
            try:
                question = connection.recv(256)
            except OSError:
                return
            self.last_asked = time.monotonic()
            self._read_events()
            cursor = question[:-1].decode(errors="replace") if question.endswith(b"\n") else ""
            with suppress(OSError):
                connection.sendall(self._journal.since(cursor).encoded())


def listen(state: str, name: str, kind: socket.SocketKind = socket.SOCK_STREAM) -> socket.socket:
    """A socket in the state folder that only this user can reach. Only the resident may call this."""
    with ExitStack() as on_failure, ExitStack() as stack:
        folder = os.open(state, os.O_RDONLY)
        stack.callback(os.close, folder)
        with suppress(FileNotFoundError):
            os.unlink(name, dir_fd=folder)  # left by an earlier process
        listener = on_failure.enter_context(socket.socket(socket.AF_UNIX, kind))
        listener.bind(sockets.address(folder, name))
        os.chmod(name, 0o600, dir_fd=folder)
        listener.listen()
        listener.setblocking(False)
        on_failure.pop_all()
    return listener
