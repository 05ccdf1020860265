"""GitHub Copilot CLI's hooks. Under Claude Code's names for events, it uses Claude Code's names for tools too."""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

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
    home_folder,
    plain_patch,
    replaced,
    spell_as_claude,
    table_at,
    text_at,
)
from house_lsp.platform import slashed

NAME, SETTINGS, BLOCKING = "copilot", ".github/hooks/house.json", "PreToolUse"
IN_WORKTREE = "file"
PASSES_ON_ERRORS = False
TRACES = ("copilot", "~/.copilot/config.json")
NEXT = "Start `copilot` here, and trust the folder. `house doctor` says whether it would skip the hooks."
CAVEAT = ""

# These write no file of the workspace. A tool that isn't listed is observed. A subagent's calls have their own hooks.
_HARMLESS = (
    *("Read", "Grep", "Glob", "rg", "WebFetch", "WebSearch", "TodoWrite", "AskUserQuestion", "Agent", "skill", "sql"),
    *("session_store_sql", "read_agent", "list_agents", "write_agent", "list_bash", "report_intent", "task_complete"),
    "fetch_copilot_cli_documentation",
)
_UNATTENDED = ("-p", "--prompt", "--acp", "--autopilot")
_LAG_SECONDS = 2


def read(payload: Json) -> Event | None:
    parent = str(payload.get("parent_agent_id") or "")
    match name := payload["hook_event_name"]:
        case "UserPromptSubmit":
            return Event("prompt", payload, text=text_at(payload, "prompt"), hears=True, settles=True, parent=parent)
        case "PreToolUse" | "PostToolUse" | "PostToolUseFailure" if text_at(payload, "tool_name") not in _HARMLESS:
            return _tool(payload, name, parent)
        case "PreCompact" if not parent:
            return Event("compacted", payload)
        case "Stop" if not parent:
            steps, said = _turn(str(payload.get("transcript_path")))
            return Event("stop", payload, text=said, steps=steps)
        case "Stop" | "SessionEnd":
            return Event("halt", payload, reason="failed" if payload.get("reason") == "error" else "interrupted")
    return None


def spell(name: str, reply: Reply) -> list[Json]:
    """The terminal shows lines of progress, which come before the answer."""
    progress = [{"type": "progress", "message": line} for line in reply.shown.splitlines()]
    if reply.decision == "block":
        return [*progress, {"decision": "block", "reason": reply.told}]
    if reply.decision:
        return [*progress, {"permissionDecision": reply.decision, "permissionDecisionReason": reply.told}]
    return [*progress, {"additionalContext": reply.told}] if reply.told else progress


def has_dialog(payload: Json) -> bool:
    """With nobody to ask, `ask` is a denial that leaves no question."""
    from house_lsp.platform.processes import agent_process

    if not (process := agent_process("copilot")) or not process.terminal or process.is_piped:
        return False
    return not any(word.partition("=")[0] in _UNATTENDED for word in process.words)


def say_waiting(payload: Json, line: str) -> None:
    print(json.dumps(spell(BLOCKING, Reply(shown=line))[0]), flush=True)


def origin(event: Event) -> Origin:
    """A subagent has a conversation of its own."""
    return Origin(event.parent)


def settings(commands: Commands) -> Json:
    """VS Code reads this file too, and the two have different words for the time limit."""
    import shlex

    note = {"type": "command", "command": commands.warning, "timeoutSec": HOOK_SECONDS, "timeout": HOOK_SECONDS}
    after = note | {"matcher": all_but(*_HARMLESS)}
    # If `house` gives no answer, a denial says why where an exit status wouldn't.
    denial = shlex.quote(json.dumps(spell_as_claude(BLOCKING, Reply("deny", commands.blocked))))
    gate = after | {"command": commands.blocking, "bash": f"{commands.blocking} || echo {denial}"}
    tools = {BLOCKING: [gate], "PostToolUse": [after], "PostToolUseFailure": [after]}
    turns = {name: [note] for name in ("UserPromptSubmit", "PreCompact", "Stop", "SessionEnd")}
    return {"version": 1, "hooks": tools | turns}


def user_settings() -> str:
    return os.path.join(_home(), "hooks", "house.json")


def problem(root: str, paths: Sequence[str]) -> str:
    from house_lsp.agents.outside.setup.settings import read
    from house_lsp.workspace.git.dot_git import enclosing_repository
    from house_lsp.workspace.paths import holder

    layers = (f"{root}/.github/copilot/settings.local.json", f"{root}/.github/copilot/settings.json")
    for path in (*paths, *layers, f"{_home()}/settings.json"):
        if read(path).get("disableAllHooks"):
            return f"its hooks are off: {path} sets disableAllHooks. Remove that line."
    if user_settings() in paths:
        return ""
    if (top := enclosing_repository(root)) and top != root:
        return f"it reads a project's hooks only at the top of the repository, {top}. Run `house init --global`."
    trusted = read(f"{_home()}/config.json").get("trustedFolders") or ()
    if not holder((slashed.realpath(str(folder)) for folder in trusted), root):
        return "its hooks are skipped, because the folder is untrusted. Start `copilot` here and trust the folder."
    return ""


def _home() -> str:
    return home_folder("COPILOT_HOME", "~/.copilot")


def _tool(payload: Json, name: str, parent: str) -> Event | None:
    tool, given = payload["tool_name"], table_at(payload, "tool_input")
    patch, writes = None, []
    if tool in ("Write", "Edit"):
        # `apply_patch` goes by the name Edit, and is given bare text.
        text = given.get("input", given.get("patch")) if given else payload.get("tool_input")
        if isinstance(text, str):
            patch = plain_patch(text)
        elif given.get("command") == "view":
            return None
        else:
            writes = [_write(given)]
    result = str(table_at(payload, "tool_result").get("text_result_for_llm"))
    return Event(
        "before" if name == BLOCKING else "after",
        payload,
        call=_call(payload),
        text=command_of(payload),
        writes=writes,
        patch=patch,
        failed=name == "PostToolUseFailure" or bool(re.search(r"with exit code [1-9]\d*>\s*$", result[-100:])),
        hears=name != BLOCKING,
        parent=parent,
    )


def _call(payload: Json) -> str:
    """Calls have no ids, so one is known by all that it was given."""
    import hashlib

    known = [payload.get(key) for key in ("session_id", "tool_name", "tool_input")]
    return hashlib.sha256(json.dumps(known, sort_keys=True).encode()).hexdigest()


def _write(given: Json) -> Write:
    path = os.path.expanduser(text_at(given, "path"))
    if "file_text" in given:
        return Write(path, lambda _: given["file_text"], whole=True)
    return Write(path, lambda text: replaced(text, given["old_str"], given.get("new_str", "")), may_create=False)


def _turn(transcript: str) -> tuple[int, str]:
    """No hook tells of a step or of the last message, but the transcript does, since the latest prompt."""
    steps, said = 0, ""
    with suppress(OSError, ValueError):
        for line in _lines_to_the_stop(transcript):
            if line.startswith(b'{"type":"assistant.turn_start"'):
                steps += 1
            elif line.startswith((b'{"type":"user.message"', b'{"type":"assistant.message"')):
                if "agentId" in (entry := json.loads(line)):
                    continue
                is_prompt = entry["type"] == "user.message"
                steps, said = (0, "") if is_prompt else (steps, str(table_at(entry, "data").get("content") or ""))
    return steps, said


def _lines_to_the_stop(transcript: str) -> Iterator[bytes]:
    """It is written in the background, so it is followed until it tells of the hook that is running now."""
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
