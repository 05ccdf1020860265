"""Which houses, and which session, an agent's own conversation belongs to."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from house_lsp.agents.outside.dialect import Dialect, Event, Json
from house_lsp.agents.outside.flow import claims
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions import conversations
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions.conversations import Conversation
from house_lsp.ledger.mark_kinds import HeldPrompt
from house_lsp.platform import files, slashed
from house_lsp.workspace.git.dot_git import has_dot_git
from house_lsp.workspace.paths import config_folder, find_root, holder, in_every_worktree, state_home


def roots_of(agent: str, conversation: str) -> list[str]:
    """The workspace of its latest prompt, which has all its requests, and then those that it has worked in since."""
    return _roots_in(_pointer(agent, conversation))


def every_root() -> set[str]:
    return {root for pointer in _pointers() for root in _roots_in(pointer)}


def forget_all() -> None:
    claims.forget_all()
    for pointer in _pointers():
        os.unlink(pointer)
    with suppress(OSError):
        os.rmdir(_folder())


def is_in_project(agent: str, event: Event) -> bool:
    """A home folder that git keeps is no project, unless it has a house.toml."""
    if roots_of(agent, event.conversation) or config_folder(root := find_root(event.cwd)):
        return True
    return has_dot_git(root) and root != slashed.realpath(os.path.expanduser("~"))


def places(event: Event, roots: Sequence[str]) -> list[str]:
    """The workspaces that an event is about. A conversation leaves its first only for another worktree."""
    home = next(filter(os.path.isdir, roots), None) or find_root(event.cwd)
    if len(trees := in_every_worktree(home)) == 1:
        return [home]
    here = holder(trees, os.path.realpath(event.cwd)) or home
    if path := _first_path(event):
        return [holder(trees, os.path.realpath(os.path.join(event.cwd, path))) or here]
    if event.kind != "before" or re.search(r"\bworktree +(?:remove|move)\b", event.text):
        return [here]
    words = set(re.findall(r"""[^\s;&|()<>='"`]+""", event.text))
    reached = (holder(trees, os.path.normpath(os.path.join(event.cwd, os.path.expanduser(word)))) for word in words)
    return [here, *sorted({root for root in reached if root and root != here})]


def session_of(house: House, agent: str, conversation: str) -> str:
    """The conversation's session, which its first event starts."""
    return conversations.start_session(
        house, Conversation(agent, conversation), lambda: set_roots(agent, conversation, [house.root])
    )


def is_driven(agent: str, conversation: str, roots: Sequence[str]) -> bool:
    """Whether a `house run` of this conversation is alive."""
    if not roots or not os.path.isdir(roots[0]):
        return False
    with House(roots[0]) as house:
        session = conversations.session_of(house, Conversation(agent, conversation))
        state = queries.session(house, session) if session else None
        return bool(state and state.driven and sessions.is_live(house, state))


def bind(house: House, agent: str, conversation: str, session: str) -> None:
    set_roots(agent, conversation, [house.root])
    conversations.bind(house, Conversation(agent, conversation), session)


def follow(house: House, agent: str, event: Event, roots: Sequence[str], parent: str = "") -> None:
    """Let the session of a conversation, or that of its parent, go on in this house. `roots` are that one's."""
    from house_lsp.gate.sessions.worktrees import carry

    if not (session := conversations.bring_over(house, roots[0], Conversation(agent, parent or event.conversation))):
        return
    if roots[0] != house.root:
        carry(house, session, agent, roots[0], at_work=event.kind not in ("prompt", "halt"))
    conversations.bind(house, Conversation(agent, event.conversation), session)
    if parent or not os.path.isdir(roots[0]):
        set_roots(agent, event.conversation, [house.root, *([] if parent else roots[1:])])
    elif house.root not in roots:
        # Subagents may arrive in several worktrees at once.
        with open(_pointer(agent, event.conversation), "ab") as file:
            file.write(b"\0" + os.fsencode(house.root))


def arrive(house: House, dialect: Dialect, payload: Json, event: Event) -> list[Event]:
    """At a conversation's first events, join its parent's session. Returns those that can be handled now, in order.

    A host may say that it has forked before it says from what. The prompts in between are held until it has.
    """
    conversation = conversations.Conversation(dialect.NAME, event.conversation)
    held = conversations.held_prompts(house, conversation)
    if event.kind == "halt" and not held:
        return []  # the agent was opened and closed again
    origin = dialect.origin(event)
    if not origin.parent and (event.kind == "forked" or (event.kind == "prompt" and held is not None)):
        prompts = [HeldPrompt(event.text, event.expansion)] if event.kind == "prompt" else []
        conversations.hold_prompts(house, conversation, [*(held or ()), *prompts])
        return []
    earlier = [Event("prompt", payload, text=text, expansion=body, actor="") for text, body in held or ()]
    earlier += [Event("prompt", payload, text=origin.request, actor="")] if origin.request else []

    def join() -> None:
        if origin.parent and (roots := roots_of(dialect.NAME, origin.parent)):
            follow(house, dialect.NAME, (earlier or [event])[0], roots, origin.parent)
        session_of(house, dialect.NAME, event.conversation)

    return [*earlier, event] if conversations.adopt(house, conversation, join) else [event]


def set_roots(agent: str, conversation: str, roots: Sequence[str]) -> None:
    pointer = _pointer(agent, conversation)
    os.makedirs(os.path.dirname(pointer), mode=0o700, exist_ok=True)
    with open(draft := f"{pointer}.{os.getpid()}", "wb") as file:
        file.write(os.fsencode("\0".join(roots)))
    files.replace(draft, pointer)


def _first_path(event: Event) -> str:
    if event.writes:
        return event.writes[0].path.replace("\0", "")
    found = re.search(r"(?m)^\s*\*\*\* \w+ File: ([^\0\r\n]+)", event.patch) if event.patch else None
    return found[1] if found else ""


def _roots_in(pointer: str) -> list[str]:
    try:
        with open(pointer, "rb") as file:
            return list(dict.fromkeys(os.fsdecode(file.read()).split("\0")))
    except FileNotFoundError:
        return []


def _pointer(agent: str, conversation: str) -> str:
    return os.path.join(_folder(), conversations.short_digest(Conversation(agent, conversation).name))


def _pointers() -> list[str]:
    names = os.listdir(_folder()) if os.path.isdir(_folder()) else []
    return [os.path.join(_folder(), name) for name in names if re.fullmatch(r"[0-9a-f]{32}(?:\.\d+)?", name)]


def _folder() -> str:
    return os.path.join(state_home(), "conversations")
