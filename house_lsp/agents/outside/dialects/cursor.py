"""Cursor's hooks, from its docs. It doesn't enforce `ask`, so a question is held or denied."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from house_lsp.agents.outside.dialect import (
    HOOK_SECONDS,
    ConversationOrigin,
    HookCommands,
    JsonObject,
    object_at,
    text_at,
)
from house_lsp.agents.outside.dialects.common import (
    all_but,
    call_id_of,
    command_of,
    replace_exactly,
)
from house_lsp.agents.outside.events import (
    AfterTool,
    BeforeTool,
    Compacted,
    Event,
    EventSource,
    FileWrite,
    HookReply,
    MessageEnded,
    PromptSubmitted,
    ToolAction,
    TurnAnswered,
    TurnHalted,
    WriteFiles,
)
from house_lsp.platform import shells

NAME = "cursor"
SETTINGS = ".cursor/hooks.json"
BEFORE_TOOL = "preToolUse"
IN_WORKTREE = "file"
PASSES_ON_ERRORS = False
TRACES = ("cursor", "cursor-agent", "~/.cursor")
NEXT = "Open this folder in Cursor, and trust it. Its settings list the hooks that it has loaded."
CAVEAT = "These hooks follow Cursor's docs, and haven't been tested with Cursor itself."

# These write no file of the workspace. A tool that isn't listed is observed.
_READ_ONLY = ("Read", "Grep", "Glob", "List", "ReadLints", "SemanticSearch", "WebFetch", "WebSearch", "Task")


def read_event(payload: JsonObject) -> Event | None:
    if not payload.get("cwd") and not payload.get("workspace_roots"):
        return None  # a window with no folder
    match name := payload["hook_event_name"]:
        case "beforeSubmitPrompt":
            return PromptSubmitted(text_at(payload, "prompt"))
        case "preToolUse" | "postToolUse" | "postToolUseFailure" if text_at(payload, "tool_name") not in _READ_ONLY:
            return _tool_event(payload, name)
        case "afterAgentResponse":
            return MessageEnded(text_at(payload, "text"))
        case "preCompact":
            return Compacted()
        case "stop" if payload.get("status") == "completed":
            return TurnAnswered()
        case "stop" | "sessionEnd":
            return TurnHalted("failed" if payload.get("status") == "error" else "interrupted")
    return None


def read_source(payload: JsonObject) -> EventSource:
    # `cwd` may be empty, and a root on Windows has a slash before its drive.
    folder = payload.get("cwd") or payload["workspace_roots"][0]
    return EventSource(text_at(payload, "conversation_id"), re.sub(r"^/(?=\w:)", "", folder))


def format_reply(event_name: str, reply: HookReply) -> list[JsonObject]:
    """Only a denial can show words to the person."""
    match reply.decision:
        case "deny":
            return [
                {
                    "permission": "deny",
                    "agent_message": reply.to_model,
                    "user_message": reply.to_person or reply.to_model,
                }
            ]
        case "allow":
            return [{"permission": "allow"}]
        case "block":
            return [{"followup_message": reply.to_model}]
    if event_name == "beforeSubmitPrompt":
        return [{"continue": True}]
    return [{"additional_context": reply.to_model} if reply.to_model else {}]


def has_dialog(payload: JsonObject) -> bool:
    return False


def say_waiting(payload: JsonObject, line: str) -> None:
    """Its docs give a running hook no way to."""


def origin(source: EventSource, event: Event) -> ConversationOrigin:
    return ConversationOrigin()


def settings(commands: HookCommands) -> JsonObject:
    if shells.HOOKS_USE_POWERSHELL:  # where Cursor may put the line after a `|`
        call = shells.powershell_call(commands.words)
        commands = commands._replace(blocking=call, warning=call)
    note = {"command": commands.warning, "timeout": HOOK_SECONDS}
    after = note | {"matcher": all_but(*_READ_ONLY)}
    gate = after | {"command": commands.blocking, "failClosed": True}
    turns = {name: [note] for name in ("beforeSubmitPrompt", "afterAgentResponse", "preCompact", "stop", "sessionEnd")}
    return {"version": 1, "hooks": {BEFORE_TOOL: [gate], "postToolUse": [after], "postToolUseFailure": [after]} | turns}


def user_settings() -> str:
    return os.path.expanduser(f"~/{SETTINGS}")


def problem(root: str, paths: Sequence[str]) -> str:
    """Its docs name no switch for hooks, and don't say where it records which folders are trusted."""
    return ""


def _tool_event(payload: JsonObject, event_name: str) -> Event:
    if event_name == BEFORE_TOOL:
        return BeforeTool(call_id_of(payload), _action(payload))
    output = _shell_output(payload)
    return AfterTool(
        call_id_of(payload),
        _action(payload),
        failed=event_name == "postToolUseFailure" or bool(output.get("exitCode")),
        in_background=output.get("shell_id") is not None,
        reaches_model=True,
    )


def _action(payload: JsonObject) -> ToolAction:
    tool, given = payload["tool_name"], object_at(payload, "tool_input")
    if tool not in ("Write", "StrReplace", "Delete"):
        return command_of(payload)
    path = text_at(given, "path" if "path" in given else "file_path")
    # Cursor sends small edits as whole bodies too, so none is taken for a rewrite.
    return WriteFiles([FileWrite(path, None if tool == "Delete" else partial(_body, given))])


def _shell_output(payload: JsonObject) -> JsonObject:
    """What a command returned, which comes as JSON inside a string."""
    with suppress(ValueError):
        if payload["tool_name"] == "Shell" and isinstance(output := json.loads(str(payload.get("tool_output"))), dict):
            return output
    return {}


def _body(given: JsonObject, text: str | None) -> str:
    if "old_string" in given:
        return replace_exactly(text, given["old_string"], given["new_string"], every=bool(given.get("replace_all")))
    return str(given["content"])
