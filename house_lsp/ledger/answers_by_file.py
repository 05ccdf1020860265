"""The view by which a session's answers, keeps, undos and comments are found for a file, without reading the others.

Each has *subjects*, in folded letters: the path of each of its files, for a yes to a folder also that folder's with a
slash after it, and for a yes to a whole prompt also an empty one. That it has one of a file's proves nothing.
"""

import json
from collections.abc import Collection, Iterable
from itertools import accumulate
from typing import Any

from house_lsp.ledger.database import Database
from house_lsp.ledger.facts import Fact
from house_lsp.platform.names import folded
from house_lsp.rules.states import Scope

_ANY_FILE = ""


def enter(db: Database, fact: Fact[Any], paths: Collection[str], scope: Scope = "once") -> None:
    subjects = set(paths)
    if scope == "folder":
        subjects.update(f"{path.rpartition('/')[0]}/" for path in paths)
    elif scope == "prompt":
        subjects.add(_ANY_FILE)
    values = fact.session, fact.seq, _as_json(subjects)
    db.rows("INSERT OR IGNORE INTO subjects SELECT ?, value, ? FROM json_each(?)", *values)


def about_file(db: Database, session: str, path: str) -> dict[int, str]:
    """Each that may be about a file, or about a folder around it: its fact's type, by its `seq`."""
    folders = accumulate(f"{name}/" for name in path.split("/")[:-1])
    query = """SELECT seq, type FROM subjects CROSS JOIN facts USING (seq)
        WHERE subjects.session = ? AND subject IN (SELECT value FROM json_each(?))"""
    return dict(db.rows(query, session, _as_json([path, *folders])))


def yeses_for_a_prompt(db: Database, session: str, after: int = 0, most: int = -1) -> list[int]:
    query = "SELECT seq FROM subjects WHERE session = ? AND subject = ? AND seq > ? LIMIT ?"
    return [seq for (seq,) in db.rows(query, session, _ANY_FILE, after, most)]


def _as_json(subjects: Iterable[str]) -> str:
    """With `?` for what UTF-8 can't hold, as in a file's name that was written in another encoding."""
    return json.dumps([folded(subject).encode(errors="replace").decode() for subject in subjects])
