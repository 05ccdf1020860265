"""Who wrote the lines of each file, as far as its history has been read. It holds checksums, and no line's text.

It is worked out from the facts and the contents, and stands in for the contents that `house gc` has dropped.
"""

import json
import os
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

from house_lsp.ledger.database import Database, key, unkey
from house_lsp.rules.blame.lines import Author, Line
from house_lsp.rules.blame.returning import Passage
from house_lsp.rules.blame.trace import Trace
from house_lsp.tuples import NamedTuple

_FILE_NAME = "authorship-2.sqlite3"
_TABLES = {
    "progress": "(position INTEGER NOT NULL, at TEXT NOT NULL)",
    "traces": "(path BLOB PRIMARY KEY, data BLOB NOT NULL)",
    "anchors": "(anchor INTEGER NOT NULL, path BLOB NOT NULL, PRIMARY KEY (anchor, path)) WITHOUT ROWID",
    "counts": """(session TEXT NOT NULL, prompt INTEGER NOT NULL, added INTEGER NOT NULL, removed INTEGER NOT NULL,
        PRIMARY KEY (session, prompt)) WITHOUT ROWID""",
}


class ReadSoFar(NamedTuple):
    """The last position of the history that has been read, and the time of its fact, which tells ledgers apart."""

    position: int = 0
    at: str = ""


class Authorship:
    """The store of one workspace. Write to it inside `db.transaction()`."""

    def __init__(self, state: str) -> None:
        schema = ";".join(f"CREATE TABLE {name} {columns}" for name, columns in _TABLES.items())
        self.db = Database(os.path.join(state, _FILE_NAME), schema)

    def progress(self) -> ReadSoFar:
        return next((ReadSoFar(*row) for row in self.db.rows("SELECT position, at FROM progress")), ReadSoFar())

    def set_progress(self, progress: ReadSoFar) -> None:
        self.db.rows("DELETE FROM progress")
        self.db.rows("INSERT INTO progress VALUES (?, ?)", *progress)

    def clear(self) -> None:
        self.db.run_all([f"DELETE FROM {name}" for name in _TABLES])

    def trace(self, path: str) -> Trace:
        data = self.db.value("SELECT data FROM traces WHERE path = ?", key(path))
        return _decode(json.loads(zlib.decompress(data))) if data else Trace()

    def set_trace(self, path: str, trace: Trace) -> None:
        data = zlib.compress(json.dumps(_encode(trace), separators=(",", ":")).encode(), 1)
        self.db.rows("REPLACE INTO traces VALUES (?, ?)", key(path), data)

    def add_anchors(self, path: str, anchors: Iterable[int]) -> None:
        self.db.rows("REPLACE INTO anchors SELECT value, ? FROM json_each(?)", key(path), json.dumps(list(anchors)))

    def paths_with(self, anchors: Iterable[int], most: int) -> dict[str, int]:
        """The paths at which agents wrote the most lines with these anchors, each with how many."""
        query = """SELECT path, count(*) FROM anchors WHERE anchor IN (SELECT value FROM json_each(?))
            GROUP BY path ORDER BY count(*) DESC, path LIMIT ?"""
        return {unkey(path): count for path, count in self.db.rows(query, json.dumps(list(anchors)), most)}

    def count(self, session: str, prompt: int, added: int, removed: int) -> None:
        """Add to a prompt's lines."""
        so_far = self.counts(session, prompt)
        self.db.rows("REPLACE INTO counts VALUES (?, ?, ?, ?)", session, prompt, so_far[0] + added, so_far[1] + removed)

    def counts(self, session: str, prompt: int) -> tuple[int, int]:
        """How many lines a prompt added, and how many it removed. It may have taken back some that weren't counted."""
        rows = self.db.rows("SELECT added, removed FROM counts WHERE session = ? AND prompt = ?", session, prompt)
        return (max(0, rows[0][0]), max(0, rows[0][1])) if rows else (0, 0)


def _encode(trace: Trace) -> dict[str, Any]:
    authors: dict[Author, int] = {}

    def rows(lines: Sequence[Line | None]) -> list[tuple[int, ...]]:
        return [(*line[:4], authors.setdefault(line.author, len(authors)), line.row) for line in lines if line]

    def number(author: Author | None) -> int | None:
        return None if author is None else authors.setdefault(author, len(authors))

    absent = [(rows(it.lines), rows([it.above]), rows([it.below]), number(it.taken_out_by)) for it in trace.absent]
    lines = rows(trace.lines)
    return {"digest": trace.digest, "gap": trace.has_gap, "lines": lines, "absent": absent, "authors": list(authors)}


def _decode(data: dict[str, Any]) -> Trace:
    authors = [Author(*fields) for fields in data["authors"]]

    def lines(rows: list[list[int]]) -> list[Line]:
        return [Line(exact, form, words, length, authors[by], row) for exact, form, words, length, by, row in rows]

    def neighbour(rows: list[list[int]]) -> Line | None:
        return next(iter(lines(rows)), None)

    absent = [
        Passage(lines(rows), neighbour(above), neighbour(below), None if by is None else authors[by])
        for rows, above, below, by in data["absent"]
    ]
    return Trace(data["digest"], lines(data["lines"]), absent, data["gap"])
