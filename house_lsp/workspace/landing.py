"""Writing changes to the workspace, all or none, whatever kills the process.

A journal is written first. The landing counts once the ledger's transaction commits with the journal's
id; `recover` rolls back any other journal that it finds. Both run under the ledger's write lock.
"""

import json
import os
import stat
from collections.abc import Sequence
from contextlib import suppress

from house_lsp.errors import HouseError, StaleError
from house_lsp.ledger.contents import MissingContentError
from house_lsp.ledger.facts import FileReport, change_of, report_of
from house_lsp.ledger.marks import Mark, Marks
from house_lsp.platform import files, names, slashed
from house_lsp.rules.change import Change, Version
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.paths import draft_name, relative

_COMMITTED = Mark[bool | str]("journal")


class Landing:
    def __init__(self, disk: Disk, state: str, marks: Marks) -> None:
        self._disk = disk
        self._marks = marks
        self._journals = os.path.join(state, "journal")

    def write(self, changes: Sequence[Change], remove: Sequence[str] = (), make: Sequence[str] = ()) -> list[str]:
        """Apply the changes, remove folders if they are empty, and make others. Returns the folders made."""
        self._check(changes, remove)
        self._require_distinct([change.path for change in changes if change.after])
        made = self._missing_folders([*make, *(os.path.dirname(c.path) for c in changes if c.after)])
        id = os.urandom(6).hex()
        drafts = self._draft_names(id, changes)
        os.makedirs(self._journals, exist_ok=True)
        with open(os.path.join(self._journals, id), "x") as journal:
            journal.write(
                json.dumps({"report": report_of(list(changes)), "made": made, "removed": remove, "drafts": drafts})
            )
        for change in changes:
            if change.before:
                self._disk.contents.flush(change.before.digest)
        self._stage(changes, drafts)
        # Staging takes time, in which a person may have saved.
        self._check(changes, remove)
        try:
            self._swap(changes, drafts, remove, made)
        except PermissionError as error:
            path = relative(self._disk.root, error.filename2 or error.filename)
            raise HouseError(f"can't write {path}: {error.strerror}. Nothing was changed.") from None
        _COMMITTED.set(self._marks, id, True)
        return made

    def stale_path(self, changes: Sequence[Change], remove: Sequence[str] = ()) -> str | None:
        """A path that no longer holds what its change began from."""
        leaving = {change.path for change in changes if change.after is None}
        for change in changes:
            blocked = self._first_non_folder(os.path.dirname(change.path))
            if blocked and blocked not in leaving and self._disk.status(blocked):
                return change.path
            if (twin := self._disk.twin(blocked or change.path)) and twin not in leaving and twin not in remove:
                return change.path
            if self._is_folder(change.path) and change.path not in remove:
                return change.path
            if self.now(change.path) != change.before:
                return change.path
        return None

    def now(self, path: str) -> Version | None:
        """The file at a path. A folder is none, nor is what lies behind a link."""
        if self._first_non_folder(os.path.dirname(path)) or self._is_folder(path):
            return None
        return self._disk.version(path)

    def needs_recovery(self) -> bool:
        return os.path.isdir(self._journals) and bool(os.listdir(self._journals))

    def recover(self) -> None:
        for id in os.listdir(self._journals):
            path = os.path.join(self._journals, id)
            # An earlier release kept only the latest id.
            if not _COMMITTED.get(self._marks, id) and id != _COMMITTED.get(self._marks):
                # A journal that is cut short was being written, so nothing else was.
                with open(path) as journal, suppress(json.JSONDecodeError):
                    self._roll_back(id, **json.load(journal))
            os.unlink(path)
            _COMMITTED.clear(self._marks, id)

    def _roll_back(
        self,
        id: str,
        report: dict[str, FileReport],
        made: list[str],
        removed: list[str],
        drafts: dict[str, str],
    ) -> None:
        changes = [change_of(path, entry).reversed() for path, entry in report.items()]
        # Whatever a person wrote since the kill stays.
        written = [change for change in changes if self.now(change.path) == change.before]
        leaving = {None, *made, *(change.path for change in written)}
        written = [change for change in written if self._disk.twin(change.path) in leaving]
        earlier = self._draft_names(f"{id}r", changes)
        for draft in (*drafts.values(), *self._strays(f"{id}r", changes)):
            if self._disk.status(draft):
                files.unlink(self._disk.absolute(draft))
        self._stage(written, earlier)
        folders = [*removed, *(os.path.dirname(change.path) for change in written if change.after)]
        self._swap(written, earlier, made, self._missing_folders(folders))

    def _check(self, changes: Sequence[Change], remove: Sequence[str]) -> None:
        if path := self.stale_path(changes, remove):
            raise StaleError(f"{path} has changed since, so nothing was written.")

    def _require_distinct(self, paths: Sequence[str]) -> None:
        first: dict[str, str] = {}
        for path in paths:
            if (other := first.setdefault(names.folded(path), path)) != path and self._disk.ignores_case:
                raise HouseError(f"{other} and {path} are one file on this disk, so nothing was written.")

    def _stage(self, changes: Sequence[Change], drafts: dict[str, str]) -> None:
        """Write every new body beside its place, so that a full disk shows before anything is replaced."""
        for change in changes:
            try:
                if change.after:
                    self._write_draft(self._disk.absolute(drafts[change.path]), change.path, change.after)
            except MissingContentError:
                raise HouseError(f"the stored bytes of {change.path} are missing, so nothing was written.") from None
            except OSError as error:
                raise HouseError(f"can't write {change.path}: {error.strerror}. Nothing was changed.") from None

    def _write_draft(self, draft: str, path: str, version: Version) -> None:
        if version.is_link:
            os.symlink(os.fsdecode(self._disk.contents.get(version.digest)), draft)
            return
        with open(files.create_private(draft), "wb") as file:
            file.writelines(self._disk.contents.chunks(version.digest))
            file.flush()
            files.set_mode(file.fileno(), draft, version.mode, like=files.status(self._disk.absolute(path)))
            files.sync(file.fileno())

    def _swap(self, changes: Sequence[Change], drafts: dict[str, str], remove: Sequence[str], make: list[str]) -> None:
        at = self._disk.absolute
        for change in changes:
            if change.after is None:
                files.unlink(at(change.path))
        for folder in sorted(remove, reverse=True):
            with suppress(OSError):
                os.rmdir(at(folder))
        for folder in make:
            if twin := self._disk.twin(folder):  # it was to go, and still holds something, such as a cache
                os.rename(at(twin), at(folder))
            os.makedirs(at(folder), exist_ok=True)
        for change in changes:
            if change.after:
                files.replace(at(drafts[change.path]), at(change.path))

    def _draft_names(self, id: str, changes: Sequence[Change]) -> dict[str, str]:
        """A name for each new body, in the nearest folder that exists: a rename can't cross file systems."""
        drafts = {}
        for number, change in enumerate(changes):
            if change.after:
                missing = self._first_non_folder(os.path.dirname(change.path))
                drafts[change.path] = slashed.join(os.path.dirname(missing or change.path), draft_name(id, number))
        return drafts

    def _strays(self, id: str, changes: Sequence[Change]) -> list[str]:
        """Wherever a recovery that was itself killed may have left its drafts."""
        return [
            slashed.join(folder, draft_name(id, number))
            for number, change in enumerate(changes)
            for folder in ("", *_lineage(os.path.dirname(change.path)))
        ]

    def _missing_folders(self, folders: Sequence[str]) -> list[str]:
        wanted = {part for folder in folders for part in _lineage(folder)}
        return sorted(folder for folder in wanted if not self._is_folder(folder))

    def _is_folder(self, path: str) -> bool:
        return self._first_non_folder(path) is None

    def _first_non_folder(self, folder: str) -> str | None:
        """The first part of the path that is missing, a file or a link."""
        for part in _lineage(folder):
            status = self._disk.status(part)
            if status is None or not stat.S_ISDIR(status.st_mode):
                return part
        return None


def _lineage(folder: str) -> list[str]:
    parts = folder.split("/") if folder else []
    return ["/".join(parts[: count + 1]) for count in range(len(parts))]
