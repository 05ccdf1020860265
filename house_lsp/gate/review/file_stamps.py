"""Telling cheaply whether the files of a stored count are still as they were."""

import time
from collections.abc import Iterable, Sequence

from house_lsp.gate.house import House
from house_lsp.ledger.mark_kinds import REVIEW_TALLY, ReviewCount
from house_lsp.rules.change import Version
from house_lsp.workspace.disk import TICK_NS, Disk, stamp_of


class FileStamps:
    """One look at the disk. A file is hashed only where its stamp has changed, or is too young to be trusted."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._trusted_before = time.time_ns() - TICK_NS
        self._is_folder = {"": True}  # false too for what lies behind a link

    def of(self, paths: Sequence[str]) -> list[int]:
        """Numbers that any later write to these files changes. Empty if there are none."""
        numbers: list[int] = []
        for path in paths:
            status = self._disk.status(path) if self._is_in_a_folder(path) else None
            if status and max(status.st_mtime_ns, status.st_ctime_ns) >= self._trusted_before:
                return []
            numbers += stamp_of(status) if status else (0,)
        return numbers

    def if_unchanged(self, count: ReviewCount) -> ReviewCount | None:
        """The count with its files' present stamp, or None if they aren't what was counted."""
        try:
            stamp = self.of(count.paths)
            if stamp and stamp == count.stamp:
                return count
            if spelled(map(self._disk.file_at, count.paths)) == count.versions:
                return count._replace(stamp=stamp)
        except OSError:
            return None
        return None

    def _is_in_a_folder(self, path: str) -> bool:
        folder = path.rpartition("/")[0]
        if folder not in self._is_folder:
            self._is_folder[folder] = self._is_in_a_folder(folder) and self._disk.is_folder(folder)
        return self._is_folder[folder]


def paths_as_recorded(house: House) -> set[str]:
    """Paths whose files are surely as the house last recorded them, going by the stored counts."""
    if (tally := house.marks.get(REVIEW_TALLY)) is None:
        return set()
    stamps = FileStamps(house.disk)
    counts = (count for count in tally.counts if not count.is_edited and stamps.if_unchanged(count))
    return {path for count in counts for path in count.paths} - house.views.paths_touched_since(tally.seq)


def spelled(versions: Iterable[Version | None]) -> str:
    """Some files' versions, as a count stores them."""
    return ",".join(f"{version.digest} {version.mode}" if version else "" for version in versions)
