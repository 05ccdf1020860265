"""Which houses, and which session, an agent's own conversation belongs to.

A hook must find the house before it can open a ledger. So each conversation has a pointer: a small file in the state
folder that lists its workspaces.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from house_lsp.agents.outside.events import (
    AfterTool,
    BeforeTool,
    Compacted,
    Forked,
    PromptSubmitted,
    SubagentStarted,
    TurnHalted,
)
from house_lsp.agents.outside.flow import claims
from house_lsp.agents.outside.flow.incoming import Incoming
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions import conversations, subagents
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions.conversations import Conversation
from house_lsp.ledger.mark_kinds import HeldPrompt
from house_lsp.platform import files, names
from house_lsp.workspace.identity import former_roots
from house_lsp.workspace.paths import find_root, holder, in_every_worktree, way_to_state_home


def roots_of(agent: str, conversation: str) -> list[str]:
    """A conversation's workspaces: that of its latest prompt, which has all its requests, and those visited since."""
    try:
        with open(_pointer(agent, conversation), "rb") as file:
            return list(dict.fromkeys(os.fsdecode(file.read()).split("\0")))
    except FileNotFoundError:
        return []


def present_roots(incoming: Incoming) -> list[str]:
    """`roots_of` the event's conversation. If that has been resumed in a workspace that was moved, it points there."""
    agent, source = incoming.agent, incoming.source
    roots = roots_of(agent, source.conversation)
    if not roots or holder(roots, names.real(source.cwd)):
        return roots
    if roots[0] not in former_roots(here := find_root(source.cwd)):
        return roots
    with House(here) as house:
        # The conversation may be one of a new project, which has taken the old place.
        if not conversations.session_of(house, Conversation(agent, source.conversation)):
            return roots
    set_roots(agent, source.conversation, [here])
    return [here]


def forget_all() -> None:
    """Delete all that the hooks keep outside the workspaces' own records."""
    from house_lsp.agents.outside.flow import faults  # no hook needs it unless it fails

    claims.forget_all()
    faults.forget_all()
    for pointer in _pointers():
        os.unlink(pointer)
    with suppress(OSError):
        os.rmdir(_folder())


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
    """Let a session go on in a conversation that `house run` is about to start."""
    set_roots(agent, conversation, [house.root])
    conversations.bind(house, Conversation(agent, conversation), session)


def follow(house: House, incoming: Incoming, roots: Sequence[str], parent: str = "") -> None:
    """Let the session of a conversation, or that of its `parent`, go on in this house. `roots` are that one's."""
    from house_lsp.gate.sessions.worktrees import carry  # most conversations stay in one workspace

    agent, conversation = incoming.agent, incoming.source.conversation
    if not (session := conversations.bring_over(house, roots[0], Conversation(agent, parent or conversation))):
        return
    if roots[0] != house.root:
        at_work = not isinstance(incoming.event, PromptSubmitted | TurnHalted)
        is_worktree = not incoming.source.folders or roots[0] in in_every_worktree(house.root)
        carry(house, session, agent, roots[0], at_work=at_work, same_files=is_worktree)
    conversations.bind(house, Conversation(agent, conversation), session)
    if parent:
        set_roots(agent, conversation, [house.root])
    elif not os.path.isdir(roots[0]):
        set_roots(agent, conversation, [house.root, *roots[1:]])
    elif house.root not in roots:
        # Subagents may arrive in several worktrees at once, so this appends.
        with open(_pointer(agent, conversation), "ab") as file:
            file.write(b"\0" + os.fsencode(house.root))


def arrive(house: House, incoming: Incoming) -> list[Incoming]:
    """Give a new conversation its session, which may be its parent's. Returns the events to handle now, in order.

    An agent may say that it has forked before it says from what. The prompts in between are held until it has.
    """
    agent, source, event = incoming.agent, incoming.source, incoming.event
    conversation = Conversation(agent, source.conversation)
    held = conversations.held_prompts(house, conversation)
    if isinstance(event, TurnHalted) and not held:
        return []  # the agent was opened and closed again
    origin = incoming.dialect.origin(source, event)
    if source.may_be_subagent and not origin.parent:
        origin = origin._replace(parent=_likely_parent(house, incoming))
    if not origin.parent and isinstance(event, Forked):
        conversations.hold_prompts(house, conversation, held or [])
        return []
    if not origin.parent and isinstance(event, PromptSubmitted) and held is not None:
        conversations.hold_prompts(house, conversation, [*held, HeldPrompt(event.text, event.expansion)])
        return []
    prompts = [PromptSubmitted(prompt.text, prompt.expansion) for prompt in held or ()]
    if origin.request:
        prompts.append(PromptSubmitted(origin.request))
    from_person = incoming._replace(source=source._replace(subagent=""))
    due = [*(from_person._replace(event=prompt) for prompt in prompts), incoming]

    def join() -> None:
        if origin.parent and (roots := roots_of(agent, origin.parent)):
            follow(house, due[0], roots, origin.parent)
        session = session_of(house, agent, source.conversation)
        if source.may_be_subagent and origin.parent:
            subagents.note_conversation(house, session, source.conversation)

    return due if conversations.adopt(house, conversation, join) else [incoming]


def _likely_parent(house: House, incoming: Incoming) -> str:
    """The conversation that has started this new one as a subagent, or nothing."""
    match incoming.event:
        case PromptSubmitted(text=text):  # a person's words, unless they are a subagent's task
            return subagents.parent_by_task(house, text)
        case BeforeTool() | AfterTool() | SubagentStarted() | Compacted():  # at work, though nobody has prompted it
            return subagents.parent_by_call(house, incoming.source.parent_call_id)
    return ""


def set_roots(agent: str, conversation: str, roots: Sequence[str]) -> None:
    pointer = _pointer(agent, conversation)
    os.makedirs(os.path.dirname(pointer), mode=0o700, exist_ok=True)
    with open(draft := f"{pointer}.{os.getpid()}", "wb") as file:
        file.write(os.fsencode("\0".join(roots)))
    files.replace(draft, pointer)


def file_beside_pointer(agent: str, conversation: str, suffix: str) -> str:
    return f"{_pointer(agent, conversation)}.{suffix}"


def _pointer(agent: str, conversation: str) -> str:
    return os.path.join(_folder(), conversations.short_digest(Conversation(agent, conversation).name))


def _pointers() -> list[str]:
    listed = os.listdir(_folder()) if os.path.isdir(_folder()) else []
    return [os.path.join(_folder(), name) for name in listed if re.fullmatch(r"[0-9a-f]{32}(?:\.\w+)?", name)]


def _folder() -> str:
    return os.path.join(way_to_state_home(), "conversations")
