"""What a tree's resident process costs, with its workers. The readings come from Linux's /proc."""

import os
import re
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

from house_lsp.workspace.paths import state_folder
from house_lsp.workspace.watch import resident_process
from tests.resident.processes import end, has_ended, workers_of


class Resident:
    def __init__(self, tree):
        self._state, self._process = state_folder(str(tree)), 0

    def end(self):
        end(self._state)

    def rest(self):
        """Wait until it has done what it put off, so that this slows nothing else. Return the seconds that took."""
        processes, start = self._processes(), time.perf_counter()
        while True:
            now, used = time.perf_counter(), _processor_seconds(processes)
            time.sleep(0.15)
            if _processor_seconds(processes) - used < 0.002 and self._processes() == processes:
                return now - start
            processes = self._processes()

    def idle_share(self, seconds=20):
        processes = self._processes()
        before = _processor_seconds(processes)
        time.sleep(seconds)
        return (_processor_seconds(processes) - before) / seconds

    def bytes(self):
        """A page that several of them share counts once."""
        return sum(int(found) * 1024 for found in _readings(self._processes(), "smaps_rollup", r"Pss:\s*(\d+)"))

    def peak_bytes(self, action):
        thread, peak = threading.Thread(target=lambda: (action(), self.rest())), 0
        thread.start()
        while thread.is_alive():
            peak = max(peak, self.bytes())
            time.sleep(0.02)
        return peak

    def _processes(self):
        if not resident_process.is_running(self._state):
            return []
        # Asking for its id wakes it.
        if has_ended(self._process):
            self._process = resident_process.process_of(self._state)
        return [self._process, *workers_of(self._process)]


@contextmanager
def switched_off(*trees):
    for tree in trees:
        Resident(tree).end()
    with patch.dict(os.environ, HOUSE_RESIDENT="off"):
        yield


def _processor_seconds(processes):
    return sum(map(int, _readings(processes, "schedstat", r"(\d+)"))) / 1e9


def _readings(processes, name, pattern):
    for process in processes:
        with suppress(OSError, TypeError):  # it has just ended
            yield re.search(pattern, Path(f"/proc/{process}/{name}").read_text())[1]
