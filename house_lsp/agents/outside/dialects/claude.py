"""Claude Code's hooks."""

import json
import os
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
    WAITING_MESSAGE,
    all_but,
    call_id_of,
    command_of,
    home_folder,
    hook_group,
    replace_exactly,
    reply_as_claude,
    status_in,
    usual_source,
    whole_plan,
)
from house_lsp.agents.outside.events import (
    AfterTool,
    BeforeTool,
    Compacted,
    Event,
    EventSource,
    FileWrite,
    Forked,
    HookReply,
    ModelStep,
    PlanApproved,
    PlanChanged,
    PromptComposed,
    PromptSubmitted,
    TurnAnswered,
    TurnHalted,
    WriteFiles,
)
from house_lsp.errors import CallError

NAME = "claude"
SETTINGS = ".claude/settings.local.json"
BEFORE_TOOL = "PreToolUse"
ON_PROMPT = "UserPromptSubmit"
IN_WORKTREE = "nothing"
PASSES_ON_ERRORS = True
TRACES = ("claude", "~/.claude")
NEXT = "Start `claude` in this folder, or restart it."
CAVEAT = ""

_EDITING = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_MOVING = ("EnterWorktree", "ExitWorktree")  # each worktree is a house of its own, so these change no file of one
_PLANNING = ("TodoWrite", "TaskCreate", "TaskUpdate")
_SCHEDULING = ("CronCreate", "ScheduleWakeup")
# These write no file of the workspace. A tool that isn't listed is observed. A subagent's calls have their own hooks.
_READ_ONLY = (
    *("Read", "Glob", "Grep", "LSP", "WebFetch", "WebSearch", "ToolSearch", "ListMcpResourcesTool", "ListAgents"),
    *("ReadMcpResourceTool", "TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop"),
    *("Agent", "Task", "SendMessage", "AskUserQuestion", "EnterPlanMode", "CronList", "CronDelete"),
)


def read_event(payload: JsonObject) -> Event | None:
    match name := payload["hook_event_name"]:
        case "PostToolUse" if payload.get("tool_name") in _PLANNING:
            return _plan_event(payload)
        case "PreToolUse" | "PostToolUse" | "PostToolUseFailure":
            return _tool_event(payload, name)
        case "SessionStart" if payload.get("source") == "fork":
            return Forked()
        case "UserPromptSubmit":
            text = text_at(payload, "prompt") if payload.get("source", "user") in ("user", "sdk") else ""
            return PromptSubmitted(text, _expansion(text, payload), reaches_model=True)
        case "PostToolBatch":
            results = [call | {"tool_use_id": ""} for call in payload.get("tool_calls") or ()]
            return ModelStep(ends_earlier_calls=True, results=results, reaches_model=True)
        # Claude Code's own calls of the model, as for a summary, stop as subagents of no type.
        case "SubagentStop" if payload.get("agent_type"):
            return ModelStep(ends_earlier_calls=True)
        case "PostCompact":
            return Compacted()
        case "Stop":
            answer = str(payload.get("last_assistant_message") or "")
            return TurnAnswered(answer, uncounted_steps=1, subagents_ended=not payload.get("background_tasks"))
        case "StopFailure":
            # The payload has no code for a full window.
            is_full = "too long" in str(payload.get("last_assistant_message"))
            return TurnHalted("context_budget_exhausted" if is_full else "failed")
        # No hook fires when a person interrupts a turn, or says no in a dialog.
        case "Notification" if payload.get("notification_type") == "idle_prompt":
            return TurnHalted()
        case "SessionEnd":
            return TurnHalted(ends_session=True)
    return None


def read_source(payload: JsonObject) -> EventSource:
    source = usual_source(payload)
    return source._replace(process=_process(), was_declined=partial(_was_declined, source.transcript))


def format_reply(event_name: str, reply: HookReply) -> list[JsonObject]:
    return [reply_as_claude(event_name, reply)]


def has_dialog(payload: JsonObject) -> bool:
    return _attended() and payload.get("permission_mode") not in ("dontAsk", "bypassPermissions")


def say_waiting(payload: JsonObject, line: str) -> None:
    from house_lsp.platform.processes import agent_process

    if not _attended() and (process := agent_process("claude", pid=_process())):
        process.tell(line)


def origin(source: EventSource, event: Event) -> ConversationOrigin:
    """A plan that clears the context is the one way in which a conversation begins with no prompt."""
    from house_lsp.agents.outside.dialects import claude_files

    is_written = bool(source.transcript) and not isinstance(event, Forked | PromptSubmitted | TurnHalted)
    return claude_files.origin(source.transcript, source.conversation, wait=is_written)


def settings(commands: HookCommands) -> JsonObject:
    from house_lsp.platform import shells  # no hook needs it

    # On Windows it would choose between Git's bash and PowerShell.
    shell: JsonObject = {"shell": "powershell"} if shells.HOOKS_USE_POWERSHELL else {}
    gate = {"command": commands.blocking, "timeout": HOOK_SECONDS, "onFailure": "block"} | shell
    note = {"command": commands.warning, "timeout": HOOK_SECONDS} | shell
    turns = ("UserPromptSubmit", "PostToolBatch", "SubagentStop", "PostCompact", "Stop", "StopFailure")
    hooks = {
        BEFORE_TOOL: [
            hook_group(gate | {"statusMessage": WAITING_MESSAGE}, "|".join(_EDITING)),
            hook_group(gate, all_but(*_READ_ONLY, *_EDITING, "ExitPlanMode")),
        ],
        "PostToolUse": [hook_group(note, all_but(*(tool for tool in _READ_ONLY if tool not in _PLANNING)))],
        "PostToolUseFailure": [hook_group(note, all_but(*_READ_ONLY))],
        "SessionStart": [hook_group(note, "fork")],
        "Notification": [hook_group(note, "idle_prompt")],
        "SessionEnd": [hook_group(note | {"timeout": 10})],
    }
    return {"hooks": hooks | {name: [hook_group(note)] for name in turns}}


def user_settings() -> str:
    return os.path.join(home_folder("CLAUDE_CONFIG_DIR", "~/.claude"), "settings.json")


def problem(root: str, paths: Sequence[str]) -> str:
    from house_lsp.agents.outside.setup.settings import read_json

    managed = [
        f"{top}/managed-settings.json" for top in ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
    ]
    for path in managed:
        if read_json(path).get("allowManagedHooksOnly"):
            return f"its hooks are off: {path} sets allowManagedHooksOnly. Ask whoever manages this machine."
    project = [path for path in paths if path != user_settings()]
    for path in (*managed, f"{root}/{SETTINGS}", *project, f"{root}/.claude/settings.json", user_settings()):
        if (off := read_json(path).get("disableAllHooks")) is not None:
            return f"its hooks are off: {path} sets disableAllHooks. Remove that line." if off else ""
    return ""


def _was_declined(transcript: str, call: str) -> bool:
    from house_lsp.agents.outside.dialects.claude_files import was_declined

    return was_declined(transcript, call)


def _attended() -> bool:
    """Whether a person sits at Claude Code's terminal."""
    return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"


def _process() -> int:
    return int(pid) if (pid := os.environ.get("CLAUDE_PID", "")).isdecimal() else 0


def _expansion(prompt: str, payload: JsonObject) -> str:
    if not prompt.startswith("/"):
        return ""
    from house_lsp.agents.outside.dialects.claude_files import command_body

    return command_body(prompt, text_at(payload, "cwd"))


def _plan_event(payload: JsonObject) -> PlanChanged | None:
    from house_lsp.rules.runs.plan_edit import PlanEdit

    if payload["tool_name"] == "TodoWrite":
        return whole_plan(payload, "todos", "content")
    given, made = object_at(payload, "tool_input"), object_at(object_at(payload, "tool_response"), "task")
    if not (id := given.get("taskId") or made.get("id")):
        return None
    return PlanChanged([PlanEdit(str(given.get("subject", "")), str(given.get("status", "")), str(id))])


def _tool_event(payload: JsonObject, event_name: str) -> Event | None:
    tool, given = text_at(payload, "tool_name"), object_at(payload, "tool_input")
    result = object_at(payload, "tool_response")
    if tool in _READ_ONLY or tool in _MOVING:
        return None
    if tool == "ExitPlanMode":
        by_person = _attended() and not (result.get("isAgent") or result.get("awaitingLeaderApproval"))
        return PlanApproved(text_at(result, "plan")) if by_person and result.get("plan") else None
    if tool in _SCHEDULING:
        return PromptComposed(str(given.get("prompt"))) if event_name == BEFORE_TOOL else None
    action = WriteFiles([_write(tool, given)]) if tool in _EDITING else command_of(payload)
    if event_name == BEFORE_TOOL:
        return BeforeTool(call_id_of(payload), action, in_plan_mode=payload.get("permission_mode") == "plan")
    failed = event_name == "PostToolUseFailure"
    # A command also goes to the background when it outlasts its time limit, or when the person sends it there.
    in_background = not failed and bool(given.get("run_in_background") or result.get("backgroundTaskId"))
    return AfterTool(call_id_of(payload), action, failed=failed, in_background=in_background, status=_status(payload))


def _status(payload: JsonObject) -> int | None:
    """A command's exit status. Claude Code also takes some that aren't 0 for a success, such as grep's 1."""
    if payload["tool_name"] not in ("Bash", "PowerShell"):
        return None
    if payload["hook_event_name"] == "PostToolUseFailure":
        return status_in(str(payload.get("error"))[:100], r"^Exit code (\d+)")
    result = object_at(payload, "tool_response")
    return None if result.get("returnCodeInterpretation") or result.get("interrupted") else 0


def _write(tool: str, given: JsonObject) -> FileWrite:
    path = os.path.expanduser(text_at(given, "notebook_path" if tool == "NotebookEdit" else "file_path"))
    if tool == "Write":
        return FileWrite(path, lambda _: given["content"], whole=True)
    if tool == "NotebookEdit":
        return FileWrite(path, lambda text: _with_cell(text or "", given), may_create=False)
    return FileWrite(path, lambda text: _edited(text or "", given.get("edits", [given])))


def _edited(text: str, edits: list[JsonObject]) -> str:
    for edit in edits:
        old, new = edit["old_string"], edit["new_string"]
        ending = "\r\n" if "\r\n" in text else "\n"
        # A deletion takes the end of its line with it.
        if old and not new and not old.endswith("\n") and f"{old}\n".replace("\n", ending) in text:
            old += "\n"
        text = replace_exactly(text, old, new, every=bool(edit.get("replace_all")))
    return text


def _with_cell(text: str, given: JsonObject) -> str:
    """A notebook's text after a call of NotebookEdit."""
    notebook = json.loads(text)
    cells, mode = notebook["cells"], given.get("edit_mode", "replace")
    ids = {f"cell-{at}": at for at in range(len(cells))} | {cell.get("id"): at for at, cell in enumerate(cells)}
    at = ids[given["cell_id"]] if given.get("cell_id") else -1
    if mode == "insert":
        # Claude Code picks the id at random, and the hook after the call records it.
        cell = {"cell_type": given["cell_type"], "id": "new", "source": given["new_source"], "metadata": {}}
        _clear_outputs(cell)
        cells.insert(at + 1, cell)
    elif at < 0:
        raise CallError("The call names no cell.")
    elif mode == "delete":
        del cells[at]
    else:
        _clear_outputs(cells[at])
        cells[at] |= {"source": given["new_source"], "cell_type": given.get("cell_type") or cells[at]["cell_type"]}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + ("\n" if text.endswith("\n") else "")


def _clear_outputs(cell: JsonObject) -> None:
    if cell["cell_type"] == "code":
        cell.update(execution_count=None, outputs=[])
