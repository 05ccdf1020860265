"""The answering side of `hints`: one process in a house keeps a list of what changed, for the others to ask.

That is the resident process, or where there is none, one of the language servers.
"""

import os
import selectors
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import islice, takewhile
from typing import TYPE_CHECKING

assert sys.platform == "linux" or not TYPE_CHECKING  # elsewhere it may be imported, but is never used
# ruff: noqa: E402

from house_lsp.ledger.presence import Presences
from house_lsp.workspace.watch import client
from house_lsp.workspace.watch.inotify import LostTrackError, Tree, sees_every_write

_PRESENCE = "lookout"  # an older release may be running, and knows it by this name
_MOST_KEPT = 50_000
_MOST_TOLD = 10_000  # past this a sweep is as quick
_RETRY_SECONDS = 1
_CLIENT_SECONDS = 0.25


class Journal:
    """When each path last changed, counted in cursors given out."""

    def __init__(self) -> None:
        self._begin()

    def note(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._changed.pop(path, None)  # so that the latest come last
            self._changed[path] = self._turn
            if len(self._changed) > _MOST_KEPT:
                self._begin()

    def since(self, cursor: str) -> tuple[str, set[str] | None]:
        era, _, turn = cursor.partition(":")
        paths = None
        if era == self._era and turn.isdecimal() and int(turn) <= self._turn:
            recent = takewhile(lambda path: self._changed[path] >= int(turn), reversed(self._changed))
            paths = set(islice(recent, _MOST_TOLD + 1))
        self._turn += 1
        return f"{self._era}:{self._turn}", None if paths is None or len(paths) > _MOST_TOLD else paths

    def _begin(self) -> None:
        self._era, self._turn = os.urandom(8).hex(), 0
        self._changed: dict[str, int] = {}


class HintService:
    """It works through a selector, whose owner calls the `data` of each key that is ready."""

    def __init__(self, root: str, state: str, selector: selectors.BaseSelector) -> None:
        self._root, self._state, self._selector = root, state, selector
        self._open: ExitStack | None = None
        self._is_of_use = sees_every_write(root)
        self.asked = time.monotonic()
        self.followers: set[socket.socket] = set()

    def start(self) -> None:
        """Serve, unless this or another process does. Raises OSError if the tree can't be watched.

        Hooks are refused at once, and sweep, while the watches are set.
        """
        presences = Presences(self._state)
        if self._open or not self._is_of_use or presences.is_alive(_PRESENCE):
            return
        if not (presence := presences.claim(_PRESENCE)):
            return
        with ExitStack() as stack:
            stack.callback(presence.release)
            self._tree, self._journal = stack.enter_context(closing(Tree(self._root))), Journal()
            self._listener = stack.enter_context(listen(self._state, client.SOCKET))
            for source, handler in ((self._tree, self._catch_up), (self._listener, self._answer)):
                self._selector.register(source, selectors.EVENT_READ, partial(self._unless_lost, handler))
                stack.callback(self._selector.unregister, source)
            self._open = stack.pop_all()

    def close(self) -> None:
        for follower in list(self.followers):
            self._drop(follower)
        if self._open:
            self._open.close()
            self._open = None

    def _unless_lost(self, handler: Callable[[], None]) -> None:
        """After any failure it is closed, and `start` begins afresh."""
        try:
            if self._open:
                handler()
        except (LostTrackError, OSError):
            self.close()

    def _catch_up(self) -> None:
        if paths := list(self._tree.changes()):
            self._journal.note(paths)
            for follower in self.followers:
                with suppress(OSError):  # it has unread nudges, or has gone
                    follower.send(b"!")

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
            self.asked = time.monotonic()
            if question == client.FOLLOW:
                self.followers.add(follower := connection.dup())
                follower.setblocking(False)
                self._selector.register(follower, selectors.EVENT_READ, partial(self._drop, follower))
                return
            self._catch_up()
            cursor = question[:-1].decode(errors="replace") if question.endswith(b"\n") else ""
            with suppress(OSError):
                connection.sendall(client.encode_reply(*self._journal.since(cursor)))

    def _drop(self, follower: socket.socket) -> None:
        if follower in self.followers:
            self.followers.remove(follower)
            self._selector.unregister(follower)
            follower.close()


class HintThread:
    """A server's own service, for when no other process answers. If it can't watch, it says why and ends."""

    def __init__(self, root: str, state: str, failed: Callable[[OSError], None]) -> None:
        self._root, self._state, self._failed = root, state, failed
        self._stopping = threading.Event()
        self._bell, self._rope = socket.socketpair()
        self._thread = threading.Thread(target=self._run, name="hints", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._rope.close()
        self._thread.join(_RETRY_SECONDS)

    def _run(self) -> None:
        with self._bell, selectors.DefaultSelector() as selector:
            selector.register(self._bell, selectors.EVENT_READ, self._stopping.set)
            try:
                with closing(HintService(self._root, self._state, selector)) as service:
                    while not self._stopping.is_set():
                        service.start()
                        for key, _ in selector.select(_RETRY_SECONDS):
                            key.data()
            except OSError as error:
                self._failed(error)


def listen(state: str, name: str, kind: socket.SocketKind = socket.SOCK_STREAM) -> socket.socket:
    """A socket in the state folder that only this user can reach. The caller must hold the name's presence."""
    with ExitStack() as unless_done, ExitStack() as stack:
        folder = os.open(state, os.O_RDONLY)
        stack.callback(os.close, folder)
        with suppress(FileNotFoundError):
            os.unlink(name, dir_fd=folder)  # left by an earlier process
        listener = unless_done.enter_context(socket.socket(socket.AF_UNIX, kind))
        listener.bind(client.address(folder, name))
        os.chmod(name, 0o600, dir_fd=folder)
        listener.listen()
        listener.setblocking(False)
        unless_done.pop_all()
    return listener
