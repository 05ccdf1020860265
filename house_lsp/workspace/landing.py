"""Writing changes to the workspace, all or none, whatever kills the process.

A journal is written first. The landing counts once the ledger's transaction commits with the journal's
id; `recover` rolls back any other journal that it finds. Both run under the ledger's write lock.

Most of the time goes into making the new bodies, and the copies of the old ones, safe on disk. `staged` does that
ahead, without the lock. It changes no file, so all that a kill can leave of it is drafts, which `recover` removes.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from house_lsp import progress
from house_lsp.errors import HouseError, StaleError
from house_lsp.ledger.contents import MissingContentError
from house_lsp.ledger.database import Database
from house_lsp.ledger.facts import FileReport, change_of, report_of
from house_lsp.ledger.mark_kinds import COMMITTED_JOURNALS
from house_lsp.ledger.marks import Marks
from house_lsp.ledger.presence import Presences
from house_lsp.ledger.writer import LedgerWriter
from house_lsp.platform import files, names, slashed
from house_lsp.platform.attributes import copy_attributes
from house_lsp.rules.change import Change, Version
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.disk import Disk, folders_down_to, stamp_of
from house_lsp.workspace.paths import draft_name

_JOURNALS = "journal"
_STAGING = "staging-"  # how the name of a list of drafts begins, which is also that of its maker's presence


class StagedDraft(NamedTuple):
    """A new body that waits at `path`. It is of use for as long as it has this `stamp`."""

    path: str
    stamp: tuple[int, ...]


StagedDrafts = Mapping[Change, StagedDraft]


@contextmanager
def staged(disk: Disk, state: str, changes: Sequence[Change]) -> Iterator[StagedDrafts]:
    """Get ready to `write` these changes, as far as that goes. What goes wrong is left for the write to explain."""
    if not changes:
        yield {}
        return
    presence, landing = Presences(state).announce(_STAGING.rstrip("-")), _Landing(disk, state)
    drafts = landing.draft_names(presence.name.removeprefix(_STAGING), changes)
    try:
        yield landing.stage_ahead(presence.name, changes, drafts)
    finally:
        with suppress(OSError):  # the next recovery tries again
            landing.clear_staging(presence.name, drafts.values())
        presence.release()


def write(
    disk: Disk,
    state: str,
    writer: LedgerWriter,
    changes: Sequence[Change],
    remove: Sequence[str],
    make: Sequence[str],
    ready: StagedDrafts,
) -> list[str]:
    """Apply the changes, `remove` folders if they are empty, and `make` others. Returns the folders made."""
    id = os.urandom(6).hex()
    made = _Landing(disk, state).write(id, changes, remove, make, ready)
    writer.set_mark(COMMITTED_JOURNALS, id, True)
    return made


def recover(disk: Disk, state: str, db: Database) -> None:
    """Roll back each write whose transaction never committed, and clear away the journals of those that did."""
    if not _left_behind(state):
        return
    with db.transaction():
        for id in _left_behind(state):
            path = os.path.join(state, _JOURNALS, id)
            if id.startswith(_STAGING):
                _Landing(disk, state).clear_staging(id, _listed_drafts(path))
                continue
            if not Marks(db).get(COMMITTED_JOURNALS, id):
                # A journal that is cut short was being written, so nothing else was.
                with open(path) as journal, suppress(json.JSONDecodeError):
                    _Landing(disk, state).roll_back(id, **json.load(journal))
            os.unlink(path)
            LedgerWriter(db).clear_mark(COMMITTED_JOURNALS, id)


def _left_behind(state: str) -> list[str]:
    return [id for id in journals(state) if not (id.startswith(_STAGING) and Presences(state).is_alive(id))]


def _listed_drafts(path: str) -> list[str]:
    """A list that is cut short was being written, so no draft was. One that is gone has just been cleared away."""
    with suppress(FileNotFoundError, json.JSONDecodeError), open(path) as listing:
        return list(json.load(listing))
    return []


def journals(state: str) -> list[str]:
    """The ids of the writes that are under way, or were when their process died."""
    folder = os.path.join(state, _JOURNALS)
    return os.listdir(folder) if os.path.isdir(folder) else []


def with_sources(changes: Sequence[Change], earlier: Sequence[Sequence[Change]]) -> list[Change]:
    """An undo's changes, in which a file that arrives says which it replaces, going by the `earlier` moves."""
    one_file: dict[str, set[str]] = {}  # for each path, all those that moves tie it to
    for change in (change for some in earlier for change in some):
        if change.moved_from:
            ends = change.path, change.moved_from
            paths = {path for end in ends for path in one_file.get(end, (end,))}
            one_file |= dict.fromkeys(paths, paths)
    leaving = {change.path for change in changes if change.after is None}
    return [
        change._replace(moved_from=min(one_file.get(change.path, set()) & leaving, default=None))
        if change.before is None
        else change
        for change in changes
    ]


class _Landing:
    """The steps of a write and of its rollback. New bodies wait as drafts beside their places, and are renamed in."""

    def __init__(self, disk: Disk, state: str) -> None:
        self._disk = disk
        self._journals = os.path.join(state, _JOURNALS)

    def stage_ahead(self, name: str, changes: Sequence[Change], drafts: dict[str, str]) -> StagedDrafts:
        ready = {}
        with suppress(OSError, HouseError):
            self._write_journal(name, list(drafts.values()))
            for change in progress.counting("Getting the files ready", changes):
                self._secure_old_bodies([change])
                self._stage([change], drafts)
                draft = drafts.get(change.path, "")
                ready[change] = StagedDraft(draft, self._stamp(draft))
        return ready

    def clear_staging(self, name: str, drafts: Iterable[str]) -> None:
        for path in (*map(self._disk.absolute, drafts), os.path.join(self._journals, name)):
            with suppress(FileNotFoundError, NotADirectoryError):
                files.unlink(path)

    def write(
        self, id: str, changes: Sequence[Change], remove: Sequence[str], make: Sequence[str], ready: StagedDrafts
    ) -> list[str]:
        # A command that has run meanwhile may have removed or rewritten a draft.
        intact = {change: draft.path for change, draft in ready.items() if self._stamp(draft.path) == draft.stamp}
        unready = [change for change in changes if change not in intact]
        self._check(changes, remove)
        self._require_distinct([change.path for change in changes if change.after])
        made = self._missing_folders([*make, *(os.path.dirname(change.path) for change in changes if change.after)])
        drafts = {change.path: intact[change] for change in changes if change.after and change in intact}
        drafts |= self.draft_names(id, unready)
        self._write_journal(id, {"report": report_of(list(changes)), "made": made, "removed": remove, "drafts": drafts})
        if unready:
            self._secure_old_bodies(unready)
            self._stage(unready, drafts)
            # Staging takes time, in which a person may have saved.
            self._check(changes, remove)
        try:
            self._swap(changes, drafts, remove, made)
        except PermissionError as error:
            path = slashed.below(self._disk.root, error.filename2 or error.filename)
            raise HouseError(f"can't write {path}: {error.strerror}. Nothing was changed.") from None
        return made

    def roll_back(
        self,
        id: str,
        report: dict[str, FileReport],
        made: list[str],
        removed: list[str],
        drafts: dict[str, str],
    ) -> None:
        changes = [change_of(path, entry).reversed() for path, entry in report.items()]
        # Whatever a person wrote since the kill stays.
        written = [change for change in changes if self._disk.file_at(change.path) == change.before]
        leaving = {None, *made, *(change.path for change in written)}
        written = [change for change in written if self._disk.twin(change.path) in leaving]
        earlier = self.draft_names(f"{id}r", changes)
        for draft in (*drafts.values(), *self._strays(f"{id}r", changes)):
            if self._disk.status(draft):
                files.unlink(self._disk.absolute(draft))
        self._stage(written, earlier)
        folders = [*removed, *(os.path.dirname(change.path) for change in written if change.after)]
        self._swap(written, earlier, made, self._missing_folders(folders))

    def _write_journal(self, name: str, data: object) -> None:
        os.makedirs(self._journals, exist_ok=True)
        with open(os.path.join(self._journals, name), "x") as journal:
            journal.write(json.dumps(data))

    def _secure_old_bodies(self, changes: Sequence[Change]) -> None:
        for change in changes:
            if change.before:
                self._disk.contents.flush(change.before.digest)

    def _stamp(self, draft: str) -> tuple[int, ...]:
        status = files.status(self._disk.absolute(draft)) if draft else None
        return stamp_of(status) if status else ()

    def _check(self, changes: Sequence[Change], remove: Sequence[str]) -> None:
        if path := self._disk.stale_path(changes, remove):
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
                    draft = self._disk.absolute(drafts[change.path])
                    self._write_draft(draft, change.after, change.moved_from or change.path)
            except MissingContentError:
                raise HouseError(f"the stored bytes of {change.path} are missing, so nothing was written.") from None
            except OSError as error:
                raise HouseError(f"can't write {change.path}: {error.strerror}. Nothing was changed.") from None

    def _write_draft(self, draft: str, version: Version, predecessor: str) -> None:
        """The draft takes its owner and its extended attributes from the file at `predecessor`, if there is one."""
        if version.is_link:
            os.symlink(os.fsdecode(self._disk.contents.get(version.digest)), draft)
            return
        with open(files.create_private(draft), "wb") as file:
            file.writelines(self._disk.contents.chunks(version.digest))
            file.flush()
            original = self._disk.absolute(predecessor)
            copy_attributes(original, file.fileno())
            files.set_mode(file.fileno(), draft, version.mode, like=files.status(original))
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

    def draft_names(self, id: str, changes: Sequence[Change]) -> dict[str, str]:
        """A name for each new body, in the nearest folder that exists: a rename can't cross file systems."""
        drafts = {}
        for number, change in enumerate(changes):
            if change.after:
                missing = self._disk.first_non_folder(os.path.dirname(change.path))
                drafts[change.path] = slashed.join(os.path.dirname(missing or change.path), draft_name(id, number))
        return drafts

    def _strays(self, id: str, changes: Sequence[Change]) -> list[str]:
        """Wherever a recovery that was itself killed may have left its drafts."""
        return [
            slashed.join(folder, draft_name(id, number))
            for number, change in enumerate(changes)
            for folder in ("", *folders_down_to(os.path.dirname(change.path)))
        ]

    def _missing_folders(self, folders: Sequence[str]) -> list[str]:
        wanted = {part for folder in set(folders) for part in folders_down_to(folder)}
        return sorted(folder for folder in wanted if self._disk.first_non_folder(folder))
