"""What an outside agent's model hasn't been told, kept until a hook's reply can carry it."""

from collections.abc import Sequence

from house_lsp.gate.house import House
from house_lsp.gate.review.catching_up.hand_changes import take_news
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.mark_kinds import UNTOLD_NOTES, UntoldNotes


def add(house: House, session: str, lines: Sequence[str]) -> None:
    if lines:
        with transaction(house) as tx:
            notes = house.marks.get(UNTOLD_NOTES, session) or UntoldNotes()
            tx.set_mark(UNTOLD_NOTES, session, notes._replace(lines=[*notes.lines, *lines]))


def note_failures_heard(house: House, session: str) -> None:
    """A notice has told the model of the failing checks, so `take` needn't, unless more is half done."""
    from house_lsp.legs import ending  # the hook before a tool only adds

    half_done = "" if ending.scaffolds(house, session) else ending.half_done(house, session)
    with transaction(house) as tx:
        notes = house.marks.get(UNTOLD_NOTES, session) or UntoldNotes()
        tx.set_mark(UNTOLD_NOTES, session, notes._replace(half_done=half_done))


def take(house: House, session: str) -> str:
    """All that the model should hear now. The agent keeps it in the conversation, so nothing is said twice."""
    from house_lsp.legs import ending  # the hook before a tool only adds

    half_done = ending.half_done(house, session)
    with transaction(house) as tx:
        notes = house.marks.get(UNTOLD_NOTES, session) or UntoldNotes()
        lines = [*notes.lines, *take_news(house, session)]
        messages = []
        if lines:
            messages.append(sessions.notice(house, session, "\n".join(dict.fromkeys(lines)), "news"))
        if half_done != notes.half_done:
            messages.append(half_done)
        if notes.lines or half_done != notes.half_done:
            tx.set_mark(UNTOLD_NOTES, session, UntoldNotes((), half_done))
    return "\n".join(filter(None, messages))
