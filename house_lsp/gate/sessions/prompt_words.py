"""The person's words in one prompt, found without reading the session's other prompts."""

from house_lsp.ledger import facts
from house_lsp.ledger.schema import NOW
from house_lsp.ledger.store import Ledger


def words_of_prompt(ledger: Ledger, session: str, number: int) -> str:
    """The first request of a prompt, counted from 1. A resume with no words carries on the prompt before it."""
    end = ledger.seq_of_nth(session, facts.INVOKED, number + 1) or NOW
    if not (last_request := ledger.last_seq_of(session, facts.REQUESTED, before=end)):
        return ""
    start = ledger.last_seq_of(session, facts.INVOKED, before=last_request)
    first = ledger.first_after(session, facts.REQUESTED, start)
    return first.data["text"] if first else ""
