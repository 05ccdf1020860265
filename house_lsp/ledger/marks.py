"""Marks: short-lived notes between processes, such as which buffers are unsaved. `mark_kinds` lists them all.

Unlike a fact, a mark may be rewritten or lost. One that can't be read counts as absent.
"""

import json
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from house_lsp.ledger.database import Database, key, unkey

Record = TypeVar("Record")


class MarkKind(Generic[Record]):
    """One kind of mark, which holds a record under each of any number of names.

    `decode` makes the record from its JSON, and may raise if that has another shape. `encode` is the way back.
    """

    def __init__(
        self, name: str, decode: Callable[[Any], Record], encode: Callable[[Record], object] = lambda record: record
    ) -> None:
        self.name, self.decode, self.encode = name, decode, encode


class Marks:
    """Reads the marks. A `Transaction` writes them."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, kind: MarkKind[Record], name: str = "") -> Record | None:
        stored = self._db.value("SELECT data FROM marks WHERE kind = ? AND key = ?", kind.name, key(name))
        return None if stored is None else _decoded(kind, stored)

    def all(self, kind: MarkKind[Record]) -> dict[str, Record]:
        """Every record of a kind, by its name."""
        rows = self._db.rows("SELECT key, data FROM marks WHERE kind = ?", kind.name)
        records = {unkey(name): _decoded(kind, stored) for name, stored in rows}
        return {name: record for name, record in records.items() if record is not None}


def _decoded(kind: MarkKind[Record], stored: str) -> Record | None:
    try:
        return kind.decode(json.loads(stored))
    except (ValueError, TypeError, LookupError, AttributeError):
        return None
