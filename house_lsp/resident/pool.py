"""The resident's workers. Each hook has one to itself, so one that waits for a person holds up no other."""

import os
import selectors
import signal
import socket
import sys
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from house_lsp.resident import client, worker

assert sys.platform == "linux" or not TYPE_CHECKING  # elsewhere it may be imported, but is never used

_MOST_IDLE = 2
_IDLE_SECONDS = 300


class Pool:
    """Forks workers as hooks need them, and keeps a few idle ones.

    It works through a selector, whose owner calls the `data` of each key that is ready.
    """

    def __init__(self, root: str, selector: selectors.BaseSelector) -> None:
        self._root, self._selector = root, selector
        self._living: set[int] = set()  # one that is dismissed still has the databases to close
        self._channels: dict[int, socket.socket] = {}
        self._idle: dict[int, float] = {}  # since when; the latest, whose caches are warmest, comes last

    @property
    def is_busy(self) -> bool:
        return len(self._channels) > len(self._idle)

    def give(self, connection: socket.socket) -> None:
        """Pass a hook's connection to a worker. If that fails it just closes, and the hook does its own work."""
        self.retire_workers()
        with suppress(OSError):
            process = self._idle.popitem()[0] if self._idle else self._fork()
            socket.send_fds(self._channels[process], [b"!"], [connection.fileno()])

    def retire_workers(self) -> None:
        """Let go of workers that have ended or aren't needed. One that is stopped may hold a lock, so it is killed."""
        with suppress(ChildProcessError):
            while ended := os.waitpid(-1, os.WNOHANG)[0]:
                self._living.discard(ended)
                self._dismiss(ended)
        for process in filter(client.is_stopped, self._living):
            os.kill(process, signal.SIGKILL)
            self._dismiss(process)
        for process, since in list(self._idle.items()):
            if len(self._idle) > _MOST_IDLE or time.monotonic() - since > _IDLE_SECONDS:
                self._dismiss(process)

    def _fork(self) -> int:
        ours, theirs = socket.socketpair()
        with theirs:
            if (process := os.fork()) == 0:
                try:
                    # The resident's locks, sockets and watches must end with it.
                    os.closerange(3, theirs.fileno())
                    os.closerange(theirs.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
                    worker.work(theirs, self._root)
                finally:
                    os._exit(0)
        self._living.add(process)
        self._channels[process] = ours
        self._selector.register(ours, selectors.EVENT_READ, partial(self._on_worker_message, process))
        return process

    def _on_worker_message(self, process: int) -> None:
        with suppress(OSError):
            if process in self._channels and self._channels[process].recv(1):
                self._idle[process] = time.monotonic()
                return
        self._dismiss(process)

    def _dismiss(self, process: int) -> None:
        self._idle.pop(process, None)
        if channel := self._channels.pop(process, None):
            self._selector.unregister(channel)
            channel.close()
