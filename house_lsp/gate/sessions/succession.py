"""Which session goes on from one that the person has closed, as with `/clear`, and so gets its comments."""

from house_lsp.gate.house import House
from house_lsp.gate.sessions import news
from house_lsp.gate.sessions.comment_facts import without_replaced
from house_lsp.gate.transaction import Transaction, transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import SUCCESSOR

_AWAITED = ""


def note_closed(house: House, session: str) -> None:
    """The agent has said that the session is over. The next new one of that agent succeeds it."""
    with transaction(house) as tx:
        tx.set_mark(SUCCESSOR, session, _AWAITED)


def note_prompt(house: House, session: str) -> None:
    """Call it before the prompt is recorded. A closed session is open again, and a new one succeeds the closed ones."""
    prompted = house.views.session(session)
    if prompted.prompts and house.marks.get(SUCCESSOR, session) is None:
        return
    with transaction(house) as tx:
        tx.clear_mark(SUCCESSOR, session)
        if prompted.prompts:
            return
        for closed, successor in house.marks.all(SUCCESSOR).items():
            if successor == _AWAITED and house.views.session(closed).agent == prompted.agent:
                tx.set_mark(SUCCESSOR, closed, session)
                _pass_on_comments(tx, closed, session)


def present_session(house: House, session: str) -> str:
    """The session itself, or the latest of those that have gone on from it."""
    while successor := house.marks.get(SUCCESSOR, session):  # always a newer session, so this ends
        session = successor
    return session


def _pass_on_comments(tx: Transaction, closed: str, successor: str) -> None:
    comments: list[facts.Fact[facts.Commented]] = without_replaced(tx.house.ledger.of(closed, facts.COMMENTED))
    for fact in comments:
        if not news.has_heard(tx.house, closed, fact.seq):
            withdrawn: facts.Commented = {**fact.data, "withdrawn": True}
            tx.append(closed, facts.COMMENTED, withdrawn)
            tx.append(successor, facts.COMMENTED, fact.data)
