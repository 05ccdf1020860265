"""Cursor's hooks, from its docs. It doesn't enforce `ask`, so a question is held or denied."""

import os
import re
from collections.abc import Sequence

from house_lsp.agents.outside.dialect import (
    HOOK_SECONDS,
    Commands,
    Event,
    Json,
    Origin,
    Reply,
    Write,
    all_but,
    command_of,
    replaced,
    table_at,
    text_at,
)
from house_lsp.platform import shells

NAME, SETTINGS, BLOCKING = "cursor", ".cursor/hooks.json", "preToolUse"
IN_WORKTREE = "file"
PASSES_ON_ERRORS = False
TRACES = ("cursor", "cursor-agent", "~/.cursor")
NEXT = "Open this folder in Cursor, and trust it. Its settings list the hooks that it has loaded."
CAVEAT = "These hooks follow Cursor's docs, and haven't been tested with Cursor itself."

# These write no file of the workspace. A tool that isn't listed is observed.
_HARMLESS = ("Read", "Grep", "Glob", "List", "ReadLints", "SemanticSearch", "WebFetch", "WebSearch", "Task")


def read(payload: Json) -> Event | None:
    # `cwd` may be empty, and a root on Windows has a slash before its drive.
    folder = payload.get("cwd") or next(iter(payload.get("workspace_roots") or ()), None)
    if folder is None:
        return None  # a window with no folder
    common = payload | {"session_id": payload.get("conversation_id"), "cwd": re.sub(r"^/(?=\w:)", "", folder)}
    match name := payload["hook_event_name"]:
        case "beforeSubmitPrompt":
            return Event("prompt", common, text=text_at(payload, "prompt"), settles=True)
        case "preToolUse" | "postToolUse" | "postToolUseFailure" if text_at(payload, "tool_name") not in _HARMLESS:
            return _tool(common, name)
        case "afterAgentResponse":
            return Event("said", common, text=text_at(payload, "text"))
        case "preCompact":
            return Event("compacted", common)
        case "stop" if payload.get("status") == "completed":
            return Event("stop", common)
        case "stop" | "sessionEnd":
            return Event("halt", common, reason="failed" if payload.get("status") == "error" else "interrupted")
    return None


def spell(name: str, reply: Reply) -> list[Json]:
    """Only a denial can show words to the person."""
    match reply.decision:
        case "deny":
            return [{"permission": "deny", "agent_message": reply.told, "user_message": reply.shown or reply.told}]
        case "allow":
            return [{"permission": "allow"}]
        case "block":
            return [{"followup_message": reply.told}]
    if name == "beforeSubmitPrompt":
        return [{"continue": True}]
    return [{"additional_context": reply.told} if reply.told else {}]


def has_dialog(payload: Json) -> bool:
    return False


def say_waiting(payload: Json, line: str) -> None:
    """Its docs give a running hook no way to."""


def origin(event: Event) -> Origin:
    return Origin()


def settings(commands: Commands) -> Json:
    if shells.HOOKS_USE_POWERSHELL:  # where Cursor may put the line after a `|`
        call = shells.powershell_call(commands.words)
        commands = commands._replace(blocking=call, warning=call)
    note = {"command": commands.warning, "timeout": HOOK_SECONDS}
    after = note | {"matcher": all_but(*_HARMLESS)}
    gate = after | {"command": commands.blocking, "failClosed": True}
    turns = {name: [note] for name in ("beforeSubmitPrompt", "afterAgentResponse", "preCompact", "stop", "sessionEnd")}
    return {"version": 1, "hooks": {BLOCKING: [gate], "postToolUse": [after], "postToolUseFailure": [after]} | turns}


def user_settings() -> str:
    return os.path.expanduser(f"~/{SETTINGS}")


def problem(root: str, paths: Sequence[str]) -> str:
    """Its docs name no switch for hooks, and don't say where it records which folders are trusted."""
    return ""


def _tool(payload: Json, name: str) -> Event:
    tool, given = payload["tool_name"], table_at(payload, "tool_input")
    writes = []
    if tool in ("Write", "StrReplace", "Delete"):
        path = text_at(given, "path" if "path" in given else "file_path")
        # Cursor sends small edits as whole bodies too, so none is taken for a rewrite.
        writes = [Write(path, None if tool == "Delete" else lambda text: _body(given, text))]
    exited_badly = tool == "Shell" and re.search(r'(?<!\\)"exitCode":\s*[1-9]', str(payload.get("tool_output")))
    return Event(
        "before" if name == BLOCKING else "after",
        payload,
        call=str(payload.get("tool_use_id") or tool),
        text=command_of(payload),
        writes=writes,
        failed=name == "postToolUseFailure" or bool(exited_badly),
        hears=name != BLOCKING,
    )


def _body(given: Json, text: str | None) -> str:
    if "old_string" in given:
        return replaced(text, given["old_string"], given["new_string"], every=bool(given.get("replace_all")))
    return str(given["content"])
