"""The house's own source files, by which the resident learns that it has been upgraded."""

import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

assert sys.platform == "linux" or not TYPE_CHECKING  # elsewhere it may be imported, but is never used
# ruff: noqa: E402

from house_lsp.resident.inotify import LostTrackError, TreeWatcher, sees_every_write


class Sources:
    """The Python files below a folder, as they were when this was made."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._paths = [
            os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names if name.endswith(".py")
        ]
        self._stamps_at_start = self._stamps()
        self._watcher: TreeWatcher | None = None
        self._is_checked = False  # whether the files have been looked at since the watcher's last event

    def watch(self) -> None:
        """Spare hooks the look at every file, which takes a tenth of their time, if the system has watches to give."""
        with suppress(OSError):
            if sees_every_write(self._folder):
                self._watcher, self._is_checked = TreeWatcher(self._folder), False

    def may_have_changed(self) -> bool:
        """False only if the watcher has heard nothing since `have_changed` last said no."""
        try:
            if self._watcher and list(self._watcher.changes()):
                self._is_checked = False
        except (LostTrackError, OSError):
            self.close()
        return not (self._watcher and self._is_checked)

    def have_changed(self) -> bool:
        """Look at every file."""
        stamps = self._stamps()
        self._is_checked = stamps is not None and stamps == self._stamps_at_start
        return not self._is_checked

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
            self._watcher = None

    def _stamps(self) -> list[int] | None:
        try:
            return [os.stat(path).st_ctime_ns for path in self._paths]
        except OSError:
            return None
