"""Indexed reads of sessions, trials and questions. None of them scans the facts."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from house_lsp.errors import UsageError
from house_lsp.ledger import facts
from house_lsp.ledger.database import key, unkey
from house_lsp.ledger.facts import Fact, FactType
from house_lsp.ledger.records import Question, Session, Trial, decode_question, decode_trial
from house_lsp.ledger.store import Ledger
from house_lsp.rules.change import Change
from house_lsp.rules.states import TrialState
from house_lsp.tuples import NamedTuple

IdKind = Literal["question", "trial", "session"]

# The facts that add a change to a file's history, and those that alter what is there already.
NEW_CHANGES: tuple[FactType[Any], ...] = (facts.TRIAL_RECORDED, facts.TRIAL_LANDED)
REVISIONS: tuple[FactType[Any], ...] = (
    facts.KEPT,
    facts.KEEP_UNDONE,
    facts.MERGED,
    facts.MOVED,
    facts.UNDONE,
    facts.REDONE,
    facts.TRIAL_UNDONE,
    facts.TRIAL_DROPPED,
)


class Footprint(NamedTuple):
    """What one fact says about files."""

    written: Sequence[Change] = ()  # the house, an agent's edit or the person's move has put these on disk
    observed: Sequence[Change] = ()  # a command had put these there
    reviewed: Sequence[str] = ()  # the paths where something was kept, merged, undone or redone

    @property
    def paths(self) -> set[str]:
        return {*self.reviewed, *(change.path for change in (*self.written, *self.observed))}


class Views:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._db = ledger.db

    def has(self, kind: IdKind, id: str) -> bool:
        return id.isascii() and bool(self._db.value(f"SELECT 1 FROM {kind}s WHERE id = ?", id))

    def session(self, id: str) -> Session:
        if not self.has("session", id):
            raise UsageError(f"there is no session {id} here. `house status` lists them.")
        return Session(id, **json.loads(self._db.value("SELECT data FROM sessions WHERE id = ?", id)))

    def sessions(self, most: int = -1) -> list[Session]:
        """The sessions, the most recently active first."""
        rows = self._db.rows("SELECT id, data FROM sessions ORDER BY seq DESC LIMIT ?", most)
        return [Session(id, **json.loads(data)) for id, data in rows]

    def session_of_conversation(self, agent: str, conversation: str) -> str | None:
        query = "SELECT session FROM conversations WHERE agent = ? AND id = ?"
        session: str | None = self._db.value(query, agent, key(conversation))
        return session

    def trial(self, id: str) -> Trial:
        if not self.has("trial", id):
            raise UsageError(f"there is no change {id} here. `house log` lists them.")
        query = "SELECT seq, state, decided_seq, settled_seq FROM trials WHERE id = ?"
        seq, state, decided_seq, settled_seq = self._db.rows(query, id)[0]
        # A trial and its decisions are appended in one transaction, so they are neighbours.
        recorded, *decided = self._ledger.select("seq BETWEEN ? AND ? ORDER BY seq", seq, decided_seq or seq)
        settled = self._ledger.at(settled_seq) if settled_seq else None
        return decode_trial(recorded, [fact.data for fact in decided], state, settled)

    def trial_state(self, id: str) -> TrialState:
        state: TrialState = self._db.value("SELECT state FROM trials WHERE id = ?", id)
        return state

    def trial_at(self, seq: int) -> Trial | None:
        """The trial that the fact of this number recorded. An agent gives the number, so it may be anything."""
        id = self._db.value("SELECT id FROM trials WHERE seq = ?", seq) if 0 < seq < 1 << 62 else None
        return self.trial(id) if id else None

    def landed(self, most: int) -> list[Trial]:
        """The trials that have landed and aren't undone, the latest first."""
        ids = self._db.rows("SELECT id FROM trials WHERE state = 'landed' ORDER BY settled_seq DESC LIMIT ?", most)
        return [self.trial(id) for (id,) in ids]

    def count_landed(self) -> int:
        return int(self._db.value("SELECT count(*) FROM trials WHERE state = 'landed'"))

    def question(self, id: str) -> Question:
        if not self.has("question", id):
            raise UsageError(f"there is no question {id} here. `house pending` lists the open ones.")
        return self._questions("id = ?", id)[0]

    def open_questions(self, session: str | None = None) -> list[Question]:
        """The open questions of all sessions or of one, the oldest first."""
        return self._questions("closed_seq IS NULL AND session = coalesce(?, session) ORDER BY seq", session)

    def open_questions_about(self, path: str) -> list[Question]:
        """The open questions that list a path, the oldest first. The others aren't decoded."""
        lists_it = "SELECT 1 FROM facts, json_each(data, '$.paths') WHERE facts.seq = questions.seq AND value = ?"
        return self._questions(f"closed_seq IS NULL AND EXISTS ({lists_it}) ORDER BY seq", path)

    def footprint(self, fact: Fact[Any]) -> Footprint:
        if facts.KEPT.is_type_of(fact) or facts.KEEP_UNDONE.is_type_of(fact) or facts.MERGED.is_type_of(fact):
            return Footprint(reviewed=[part["path"] for part in fact.data["parts"]])
        if facts.MOVED.is_type_of(fact):
            return Footprint(written=facts.changes_of(fact.data["report"]))
        if facts.UNDONE.is_type_of(fact) or facts.REDONE.is_type_of(fact):
            reviewed = [part["path"] for part in fact.data["parts"]]
            return Footprint(written=facts.changes_of(fact.data["report"]), reviewed=reviewed)
        if facts.TRIAL_RECORDED.is_type_of(fact) and fact.data.get("observed"):
            return Footprint(observed=facts.changes_of(fact.data["report"]))
        if not facts.TRIAL_LANDED.is_type_of(fact) and not facts.TRIAL_UNDONE.is_type_of(fact):
            return Footprint()
        trial = self.trial(fact.data["trial"])
        if fact.data.get("within"):  # the undo or the redo of that number did the writing
            return Footprint(reviewed=trial.paths)
        if facts.TRIAL_UNDONE.is_type_of(fact):
            return Footprint(written=[change.reversed() for change in trial.changes])
        return Footprint(observed=trial.changes) if trial.is_observed else Footprint(written=trial.changes)

    def paths_touched_since(self, seq: int, by: Iterable[FactType[Any]] = (*NEW_CHANGES, *REVISIONS)) -> set[str]:
        """The paths whose history may be other than it was at a fact."""
        paths: set[str] = set()
        for fact in self._ledger.after(seq, *by):
            if facts.TRIAL_DROPPED.is_type_of(fact):
                trial = self.trial(fact.data["trial"])
                paths.update(trial.paths if trial.is_observed else ())
            else:
                paths |= self.footprint(fact).paths
        return paths

    def known(self, path: str) -> tuple[bool, str | None]:
        """Whether the ledger knows a path, and the digest that it last knew there."""
        rows = self._db.rows("SELECT digest FROM known WHERE path = ?", key(path))
        return bool(rows), rows[0][0] if rows else None

    def known_paths(self, folder: str = "") -> list[str]:
        inside = key(f"{folder}/" if folder else "")
        rows = self._db.rows("SELECT path FROM known WHERE path >= ? AND path < ?", inside, inside + b"\xff")
        return [unkey(path) for (path,) in rows]

    def _questions(self, where: str, *values: object) -> list[Question]:
        rows = self._db.rows(f"SELECT seq, closed_seq FROM questions WHERE {where}", *values)
        at = self._ledger.at
        return [decode_question(at(seq), at(closed_seq) if closed_seq else None) for seq, closed_seq in rows]
