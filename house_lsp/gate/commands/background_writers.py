"""Files that something else keeps writing, such as a server's log. One question about each is enough."""

import hashlib
import os
import time
from collections.abc import Iterable

from house_lsp.gate.house import House
from house_lsp.gate.transaction import Transaction
from house_lsp.ledger.mark_kinds import CHURN, FileChurn, RunningCommand
from house_lsp.rules.change import Change
from house_lsp.rules.shell.read_only import only_reads
from house_lsp.workspace.git.dot_git import enclosing_repository
from house_lsp.workspace.git.repository import tracked_among

_REMEMBERED_SECONDS = 3600
_MOST_FILES = 200
_LOG_ENDINGS = (".log", ".out", ".err", ".jsonl", ".ndjson")


class BackgroundWriters:
    """Remembers for an hour which files changed during commands and between them, to tell which are no command's."""

    def __init__(self, tx: Transaction) -> None:
        self._tx, self._since = tx, time.time() - _REMEMBERED_SECONDS
        files = tx.house.marks.get(CHURN) or {}
        self._files = {path: churn for path, churn in files.items() if _last_change(churn) > self._since}

    def explained(self, changes: Iterable[Change], command: RunningCommand) -> list[Change]:
        """The changes that are put down to something else. A source file must only ever have been appended to."""
        likely = [change for change in changes if self._keeps_changing(change, command)]
        house = self._tx.house
        rewritten = [
            change.path for change in likely if self._churn(change.path).was_rewritten or loses_bytes(house, change)
        ]
        sources = _source_files(house, rewritten)
        return [change for change in likely if change.path not in sources]

    def may_explain(self, change: Change, command: str) -> bool:
        """Whether the file changed between commands before it did during any, and has only grown."""
        return self._changed_between_commands(change, command) and not loses_bytes(self._tx.house, change)

    def note_between_commands(self, changes: Iterable[Change]) -> None:
        noted = {}
        for change in filter(_is_in_place, changes):
            churn = self._churn(change.path)
            was_rewritten = bool(churn.during) and not _only_grew(self._tx.house, change)
            noted[change.path] = FileChurn(churn.during, time.time(), bool(churn.during), churn.told, was_rewritten)
        self._save(noted)

    def note_during_command(self, changes: Iterable[Change]) -> None:
        paths = [change.path for change in changes if _is_in_place(change)]
        self._save({path: self._churn(path)._replace(during=time.time()) for path in paths})

    def is_news(self, changes: Iterable[Change]) -> bool:
        """Whether the person has yet to hear of any of these files. It is true once for each."""
        untold = [change.path for change in changes if change.path in self._files and not self._files[change.path].told]
        self._save({path: self._files[path]._replace(told=True) for path in untold})
        return bool(untold)

    def _churn(self, path: str) -> FileChurn:
        return self._files.get(path, FileChurn())

    def _keeps_changing(self, change: Change, command: RunningCommand) -> bool:
        churn = self._churn(change.path)
        if command.in_background and is_log(change.path):
            return _is_in_place(change)
        if only_reads(command.command):
            return bool(churn.during) and _is_in_place(change)
        return churn.in_background and self._changed_between_commands(change, command.command)

    def _changed_between_commands(self, change: Change, command: str) -> bool:
        """A command that spells the file's name is taken to have written it all the same."""
        lately = self._churn(change.path).between > self._since
        return lately and _is_in_place(change) and os.path.basename(change.path) not in command

    def _save(self, changed: dict[str, FileChurn]) -> None:
        if changed:
            files = (self._files | changed).items()
            by_worth = sorted(files, key=lambda item: (item[1].in_background, _last_change(item[1])))
            self._files = dict(by_worth[-_MOST_FILES:])
            self._tx.set_mark(CHURN, "", self._files)


def loses_bytes(house: House, change: Change) -> bool:
    """Whether there are earlier bytes that the file doesn't still begin with."""
    if not change.before or not change.after or (left := house.contents.size(change.before.digest)) is None:
        return False
    start = hashlib.sha256()
    if house.contents.has(change.after.digest):
        for chunk in house.contents.chunks(change.after.digest):
            start.update(chunk[:left])
            left -= len(chunk)
            if left <= 0:
                break
    return start.hexdigest() != change.before.digest


def is_log(path: str) -> bool:
    """Whether a file's name is a log's, so that what is appended to it isn't worth a look."""
    return path.lower().endswith(_LOG_ENDINGS)


def _only_grew(house: House, change: Change) -> bool:
    """Earlier bytes that only git has can't be compared, so they count as lost."""
    return bool(change.before and house.contents.has(change.before.digest)) and not loses_bytes(house, change)


def _source_files(house: House, paths: list[str]) -> set[str]:
    """Those that git tracks. With no git to say, all but the logs."""
    if enclosing_repository(house.root):
        return tracked_among(house.root, paths)
    return {path for path in paths if not is_log(path)}


def _last_change(churn: FileChurn) -> float:
    return max(churn.during, churn.between)


def _is_in_place(change: Change) -> bool:
    before, after = change.before, change.after
    return before is not None and after is not None and before.mode == after.mode and not after.is_link
