"""Prompts that never reached the record: one that couldn't be written, and those that fired no hook.

Such a prompt may hold a ban, so the agent must not work on under the earlier ones. What is noted here is in small
files beside the conversation's pointer, since it must not depend on a ledger that can be written.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from house_lsp.agents.outside.events import EventSource, PromptSubmitted
from house_lsp.agents.outside.flow import conversations
from house_lsp.agents.outside.flow.incoming import Incoming
from house_lsp.platform import locks

_POLL_SECONDS = 0.02


def is_from_person(incoming: Incoming) -> bool:
    from house_lsp.agents.outside.flow.prompts import persons_words  # only a failure asks

    event = incoming.event
    return isinstance(event, PromptSubmitted) and not incoming.source.subagent and bool(persons_words(event.text))


def note_unrecorded(agent: str, source: EventSource) -> None:
    """Note that the latest prompt couldn't be recorded. The note is an empty file, which even a full disk takes."""
    with suppress(OSError):
        _append(_note_path(agent, source), b"")


def is_unrecorded(agent: str, source: EventSource) -> bool:
    return os.path.exists(_note_path(agent, source))


def note_recorded(agent: str, source: EventSource) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_note_path(agent, source))


def count_handled(agent: str, source: EventSource) -> None:
    """Count a prompt, as one byte, so that it isn't read again from the transcript."""
    if source.read_prompts:
        _append(_count_path(agent, source), b".")


def catch_up_with_transcript(agent: str, source: EventSource, handle_prompt: Callable[[str], object]) -> None:
    """Handle the conversation's latest prompts, if no hook has brought them. `handle_prompt` counts each."""
    if not source.read_prompts or len(prompts := source.read_prompts()) <= _handled(agent, source):
        return
    # Tools may run side by side. One hook records the prompts, and the others wait until it has.
    lock_path = conversations.file_beside_pointer(agent, source.conversation, "lock")
    os.makedirs(os.path.dirname(lock_path), mode=0o700, exist_ok=True)
    while (lock := locks.take(lock_path)) is None:
        time.sleep(_POLL_SECONDS)
    try:
        for prompt in prompts[_handled(agent, source) :]:
            handle_prompt(prompt)
    finally:
        locks.release(lock_path, lock)


def _handled(agent: str, source: EventSource) -> int:
    path = _count_path(agent, source)
    return os.path.getsize(path) if os.path.exists(path) else 0


def _note_path(agent: str, source: EventSource) -> str:
    return conversations.file_beside_pointer(agent, source.conversation, "unrecorded")


def _count_path(agent: str, source: EventSource) -> str:
    return conversations.file_beside_pointer(agent, source.conversation, "prompts")


def _append(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with open(path, "ab") as file:
        file.write(data)
