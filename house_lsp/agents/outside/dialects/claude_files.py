"""What Claude Code's payloads leave out and its files hold: a conversation's origin, a command's body, a no."""

import json
import os
import re
import time
from contextlib import suppress

from house_lsp import limits
from house_lsp.agents.outside.dialect import (
    ConversationOrigin,
    object_at,
)
from house_lsp.agents.outside.dialects.common import (
    home_folder,
)

_WRITE_SECONDS = 3
_ORIGIN_KEYS = (b'"requestSessionId"', b'"forkedFrom"', b'"planContent"')


def origin(transcript: str, conversation: str, *, wait: bool) -> ConversationOrigin:
    """Where a conversation came from. A transcript is written a little late, so this can `wait` for it."""
    deadline = time.monotonic() + _WRITE_SECONDS
    while not (found := _read_origin(transcript, conversation)).parent and wait and time.monotonic() < deadline:
        time.sleep(0.05)
    return found


def command_body(prompt: str, cwd: str) -> str:
    """What a slash command or a skill of the person's says, without its front matter and its shell lines."""
    if not (typed := re.match(r"/([\w-]+(?::[\w-]+)*)(?:\s|$)", prompt)):
        return ""
    folders = [home_folder("CLAUDE_CONFIG_DIR", "~/.claude")]
    folder, last = os.environ.get("CLAUDE_PROJECT_DIR") or cwd, ""
    while folder != last:
        folders.append(os.path.join(folder, ".claude"))
        folder, last = os.path.dirname(folder), folder
    for name in (f"skills/{typed[1]}/SKILL.md", f"commands/{typed[1].replace(':', '/')}.md"):
        for path in filter(os.path.isfile, (os.path.join(folder, name) for folder in folders)):
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                body = re.sub(r"(?s)\A---\n.*?\n---\n|!`[^`]*`", "", file.read(limits.REQUEST_BYTES // 8))
            return body.replace("$ARGUMENTS", prompt[typed.end() :].strip()).strip()
    return ""


def was_declined(transcript: str, call: str) -> bool:
    """Whether the person said no to a call in the dialog. No hook tells that from an interrupted command."""
    if call and os.path.isfile(transcript):
        with suppress(OSError), open(transcript, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - 4 * limits.MIB))
            # Quotes inside a JSON string are escaped, so no tool's output can pass for these.
            signs = f'"tool_use_id":"{call}"'.encode(errors="replace"), b'"toolDenialBeforeRun":true'
            return any(all(sign in line for sign in signs) for line in file)
    return False


def _read_origin(transcript: str, conversation: str) -> ConversationOrigin:
    """The last origin in a transcript, since a fork's repeats those of all its ancestors."""
    found = ConversationOrigin()
    with suppress(OSError, ValueError), open(transcript, "rb") as file:
        for entry in (json.loads(line) for line in file if any(key in line for key in _ORIGIN_KEYS)):
            parent = object_at(entry, "forkedFrom").get("sessionId") or entry.get("requestSessionId")
            if parent and parent != conversation:
                found = ConversationOrigin(parent)
            elif "planContent" in entry and not found.parent:
                planner = re.findall(r"([\w-]+)\.jsonl", str(object_at(entry, "message").get("content")))
                plan = f"{entry['planContent']}\n\n{entry.get('planFeedback') or ''}".strip()
                found = ConversationOrigin(next(reversed(planner), ""), plan)
    return found
