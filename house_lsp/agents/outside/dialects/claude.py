"""Claude Code's hooks."""

import json
import os
from collections.abc import Sequence
from functools import partial

from house_lsp.agents.outside.dialect import (
    HOOK_SECONDS,
    WAITING,
    Commands,
    Event,
    Json,
    Origin,
    Reply,
    Write,
    all_but,
    command_of,
    group,
    home_folder,
    replaced,
    spell_as_claude,
    table_at,
    text_at,
)
from house_lsp.errors import CallError
from house_lsp.platform import shells

NAME, SETTINGS, BLOCKING = "claude", ".claude/settings.local.json", "PreToolUse"
IN_WORKTREE = "nothing"
PASSES_ON_ERRORS = True
TRACES = ("claude", "~/.claude")
NEXT, CAVEAT = "Start `claude` in this folder, or restart it.", ""

_EDITING = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_MOVING = ("EnterWorktree", "ExitWorktree")  # each worktree is a house of its own, so these change no file of one
_SCHEDULING = ("CronCreate", "ScheduleWakeup")
# These write no file of the workspace. A tool that isn't listed is observed. A subagent's calls have their own hooks.
_HARMLESS = (
    *("Read", "Glob", "Grep", "LSP", "WebFetch", "WebSearch", "ToolSearch", "ListMcpResourcesTool", "ListAgents"),
    *("ReadMcpResourceTool", "TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop"),
    *("Agent", "Task", "SendMessage", "AskUserQuestion", "EnterPlanMode", "CronList", "CronDelete"),
)
_TOOL_EVENTS = (BLOCKING, "PostToolUse", "PostToolUseFailure")


def read(payload: Json) -> Event | None:
    if event := _event(payload):
        event.was_declined = partial(_was_declined, event.transcript)
    return event


def spell(name: str, reply: Reply) -> list[Json]:
    return [spell_as_claude(name, reply)]


def has_dialog(payload: Json) -> bool:
    return _attended() and payload.get("permission_mode") not in ("dontAsk", "bypassPermissions")


def say_waiting(payload: Json, line: str) -> None:
    from house_lsp.platform.processes import agent_process

    if not _attended() and (process := agent_process("claude", pid=_process())):
        process.tell(line)


def origin(event: Event) -> Origin:
    """A plan that clears the context is the one way in which a conversation begins with no prompt."""
    from house_lsp.agents.outside.dialects import claude_files

    is_written = bool(event.transcript) and event.kind not in ("forked", "prompt", "halt")
    return claude_files.origin(event.transcript, event.conversation, wait=is_written)


def settings(commands: Commands) -> Json:
    # On Windows it would choose between Git's bash and PowerShell.
    shell: Json = {"shell": "powershell"} if shells.HOOKS_USE_POWERSHELL else {}
    gate = {"command": commands.blocking, "timeout": HOOK_SECONDS, "onFailure": "block"} | shell
    note = {"command": commands.warning, "timeout": HOOK_SECONDS} | shell
    turns = ("UserPromptSubmit", "PostToolBatch", "SubagentStop", "PostCompact", "Stop", "StopFailure")
    hooks = {
        BLOCKING: [
            group(gate | {"statusMessage": WAITING}, "|".join(_EDITING)),
            group(gate, all_but(*_HARMLESS, *_EDITING, "ExitPlanMode")),
        ],
        "PostToolUse": [group(note, all_but(*_HARMLESS))],
        "PostToolUseFailure": [group(note, all_but(*_HARMLESS))],
        "SessionStart": [group(note, "fork")],
        "Notification": [group(note, "idle_prompt")],
        "SessionEnd": [group(note | {"timeout": 10})],
    }
    return {"hooks": hooks | {name: [group(note)] for name in turns}}


def user_settings() -> str:
    return os.path.join(home_folder("CLAUDE_CONFIG_DIR", "~/.claude"), "settings.json")


def problem(root: str, paths: Sequence[str]) -> str:
    from house_lsp.agents.outside.setup.settings import read

    managed = [
        f"{top}/managed-settings.json" for top in ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
    ]
    for path in managed:
        if read(path).get("allowManagedHooksOnly"):
            return f"its hooks are off: {path} sets allowManagedHooksOnly. Ask whoever manages this machine."
    project = [path for path in paths if path != user_settings()]
    for path in (*managed, f"{root}/{SETTINGS}", *project, f"{root}/.claude/settings.json", user_settings()):
        if (off := read(path).get("disableAllHooks")) is not None:
            return f"its hooks are off: {path} sets disableAllHooks. Remove that line." if off else ""
    return ""


def _event(payload: Json) -> Event | None:
    name = payload["hook_event_name"]
    if name in _TOOL_EVENTS:
        return _tool(payload, name)
    match name:
        case "SessionStart" if payload.get("source") == "fork":
            return Event("forked", payload)
        case "UserPromptSubmit":
            text = text_at(payload, "prompt") if payload.get("source", "user") in ("user", "sdk") else ""
            return Event("prompt", payload, text=text, expansion=_expansion(text, payload), hears=True, settles=True)
        case "PostToolBatch":
            calls = [call | {"tool_use_id": ""} for call in payload.get("tool_calls") or ()]
            return Event("step", payload, results=calls, hears=True, settles=True)
        # The host's own errands, such as a summary, stop as subagents of no type.
        case "SubagentStop" if payload.get("agent_type"):
            return Event("step", payload, settles=True)
        case "PostCompact":
            return Event("compacted", payload)
        case "Stop":
            said = str(payload.get("last_assistant_message") or "")
            return Event("stop", payload, text=said, steps=1, alone=not payload.get("background_tasks"))
        case "StopFailure":
            full = "too long" in str(payload.get("last_assistant_message"))
            return Event("halt", payload, reason="context_budget_exhausted" if full else "failed")
        # No hook fires when a person interrupts a turn, or says no in a dialog.
        case "Notification" if payload.get("notification_type") == "idle_prompt":
            return Event("halt", payload)
        case "SessionEnd":
            return Event("halt", payload, alone=True)
    return None


def _was_declined(transcript: str, call: str) -> bool:
    from house_lsp.agents.outside.dialects.claude_files import was_declined

    return was_declined(transcript, call)


def _attended() -> bool:
    return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"


def _process() -> int:
    return int(pid) if (pid := os.environ.get("CLAUDE_PID", "")).isdecimal() else 0


def _expansion(prompt: str, payload: Json) -> str:
    if not prompt.startswith("/"):
        return ""
    from house_lsp.agents.outside.dialects.claude_files import command_body

    return command_body(prompt, text_at(payload, "cwd"))


def _tool(payload: Json, name: str) -> Event | None:
    tool, given = text_at(payload, "tool_name"), table_at(payload, "tool_input")
    if tool in _HARMLESS or tool in _MOVING:
        return None
    if tool == "ExitPlanMode":
        result = table_at(payload, "tool_response")
        approved = _attended() and not (result.get("isAgent") or result.get("awaitingLeaderApproval"))
        return Event("plan", payload, text=text_at(result, "plan")) if approved and result.get("plan") else None
    if tool in _SCHEDULING:
        return Event("scheduled", payload, text=str(given.get("prompt"))) if name == BLOCKING else None
    return Event(
        "before" if name == BLOCKING else "after",
        payload,
        call=str(payload.get("tool_use_id") or tool),
        text=command_of(payload),
        writes=[_write(tool, given)] if tool in _EDITING else [],
        failed=name == "PostToolUseFailure",
        planning=payload.get("permission_mode") == "plan",
        process=_process(),
    )


def _write(tool: str, given: Json) -> Write:
    path = os.path.expanduser(text_at(given, "notebook_path" if tool == "NotebookEdit" else "file_path"))
    if tool == "Write":
        return Write(path, lambda _: given["content"], whole=True)
    if tool == "NotebookEdit":
        return Write(path, lambda text: _with_cell(text or "", given), may_create=False)
    return Write(path, lambda text: _edited(text or "", given.get("edits", [given])))


def _edited(text: str, edits: list[Json]) -> str:
    for edit in edits:
        old, new = edit["old_string"], edit["new_string"]
        ending = "\r\n" if "\r\n" in text else "\n"
        # A deletion takes the end of its line with it.
        if old and not new and not old.endswith("\n") and f"{old}\n".replace("\n", ending) in text:
            old += "\n"
        text = replaced(text, old, new, every=bool(edit.get("replace_all")))
    return text


def _with_cell(text: str, given: Json) -> str:
    notebook = json.loads(text)
    cells, mode = notebook["cells"], given.get("edit_mode", "replace")
    ids = {f"cell-{at}": at for at in range(len(cells))} | {cell.get("id"): at for at, cell in enumerate(cells)}
    at = ids[given["cell_id"]] if given.get("cell_id") else -1
    if mode == "insert":
        # Claude Code picks the id at random, and the landing records it.
        cell = {"cell_type": given["cell_type"], "id": "new", "source": given["new_source"], "metadata": {}}
        cells.insert(at + 1, cell | ({"execution_count": None, "outputs": []} if cell["cell_type"] == "code" else {}))
    elif at < 0:
        raise CallError("The call names no cell.")
    elif mode == "delete":
        del cells[at]
    else:
        cells[at] |= {"execution_count": None, "outputs": []} if cells[at]["cell_type"] == "code" else {}
        cells[at] |= {"source": given["new_source"], "cell_type": given.get("cell_type") or cells[at]["cell_type"]}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + ("\n" if text.endswith("\n") else "")
