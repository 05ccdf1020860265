"""The only code that changes the facts and the marks. The gate's `Transaction` uses it, under the write lock."""

import json
import os
import time
from typing import Literal

from house_lsp.ledger.database import Database, key
from house_lsp.ledger.facts import Data, Fact, FactType
from house_lsp.ledger.marks import MarkKind, Record
from house_lsp.ledger.masking import MARKS_OF_NAMES, with_words
from house_lsp.ledger.projection import project
from house_lsp.ledger.store import timestamp
from house_lsp.ledger.unstored_secrets import UnstoredSecrets
from house_lsp.rules.flags.masking import masked, may_hold_secret


class LedgerWriter:
    def __init__(self, db: Database, secrets: UnstoredSecrets | None = None) -> None:
        assert db.in_transaction
        self._db, self._secrets = db, secrets

    def append(self, session: str | None, fact_type: FactType[Data], data: Data) -> Fact[Data]:
        """Add a fact, and bring the views up to date with it. Its secrets are masked."""
        at = timestamp(time.time())
        if may_hold_secret(stored := _as_json(data)):
            data = self._secrets.take_out_of(data, session) if self._secrets else with_words(data, masked)
            stored = _as_json(data)
        values = at, session, fact_type.name, stored
        self._db.rows("INSERT INTO facts (at, session, type, data) VALUES (?, ?, ?, ?)", *values)
        fact = Fact(self._db.value("SELECT last_insert_rowid()"), at, session, fact_type.name, data)
        project(self._db, fact)
        return fact

    def set_mark(self, kind: MarkKind[Record], name: str, record: Record) -> None:
        stored = json.dumps(kind.encode(record))
        if may_hold_secret(stored) and kind not in MARKS_OF_NAMES:
            stored = json.dumps(with_words(kind.encode(record), masked))
        self._db.rows("REPLACE INTO marks VALUES (?, ?, ?)", kind.name, key(name), stored)

    def clear_mark(self, kind: MarkKind[Record], name: str) -> None:
        self._db.rows("DELETE FROM marks WHERE kind = ? AND key = ?", kind.name, key(name))

    def new_id(self, view: Literal["sessions", "trials", "questions"]) -> str:
        """A short id that nothing in the view has. It begins with the view's first letter."""
        while True:
            candidate = view[0] + os.urandom(3).hex()
            if not self._db.value(f"SELECT 1 FROM {view} WHERE id = ?", candidate):
                return candidate


def _as_json(data: object) -> str:
    return json.dumps(data, separators=(",", ":"))
