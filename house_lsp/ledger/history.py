"""What has happened to each file, in order, and how far the person has reviewed it."""

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from house_lsp.ledger import facts as f
from house_lsp.ledger.database import Database, key, unkey
from house_lsp.rules.change import Change
from house_lsp.rules.states import Reason

Kind = Literal["landed", "unsure", "reverted", "undone", "redone"]

_MOST_OF_A_FILE, _MOST_LATELY = 200, 10_000


class Entry(NamedTuple):
    """One file of a landing, a revert, an undo or a redo. `seq` is that of its fact.

    `kept` has the marks of the lines that were kept while others still wait.
    """

    turn: int
    seq: int
    kind: Kind
    trial: str
    session: str
    prompt: int
    unreviewed: bool
    undone: bool
    kept: Sequence[str]
    change: Change
    at: str = ""
    reason: Reason | Literal[""] = ""
    asked: bool = False
    flags: Sequence[str] = ()
    branch: str = ""
    head: str = ""
    other_end: str | None = None  # of a move
    reaches: int | None = None  # the turn of the first landing that an undo or a redo switched


class Wanted(NamedTuple):
    """Landings that haven't been undone. What is left out doesn't narrow them."""

    unreviewed: bool = False
    session: str | None = None
    prompt: int | None = None
    trial: str | None = None


WAITING = Wanted(unreviewed=True)


class History:
    def __init__(self, db: Database) -> None:
        self._db = db

    def paths(self, wanted: Wanted) -> list[str]:
        where, values = _where(wanted)
        return sorted({unkey(path) for (path,) in self._db.rows(f"SELECT path FROM history {where}", *values)})

    def landings(self, wanted: Wanted, path: str, most: int = -1) -> list[Entry]:
        where, values = _where(wanted, path)
        return self._entries(f"{where} ORDER BY turn LIMIT ?", *values, most)

    def since(self, path: str, turn: int) -> list[Entry]:
        return self._entries("WHERE path = ? AND turn >= ? ORDER BY turn", key(path), turn)

    def entry(self, trial: str, path: str) -> Entry:
        return self._entries("INDEXED BY history_by_trial WHERE trial = ? AND path = ?", trial, key(path))[0]

    def tied_to(self, path: str) -> set[str]:
        """The paths that a file has ever moved to from this one, or from to this one."""
        moves = self._entries("WHERE path = ? AND json_extract(details, '$.other_end') IS NOT NULL", key(path))
        return {entry.other_end for entry in moves if entry.other_end}

    def of_trial(self, trial: str) -> list[Entry]:
        return self._entries("WHERE trial = ?", trial)

    def latest(self, session: str | None = None, path: str | None = None) -> Entry | None:
        """The last landing, undone or not, of a session or on a path or of all."""
        narrowed = "AND session = ?" if session else "AND path = ?" if path else ""
        values = [session] if session else [key(path)] if path else []
        return next(iter(self._entries(f"WHERE kind = 'landed' {narrowed} ORDER BY turn DESC LIMIT 1", *values)), None)

    def lately(self, since: str, branch: str, path: str | None = None, but: str = "") -> list[Entry]:
        """The standing landings on a branch since a time, of all sessions but one. The latest come first."""
        narrowed, values = ("AND path = ?", [key(path)]) if path else ("", [])
        where = f"WHERE kind = 'landed' AND NOT undone AND +session != ? {narrowed} ORDER BY turn DESC LIMIT ?"
        found = self._entries(where, but, *values, _MOST_OF_A_FILE if path else _MOST_LATELY)
        return [entry for entry in found if entry.at >= since and entry.branch == branch]

    def knows(self, path: str) -> bool:
        """Whether anything has landed on a path, or below it."""
        below = key(f"{path}/")
        where = "path = ? OR (path >= ? AND path < ?)"
        return bool(self._db.value(f"SELECT 1 FROM history WHERE {where} LIMIT 1", key(path), below, below + b"\xff"))

    def last_undo(self) -> int | None:
        """The `seq` of the latest undo that hasn't been redone."""
        seq: int | None = self._db.value("SELECT max(seq) FROM undos")
        return seq

    def stands(self, undo: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM undos WHERE seq = ?", undo))

    def is_agents(self, commit: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM commits WHERE id = ?", commit))

    def _entries(self, where: str, *values: object) -> list[Entry]:
        columns = "turn, seq, kind, trial, session, prompt, unreviewed, undone, kept, path, report, details"
        return [_entry(*row) for row in self._db.rows(f"SELECT {columns} FROM history {where}", *values)]


def _entry(*row: Any) -> Entry:
    turn, seq, kind, trial, session, prompt, unreviewed, undone, kept, path, report, details = row
    state = bool(unreviewed), bool(undone), json.loads(kept)
    change = f.change_of(unkey(path), json.loads(report))
    return Entry(turn, seq, kind, trial, session, prompt, *state, change, **json.loads(details))


def _where(wanted: Wanted, path: str | None = None) -> tuple[str, list[object]]:
    given = {"path": path and key(path), "session": wanted.session, "prompt": wanted.prompt, "trial": wanted.trial}
    narrowed = {column: value for column, value in given.items() if value is not None}
    # A revert is the person's own, and an unsure change may be, so only its id picks it.
    tests = ["NOT undone", *(() if wanted.trial else ["kind = 'landed'"])]
    # A plus keeps SQLite from the index of a session, which may be far longer than a file's history.
    tests += (f"{'+' if path and column == 'session' else ''}{column} = ?" for column in narrowed)
    # Without statistics, SQLite would read all of a file's or a session's history to find the little that waits.
    index = "INDEXED BY waiting WHERE unreviewed AND" if wanted.unreviewed else "WHERE"
    return f"{index} {' AND '.join(tests)}", list(narrowed.values())
