"""The steps from each earlier format of the ledger to the next. They change no fact. Views are rebuilt afterwards."""

from house_lsp.errors import LedgerError
from house_lsp.ledger import schema
from house_lsp.ledger.database import Database, damaged

_ADD_FACTS = "INSERT INTO facts (at, session, type, data) SELECT strftime('%Y-%m-%dT%H:%M:%fZ', 'now'),"


def _marks(kind: str) -> str:
    """A table of the readable marks of one kind: each `name`, its `first` word, the `rest`, and its `value`."""
    return f"""(
        SELECT name, substr(name, 1, instr(name, ' ') - 1) AS first, substr(name, instr(name, ' ') + 1) AS rest, value
        FROM (SELECT CAST(key AS TEXT) AS name, json_extract(data, '$') AS value FROM marks
              WHERE kind = '{kind}' AND json_valid(data)))"""


_TO_FORMAT_2 = ["CREATE INDEX facts_by_type ON facts (type)"]

_TO_FORMAT_3 = [
    "DROP TABLE touches",
    f"{_ADD_FACTS} NULL, 'house.migrated_to_format_3', '{{}}'",
    # Four kinds of mark held what must last, and become facts. A session's latest conversation comes last.
    f"""{_ADD_FACTS} value, 'session.conversation_joined', json_object('agent', first, 'conversation', rest)
        FROM {_marks("conversation")} ORDER BY rest IN (SELECT value FROM {_marks("latest-conversation")})""",
    f"{_ADD_FACTS} first, 'session.prompt_scheduled', json_object('digest', rest) FROM {_marks('scheduled')}",
    f"""{_ADD_FACTS} session, 'session.approval_used', json_object('question', name)
        FROM {_marks("approval-used")} JOIN questions ON id = name""",
    f"{_ADD_FACTS} NULL, 'house.mode_set', json_object('mode', value) FROM {_marks('mode')}",
    # Two kinds change their shape.
    f"REPLACE INTO marks SELECT 'journal', CAST(value AS BLOB), 'true' FROM {_marks('journal')} WHERE name = ''",
    """REPLACE INTO marks SELECT 'untold', key, json_array(
        json(coalesce(json_extract(data, '$.untold'), '[]')), coalesce(json_extract(data, '$."half-done"'), ''))
        FROM marks WHERE kind = 'hook-notes' AND json_valid(data)""",
    # Format 1 kept the digest of a compacted conversation's summary among those notes.
    """INSERT OR IGNORE INTO marks SELECT 'summary', key, json_quote(json_extract(data, '$.summary'))
        FROM marks WHERE kind = 'hook-notes' AND json_valid(data) AND json_type(data, '$.summary') = 'text'""",
    """DELETE FROM marks WHERE (kind = 'journal' AND length(key) = 0) OR kind IN (
        'conversation', 'latest-conversation', 'scheduled', 'approval-used', 'mode', 'hook-notes', 'policy',
        'saved')""",
]

# STEPS[n] takes format n + 1 to n + 2.
STEPS = [_TO_FORMAT_2, _TO_FORMAT_3]


def is_current(db: Database) -> bool:
    """Whether the ledger needs no migration. A newer format is refused."""
    found: int = db.value("PRAGMA user_version")
    if found < 1:
        raise damaged(db.path, "it has no format version")
    if found > schema.FORMAT:
        raise LedgerError(
            f"{db.path} has format {found}, and this house reads up to {schema.FORMAT}. Upgrade house-lsp."
        )
    return found == schema.FORMAT


def migrate(db: Database) -> None:
    """Take the ledger to the present format, from the one that it has once the write lock is held."""
    with db.transaction():
        for statements in STEPS[db.value("PRAGMA user_version") - 1 :]:
            db.run_all(statements)
        db.rows(f"PRAGMA user_version = {schema.FORMAT}")
