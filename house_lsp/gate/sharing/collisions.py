"""Edits that would replace lines which another session has written in a turn that is still running.

An agent usually works alone, and its cold hook is then spared the modules that trace lines.
"""

import time
from collections.abc import Sequence

from house_lsp.gate.house import House
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.ledger.history import ChangeFilter
from house_lsp.ledger.records import Session
from house_lsp.ledger.store import timestamp
from house_lsp.rules.change import Change
from house_lsp.rules.text import counted, encode

_MOST_SESSIONS = 20
# An agent that is killed, or that the person interrupts, may never report the end of its turn.
_SILENT_SECONDS = 3600


def others_at_work(house: House, session: str) -> list[Session]:
    """The other sessions that are in the middle of a turn."""
    others = (other for other in house.views.sessions(_MOST_SESSIONS) if other.id != session and other.in_leg)
    return [other for other in others if sessions.is_live(house, other) and not _has_gone_silent(house, other)]


def collision(house: House, change: Change, others: Sequence[Session]) -> str:
    """The lines of the `others` that a change replaces or removes, in words. Empty if there are none."""
    turns = (ChangeFilter(session=it.id, prompts=(max(1, it.prompts),), kinds=("landed", "asked")) for it in others)
    landings = [entry for turn in turns for entry in house.history.landings(turn, change.path)]
    if not landings or (before := house.text_of(change.path, change.before)) is None:
        return ""
    if not (replaced := _replaced_rows(change.path, before, house.text_of(change.path, change.after) or "")):
        return ""
    from house_lsp.gate.sharing import authors

    landings.sort(key=lambda entry: entry.position)
    losses = []
    for author, lines in authors.lines_by_session(house, change.path, encode(before), landings).items():
        if count := sum(line.row in replaced for line in lines):
            losses.append(f"{counted(count, 'line')} that {authors.name_of(house, author)} wrote")
    return f"{' and '.join(losses)} in a turn that is still running" if losses else ""


def _replaced_rows(path: str, before: str, after: str) -> set[int]:
    """The rows whose words a change replaces or removes. Moving, indenting or formatting a line loses none."""
    from house_lsp.rules.diff.formatting import only_formats
    from house_lsp.rules.diff.hunks import hunks

    if only_formats(path, before, after):
        return set()
    found = hunks(before, after)
    arriving = {line.strip() for hunk in found for line in hunk.added}
    rewritten = (hunk for hunk in found if _without_layout(hunk.removed) != _without_layout(hunk.added))
    lines = (line for hunk in rewritten for line in enumerate(hunk.removed, hunk.old_start))
    return {row for row, text in lines if text.strip() and text.strip() not in arriving}


def _without_layout(lines: Sequence[str]) -> str:
    return "".join("".join(lines).split()).replace("'", '"')


def _has_gone_silent(house: House, session: Session) -> bool:
    latest = house.ledger.select("seq = (SELECT seq FROM sessions WHERE id = ?)", session.id)
    return not session.driven and latest[0].at < timestamp(time.time() - _SILENT_SECONDS)
