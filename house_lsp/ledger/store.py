"""The facts: appended, never rewritten, and read back in order."""

import json
import os
import time
from collections.abc import Iterator
from typing import Any

from house_lsp.ledger import schema
from house_lsp.ledger.database import Database, damaged
from house_lsp.ledger.facts import Data, Fact, Kind
from house_lsp.ledger.projection import project

_PAGE = 1000


class Ledger:
    def __init__(self, state: str) -> None:
        self.db = Database(os.path.join(state, "ledger.sqlite3"), schema.SCHEMA)
        if not schema.is_current(self.db):
            with self.db.transaction():
                schema.migrate(self.db)
                self.rebuild_views()

    def append(self, session: str | None, kind: Kind[Data], data: Data) -> Fact[Data]:
        with self.db.transaction():
            at = timestamp(time.time())
            values = at, session, kind.name, json.dumps(data, separators=(",", ":"))
            self.db.rows("INSERT INTO facts (at, session, type, data) VALUES (?, ?, ?, ?)", *values)
            fact = Fact(self.last_seq(), at, session, kind.name, data)
            project(self.db, fact)
        return fact

    def last_seq(self) -> int:
        """Cheap enough to poll."""
        return self.db.value("SELECT max(seq) FROM facts") or 0

    def at(self, seq: int) -> Fact[Any]:
        return self.select("seq = ?", seq)[0]

    def of(self, session: str, kind: Kind[Data], after: int = 0) -> list[Fact[Data]]:
        return self.select("session = ? AND type = ? AND seq > ? ORDER BY seq", session, kind.name, after)

    def latest(self, session: str, kind: Kind[Data]) -> Fact[Data] | None:
        found = self.select("session = ? AND type = ? ORDER BY seq DESC LIMIT 1", session, kind.name)
        return found[0] if found else None

    def mixed(self, session: str, *kinds: Kind[Any], after: int = 0) -> list[Fact[Any]]:
        """A session's facts of several kinds, in order."""
        return sorted((fact for kind in kinds for fact in self.of(session, kind, after)), key=lambda fact: fact.seq)

    def read(self, session: str | None = None, after: int = 0) -> Iterator[Fact[Any]]:
        """Every fact after a `seq`, or every fact of one session."""
        if session:
            # Facts after a given one are few, and the index would find the whole session's.
            yield from self.select(f"{'+' if after else ''}session = ? AND seq > ? ORDER BY seq", session, after)
            return
        yield from self._paged(after, "TRUE")

    def every(self, kind: Kind[Data]) -> Iterator[Fact[Data]]:
        """Every session's facts of one kind."""
        return self._paged(0, "type = ?", kind.name)

    def after(self, seq: int, *kinds: Kind[Any]) -> list[Fact[Any]]:
        """Every session's facts of some kinds, in order."""
        found = (fact for kind in kinds for fact in self.select("type = ? AND seq > ?", kind.name, seq))
        return sorted(found, key=lambda fact: fact.seq)

    def newest(self, kind: Kind[Data], most: int) -> list[Fact[Data]]:
        """Of every session, the latest first."""
        return self.select("type = ? ORDER BY seq DESC LIMIT ?", kind.name, most)

    def select(self, where: str, *values: object) -> list[Fact[Any]]:
        rows = self.db.rows(f"SELECT seq, at, session, type, data FROM facts WHERE {where}", *values)
        try:
            return [Fact(seq, at, session, kind, json.loads(data)) for seq, at, session, kind, data in rows]
        except ValueError as error:
            raise damaged(self.db.path, f"a fact isn't JSON: {error}") from error

    def new_id(self, view: str) -> str:
        """A short id that no session, trial or question has. Call it under the write lock."""
        while True:
            candidate = view[0] + os.urandom(3).hex()
            if not self.db.value(f"SELECT 1 FROM {view} WHERE id = ?", candidate):
                return candidate

    def _paged(self, after: int, where: str, *values: object) -> Iterator[Fact[Any]]:
        while page := self.select(f"{where} AND seq > ? ORDER BY seq LIMIT {_PAGE}", *values, after):
            yield from page
            after = page[-1].seq

    def rebuild_views(self) -> None:
        with self.db.transaction():
            self.db.run_all([f"DELETE FROM {view}" for view in schema.VIEWS])
            for fact in self.read():
                project(self.db, fact)


def timestamp(seconds: float) -> str:
    """ISO 8601 in UTC, which sorts as text."""
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(seconds % 1 * 1000):03}Z"
