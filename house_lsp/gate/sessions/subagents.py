"""Subagents that work in a conversation of their own, which doesn't say whose it is.

Their parent tells of each start. A new conversation is then given to a parent only if no other could be meant.
"""

import time
from collections.abc import Iterable

from house_lsp.gate.house import House
from house_lsp.gate.sessions.conversations import short_digest
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.mark_kinds import STARTED_SUBAGENTS, SUBAGENT_CONVERSATIONS, StartedSubagent

_EXPECTED_SECONDS = 3600  # the end of a subagent isn't always told
_MOST_CONVERSATIONS = 200


def note_start(house: House, session: str, parent: str, call_id: str, task: str) -> None:
    """The conversation `parent` has started a subagent."""
    started = StartedSubagent(session, parent, short_digest(task.strip()), time.time())
    with transaction(house) as tx:
        for expired in house.marks.all(STARTED_SUBAGENTS).keys() - _expected(house).keys():
            tx.clear_mark(STARTED_SUBAGENTS, expired)
        tx.set_mark(STARTED_SUBAGENTS, call_id, started)


def note_end(house: House, call_id: str) -> None:
    with transaction(house) as tx:
        tx.clear_mark(STARTED_SUBAGENTS, call_id)


def parent_by_task(house: House, prompt: str) -> str:
    """The conversation that gave this prompt to a subagent, or nothing."""
    digest = short_digest(prompt.strip())
    return _only_parent(started for started in _expected(house).values() if started.task == digest)


def parent_by_call(house: House, call_id: str) -> str:
    """The conversation that made this call. With no such call, the only one that has a subagent, or nothing."""
    expected = _expected(house)
    if call_id in expected:
        return expected[call_id].parent
    # One whose parent has stopped may still work in the background, but has more likely ended unannounced.
    at_work = [started for started in expected.values() if house.views.session(started.session).in_leg]
    return _only_parent(at_work or expected.values())


def note_conversation(house: House, session: str, conversation: str) -> None:
    """Remember that one of a session's conversations is a subagent's."""
    with transaction(house) as tx:
        earlier = house.marks.get(SUBAGENT_CONVERSATIONS, session) or []
        tx.set_mark(SUBAGENT_CONVERSATIONS, session, [*earlier, conversation][-_MOST_CONVERSATIONS:])


def is_subagent(house: House, session: str, conversation: str) -> bool:
    return conversation in (house.marks.get(SUBAGENT_CONVERSATIONS, session) or ())


def _expected(house: House) -> dict[str, StartedSubagent]:
    since = time.time() - _EXPECTED_SECONDS
    return {call_id: started for call_id, started in house.marks.all(STARTED_SUBAGENTS).items() if started.at > since}


def _only_parent(candidates: Iterable[StartedSubagent]) -> str:
    parents = {started.session: started.parent for started in candidates}
    return next(iter(parents.values())) if len(parents) == 1 else ""
