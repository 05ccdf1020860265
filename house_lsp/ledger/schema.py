"""The ledger's format, and the steps from each earlier format to the next."""

from house_lsp.errors import LedgerError
from house_lsp.ledger.database import Database, damaged

_HISTORY = [
    """CREATE TABLE history (
    path BLOB NOT NULL, turn INTEGER NOT NULL, seq INTEGER NOT NULL, kind TEXT NOT NULL, trial TEXT NOT NULL,
    session TEXT NOT NULL, prompt INTEGER NOT NULL, unreviewed INTEGER NOT NULL, undone INTEGER NOT NULL,
    kept TEXT NOT NULL, report TEXT NOT NULL, details TEXT NOT NULL, PRIMARY KEY (path, turn)) WITHOUT ROWID""",
    "CREATE INDEX history_by_turn ON history (turn)",
    "CREATE INDEX history_by_trial ON history (trial, path)",
    "CREATE INDEX history_by_session ON history (session, turn)",
    "CREATE INDEX waiting ON history (path, turn) WHERE unreviewed AND NOT undone",
    "CREATE TABLE undos (seq INTEGER PRIMARY KEY, by TEXT NOT NULL)",
    "CREATE TABLE commits (id TEXT PRIMARY KEY, session TEXT NOT NULL) WITHOUT ROWID",
    "CREATE INDEX facts_by_type ON facts (type)",
]

# MIGRATIONS[n] holds the statements that take format n + 1 to n + 2. Views are rebuilt afterwards.
MIGRATIONS: list[list[str]] = [_HISTORY]
FORMAT = len(MIGRATIONS) + 1

VIEWS = ("sessions", "trials", "touches", "questions", "known", "history", "undos", "commits")

SCHEMA = f"""
CREATE TABLE facts (
    seq INTEGER PRIMARY KEY, at TEXT NOT NULL, session TEXT, type TEXT NOT NULL, data TEXT NOT NULL);
CREATE INDEX facts_by_session ON facts (session, type);
CREATE TRIGGER facts_are_not_rewritten BEFORE UPDATE ON facts
    BEGIN SELECT RAISE(ABORT, 'facts are append-only'); END;
CREATE TRIGGER facts_are_not_deleted BEFORE DELETE ON facts
    BEGIN SELECT RAISE(ABORT, 'facts are append-only'); END;

CREATE TABLE sessions (id TEXT PRIMARY KEY, seq INTEGER NOT NULL, data TEXT NOT NULL);
CREATE INDEX sessions_by_seq ON sessions (seq);

CREATE TABLE trials (
    id TEXT PRIMARY KEY, session TEXT NOT NULL, seq INTEGER NOT NULL UNIQUE, state TEXT NOT NULL,
    decided_seq INTEGER, settled_seq INTEGER);

CREATE TABLE touches (
    path BLOB NOT NULL, turn INTEGER NOT NULL, trial TEXT NOT NULL, session TEXT NOT NULL,
    report TEXT NOT NULL, PRIMARY KEY (path, turn)) WITHOUT ROWID;
CREATE INDEX touches_by_session ON touches (session, path);
CREATE INDEX touches_by_trial ON touches (trial);

CREATE TABLE questions (
    id TEXT PRIMARY KEY, session TEXT NOT NULL, seq INTEGER NOT NULL, closed_seq INTEGER);
CREATE INDEX open_questions ON questions (seq) WHERE closed_seq IS NULL;

CREATE TABLE known (path BLOB PRIMARY KEY, digest TEXT) WITHOUT ROWID;

CREATE TABLE marks (
    kind TEXT NOT NULL, key BLOB NOT NULL, data TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;

{";".join(_HISTORY)};

PRAGMA user_version = {FORMAT}
"""


def is_current(db: Database) -> bool:
    """Whether the ledger needs no migration. A newer format is refused."""
    found: int = db.value("PRAGMA user_version")
    if found < 1:
        raise damaged(db.path, "it has no format version")
    if found > FORMAT:
        raise LedgerError(f"{db.path} has format {found}, and this house reads up to {FORMAT}. Upgrade house-lsp.")
    return found == FORMAT


def migrate(db: Database) -> None:
    """Call under the write lock: another process may have migrated while this one waited for it."""
    for statements in MIGRATIONS[db.value("PRAGMA user_version") - 1 :]:
        db.run_all(statements)
    db.rows(f"PRAGMA user_version = {FORMAT}")
