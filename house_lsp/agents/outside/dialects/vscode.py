"""The hooks of VS Code's own agent. It ignores matchers, so every tool's call comes here."""

import os
import re
from collections.abc import Sequence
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
    call_id_of,
    command_of,
    lenient_patch,
    replace_exactly,
    reply_as_claude,
    usual_source,
    whole_plan,
)
from house_lsp.agents.outside.events import (
    AfterTool,
    ApplyPatch,
    BeforeTool,
    Compacted,
    Event,
    EventSource,
    FileWrite,
    HookReply,
    PromptComposed,
    PromptSubmitted,
    ToolAction,
    TurnAnswered,
    WriteFiles,
)
from house_lsp.errors import CallError
from house_lsp.platform import slashed

NAME = "vscode"
SETTINGS = ".github/hooks/house-vscode.json"
BEFORE_TOOL = "PreToolUse"
ON_PROMPT = "UserPromptSubmit"
IN_WORKTREE = "file"
PASSES_ON_ERRORS = True
TRACES = ("code", "code-insiders")
NEXT = "Open this folder in VS Code, and trust it. The Output view lists the hooks that its agent runs."
CAVEAT = (
    "These hooks follow the source of VS Code's chat extension, but haven't been tested with VS Code's agent itself."
)

# These write no file of the workspace. A tool that isn't listed is observed. A subagent's calls have their own hooks.
_READ_ONLY = (
    *("read_file", "list_dir", "file_search", "grep_search", "semantic_search", "search_workspace_symbols"),
    *("list_code_usages", "get_errors", "get_changed_files", "view_image", "fetch_webpage", "github_repo"),
    *("manage_todo_list", "runSubagent", "terminal_selection", "terminal_last_command", "test_search"),
)
_PATH_IN_PATCH = r"(?m)^(\*\*\* (?:\w+ File|Move to): )([^\r\n]+)"


def read_event(payload: JsonObject) -> Event | None:
    match payload["hook_event_name"]:
        case "UserPromptSubmit":
            return PromptSubmitted(text_at(payload, "prompt"))
        # A subagent's task will arrive as a prompt, with nothing to tell it from the person's.
        case "PreToolUse" if payload.get("tool_name") == "runSubagent":
            return PromptComposed(text_at(payload.get("tool_input"), "prompt"))
        case "PostToolUse" if payload.get("tool_name") == "manage_todo_list":
            return whole_plan(payload, "todoList", "title")
        case "PreToolUse" | "PostToolUse" if text_at(payload, "tool_name") in _READ_ONLY:
            return None
        case "PreToolUse":
            return BeforeTool(call_id_of(payload), _action(payload))
        case "PostToolUse":
            in_background = bool(object_at(payload, "tool_input").get("isBackground"))
            return AfterTool(
                call_id_of(payload), _action(payload), in_background=in_background, saves_late=True, reaches_model=True
            )
        case "PreCompact":
            return Compacted()
        case "Stop":
            return TurnAnswered(subagents_ended=True)
    return None


def read_source(payload: JsonObject) -> EventSource:
    """Each folder of the window runs its own hooks for every event, and a payload names only that one."""
    source = usual_source({"session_id": payload.get("sessionId"), "cwd": os.getcwd()} | payload)
    return source._replace(folders=[source.cwd], has_unlisted_folders=True)


def format_reply(event_name: str, reply: HookReply) -> list[JsonObject]:
    if reply.decision == "block":
        return [{"hookSpecificOutput": {"hookEventName": event_name, "decision": "block", "reason": reply.to_model}}]
    return [reply_as_claude(event_name, reply)]


def has_dialog(payload: JsonObject) -> bool:
    return True


def say_waiting(payload: JsonObject, line: str) -> None:
    """A running hook has no way to."""


def origin(source: EventSource, event: Event) -> ConversationOrigin:
    return ConversationOrigin()


def settings(commands: HookCommands) -> JsonObject:
    """Copilot CLI reads this file too, and the two have different words for the time limit."""
    note = {"type": "command", "command": commands.warning, "timeout": HOOK_SECONDS, "timeoutSec": HOOK_SECONDS}
    others = {name: [note] for name in ("PostToolUse", "UserPromptSubmit", "PreCompact", "Stop")}
    return {"version": 1, "hooks": {BEFORE_TOOL: [note | {"command": commands.blocking}]} | others}


def user_settings() -> str:
    return os.path.expanduser("~/.copilot/hooks/house-vscode.json")


def problem(root: str, paths: Sequence[str]) -> str:
    from house_lsp.agents.outside.setup.settings import read_json
    from house_lsp.errors import UsageError

    try:
        chosen = read_json(path := f"{root}/.vscode/settings.json")
    except UsageError:  # VS Code allows more than JSON does, such as a last comma
        return ""
    if chosen.get("chat.useHooks") is False:
        return f"its hooks are off: {path} sets chat.useHooks to false. Remove that line."
    if user_settings() not in paths and object_at(chosen, "chat.hookFilesLocations").get(".github/hooks") is False:
        return f"its hooks are off: {path} turns off .github/hooks in chat.hookFilesLocations. Remove that line."
    return ""


def _action(payload: JsonObject) -> ToolAction:
    tool, given = payload["tool_name"], object_at(payload, "tool_input")
    if tool == "apply_patch":
        patch = lenient_patch(text_at(given, "input")).patch
        return ApplyPatch(re.sub(_PATH_IN_PATCH, lambda line: line[1] + (_path_of(line[2]) or line[2]), patch))
    writes = [write for write in _writes(tool, given) if write.path]
    return WriteFiles(writes) if writes else command_of(payload)


def _writes(tool: str, given: JsonObject) -> list[FileWrite]:
    match tool:
        case "create_file":
            return [FileWrite(_path_of(text_at(given, "filePath")), lambda _: given["content"], whole=True)]
        case "replace_string_in_file" | "multi_replace_string_in_file":
            by_path: dict[str, list[JsonObject]] = {}
            for edit in given.get("replacements") or [given]:
                by_path.setdefault(_path_of(text_at(edit, "filePath")), []).append(edit)
            return [FileWrite(path, partial(_edited, edits)) for path, edits in by_path.items()]
        case "insert_edit_into_file" | "edit_notebook_file":
            return [FileWrite(_path_of(text_at(given, "filePath")), _unknown)]
        case "editFiles":
            return [FileWrite(_path_of(str(path)), _unknown) for path in dict.fromkeys(given.get("files") or ())]
    return []


def _path_of(given: str) -> str:
    """The file that VS Code takes a path or a URI to mean. Empty for what is no file, such as `untitled:1`."""
    if not re.match(r"[A-Za-z][\w+.-]+:\S", given):
        return os.path.normpath(given)
    from urllib.parse import unquote, urlsplit  # models seldom give a URI

    scheme, host, path, *_ = urlsplit(given)
    if scheme not in ("file", "vscode-remote"):
        return ""
    # In a remote window the hook runs on the remote machine.
    return os.path.normpath(slashed.of_uri(host if scheme == "file" else "", unquote(path)))


def _edited(edits: list[JsonObject], text: str | None) -> str:
    for edit in edits:
        text = replace_exactly(text, edit["oldString"], edit["newString"])
    return text or ""


def _unknown(text: str | None) -> str:
    raise CallError("Only VS Code knows what this call leaves.")
