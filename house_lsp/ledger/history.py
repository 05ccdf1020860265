"""What has happened to each file, in order, and how far the person has reviewed it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from house_lsp.ledger import facts
from house_lsp.ledger.database import Database, key, unkey
from house_lsp.ledger.facts import Clearance
from house_lsp.ledger.schema import LEAVES_EMPTY, NOW
from house_lsp.rules.change import Change
from house_lsp.rules.states import Reason
from house_lsp.tuples import NamedTuple

# The keeps that nobody had taken back by the fact whose `seq` is the first parameter.
STANDING_KEEPS = f"""facts WHERE type = '{facts.KEPT.name}' AND seq <= ?1 AND seq NOT IN (
    SELECT json_extract(data, '$.keep') FROM facts WHERE type = '{facts.KEEP_UNDONE.name}' AND seq <= ?1)"""

EntryKind = Literal[
    "landed",  # an agent's change
    "asked",  # a command's change that is on disk while its question is open
    "unsure",  # a change that happened while a command ran, and whose writer isn't known
    "reverted",  # the person's revert of a command's change
    "moved",  # a rename or a move that is no agent's
    "undone",
    "redone",
]
# The entries of edits and commands, as against those of moves, reverts, undos and redos.
AGENTS_KINDS: tuple[EntryKind, ...] = ("landed", "asked", "unsure")
_STANDING = "kind = 'landed' AND NOT undone"
_MOST_RECENT_OF_A_FILE = 200
_MOST_RECENT = 10_000


class HistoryEntry(NamedTuple):
    """What one landing, revert, move, undo or redo did to one file."""

    position: int  # orders the entries as they reached the disk
    seq: int  # of the fact that made the entry
    kind: EntryKind
    trial: str
    session: str
    prompt: int
    unreviewed: bool
    undone: bool  # on an undo's own entry: the person has reversed it by hand in this file
    kept: Sequence[str]  # the labels of the lines that were kept while others still wait
    change: Change
    at: str = ""
    reason: Reason | Literal[""] = ""
    asked: bool = False
    flags: Sequence[str] = ()
    branch: str = ""
    head: str = ""  # the commit that was checked out
    other_end: str | None = None  # of a move
    reaches: int | None = None  # the position of the first landing that an undo or a redo switched
    question: str = ""  # the one that is open about it, if its kind is `asked`
    is_unsure: bool = False  # whether its writer isn't known, with or without an open question
    cleared: Mapping[str, Clearance] = {}  # by a line's label, or under "" for all the lines that are left

    @property
    def seconds(self) -> float:
        """`at`, in Unix seconds."""
        from datetime import datetime  # few hooks need it

        return datetime.fromisoformat(self.at).timestamp()

    def clearance_of(self, label: str) -> Clearance | None:
        """How one of its lines left the review. None if it still waits, or was approved before it landed."""
        return self.cleared.get(label) or self.cleared.get("")


class ChangeFilter(NamedTuple):
    """Picks among the landings that haven't been undone. A field that is left out doesn't narrow them."""

    unreviewed: bool = False
    session: str | None = None
    prompts: tuple[int, ...] = ()
    trial: str | None = None  # its id picks a trial of any kind
    kinds: tuple[EntryKind, ...] = ("landed", "unsure")
    first_position: int = 0


WAITING = ChangeFilter(unreviewed=True)


class History:
    """Reads the history. A landing *stands* until it is undone."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def paths(self, wanted: ChangeFilter) -> list[str]:
        where, values = _where(wanted)
        return sorted({unkey(path) for (path,) in self._db.rows(f"SELECT path FROM history {where}", *values)})

    def paths_with_destinations(self, wanted: ChangeFilter) -> list[str]:
        """The paths of the wanted landings, and those to which the person has moved their files since."""
        paths = set(self.paths(wanted))
        left = paths & self.paths_left_by_moves()
        return sorted(paths | {self.present_path(entry) for path in left for entry in self.landings(wanted, path)})

    def paths_left_by_moves(self) -> set[str]:
        """The paths from which the person has ever moved a file."""
        moves = "SELECT seq FROM facts WHERE type = ?"
        query = f"SELECT path FROM history WHERE position IN ({moves}) AND json_extract(report, '$.after') IS NULL"
        return {unkey(path) for (path,) in self._db.rows(query, facts.MOVED.name)}

    def landings(self, wanted: ChangeFilter, path: str, most: int = -1) -> list[HistoryEntry]:
        """The wanted landings on a path, the oldest first."""
        where, values = _where(wanted, path)
        return self._entries(f"{where} ORDER BY position LIMIT ?", *values, most)

    def standing(self, path: str, session: str | None = None) -> list[HistoryEntry]:
        """The standing landings on a path, of all sessions or of one, the oldest first."""
        return self.landings(ChangeFilter(session=session, kinds=("landed",)), path)

    def standing_of_session(self, session: str, after: int = 0) -> list[HistoryEntry]:
        """The session's standing landings, or those that were made `after` a fact."""
        return self._entries(f"WHERE {_STANDING} AND session = ? AND seq > ? ORDER BY position", session, after)

    def paths_left_empty(self, session: str) -> list[str]:
        """The paths at which one of the session's standing landings has put an empty file."""
        where = f"INDEXED BY left_empty WHERE {LEAVES_EMPTY} AND {_STANDING} AND session = ?"
        return [unkey(path) for (path,) in self._db.rows(f"SELECT DISTINCT path FROM history {where}", session)]

    def has_standing(self, session: str) -> bool:
        return self._last(f"{_STANDING} AND session = ?", session) is not None

    def paths_of_session(self, session: str) -> list[str]:
        return self.paths(ChangeFilter(session=session, kinds=("landed",)))

    def last_standing(self, path: str) -> HistoryEntry | None:
        return self._last(f"{_STANDING} AND path = ?", key(path))

    def last_entry(self, path: str) -> HistoryEntry | None:
        """The latest entry of any kind, which says how the file was when the house last recorded it."""
        return self._last("path = ?", key(path))

    def oldest_waiting(self) -> HistoryEntry | None:
        where, values = _where(WAITING)
        return next(iter(self._entries(f"{where} ORDER BY position LIMIT 1", *values)), None)

    def last_creation(self, path: str) -> HistoryEntry | None:
        """The latest standing landing that put a file at a path where there was none."""
        return self._last(f"{_STANDING} AND path = ? AND json_extract(report, '$.status') = 'added'", key(path))

    def latest(self, session: str | None = None, path: str | None = None) -> HistoryEntry | None:
        """The last landing, undone or not: of a session, or on a path, or of all."""
        if session:
            return self._last("kind = 'landed' AND session = ?", session)
        if path:
            return self._last("kind = 'landed' AND path = ?", key(path))
        return self._last("kind = 'landed'")

    def latest_to_undo(self, session: str | None = None) -> HistoryEntry | None:
        """The last landing that an undo of its prompt would take back, which one in an ignored file isn't."""
        condition = f"{_STANDING} AND json_extract(details, '$.reason') != 'ignored'"
        return self._last(f"{condition} AND session = ?", session) if session else self._last(condition)

    def recent(self, since: str, branch: str, path: str | None = None, but: str = "") -> list[HistoryEntry]:
        """The standing landings on a branch since a time, of all sessions `but` one. The latest come first."""
        narrowed, values = ("AND path = ?", [key(path)]) if path else ("", [])
        where = f"WHERE {_STANDING} AND +session != ? {narrowed} ORDER BY position DESC LIMIT ?"
        entries = self._entries(where, but, *values, _MOST_RECENT_OF_A_FILE if path else _MOST_RECENT)
        return [entry for entry in entries if entry.at >= since and entry.branch == branch]

    def since(self, path: str, position: int) -> list[HistoryEntry]:
        """Everything that happened to a path from a position on."""
        return self._entries("WHERE path = ? AND position >= ? ORDER BY position", key(path), position)

    def after(self, position: int, most: int) -> list[HistoryEntry]:
        """Everything that happened at so many of the next positions, in order."""
        positions = "SELECT DISTINCT position FROM history WHERE position > ? ORDER BY position LIMIT ?"
        return self._entries(f"WHERE position IN ({positions}) ORDER BY position, path", position, most)

    def last_position(self) -> int:
        return self._db.value("SELECT max(position) FROM history") or 0

    def at(self, position: int, path: str) -> HistoryEntry | None:
        """None if it was a command's change in question, and has been reverted."""
        return self._last("path = ? AND position = ?", key(path), position)

    def of_session(self, session: str) -> list[HistoryEntry]:
        """A session's landings, undone or not, and its commands' changes that are in question."""
        return self._entries("WHERE session = ? AND kind IN ('landed', 'asked') ORDER BY position", session)

    def entry(self, trial: str, path: str) -> HistoryEntry:
        return self._entries("INDEXED BY history_by_trial WHERE trial = ? AND path = ?", trial, key(path))[0]

    def of_trial(self, trial: str) -> list[HistoryEntry]:
        return self._entries("WHERE trial = ?", trial)

    def tied_to(self, path: str) -> set[str]:
        """The paths that a file has ever moved to from this one, or from to this one."""
        moves = self._entries("WHERE path = ? AND json_extract(details, '$.other_end') IS NOT NULL", key(path))
        return {entry.other_end for entry in moves if entry.other_end}

    def all_tied_to(self, path: str) -> list[str]:
        """A path, and every one that a chain of moves ties to it."""
        paths = [path]
        for reached in paths:  # it grows as the loop goes
            paths += sorted(self.tied_to(reached).difference(paths))
        return paths

    def present_path(self, entry: HistoryEntry) -> str:
        """Where an entry's file is, after all the moves since."""
        path, position = entry.change.path, entry.position
        leaving = "json_extract(details, '$.other_end') IS NOT NULL AND json_extract(report, '$.after') IS NULL"
        query = f"WHERE path = ? AND position >= ? AND NOT undone AND {leaving} ORDER BY position LIMIT 1"
        while moves := self._entries(query, key(path), position):
            path, position = moves[0].other_end or path, moves[0].position + 1
        return path

    def knows(self, path: str) -> bool:
        """Whether anything has landed on a path, or below it."""
        below = key(f"{path}/")
        query = "SELECT 1 FROM history WHERE path = ? OR (path >= ? AND path < ?) LIMIT 1"
        return bool(self._db.value(query, key(path), below, below + b"\xff"))

    def last_undo(self) -> int | None:
        """The `seq` of the latest undo that hasn't been redone."""
        seq: int | None = self._db.value("SELECT max(seq) FROM undos")
        return seq

    def where_undo_stands(self, seq: int, paths: Iterable[str]) -> list[str]:
        """Those of the paths in which an undo still holds: it wasn't redone, nor reversed there by hand."""
        if not self._db.value("SELECT 1 FROM undos WHERE seq = ?", seq):
            return []
        by_hand = self._entries("WHERE position = ? AND undone", seq)
        reversed_paths = {tied for entry in by_hand for tied in self.all_tied_to(entry.change.path)}
        return [path for path in paths if path not in reversed_paths]

    def standing_undos(self, most: int) -> list[HistoryEntry]:
        """What the latest undos did to the files in which they still hold, the latest first."""
        latest = "SELECT seq FROM undos ORDER BY seq DESC LIMIT ?"
        return self._entries(f"WHERE position IN ({latest}) AND NOT undone ORDER BY position DESC", most)

    def standing_keeps(self) -> list[tuple[int, str]]:
        """The `seq` of each keep that hasn't been taken back, with whom it is `by`. The latest comes first."""
        return self._db.rows(f"SELECT seq, json_extract(data, '$.by') FROM {STANDING_KEEPS} ORDER BY seq DESC", NOW)

    def keep_stands(self, seq: int) -> bool:
        return bool(self._db.value(f"SELECT 1 FROM {STANDING_KEEPS} AND seq = ?2", NOW, seq))

    def is_agents_commit(self, commit: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM commits WHERE id = ?", commit))

    def _last(self, condition: str, *values: object) -> HistoryEntry | None:
        entries = self._entries(f"WHERE {condition} ORDER BY position DESC LIMIT 1", *values)
        return entries[0] if entries else None

    def _entries(self, where: str, *values: object) -> list[HistoryEntry]:
        columns = "position, seq, kind, trial, session, prompt, unreviewed, undone, kept, path, report, details"
        return [_decode_entry(row) for row in self._db.rows(f"SELECT {columns} FROM history {where}", *values)]


def _decode_entry(row: tuple[Any, ...]) -> HistoryEntry:
    position, seq, kind, trial, session, prompt, unreviewed, undone, kept, path, report, details = row
    kept, report, details = json.loads(f"[{kept},{report},{details}]")  # one parse is twice as quick as three
    review_state = bool(unreviewed), bool(undone), kept
    change = facts.change_of(unkey(path), report)
    return HistoryEntry(position, seq, kind, trial, session, prompt, *review_state, change, **details)


def _where(wanted: ChangeFilter, path: str | None = None) -> tuple[str, list[object]]:
    given = {"path": path and key(path), "session": wanted.session, "trial": wanted.trial}
    narrowed = {column: value for column, value in given.items() if value is not None}
    conditions = ["NOT undone", *(f"{column} = ?" for column in narrowed)]
    values: list[object] = list(narrowed.values())
    for column, choices in ("prompt", wanted.prompts), ("kind", () if wanted.trial else wanted.kinds):
        if choices:
            conditions.append(f"{column} IN ({', '.join('?' * len(choices))})")
            values += choices
    if wanted.first_position:
        conditions.append("position >= ?")
        values.append(wanted.first_position)
    # Without statistics, SQLite would read all of a file's or a session's history to find the little that is wanted.
    if wanted.unreviewed:
        start = "INDEXED BY waiting WHERE unreviewed AND"
    elif wanted.trial:
        start = "INDEXED BY history_by_trial WHERE"
    elif wanted.session is not None:
        start = "INDEXED BY history_by_session_and_path WHERE"
    else:
        start = "WHERE"
    return f"{start} {' AND '.join(conditions)}", values
