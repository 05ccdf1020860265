"""Files that something else keeps writing, such as a server's log. One question about each is enough."""

import hashlib
import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from house_lsp.gate.house import House
from house_lsp.ledger.marks import Mark
from house_lsp.rules.change import Change
from house_lsp.rules.shell.read_only import only_reads

_SECONDS = 3600
_MOST_FILES = 200


class _Churn(NamedTuple):
    """When a file last changed during a command, and between two. It `goes_on` once the second follows the first."""

    during: float = 0
    between: float = 0
    goes_on: bool = False
    told: bool = False


_CHURN = Mark("churn", lambda files: {path: _Churn(*fields) for path, fields in files.items()})


class Background:
    def __init__(self, house: House) -> None:
        self._house, self._since = house, time.time() - _SECONDS
        files = _CHURN.get(house.marks) or {}
        self._files = {path: churn for path, churn in files.items() if max(churn[:2]) > self._since}

    def explains(self, change: Change, command: str) -> bool:
        churn = self._files.get(change.path, _Churn())
        if only_reads(command):
            return bool(churn.during) and _is_in_place(change)
        return churn.goes_on and self._is_stirred(change, command)

    def may_explain(self, change: Change, command: str) -> bool:
        """It changed between commands before it did during any, and has only grown."""
        return self._is_stirred(change, command) and not loses_bytes(self._house, change)

    def note_between(self, changes: Iterable[Change]) -> None:
        files = {change.path: self._files.get(change.path, _Churn()) for change in changes if _is_in_place(change)}
        self._save({path: one._replace(between=time.time(), goes_on=bool(one.during)) for path, one in files.items()})

    def note_during(self, changes: Iterable[Change]) -> None:
        paths = [change.path for change in changes if _is_in_place(change)]
        self._save({path: self._files.get(path, _Churn())._replace(during=time.time()) for path in paths})

    def is_news(self, changes: Iterable[Change]) -> bool:
        """True once for each file."""
        untold = [change.path for change in changes if not self._files.get(change.path, _Churn(told=True)).told]
        self._save({path: self._files[path]._replace(told=True) for path in untold})
        return bool(untold)

    def _is_stirred(self, change: Change, command: str) -> bool:
        lately = self._files.get(change.path, _Churn()).between > self._since
        return lately and _is_in_place(change) and os.path.basename(change.path) not in command

    def _save(self, changed: dict[str, _Churn]) -> None:
        if changed:
            files = sorted((self._files | changed).items(), key=lambda item: (item[1].goes_on, max(item[1][:2])))
            self._files = dict(files[-_MOST_FILES:])
            _CHURN.set(self._house.marks, "", self._files)


def loses_bytes(house: House, change: Change) -> bool:
    """Whether there are earlier bytes that the file doesn't still begin with."""
    if not change.before or not change.after or (left := house.contents.size(change.before.digest)) is None:
        return False
    start = hashlib.sha256()
    for chunk in house.contents.chunks(change.after.digest) if house.contents.has(change.after.digest) else ():
        start.update(chunk[:left])
        if (left := left - len(chunk)) <= 0:
            break
    return start.hexdigest() != change.before.digest


def _is_in_place(change: Change) -> bool:
    before, after = change.before, change.after
    return before is not None and after is not None and before.mode == after.mode and not after.is_link
