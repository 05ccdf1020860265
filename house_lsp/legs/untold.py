"""What an outside agent's model hasn't been told, kept until a hook's reply can carry it."""

from collections.abc import Sequence
from typing import NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions.news import take_news
from house_lsp.ledger.marks import Mark


class _Notes(NamedTuple):
    untold: Sequence[str] = ()
    half_done: str = ""  # as it was last told


_NOTES = Mark(
    "hook-notes",
    lambda fields: _Notes(fields.get("untold") or (), fields.get("half-done") or ""),
    lambda notes: {"untold": notes.untold, "half-done": notes.half_done},
)


def add(house: House, session: str, lines: Sequence[str]) -> None:
    if lines:
        with house.transaction():
            notes = _NOTES.get(house.marks, session) or _Notes()
            _NOTES.set(house.marks, session, notes._replace(untold=[*notes.untold, *lines]))


def take(house: House, session: str) -> str:
    """The agent stores it in the conversation, so nothing is said twice."""
    from house_lsp.legs import ending

    half_done = ending.half_done(house, session)
    with house.transaction():
        notes = _NOTES.get(house.marks, session) or _Notes()
        lines = [*notes.untold, *take_news(house, session)]
        messages = [sessions.notice(house, session, "\n".join(dict.fromkeys(lines)), "news")] if lines else []
        if half_done != notes.half_done:
            messages.append(half_done)
        if notes.untold or half_done != notes.half_done:
            _NOTES.set(house.marks, session, _Notes((), half_done))
    return "\n".join(filter(None, messages))
