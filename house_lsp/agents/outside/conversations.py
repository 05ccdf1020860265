"""Which house, and which of its sessions, an agent's own conversation belongs to."""

import hashlib
import os

from house_lsp.gate import sessions
from house_lsp.gate.house import House
from house_lsp.workspace.paths import find_root, state_home

_SESSION = "conversation"
_LATEST = "latest-conversation"


def root_of(agent: str, conversation: str, cwd: str) -> str:
    """The house of the conversation's first event, wherever the agent has gone since."""
    try:
        with open(_pointer(agent, conversation), "rb") as file:
            root = os.fsdecode(file.read())
    except FileNotFoundError:
        root = ""
    return root if os.path.isdir(root) else find_root(cwd)


def session_of(house: House, agent: str, conversation: str) -> str:
    """The conversation's session, which its first event starts."""
    if session := known_session(house, agent, conversation):
        return session
    with house.transaction():
        session = known_session(house, agent, conversation) or sessions.start(house, agent)
        bind(house, agent, conversation, session)
    return session


def known_session(house: House, agent: str, conversation: str) -> str | None:
    session: str | None = house.marks.get(_SESSION, f"{agent} {conversation}")
    return session


def bind(house: House, agent: str, conversation: str, session: str) -> None:
    pointer = _pointer(agent, conversation)
    os.makedirs(os.path.dirname(pointer), mode=0o700, exist_ok=True)
    with open(draft := f"{pointer}.{os.getpid()}", "wb") as file:
        file.write(os.fsencode(house.root))
    os.replace(draft, pointer)
    house.marks.set(_SESSION, f"{agent} {conversation}", session)
    house.marks.set(_LATEST, session, conversation)


def latest(house: House, session: str) -> str | None:
    conversation: str | None = house.marks.get(_LATEST, session)
    return conversation


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32]


def _pointer(agent: str, conversation: str) -> str:
    return os.path.join(state_home(), "conversations", digest(f"{agent} {conversation}"))
