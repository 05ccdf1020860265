"""Which session an outside agent's own conversation is, and what is remembered of it until then."""

import hashlib
import os
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.ledger.marks import Mark, Marks
from house_lsp.ledger.store import Ledger
from house_lsp.workspace.paths import state_folder


class Prompt(NamedTuple):
    text: str
    expansion: str = ""


class Conversation(NamedTuple):
    agent: str
    id: str

    @property
    def name(self) -> str:
        return f"{self.agent} {self.id}"


_SESSION = Mark[str]("conversation")
_LATEST = Mark[str]("latest-conversation")  # by session
_SCHEDULED = Mark[bool]("scheduled")  # prompts that the model wrote, by session and digest
_HELD = Mark("fork-prompts", lambda prompts: [Prompt(*prompt) for prompt in prompts])


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32]


def session_of(house: House, conversation: Conversation) -> str | None:
    return _SESSION.get(house.marks, conversation.name)


def start(house: House, conversation: Conversation, bound: Callable[[], None]) -> str:
    """The conversation's session. If this call starts it, `bound` runs before any other process can see that."""
    if session := session_of(house, conversation):
        return session
    with house.transaction():
        session = session_of(house, conversation) or sessions.start(house, conversation.agent)
        bound()
        bind(house, conversation, session)
    return session


def bind(house: House, conversation: Conversation, session: str) -> None:
    if session_of(house, conversation) != session:
        _SESSION.set(house.marks, conversation.name, session)
        _LATEST.set(house.marks, session, conversation.id)


def latest(house: House, session: str) -> str | None:
    """The id of the conversation in which a session went on last."""
    return _LATEST.get(house.marks, session)


def bring_over(house: House, root: str, conversation: Conversation) -> str | None:
    """The session in another workspace, which may have been removed. What it scheduled there may be sent here."""
    if not os.path.isdir(state_folder(root)):
        return None
    with closing(Ledger(state_folder(root)).db) as db:
        session = _SESSION.get(Marks(db), conversation.name)
        scheduled = [name for name in _SCHEDULED.all(Marks(db)) if name.startswith(f"{session} ")]
    for name in scheduled:
        _SCHEDULED.set(house.marks, name, True)
    return session


def schedule(house: House, session: str, text: str) -> None:
    """The model wrote a prompt that its host will send later."""
    _SCHEDULED.set(house.marks, f"{session} {digest(text.strip())}", True)


def was_scheduled(house: House, session: str, text: str) -> bool:
    return bool(_SCHEDULED.get(house.marks, f"{session} {digest(text.strip())}"))


def held_prompts(house: House, conversation: Conversation) -> list[Prompt] | None:
    """What a fork was told before its host said what it is a fork of. None if it isn't known to be one."""
    return _HELD.get(house.marks, conversation.name)


def hold_prompts(house: House, conversation: Conversation, prompts: list[Prompt]) -> None:
    _HELD.set(house.marks, conversation.name, prompts)


def adopt(house: House, conversation: Conversation, join: Callable[[], None]) -> bool:
    """Let `join` give a new conversation its session. False if a call that ran beside this one came first."""
    with house.transaction():
        if session_of(house, conversation):
            return False
        join()
        _HELD.clear(house.marks, conversation.name)
    return True
