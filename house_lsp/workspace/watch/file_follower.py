"""Telling when the files that matter to a house may have changed. What it says is a hint, never a proof."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from itertools import islice

import watchfiles

from house_lsp.platform import files, slashed
from house_lsp.workspace.disk import stamp_of
from house_lsp.workspace.watch import client, resident_process

_STEP_MILLISECONDS = 150
_POLL_SECONDS = 0.5
_SWEEP_SECONDS = 5  # while watching, for events that were lost
_MOST_MISSES = 20  # then the resident is taken to be unable to watch
_FILES_A_ROUND = 500  # with more files, polls and sweeps are that much rarer
_MOST_WATCHED = 300  # folders: watchfiles holds the GIL as it sets each watch. Sweeps see to the others.


class KnownFiles:
    """A thread that hears of changes from the resident process, or else watches the folders around some files.

    A recursive watch would follow links out of the workspace, and hold the GIL while it walked the tree.
    The most pressing of `paths` come last. `changed` gets the files that may differ. `failed` is called once,
    if the rest has to be done by polling.
    """

    def __init__(
        self,
        root: str,
        state: str,
        paths: Iterable[str],
        changed: Callable[[set[str]], None],
        failed: Callable[[OSError], None],
    ) -> None:
        self._root, self._state, self._changed, self._failed = root, state, changed, failed
        self._first = list(paths)
        self._added: set[str] = set()
        self._lock = threading.Lock()
        self._stats: dict[str, tuple[int, ...] | None] = {}
        self._folders: dict[str, None] = {}  # the latest to matter come last
        self._swept = time.monotonic()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="known files", daemon=True)
        self._thread.start()

    def follow(self, paths: Iterable[str]) -> None:
        with self._lock:
            self._added.update(paths)

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        self._adopt(self._first)
        self._stats = {path: self._stat(path) for path in self._first}
        self._changed(set())  # the caller's own first look came before these stats
        misses = 0
        while resident_process.is_wanted() and misses < _MOST_MISSES and not self._stopping.is_set():
            resident_process.start(self._root, self._state)
            misses += 1
            with suppress(OSError):
                misses = 0 if self._hear_resident() else misses
            self._stopping.wait(_POLL_SECONDS)
            self._take_added()
            self._sweep(_POLL_SECONDS)
        if self._stopping.is_set():
            return
        with ExitStack() as stack:
            if sys.platform == "linux":
                from house_lsp.workspace.watch.service import HintThread

                stack.callback(HintThread(self._root, self._state, self._failed).close)
            self._watch_alone()

    def _hear_resident(self) -> bool:
        """Until it leaves, which it doesn't for want of work while this listens. Return whether it answered."""
        with client.connected(self._state) as nudges:
            nudges.sendall(client.FOLLOW)
            nudges.settimeout(2 * _STEP_MILLISECONDS / 1000)
            if not (cursor := self._catch_up("")):
                return False
            while not self._stopping.is_set():
                with suppress(TimeoutError):
                    if not nudges.recv(1 << 16):
                        break
                    self._stopping.wait(_STEP_MILLISECONDS / 1000)  # a save is several events
                    cursor = self._catch_up(cursor)
                self._take_added()
                self._sweep(_SWEEP_SECONDS)
        return True

    def _catch_up(self, cursor: str) -> str:
        cursor, paths = client.changed_since(self._state, cursor)
        if paths is not None and paths.isdisjoint(self._folders):
            self._look(paths & self._stats.keys(), sure=paths)
        else:
            self._look(self._stats, sure=paths or ())
        return cursor

    def _watch_alone(self) -> None:
        try:
            while not self._stopping.is_set():
                # A folder went away or was locked before it was watched, or an event's name isn't UTF-8.
                with suppress(FileNotFoundError, watchfiles._rust_notify.WatchfilesRustInternalError):
                    self._watch()
                self._stopping.wait(_STEP_MILLISECONDS / 1000)
                self._look(self._stats)
        except OSError as error:
            self._failed(error)
        while not self._stopping.wait(_POLL_SECONDS):
            self._take_added()
            self._sweep(_POLL_SECONDS)

    def _watch(self) -> None:
        """Until the folders to watch are different ones."""
        watched = self._watched()
        folders = (os.path.join(self._root, folder) for folder in watched if folder.isprintable())
        batches = watchfiles.watch(
            *(folder for folder in folders if os.path.isdir(folder) and os.access(folder, os.R_OK)),
            watch_filter=None,
            recursive=False,
            debounce=_STEP_MILLISECONDS,
            step=_STEP_MILLISECONDS,
            rust_timeout=2 * _STEP_MILLISECONDS,
            yield_on_timeout=True,
            stop_event=self._stopping,
            debug=False,
        )
        for count, batch in enumerate(batches):
            paths = {slashed.relpath(absolute, self._root) for _, absolute in batch}
            self._look(paths & self._stats.keys() if count else self._stats, sure=paths)
            if (self._take_added() and self._watched() != watched) or not paths.isdisjoint(watched):
                return
            self._sweep(_SWEEP_SECONDS)

    def _take_added(self) -> bool:
        with self._lock:
            added, self._added = self._added, set()
        self._adopt(added)
        self._look(added, sure=added - self._stats.keys())
        return bool(added)

    def _watched(self) -> set[str]:
        return {"", *islice(reversed(self._folders), _MOST_WATCHED)}

    def _adopt(self, paths: Iterable[str]) -> None:
        for path in paths:
            while path := path.rpartition("/")[0]:
                self._folders.pop(path, None)
                self._folders[path] = None

    def _sweep(self, every: float) -> None:
        if time.monotonic() - self._swept >= every * max(1, len(self._stats) / _FILES_A_ROUND):
            self._look(self._stats)
            self._swept = time.monotonic()

    def _look(self, paths: Iterable[str], sure: Iterable[str] = ()) -> None:
        """Report the paths whose stat differs, and those in `sure` whatever it says."""
        stats = {path: self._stat(path) for path in paths}
        changed = {path for path, stat in stats.items() if stat != self._stats.get(path)} | (stats.keys() & sure)
        self._stats |= stats
        if changed:
            self._changed(changed)

    def _stat(self, path: str) -> tuple[int, ...] | None:
        try:
            return stamp_of(files.lstat(os.path.join(self._root, path)))
        except OSError:
            return None
