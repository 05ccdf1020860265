"""Opening the ledger, and reading its facts back in order."""

import json
import os
import time
from collections.abc import Iterator
from typing import Any

from house_lsp.ledger import migrations, schema
from house_lsp.ledger.database import Database, damaged
from house_lsp.ledger.facts import Data, Fact, FactType
from house_lsp.ledger.masking import with_words
from house_lsp.ledger.projection import project
from house_lsp.ledger.unstored_secrets import UnstoredSecrets
from house_lsp.rules.flags.masking import masked, may_hold_secret

_FACTS_PER_PAGE = 1000


class Ledger:
    """The facts of one workspace. Opening a ledger of an earlier format migrates it."""

    def __init__(self, state: str) -> None:
        self.db = Database(os.path.join(state, "ledger.sqlite3"), schema.SCHEMA)
        self.secrets = UnstoredSecrets(state)
        if not migrations.is_current(self.db):
            with self.db.transaction():
                migrations.migrate(self.db)
                self.rebuild_views()

    def last_seq(self) -> int:
        """The number of the latest fact. It is cheap enough to poll."""
        return self.db.value("SELECT max(seq) FROM facts") or 0

    def last_seq_before(self, at: str) -> int:
        return self.db.value("SELECT seq FROM facts WHERE at < ? ORDER BY seq DESC LIMIT 1", at) or 0

    def at(self, seq: int) -> Fact[Any]:
        return self.select("seq = ?", seq)[0]

    def of(self, session: str, fact_type: FactType[Data], after: int = 0) -> list[Fact[Data]]:
        """A session's facts of one type, in order."""
        return self.select("session = ? AND type = ? AND seq > ? ORDER BY seq", session, fact_type.name, after)

    def latest(self, session: str, fact_type: FactType[Data]) -> Fact[Data] | None:
        found = self.select("session = ? AND type = ? ORDER BY seq DESC LIMIT 1", session, fact_type.name)
        return found[0] if found else None

    def first_after(self, session: str, fact_type: FactType[Data], after: int) -> Fact[Data] | None:
        found = self.select("session = ? AND type = ? AND seq > ? ORDER BY seq LIMIT 1", session, fact_type.name, after)
        return found[0] if found else None

    def seq_of_nth(self, session: str, fact_type: FactType[Any], number: int) -> int | None:
        """Of a session's facts of one type, counted from 1. Like the next two, it reads only an index."""
        query = "SELECT seq FROM facts WHERE session = ? AND type = ? ORDER BY seq LIMIT 1 OFFSET ?"
        seq: int | None = self.db.value(query, session, fact_type.name, number - 1)
        return seq

    def last_seq_of(self, session: str, fact_type: FactType[Any], before: int) -> int:
        """0 if the session has no such fact before that `seq`."""
        query = "SELECT max(seq) FROM facts WHERE session = ? AND type = ? AND seq < ?"
        return self.db.value(query, session, fact_type.name, before) or 0

    def count(self, session: str, fact_type: FactType[Any], before: int = schema.NOW) -> int:
        query = "SELECT count(*) FROM facts WHERE session = ? AND type = ? AND seq < ?"
        return int(self.db.value(query, session, fact_type.name, before))

    def latest_with(self, session: str, fact_type: FactType[Data], field: str) -> Fact[Data] | None:
        """A session's latest fact of one type whose data has a field."""
        where = "session = ? AND type = ? AND json_extract(data, ?) IS NOT NULL ORDER BY seq DESC LIMIT 1"
        return next(iter(self.select(where, session, fact_type.name, f"$.{field}")), None)

    def of_types(self, session: str, *fact_types: FactType[Any], after: int = 0) -> list[Fact[Any]]:
        """A session's facts of several types, in order."""
        found = (fact for fact_type in fact_types for fact in self.of(session, fact_type, after))
        return sorted(found, key=lambda fact: fact.seq)

    def read(self, session: str | None = None, after: int = 0) -> Iterator[Fact[Any]]:
        """Every fact after a `seq`, of all sessions or of one."""
        if session:
            # Facts after a given one are few, so a plus keeps SQLite from the index, which has the whole session's.
            yield from self.select(f"{'+' if after else ''}session = ? AND seq > ? ORDER BY seq", session, after)
        else:
            yield from self._paged(after, "TRUE")

    def every(self, fact_type: FactType[Data]) -> Iterator[Fact[Data]]:
        """Every session's facts of one type, in order."""
        return self._paged(0, "type = ?", fact_type.name)

    def after(self, seq: int, *fact_types: FactType[Any]) -> list[Fact[Any]]:
        """Every session's facts of some types since a `seq`, in order."""
        found = (fact for wanted in fact_types for fact in self.select("type = ? AND seq > ?", wanted.name, seq))
        return sorted(found, key=lambda fact: fact.seq)

    def newest(self, fact_type: FactType[Data], most: int) -> list[Fact[Data]]:
        """Every session's facts of one type, the latest first."""
        return self.select("type = ? ORDER BY seq DESC LIMIT ?", fact_type.name, most)

    def newest_with(self, fact_type: FactType[Data], field: str, value: str) -> Fact[Data] | None:
        """The latest fact of one type, of any session, whose data has this value in a field."""
        where = "type = ? AND json_extract(data, ?) = ? ORDER BY seq DESC LIMIT 1"
        return next(iter(self.select(where, fact_type.name, f"$.{field}", value)), None)

    def select(self, where: str, *values: object) -> list[Fact[Any]]:
        rows = self.db.rows(f"SELECT seq, at, session, type, data FROM facts WHERE {where}", *values)
        try:
            return [Fact(seq, at, session, name, _decoded(data)) for seq, at, session, name, data in rows]
        except ValueError as error:
            raise damaged(self.db.path, f"a fact isn't JSON: {error}") from error

    def rebuild_views(self) -> None:
        """Make every view anew from the facts."""
        with self.db.transaction():
            for view, statements in schema.VIEWS.items():
                self.db.run_all([f"DROP TABLE IF EXISTS {view}", *statements])
            for fact in self.read():
                project(self.db, fact)

    def _paged(self, after: int, where: str, *values: object) -> Iterator[Fact[Any]]:
        while page := self.select(f"{where} AND seq > ? ORDER BY seq LIMIT {_FACTS_PER_PAGE}", *values, after):
            yield from page
            after = page[-1].seq


def _decoded(stored: str) -> Any:
    """Formats 1 and 2 stored tokens as they were typed, and a fact is never changed."""
    data = json.loads(stored)
    return with_words(data, masked) if may_hold_secret(stored) else data


def timestamp(seconds: float) -> str:
    """A time as facts have it: ISO 8601 in UTC, which sorts as text."""
    whole, microseconds = divmod(round(seconds * 1e6), 1_000_000)  # a float may hold .123 as .12299…
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(whole)) + f".{microseconds // 1000:03}Z"
