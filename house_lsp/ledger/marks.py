"""Short-lived notes between processes, such as unsaved buffers. They are no facts, and may be rewritten."""

import json
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from house_lsp.ledger.database import Database, key, unkey

Record = TypeVar("Record")


class Marks:
    """The table, as JSON. Each kind is read and written through its `Mark`."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, kind: str, name: str = "") -> Any:
        data = self._db.value("SELECT data FROM marks WHERE kind = ? AND key = ?", kind, key(name))
        return json.loads(data) if data else None

    def all(self, kind: str) -> dict[str, Any]:
        rows = self._db.rows("SELECT key, data FROM marks WHERE kind = ?", kind)
        return {unkey(name): json.loads(data) for name, data in rows}

    def set(self, kind: str, name: str, data: object) -> None:
        self._db.rows("REPLACE INTO marks VALUES (?, ?, ?)", kind, key(name), json.dumps(data))

    def clear(self, kind: str, name: str) -> None:
        self._db.rows("DELETE FROM marks WHERE kind = ? AND key = ?", kind, key(name))


class Mark(Generic[Record]):
    """One kind of mark, with a record under each name. `read` and `write` serve where JSON has no such shape."""

    def __init__(
        self,
        kind: str,
        read: Callable[[Any], Record] = lambda data: data,
        write: Callable[[Record], object] = lambda record: record,
    ) -> None:
        self._kind, self._read, self._write = kind, read, write

    def get(self, marks: Marks, name: str = "") -> Record | None:
        data = marks.get(self._kind, name)
        return None if data is None else self._read(data)

    def all(self, marks: Marks) -> dict[str, Record]:
        return {name: self._read(data) for name, data in marks.all(self._kind).items()}

    def set(self, marks: Marks, name: str, record: Record) -> None:
        marks.set(self._kind, name, self._write(record))

    def clear(self, marks: Marks, name: str) -> None:
        marks.clear(self._kind, name)
