"""A SQLite file that several processes share, whose failures say what to do."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from house_lsp.errors import LedgerError
from house_lsp.platform import files

_WAIT_SECONDS = 60
# SQLite's own wait for a lock soon slows to ten tries a second, and Ctrl-C can't end it. So it is begun afresh.
_TRY_SECONDS = 0.02
_LARGE_LOG_BYTES = 10 << 20  # small transactions bring it to 4 MiB, and emptying it waits for the disk

_Stamp = tuple[int, ...]


class _KeptConnections:
    """An open connection that nobody is using, for each database in a folder, with the stamp that its file had."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._idle: dict[str, tuple[_Stamp, sqlite3.Connection]] = {}

    def take(self, path: str, stamp: _Stamp) -> sqlite3.Connection | None:
        """SQLite notices its own writes, but not a file that was replaced or damaged. The stamp does."""
        is_current = path in self._idle and self._idle[path][0] == stamp
        return self._idle.pop(path)[1] if is_current else None

    def put(self, path: str, stamp: _Stamp, connection: sqlite3.Connection) -> None:
        if path in self._idle:
            self._idle[path][1].close()
        self._idle[path] = stamp, connection

    def close(self) -> None:
        while self._idle:
            self._idle.popitem()[1][1].close()


_KEPT = ContextVar[_KeptConnections | None]("kept_connections", default=None)


@contextmanager
def keeping_connections(folder: str) -> Iterator[None]:
    """Meanwhile, a database in this folder that is closed stays open for whoever opens it next.

    A new connection must read the schema and compile each statement again, and the last one to close writes the log
    back and waits for the disk.
    """
    kept = _KeptConnections(folder)
    token = _KEPT.set(kept)
    try:
        yield
    finally:
        _KEPT.reset(token)
        kept.close()


class Database:
    """One connection, for one thread."""

    def __init__(self, path: str, schema: str) -> None:
        self.path = path
        self._is_open, self._has_failed = True, False
        try:
            if not os.path.exists(path):
                _create(path, schema)
            self._stamp, kept = _stamp_of(path), _KEPT.get()
            if kept and (connection := kept.take(path, self._stamp)):
                self._connection = connection
                return
            self._connection = sqlite3.connect(path, timeout=_TRY_SECONDS, isolation_level=None)
        except sqlite3.Error as error:
            raise self._explained(error) from error
        try:
            self.rows("PRAGMA synchronous = NORMAL")
        except LedgerError:
            self.close()  # or Windows wouldn't let the person move a damaged file aside
            raise

    def rows(self, sql: str, *values: object) -> list[Any]:
        deadline = time.monotonic() + _WAIT_SECONDS
        while True:
            try:
                return self._connection.execute(sql, values).fetchall()
            except sqlite3.Error as error:
                if not _is_one_of(error, "SQLITE_BUSY") or time.monotonic() > deadline:
                    self._has_failed = True
                    raise self._explained(error) from error

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def run_all(self, statements: Sequence[str]) -> None:
        for statement in statements:
            self.rows(statement)

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock, which dies with the process. An inner transaction joins the outer one."""
        if self.in_transaction:
            yield
            return
        try:
            # IMMEDIATE, because a reader that turns writer fails at once instead of waiting its turn.
            self.rows("BEGIN IMMEDIATE")
            yield
            self.rows("COMMIT")
        finally:
            self._connection.rollback()
        self._empty_large_log()

    def close(self) -> None:
        if not self._is_open:
            return
        self._is_open, kept = False, _KEPT.get()
        if kept and kept.folder == os.path.dirname(self.path) and not self._has_failed and not self.in_transaction:
            kept.put(self.path, self._stamp, self._connection)
        else:
            self._connection.close()

    def _empty_large_log(self) -> None:
        """SQLite's log keeps the size of the largest transaction, such as a first scan.

        If another process is using it, that is left to a later transaction.
        """
        with suppress(OSError, sqlite3.Error):
            if os.path.getsize(f"{self.path}-wal") > _LARGE_LOG_BYTES:
                self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def _explained(self, error: sqlite3.Error) -> LedgerError:
        if _is_one_of(error, "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY"):
            return LedgerError(f"can't use {self.path} ({error}). Check its disk's space and permissions.")
        if _is_one_of(error, "SQLITE_BUSY"):
            return LedgerError(f"another process has held {self.path} for a minute. End it and try again.")
        return self._damaged(str(error))

    def _damaged(self, how: str) -> LedgerError:
        return damaged(self.path, how)


def damaged(path: str, how: str) -> LedgerError:
    return LedgerError(
        f"{path} is damaged ({how}) and has been left as it is. Restore a backup, or move it aside "
        "with its -wal and -shm files to start a new one."
    )


def _is_one_of(error: sqlite3.Error, *kinds: str) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(kinds)


def _stamp_of(path: str) -> _Stamp:
    """Empty if the file can't be reached, which SQLite is left to explain."""
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_ctime_ns
    return ()


def _create(path: str, schema: str) -> None:
    """Build the file aside and link it in, so that one which exists and is empty is damaged, not new."""
    draft = f"{path}.{os.urandom(4).hex()}.draft"
    try:
        connection = sqlite3.connect(draft, isolation_level=None)
        try:
            connection.executescript(f"BEGIN; {schema}; COMMIT; PRAGMA journal_mode = WAL")
        finally:
            connection.close()
        files.put_if_absent(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def key(text: str) -> bytes:
    """Text for a column. SQLite's own text type refuses a file name that isn't UTF-8."""
    return text.encode("utf-8", "surrogatepass")


def unkey(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")
