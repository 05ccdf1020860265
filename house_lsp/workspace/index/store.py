"""The index's store: one row a folder, so that an unchanged folder costs one comparison."""

import json
import marshal
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from house_lsp.errors import LedgerError
from house_lsp.ledger.database import Database, key, unkey
from house_lsp.platform import slashed
from house_lsp.rules.text import fold
from house_lsp.tuples import NamedTuple

# A file's stamp is (mode, size, mtime, ctime, inode), or (mode,) while it is too fresh to trust.
Stamp = tuple[int, ...]
FOLDER: Stamp = (-1,)
IGNORED_FOLDER: Stamp = (-2,)
IGNORED_FILE: Stamp = (-3,)

# It is a cache: a new layout takes a new name, and is built afresh.
_FILE = "index-1.sqlite3"
_SCHEMA = """
CREATE TABLE folders (path BLOB PRIMARY KEY, stamps BLOB NOT NULL, rules BLOB NOT NULL);
CREATE TABLE files (folder BLOB PRIMARY KEY, kept BLOB NOT NULL);
CREATE TABLE names (folder BLOB PRIMARY KEY, folded BLOB NOT NULL);
CREATE TABLE notes (name TEXT PRIMARY KEY, data TEXT NOT NULL)
"""


class FolderRow(NamedTuple):
    """A folder as it is stored: its stamps, where its files' bytes are, and those files' names for searching."""

    stamps: bytes
    kept: bytes
    names: bytes


unpacked: Callable[[bytes], dict[str, Stamp]] = marshal.loads


def packed(stamps: dict[str, Stamp], kept: dict[str, str]) -> FolderRow:
    return FolderRow(marshal.dumps(stamps), marshal.dumps(kept), key(fold("/".join([*kept, ""]))))


def contents_of(row: FolderRow) -> tuple[dict[str, Stamp], dict[str, str]]:
    return marshal.loads(row.stamps), marshal.loads(row.kept)


class UnreadableIndexError(LedgerError):
    """The index is damaged, or holds something of a shape that this release doesn't know. The mend is to drop it."""


class _IndexDatabase(Database):
    def _damaged(self, how: str) -> LedgerError:
        return UnreadableIndexError(how)


@contextmanager
def decoding() -> Iterator[None]:
    """Around code that uses what the index holds: take the errors of a wrong shape for a sign of damage."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, EOFError) as error:
        raise UnreadableIndexError(f"{type(error).__name__}: {error}") from error


class Folders:
    """The index's database. A folder has its files' stamps, where their bytes are, and its ignore rules."""

    def __init__(self, state: str) -> None:
        self.db = _IndexDatabase(slashed.join(state, _FILE), _SCHEMA)

    @staticmethod
    def exist(state: str) -> bool:
        return os.path.exists(slashed.join(state, _FILE))

    @staticmethod
    def drop(state: str) -> None:
        """Delete the index. The next look builds it afresh, and finds no changes."""
        for ending in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.unlink(slashed.join(state, _FILE + ending))

    def check(self) -> None:
        """Read all of it. Raises UnreadableIndexError."""
        if (found := self.db.value("PRAGMA quick_check(1)")) != "ok":
            raise UnreadableIndexError(str(found))
        with decoding():
            for _, stamps in self.all_stamps():
                unpacked(stamps)
            for _ in self.all_kept():
                continue

    def stamps(self, folder: str) -> dict[str, Stamp] | None:
        data = self.db.value("SELECT stamps FROM folders WHERE path = ?", key(folder))
        return unpacked(data) if data else None

    def all_stamps(self) -> list[tuple[str, bytes]]:
        """Each folder, with its stamps still to be `unpacked`."""
        return [(unkey(folder), data) for folder, data in self.db.rows("SELECT path, stamps FROM folders")]

    def kept(self, folder: str) -> dict[str, str]:
        """Where each file's bytes are: a SHA-256 in the house's contents, `git:` and a blob, or `unread:`."""
        data = self.db.value("SELECT kept FROM files WHERE folder = ?", key(folder))
        return marshal.loads(data) if data else {}

    def rules(self, folder: str) -> str | None:
        data = self.db.value("SELECT rules FROM folders WHERE path = ?", key(folder))
        return None if data is None else unkey(data)

    def put(self, folder: str, row: FolderRow, rules: str) -> None:
        path, (stamps, kept, names) = key(folder), row
        self.db.rows("REPLACE INTO folders VALUES (?, ?, ?)", path, stamps, key(rules))
        self.db.rows("REPLACE INTO files VALUES (?, ?)", path, kept)
        self.db.rows("REPLACE INTO names VALUES (?, ?)", path, names)

    def set_rules(self, folder: str, rules: str) -> None:
        self.db.rows("UPDATE folders SET rules = ? WHERE path = ?", key(rules), key(folder))

    def remove(self, folder: str) -> None:
        for table, column in (("folders", "path"), ("files", "folder"), ("names", "folder")):
            self.db.rows(f"DELETE FROM {table} WHERE {column} = ?", key(folder))

    def files_ending(self, ending: str) -> list[str]:
        """The files whose folded paths end so."""
        last = ending.rpartition("/")[2]
        query = "SELECT folder, folded, kept FROM names JOIN files USING (folder) WHERE instr(folded, ?)"
        paths = (
            slashed.join(unkey(folder), name)
            for folder, folded, kept in self.db.rows(query, key(f"{last}/"))
            for name, folded_name in zip(marshal.loads(kept), unkey(folded).split("/"), strict=False)
            if folded_name.endswith(last)
        )
        return [path for path in paths if fold(path).endswith(ending) and "/.git/" not in f"/{path}"]

    def all_kept(self) -> Iterator[str]:
        for (data,) in self.db.rows("SELECT kept FROM files"):
            yield from marshal.loads(data).values()

    def note(self, name: str) -> Any:
        """Something that the last scan noted for the next, or None."""
        with decoding():
            return json.loads(self.db.value("SELECT data FROM notes WHERE name = ?", name) or "null")

    def set_note(self, name: str, data: object) -> None:
        self.db.rows("REPLACE INTO notes VALUES (?, ?)", name, json.dumps(data))
