"""The language server's watcher: it says when a file that the house knows may have changed.

What it says is a hint of where to look, and never a proof.
"""

import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

import watchfiles

from house_lsp.platform import files, slashed
from house_lsp.workspace.disk import stamp_of

_BATCH_MILLISECONDS = 150  # a save is several events
_SWEEP_SECONDS = 5  # a sweep finds what happened in unwatched folders, and makes up for lost events
_UNWATCHED_SWEEP_SECONDS = 0.5  # when the system has no watches to give
_FILES_PER_SWEEP = 500  # with more files, sweeps are that much rarer
_MOST_WATCHED_FOLDERS = 300  # watchfiles holds the GIL as it sets each watch


class FileFollower:
    """A thread that follows some files, by having watchfiles watch each folder on the way to them.

    The watches aren't recursive. A recursive one would enter huge ignored trees, follow links out of the workspace,
    and hold the GIL while it did. Of `paths`, the most important come last. `changed` gets the files that may
    differ. `failed` is called once if the system refuses to watch, and from then on only the sweeps remain.
    """

    def __init__(
        self,
        root: str,
        paths: Iterable[str],
        changed: Callable[[set[str]], None],
        failed: Callable[[OSError], None],
    ) -> None:
        self._root, self._changed, self._failed = root, changed, failed
        self._first_paths = list(paths)
        self._new_paths: set[str] = set()
        self._new_paths_lock = threading.Lock()
        self._stamps: dict[str, tuple[int, ...] | None] = {}  # of every followed file
        self._folders: dict[str, None] = {}  # an ordered set, with the most important last
        self._last_sweep = time.monotonic()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="file follower", daemon=True)
        self._thread.start()

    def follow(self, paths: Iterable[str]) -> None:
        """Follow these files too. Any thread may call it."""
        with self._new_paths_lock:
            self._new_paths.update(paths)

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        self._add_folders_of(self._first_paths)
        self._stamps = {path: self._stamp(path) for path in self._first_paths}
        self._changed(set())  # the caller first read the files before these stamps were taken
        try:
            self._keep_watching()
        except OSError as error:
            self._failed(error)
        while not self._stopping.wait(_UNWATCHED_SWEEP_SECONDS):
            self._take_new_paths()
            self._sweep_if_due(_UNWATCHED_SWEEP_SECONDS)

    def _keep_watching(self) -> None:
        while not self._stopping.is_set():
            # A folder went away or was locked before it was watched, or an event's name isn't UTF-8.
            with suppress(FileNotFoundError, watchfiles._rust_notify.WatchfilesRustInternalError):
                self._watch_until_the_folders_change()
            self._stopping.wait(_BATCH_MILLISECONDS / 1000)
            self._report_changes(self._stamps)

    def _watch_until_the_folders_change(self) -> None:
        watched = self._folders_to_watch()
        folders = (os.path.join(self._root, folder) for folder in watched if folder.isprintable())
        batches = watchfiles.watch(
            *(folder for folder in folders if os.path.isdir(folder) and os.access(folder, os.R_OK)),
            watch_filter=None,
            recursive=False,
            debounce=_BATCH_MILLISECONDS,
            step=_BATCH_MILLISECONDS,
            rust_timeout=2 * _BATCH_MILLISECONDS,
            yield_on_timeout=True,
            stop_event=self._stopping,
            debug=False,
        )
        for number, batch in enumerate(batches):
            with_events = {slashed.relpath(absolute, self._root) for _, absolute in batch}
            # The first batch knows nothing of what changed while the watches were being set.
            suspects = self._stamps.keys() if number == 0 else self._stamps.keys() & with_events
            self._report_changes(suspects, always=with_events)
            if self._take_new_paths() and self._folders_to_watch() != watched:
                return
            if not with_events.isdisjoint(watched):  # a folder was made, renamed or removed
                return
            self._sweep_if_due(_SWEEP_SECONDS)

    def _take_new_paths(self) -> bool:
        """Begin to follow the files that `follow` was given, and say whether there were any."""
        with self._new_paths_lock:
            paths, self._new_paths = self._new_paths, set()
        self._add_folders_of(paths)
        self._report_changes(paths, always=paths - self._stamps.keys())
        return bool(paths)

    def _folders_to_watch(self) -> set[str]:
        return {"", *islice(reversed(self._folders), _MOST_WATCHED_FOLDERS)}

    def _add_folders_of(self, paths: Iterable[str]) -> None:
        for path in paths:
            folder = path
            while folder := folder.rpartition("/")[0]:
                self._folders.pop(folder, None)  # so that it comes last
                self._folders[folder] = None

    def _sweep_if_due(self, seconds: float) -> None:
        if time.monotonic() - self._last_sweep >= seconds * max(1, len(self._stamps) / _FILES_PER_SWEEP):
            self._report_changes(self._stamps)
            self._last_sweep = time.monotonic()

    def _report_changes(self, paths: Iterable[str], always: Iterable[str] = ()) -> None:
        """Report those of the paths whose stamp has changed, or that are in `always`."""
        stamps = {path: self._stamp(path) for path in paths}
        changed = {path for path, stamp in stamps.items() if stamp != self._stamps.get(path)}
        changed |= stamps.keys() & always
        self._stamps |= stamps
        if changed:
            self._changed(changed)

    def _stamp(self, path: str) -> tuple[int, ...] | None:
        try:
            return stamp_of(files.lstat(os.path.join(self._root, path)))
        except OSError:
            return None
