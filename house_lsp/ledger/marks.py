"""Short-lived notes between processes, such as unsaved buffers. They are no facts, and may be rewritten."""

import json
from typing import Any

from house_lsp.ledger.database import Database, key, unkey


class Marks:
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
