"""The hooks of VS Code's own agent, from its docs. It ignores matchers, so every tool's call comes here."""

import os
from collections.abc import Sequence
from functools import partial

from house_lsp.agents.outside.dialect import (
    HOOK_SECONDS,
    Commands,
    Event,
    Json,
    Origin,
    Reply,
    Write,
    command_of,
    plain_patch,
    replaced,
    spell_as_claude,
    table_at,
    text_at,
)
from house_lsp.errors import CallError

NAME, SETTINGS, BLOCKING = "vscode", ".github/hooks/house-vscode.json", "PreToolUse"
IN_WORKTREE = "file"
PASSES_ON_ERRORS = True
TRACES = ("code", "code-insiders")
NEXT = "Open this folder in VS Code, and trust it. The Output view lists the hooks that its agent runs."
CAVEAT = "These hooks follow VS Code's docs, and haven't been tested with VS Code's agent itself."

# These write no file of the workspace. A tool that isn't listed is observed. A subagent's calls have their own hooks.
_HARMLESS = (
    *("read_file", "list_dir", "file_search", "grep_search", "semantic_search", "search_workspace_symbols"),
    *("list_code_usages", "get_errors", "get_changed_files", "view_image", "fetch_webpage", "github_repo"),
    *("manage_todo_list", "runSubagent", "terminal_selection", "terminal_last_command", "test_search"),
)


def read(payload: Json) -> Event | None:
    common = {"session_id": payload.get("sessionId"), "cwd": os.getcwd()} | payload
    match name := payload["hook_event_name"]:
        case "UserPromptSubmit":
            return Event("prompt", common, text=text_at(payload, "prompt"), settles=True)
        case "PreToolUse" | "PostToolUse" if (tool := text_at(payload, "tool_name")) not in _HARMLESS:
            given = table_at(payload, "tool_input")
            return Event(
                "before" if name == BLOCKING else "after",
                common,
                call=str(payload.get("tool_use_id") or tool),
                text=command_of(payload),
                writes=_writes(tool, given),
                patch=plain_patch(text_at(given, "input")) if tool == "apply_patch" else None,
                hears=name != BLOCKING,
            )
        case "PreCompact":
            return Event("compacted", common)
        case "Stop":
            return Event("stop", common, alone=True)
    return None


def spell(name: str, reply: Reply) -> list[Json]:
    if reply.decision == "block":
        return [{"hookSpecificOutput": {"hookEventName": name, "decision": "block", "reason": reply.told}}]
    return [spell_as_claude(name, reply)]


def has_dialog(payload: Json) -> bool:
    return True


def say_waiting(payload: Json, line: str) -> None:
    """Its docs give a running hook no way to."""


def origin(event: Event) -> Origin:
    return Origin()


def settings(commands: Commands) -> Json:
    """Copilot CLI reads this file too, and the two have different words for the time limit."""
    note = {"type": "command", "command": commands.warning, "timeout": HOOK_SECONDS, "timeoutSec": HOOK_SECONDS}
    others = {name: [note] for name in ("PostToolUse", "UserPromptSubmit", "PreCompact", "Stop")}
    return {"version": 1, "hooks": {BLOCKING: [note | {"command": commands.blocking}]} | others}


def user_settings() -> str:
    return os.path.expanduser("~/.copilot/hooks/house-vscode.json")


def problem(root: str, paths: Sequence[str]) -> str:
    from house_lsp.agents.outside.setup.settings import read
    from house_lsp.errors import UsageError

    try:
        chosen = read(path := f"{root}/.vscode/settings.json")
    except UsageError:  # VS Code allows more than JSON does, such as a last comma
        return ""
    if chosen.get("chat.useHooks") is False:
        return f"its hooks are off: {path} sets chat.useHooks to false. Remove that line."
    if user_settings() not in paths and table_at(chosen, "chat.hookFilesLocations").get(".github/hooks") is False:
        return f"its hooks are off: {path} turns off .github/hooks in chat.hookFilesLocations. Remove that line."
    return ""


def _writes(tool: str, given: Json) -> list[Write]:
    match tool:
        case "create_file":
            return [Write(text_at(given, "filePath"), lambda _: given["content"], whole=True)]
        case "replace_string_in_file" | "multi_replace_string_in_file":
            by_path: dict[str, list[Json]] = {}
            for edit in given.get("replacements") or [given]:
                by_path.setdefault(os.path.normpath(text_at(edit, "filePath")), []).append(edit)
            return [Write(path, partial(_edited, edits)) for path, edits in by_path.items()]
        case "insert_edit_into_file" | "edit_notebook_file":
            return [Write(text_at(given, "filePath"), _unknown)]
        case "editFiles":
            return [Write(str(path), _unknown) for path in dict.fromkeys(given.get("files") or ())]
    return []


def _edited(edits: list[Json], text: str | None) -> str:
    for edit in edits:
        text = replaced(text, edit["oldString"], edit["newString"])
    return text or ""


def _unknown(text: str | None) -> str:
    raise CallError("Only VS Code knows what this call leaves.")
