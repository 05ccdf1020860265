"""The answering side of `hints`: one server in a house keeps a list of what changed, for hooks to ask."""

import os
import selectors
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from itertools import islice, takewhile

from house_lsp.ledger.presence import Presences
from house_lsp.workspace import hints
from house_lsp.workspace.inotify import LostTrackError, Tree

PRESENCE = "lookout"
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


class Lookout:
    """A thread that answers hooks while no other server does. If it can't watch, it says why and ends."""

    def __init__(self, root: str, state: str, failed: Callable[[OSError], None]) -> None:
        self._root, self._state, self._failed = root, state, failed
        self._stopping = threading.Event()
        self._bell, self._rope = socket.socketpair()
        self._thread = threading.Thread(target=self._run, name="lookout", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._rope.close()
        self._thread.join(_RETRY_SECONDS)

    def _run(self) -> None:
        presences = Presences(self._state)
        with self._bell:
            try:
                while not self._stopping.is_set():
                    if not presences.is_alive(PRESENCE) and (presence := presences.claim(PRESENCE)):
                        try:
                            self._serve()
                        finally:
                            presence.release()
                    self._stopping.wait(_RETRY_SECONDS)
            except OSError as error:
                self._failed(error)

    def _serve(self) -> None:
        """Until it is stopped or loses track. Hooks are refused at once, and sweep, while the watches are set."""
        with ExitStack() as stack, suppress(LostTrackError):
            tree, journal = stack.enter_context(closing(Tree(self._root))), Journal()
            listener = self._listen(stack)
            selector = stack.enter_context(selectors.DefaultSelector())
            for source in (tree, listener, self._bell):
                selector.register(source, selectors.EVENT_READ)
            while not self._stopping.is_set():
                if any(key.fileobj is listener for key, _ in selector.select()):
                    with listener.accept()[0] as connection:
                        _answer(connection, tree, journal)
                else:
                    journal.note(tree.changes())

    def _listen(self, stack: ExitStack) -> socket.socket:
        folder = os.open(self._state, os.O_RDONLY)
        stack.callback(os.close, folder)
        with suppress(FileNotFoundError):
            os.unlink(hints.address(folder))  # left by an earlier server
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(hints.address(folder))
        listener.listen()
        return listener


def _answer(connection: socket.socket, tree: Tree, journal: Journal) -> None:
    connection.settimeout(_CLIENT_SECONDS)
    try:
        cursor = connection.recv(256).decode(errors="replace")
    except OSError:
        return
    journal.note(tree.changes())
    with suppress(OSError):
        connection.sendall(hints.encode_reply(*journal.since(cursor[:-1] if cursor.endswith("\n") else "")))
