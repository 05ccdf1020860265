"""GitHub Copilot CLI's hooks. Under Claude Code's names for events, it uses Claude Code's names for tools too."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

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
    command_of,
    home_folder,
    lenient_patch,
    replace_exactly,
    reply_as_claude,
    status_in,
    usual_source,
)
from house_lsp.agents.outside.events import (
    AfterTool,
    BeforeTool,
    Compacted,
    Event,
    EventSource,
    FileWrite,
    HookReply,
    PromptSubmitted,
    ToolAction,
    TurnAnswered,
    TurnHalted,
    WriteFiles,
)
from house_lsp.platform import slashed

NAME = "copilot"
SETTINGS = ".github/hooks/house.json"
BEFORE_TOOL = "PreToolUse"
ON_PROMPT = "UserPromptSubmit"
IN_WORKTREE = "file"
PASSES_ON_ERRORS = False
TRACES = ("copilot", "~/.copilot/config.json")
NEXT = "Start `copilot` here, and trust the folder. `house doctor` says whether it would skip the hooks."
CAVEAT = ""

# These write no file of the workspace. A tool that isn't listed is observed. A subagent's calls have their own hooks.
_READ_ONLY = (
    *("Read", "Grep", "Glob", "rg", "WebFetch", "WebSearch", "TodoWrite", "AskUserQuestion", "Agent", "skill", "sql"),
    *("session_store_sql", "read_agent", "list_agents", "write_agent", "list_bash", "report_intent", "task_complete"),
    "fetch_copilot_cli_documentation",
)
_UNATTENDED = ("-p", "--prompt", "--acp", "--autopilot")
_LAG_SECONDS = 2


def read_event(payload: JsonObject) -> Event | None:
    is_subagent = bool(payload.get("parent_agent_id"))
    match name := payload["hook_event_name"]:
        case "UserPromptSubmit":
            return PromptSubmitted(text_at(payload, "prompt"), reaches_model=True)
        case "PreToolUse" | "PostToolUse" | "PostToolUseFailure":
            return _tool_event(payload, name)
        case "PreCompact" if not is_subagent:
            return Compacted()
        case "Stop" if not is_subagent:
            return _answer_in(str(payload.get("transcript_path")))
        case "Stop" | "SessionEnd":
            return TurnHalted(
                "failed" if payload.get("reason") == "error" else "interrupted",
                ends_session=payload["hook_event_name"] == "SessionEnd",
            )
    return None


def read_source(payload: JsonObject) -> EventSource:
    return usual_source(payload)._replace(parent=str(payload.get("parent_agent_id") or ""))


def format_reply(event_name: str, reply: HookReply) -> list[JsonObject]:
    """The terminal shows lines of progress, which come before the answer."""
    progress = [{"type": "progress", "message": line} for line in reply.to_person.splitlines()]
    if reply.decision == "block":
        return [*progress, {"decision": "block", "reason": reply.to_model}]
    if reply.decision:
        return [*progress, {"permissionDecision": reply.decision, "permissionDecisionReason": reply.to_model}]
    return [*progress, {"additionalContext": reply.to_model}] if reply.to_model else progress


def has_dialog(payload: JsonObject) -> bool:
    """With nobody to ask, `ask` is a denial that leaves no question."""
    from house_lsp.platform.processes import agent_process

    if not (process := agent_process("copilot")) or not process.terminal or process.is_piped:
        return False
    return not any(word.partition("=")[0] in _UNATTENDED for word in process.words)


def say_waiting(payload: JsonObject, line: str) -> None:
    print(json.dumps(format_reply(BEFORE_TOOL, HookReply(to_person=line))[0]), flush=True)


def origin(source: EventSource, event: Event) -> ConversationOrigin:
    """A subagent has a conversation of its own."""
    return ConversationOrigin(source.parent)


def settings(commands: HookCommands) -> JsonObject:
    """VS Code reads this file too, and the two have different words for the time limit."""
    import shlex

    note = {"type": "command", "command": commands.warning, "timeoutSec": HOOK_SECONDS, "timeout": HOOK_SECONDS}
    after = note | {"matcher": all_but(*_READ_ONLY)}
    # If `house` gives no answer, a denial says why where an exit status wouldn't.
    denial = shlex.quote(json.dumps(reply_as_claude(BEFORE_TOOL, HookReply("deny", commands.no_answer))))
    gate = after | {"command": commands.blocking, "bash": f"{commands.blocking} || echo {denial}"}
    tools = {BEFORE_TOOL: [gate], "PostToolUse": [after], "PostToolUseFailure": [after]}
    turns = {name: [note] for name in ("UserPromptSubmit", "PreCompact", "Stop", "SessionEnd")}
    return {"version": 1, "hooks": tools | turns}


def user_settings() -> str:
    return os.path.join(_home(), "hooks", "house.json")


def problem(root: str, paths: Sequence[str]) -> str:
    from house_lsp.agents.outside.setup.settings import read_json
    from house_lsp.workspace.git.dot_git import enclosing_repository
    from house_lsp.workspace.paths import holder

    layers = (f"{root}/.github/copilot/settings.local.json", f"{root}/.github/copilot/settings.json")
    for path in (*paths, *layers, f"{_home()}/settings.json"):
        if read_json(path).get("disableAllHooks"):
            return f"its hooks are off: {path} sets disableAllHooks. Remove that line."
    if user_settings() in paths:
        return ""
    if (top := enclosing_repository(root)) and top != root:
        return f"it reads a project's hooks only at the top of the repository, {top}. Run `house init --global`."
    trusted = read_json(f"{_home()}/config.json").get("trustedFolders") or ()
    if not holder((slashed.realpath(str(folder)) for folder in trusted), root):
        return "its hooks are skipped, because the folder is untrusted. Start `copilot` here and trust the folder."
    return ""


def _home() -> str:
    return home_folder("COPILOT_HOME", "~/.copilot")


def _tool_event(payload: JsonObject, event_name: str) -> Event | None:
    if not (action := _action(payload)):
        return None
    if event_name == BEFORE_TOOL:
        return BeforeTool(_call_id(payload), action)
    # A command's exit status is only in the text that the model gets.
    result = str(object_at(payload, "tool_result").get("text_result_for_llm"))
    status = status_in(result[-100:], r"with exit code (\d+)>\s*$")
    failed = event_name == "PostToolUseFailure" or bool(status)
    given = object_at(payload, "tool_input")
    in_background = not failed and (given.get("mode") == "async" or bool(given.get("detach")))
    return AfterTool(
        _call_id(payload), action, failed=failed, in_background=in_background, reaches_model=True, status=status
    )


def _action(payload: JsonObject) -> ToolAction | None:
    tool, given = text_at(payload, "tool_name"), object_at(payload, "tool_input")
    if tool in _READ_ONLY:
        return None
    if tool not in ("Write", "Edit"):
        return command_of(payload)
    # `apply_patch` goes by the name Edit, and may be given bare text.
    patch = given.get("input", given.get("patch")) if given else payload.get("tool_input")
    if isinstance(patch, str):
        return lenient_patch(patch)
    return None if given.get("command") == "view" else WriteFiles([_write(given)])


def _call_id(payload: JsonObject) -> str:
    """Calls have no ids, so one is known by all that it was given."""
    import hashlib

    known = [payload.get(key) for key in ("session_id", "tool_name", "tool_input")]
    return hashlib.sha256(json.dumps(known, sort_keys=True).encode()).hexdigest()


def _write(given: JsonObject) -> FileWrite:
    path = os.path.expanduser(text_at(given, "path"))
    if "file_text" in given:
        return FileWrite(path, lambda _: given["file_text"], whole=True)
    return FileWrite(
        path, lambda text: replace_exactly(text, given["old_str"], given.get("new_str", "")), may_create=False
    )


def _answer_in(transcript: str) -> TurnAnswered:
    """The last message and the steps since the latest prompt. No hook tells of them, but the transcript does."""
    steps, answer = 0, ""
    with suppress(OSError, ValueError):
        for line in _lines_to_the_stop(transcript):
            if line.startswith(b'{"type":"assistant.turn_start"'):
                steps += 1
            elif line.startswith((b'{"type":"user.message"', b'{"type":"assistant.message"')):
                entry = json.loads(line)
                if entry.get("agentId"):  # a subagent's
                    continue
                if entry["type"] == "user.message":
                    steps, answer = 0, ""
                else:
                    answer = str(object_at(entry, "data").get("content") or "")
    return TurnAnswered(answer, uncounted_steps=steps)


def _lines_to_the_stop(transcript: str) -> Iterator[bytes]:
    """A transcript's lines, up to the one about the hook that is running now. They are written in the background."""
    deadline, at_stop = time.monotonic() + _LAG_SECONDS, False
    with open(transcript, "rb") as file:
        while True:
            if (line := file.readline()).endswith(b"\n"):
                yield line
                if line.startswith((b'{"type":"hook.start"', b'{"type":"assistant.turn_start"')):
                    at_stop = b'"hookType":"agentStop"' in line
            elif at_stop or time.monotonic() > deadline:
                return
            else:
                file.seek(-len(line), os.SEEK_CUR)
                time.sleep(0.02)
