"""The ledger's tables. `migrations` has the steps that lead to them from each earlier format."""

FORMAT = 3
NOW = 2**63 - 1  # later than any `seq`
EMPTY_DIGEST = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"  # the SHA-256 of no bytes
LEAVES_EMPTY = f"json_extract(report, '$.after') = '{EMPTY_DIGEST}'"

_FACTS_AND_MARKS = """
CREATE TABLE facts (
    seq INTEGER PRIMARY KEY, at TEXT NOT NULL, session TEXT, type TEXT NOT NULL, data TEXT NOT NULL);
CREATE INDEX facts_by_session ON facts (session, type);
CREATE INDEX facts_by_type ON facts (type);
CREATE TRIGGER facts_are_not_rewritten BEFORE UPDATE ON facts
    BEGIN SELECT RAISE(ABORT, 'facts are append-only'); END;
CREATE TRIGGER facts_are_not_deleted BEFORE DELETE ON facts
    BEGIN SELECT RAISE(ABORT, 'facts are append-only'); END;
CREATE TABLE marks (
    kind TEXT NOT NULL, key BLOB NOT NULL, data TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
"""

# The statements that make each view. Views are derived from the facts, so a migration drops them and makes them anew.
VIEWS = {
    "sessions": [
        "CREATE TABLE sessions (id TEXT PRIMARY KEY, seq INTEGER NOT NULL, data TEXT NOT NULL)",
        "CREATE INDEX sessions_by_seq ON sessions (seq)",
    ],
    "conversations": [
        """CREATE TABLE conversations (
        agent TEXT NOT NULL, id BLOB NOT NULL, session TEXT NOT NULL, PRIMARY KEY (agent, id)) WITHOUT ROWID""",
    ],
    "trials": [
        """CREATE TABLE trials (
        id TEXT PRIMARY KEY, session TEXT NOT NULL, seq INTEGER NOT NULL UNIQUE, state TEXT NOT NULL,
        decided_seq INTEGER, settled_seq INTEGER)""",
    ],
    "questions": [
        "CREATE TABLE questions (id TEXT PRIMARY KEY, session TEXT NOT NULL, seq INTEGER NOT NULL, closed_seq INTEGER)",
        "CREATE INDEX open_questions ON questions (seq) WHERE closed_seq IS NULL",
    ],
    # One row for each file of each landing, undo and redo. `history.HistoryEntry` describes the columns.
    "history": [
        """CREATE TABLE history (
        path BLOB NOT NULL, position INTEGER NOT NULL, seq INTEGER NOT NULL, kind TEXT NOT NULL, trial TEXT NOT NULL,
        session TEXT NOT NULL, prompt INTEGER NOT NULL, unreviewed INTEGER NOT NULL, undone INTEGER NOT NULL,
        kept TEXT NOT NULL, report TEXT NOT NULL, details TEXT NOT NULL, PRIMARY KEY (path, position)) WITHOUT ROWID""",
        "CREATE INDEX history_by_position ON history (position)",
        "CREATE INDEX history_by_trial ON history (trial, path)",
        "CREATE INDEX history_by_session ON history (session, position)",
        "CREATE INDEX history_by_session_and_path ON history (session, path, position)",
        "CREATE INDEX waiting ON history (path, position) WHERE unreviewed AND NOT undone",
        f"CREATE INDEX left_empty ON history (session) WHERE {LEAVES_EMPTY}",
    ],
    # What each request may speak of. `rules/requests/cues.py` describes a cue.
    "cues": [
        """CREATE TABLE cues (
        session TEXT NOT NULL, cue TEXT NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (session, cue, seq))
        WITHOUT ROWID""",
    ],
    # What each answer, keep, undo and comment may bear on. `answers_by_file.py` describes a subject.
    "subjects": [
        """CREATE TABLE subjects (
        session TEXT NOT NULL, subject TEXT NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (session, subject, seq))
        WITHOUT ROWID""",
    ],
    # The undos that haven't been redone.
    "undos": ["CREATE TABLE undos (seq INTEGER PRIMARY KEY, by TEXT NOT NULL)"],
    # The commits that agents made.
    "commits": ["CREATE TABLE commits (id TEXT PRIMARY KEY, session TEXT NOT NULL) WITHOUT ROWID"],
    # The digest that the ledger last knew at each path.
    "known": ["CREATE TABLE known (path BLOB PRIMARY KEY, digest TEXT) WITHOUT ROWID"],
}

SCHEMA = f"""
{_FACTS_AND_MARKS}
{";".join(statement for statements in VIEWS.values() for statement in statements)};
PRAGMA user_version = {FORMAT}
"""
