"""Which session an outside agent's own conversation is, and what is remembered of a conversation until it has one."""

import hashlib
import os
from collections.abc import Callable
from contextlib import closing

from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import FORK_PROMPTS, SUCCESSOR, HeldPrompt
from house_lsp.ledger.store import Ledger
from house_lsp.ledger.views import Views
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.paths import state_folder


class Conversation(NamedTuple):
    """A conversation as its agent knows it. Several may be one session, as after a fork or a compaction."""

    agent: str
    id: str

    @property
    def name(self) -> str:
        return f"{self.agent} {self.id}"


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32]


def session_of(house: House, conversation: Conversation) -> str | None:
    return house.views.session_of_conversation(*conversation)


def start_session(house: House, conversation: Conversation, on_start: Callable[[], None]) -> str:
    """The conversation's session. If this call starts it, `on_start` runs before any other process can see that."""
    if session := session_of(house, conversation):
        return session
    with transaction(house) as tx:
        session = session_of(house, conversation) or tx.start_session(conversation.agent)
        on_start()
        bind(house, conversation, session)
    return session


def bind(house: House, conversation: Conversation, session: str) -> None:
    """Let a session go on in this conversation."""
    if session_of(house, conversation) != session:
        with transaction(house) as tx:
            joined = facts.ConversationJoined(agent=conversation.agent, conversation=conversation.id)
            tx.append(session, facts.CONVERSATION_JOINED, joined)
            tx.clear_mark(SUCCESSOR, session)  # the end of its last conversation wasn't its own


def latest_conversation(house: House, session: str) -> str | None:
    """The id of the conversation in which a session went on last."""
    joined = house.ledger.latest(session, facts.CONVERSATION_JOINED)
    return joined.data["conversation"] if joined else None


def bring_over(house: House, root: str, conversation: Conversation) -> str | None:
    """The conversation's session in the workspace `root`, which may have been removed.

    The prompts that it scheduled there may be sent here, so they are noted here too.
    """
    if not os.path.isdir(state_folder(root)):
        return None
    ledger = Ledger(state_folder(root))
    with closing(ledger.db):
        if not (session := Views(ledger).session_of_conversation(*conversation)):
            return None
        scheduled = _scheduled(ledger, session)
    for digest in sorted(scheduled - _scheduled(house.ledger, session)):
        with transaction(house) as tx:
            tx.append(session, facts.PROMPT_SCHEDULED, facts.PromptScheduled(digest=digest))
    return session


def schedule(house: House, session: str, text: str) -> None:
    """The model wrote a prompt that its host will send later, and that must not pass for the person's."""
    with transaction(house) as tx:
        tx.append(session, facts.PROMPT_SCHEDULED, facts.PromptScheduled(digest=short_digest(text.strip())))


def was_scheduled(house: House, session: str, text: str) -> bool:
    return short_digest(text.strip()) in _scheduled(house.ledger, session)


def held_prompts(house: House, conversation: Conversation) -> list[HeldPrompt] | None:
    """What a fork was told before its host said what it is a fork of. None if it isn't known to be one."""
    return house.marks.get(FORK_PROMPTS, conversation.name)


def hold_prompts(house: House, conversation: Conversation, prompts: list[HeldPrompt]) -> None:
    with transaction(house) as tx:
        tx.set_mark(FORK_PROMPTS, conversation.name, prompts)


def adopt(house: House, conversation: Conversation, join: Callable[[], None]) -> bool:
    """Let `join` give a new conversation its session. False if a call that ran beside this one came first."""
    with transaction(house) as tx:
        if session_of(house, conversation):
            return False
        join()
        tx.clear_mark(FORK_PROMPTS, conversation.name)
    return True


def _scheduled(ledger: Ledger, session: str) -> set[str]:
    return {fact.data["digest"] for fact in ledger.of(session, facts.PROMPT_SCHEDULED)}
