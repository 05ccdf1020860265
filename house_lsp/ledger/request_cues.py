"""The view of each request's cues, which `rules/requests/cues.py` explains. A reply in words counts as a request."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from house_lsp.ledger.database import Database
from house_lsp.ledger.facts import Fact
from house_lsp.rules.requests import cues

_LONGEST = 256  # more than a file's name has


def enter(db: Database, fact: Fact[Any], text: str, links: Mapping[str, str], agrees_to: str) -> None:
    """Store the cues of a person's words, and of the proposal that they agree to."""
    found = cues.cues_in(text, links) | cues.cues_in(agrees_to, {})
    db.rows("INSERT OR IGNORE INTO cues SELECT ?, value, ? FROM json_each(?)", fact.session, fact.seq, _as_json(found))


def requests_with(db: Database, session: str, any_of: Iterable[str]) -> set[int]:
    """The `seq` of each of the session's requests that has one of these cues."""
    where = "session = ? AND cue IN (SELECT value FROM json_each(?))"
    return {seq for (seq,) in db.rows(f"SELECT seq FROM cues WHERE {where}", session, _as_json(any_of))}


def requests_with_pattern_for(db: Database, session: str, name: str) -> set[int]:
    """The `seq` of each of the session's requests with a pattern that may match a file of this folded name."""
    where = "session = ? AND cue BETWEEN ? AND ? AND ? GLOB cue"
    values = session, cues.PATTERN, chr(ord(cues.PATTERN) + 1), _storable(cues.PATTERN + name)
    return {seq for (seq,) in db.rows(f"SELECT seq FROM cues WHERE {where}", *values)}


def _storable(text: str) -> str:
    """Cut short, and with `?` for what UTF-8 can't hold, as in a file's name that was written in another encoding."""
    return text[:_LONGEST].encode(errors="replace").decode()


def _as_json(texts: Iterable[str]) -> str:
    return json.dumps(sorted(map(_storable, texts)))
