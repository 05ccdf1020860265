"""Indexed reads of sessions, trials and questions. None of them scans the facts."""

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from house_lsp.errors import UsageError
from house_lsp.ledger import facts as f
from house_lsp.ledger.database import key, unkey
from house_lsp.ledger.store import Ledger
from house_lsp.rules.change import Change
from house_lsp.rules.states import LegReason, Mode, QuestionKind, Reason, TrialState


class Session(NamedTuple):
    """All but `agent`, `title` and `prompts` describe the latest invocation."""

    id: str
    at: str
    agent: str = ""
    title: str = ""
    prompts: int = 0
    mode: Mode = "auto"
    wait: bool = False
    driven: bool = False
    steps_cap: int | None = None
    legs: int = 0
    steps: int = 0
    leg_steps: int = 0
    in_leg: bool = False
    reason: LegReason | Literal[""] = ""
    detail: str = ""
    continued: bool = False
    verified: bool | None = None
    stopping: bool = False
    dismissed: bool = False


class Trial(NamedTuple):
    """`settled` is the fact that set its `state`."""

    id: str
    session: str
    seq: int
    at: str
    state: TrialState
    data: f.TrialRecorded
    decisions: list[f.GateDecided]
    settled: f.Fact[Any] | None

    @property
    def changes(self) -> list[Change]:
        return f.changes_of(self.data["report"])


class Question(NamedTuple):
    """`closing` is the answer, or the fact that closed it without one."""

    id: str
    session: str
    seq: int
    kind: QuestionKind
    reason: Reason
    paths: list[str]
    message: str
    trial: str | None
    command: str | None
    closing: f.Fact[Any] | None
    flags: Sequence[str] = ()


class Touch(NamedTuple):
    """A landing on one path that hasn't been undone. `turn` orders them."""

    turn: int
    trial: str
    session: str
    change: Change


class Views:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._db = ledger.db

    def has(self, view: str, id: str) -> bool:
        return id.isascii() and bool(self._db.value(f"SELECT 1 FROM {view} WHERE id = ?", id))

    def session(self, id: str) -> Session:
        if not self.has("sessions", id):
            raise UsageError(f"there is no session {id} here. `house status` lists them.")
        return Session(id, **json.loads(self._db.value("SELECT data FROM sessions WHERE id = ?", id)))

    def sessions(self, most: int = -1) -> list[Session]:
        """The most recently active first."""
        rows = self._db.rows("SELECT id, data FROM sessions ORDER BY seq DESC LIMIT ?", most)
        return [Session(id, **json.loads(data)) for id, data in rows]

    def trial(self, id: str) -> Trial:
        if not self.has("trials", id):
            raise UsageError(f"there is no trial {id} here. `house log` lists them.")
        session, seq, state, decided, settled = self._db.rows(
            "SELECT session, seq, state, decided_seq, settled_seq FROM trials WHERE id = ?", id
        )[0]
        # A trial and its decisions are appended in one transaction, so they are neighbours.
        recorded, *decisions = self._ledger.select("seq BETWEEN ? AND ? ORDER BY seq", seq, decided or seq)
        closing = self._ledger.at(settled) if settled else None
        return Trial(id, session, seq, recorded.at, state, recorded.data, [d.data for d in decisions], closing)

    def trial_at(self, seq: int) -> Trial | None:
        id = self._db.value("SELECT id FROM trials WHERE seq = ?", seq) if 0 < seq < 1 << 62 else None
        return self.trial(id) if id else None

    def landed(self, most: int) -> list[Trial]:
        ids = self._db.rows("SELECT id FROM trials WHERE state = 'landed' ORDER BY settled_seq DESC LIMIT ?", most)
        return [self.trial(id) for (id,) in ids]

    def count_landed(self) -> int:
        return int(self._db.value("SELECT count(*) FROM trials WHERE state = 'landed'"))

    def question(self, id: str) -> Question:
        if not self.has("questions", id):
            raise UsageError(f"there is no question {id} here. `house pending` lists the open ones.")
        return self._questions("id = ?", id)[0]

    def open_questions(self, session: str | None = None) -> list[Question]:
        """The oldest first."""
        return self._questions("closed_seq IS NULL AND session = coalesce(?, session) ORDER BY seq", session)

    def touches(self, path: str, session: str | None = None) -> list[Touch]:
        """The standing landings on a path, in the order in which they landed."""
        if session is None:
            return self._touches("WHERE path = ? ORDER BY turn", key(path))
        where = "INDEXED BY touches_by_session WHERE session = ? AND path = ? ORDER BY turn"
        return self._touches(where, session, key(path))

    def last_touch(self, path: str) -> Touch | None:
        return next(iter(self._touches("WHERE path = ? ORDER BY turn DESC LIMIT 1", key(path))), None)

    def last_addition(self, path: str) -> Touch | None:
        where = "WHERE path = ? AND json_extract(report, '$.status') = 'added' ORDER BY turn DESC LIMIT 1"
        return next(iter(self._touches(where, key(path))), None)

    def session_touches(self, session: str) -> list[Touch]:
        return self._touches("WHERE session = ? ORDER BY turn", session)

    def session_paths(self, session: str) -> list[str]:
        return [
            unkey(path) for (path,) in self._db.rows("SELECT DISTINCT path FROM touches WHERE session = ?", session)
        ]

    def written_by(self, fact: f.Fact[Any]) -> list[Change]:
        """What a fact says that the house, or an agent's edit, has just done to the disk."""
        if fact.type in (f.UNDONE.name, f.REDONE.name):
            return f.changes_of(fact.data["report"])
        if fact.type not in (f.TRIAL_LANDED.name, f.TRIAL_UNDONE.name) or "within" in fact.data:
            return []
        trial = self.trial(fact.data["trial"])
        if fact.type == f.TRIAL_UNDONE.name:
            return [change.reversed() for change in trial.changes]
        return [] if trial.data.get("observed") else trial.changes

    def known(self, path: str) -> tuple[bool, str | None]:
        """Whether the ledger knows a path, and the digest that it last knew there."""
        rows = self._db.rows("SELECT digest FROM known WHERE path = ?", key(path))
        return bool(rows), rows[0][0] if rows else None

    def known_paths(self, folder: str = "") -> list[str]:
        inside = key(f"{folder}/" if folder else "")
        rows = self._db.rows("SELECT path FROM known WHERE path >= ? AND path < ?", inside, inside + b"\xff")
        return [unkey(path) for (path,) in rows]

    def _touches(self, where: str, *values: object) -> list[Touch]:
        rows = self._db.rows(f"SELECT turn, trial, session, path, report FROM touches {where}", *values)
        return [
            Touch(turn, trial, session, f.change_of(unkey(path), json.loads(report)))
            for turn, trial, session, path, report in rows
        ]

    def _questions(self, where: str, *values: object) -> list[Question]:
        found = []
        for id, session, seq, closed in self._db.rows(f"SELECT * FROM questions WHERE {where}", *values):
            data = self._ledger.at(seq).data
            described = data["kind"], data["reason"], data["paths"], data["message"]
            closing = self._ledger.at(closed) if closed else None
            rest = data.get("trial"), data.get("command"), closing, data.get("flags", [])
            found.append(Question(id, session, seq, *described, *rest))
        return found
