"""Gemini CLI's hooks."""

import os
from typing import TYPE_CHECKING

from house_lsp import limits
from house_lsp.agents.outside.dialect import (
    HOOK_SECONDS,
    Event,
    Json,
    Origin,
    Reply,
    Write,
    all_but,
    command_of,
    group,
    table_at,
    text_at,
)
from house_lsp.errors import CallError

if TYPE_CHECKING:
    from house_lsp.agents.outside.processes import Process

NAME, TITLE, SETTINGS, BLOCKING = "gemini", "Gemini CLI", ".gemini/settings.json", "BeforeTool"
IN_WORKTREE = "file"

_EDITING = ("write_file", "replace")
# These write no file of the workspace. A tool that isn't listed is observed. A subagent's calls have their own hooks.
_HARMLESS = (
    *("read_file", "read_many_files", "list_directory", "glob", "grep_search", "google_web_search", "web_fetch"),
    *("write_todos", "update_topic", "ask_user", "activate_skill", "get_internal_docs", "enter_plan_mode"),
    *("invoke_agent", "complete_task", "list_background_processes", "read_background_output"),
)
_HEADLESS = ("-p", "--prompt", "--acp", "--experimental-acp")
_APPROVED = "Plan approved: "


def read(payload: Json) -> Event | None:
    match name := payload["hook_event_name"]:
        case "BeforeAgent":
            return Event("prompt", payload, text=text_at(payload, "prompt"), hears=True, settles=True)
        case "BeforeTool" | "AfterTool" if text_at(payload, "tool_name") not in _HARMLESS:
            return _tool(payload, name)
        # Subagents take steps under no name of their own, so a step settles nothing. PreCompress comes before every
        # step, whether or not anything is compressed, so a compaction is known by its summary.
        case "BeforeModel":
            opening = (str(message.get("content")) for message in table_at(payload, "llm_request").get("messages", ()))
            return Event("step", payload, summary=next((text for text in opening if "<state_snapshot>" in text), ""))
        case "AfterAgent":
            return Event("stop", payload, text=str(payload.get("prompt_response") or ""), alone=True)
        case "SessionEnd":
            return Event("halt", payload, text="interrupted", alone=True)
    return None


def spell(name: str, reply: Reply) -> Json:
    answer: Json = {"systemMessage": reply.shown} if reply.shown else {}
    if reply.decision:
        dialog = {"systemMessage": reply.told} if reply.decision == "ask" else {}
        return answer | {"decision": reply.decision, "reason": reply.told} | dialog
    if reply.told:
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": reply.told}
    return answer


def has_dialog(payload: Json) -> bool:
    """Headless, `ask` ends the run in silence."""
    process = _process()
    return bool(process and process.terminal and not _is_headless(process))


def headless(payload: Json) -> "Process | None":
    process = _process()
    return process if process and _is_headless(process) else None


def origin(event: Event) -> Origin:
    """Gemini CLI has no fork: `/chat resume` and `/rewind` stay in the conversation."""
    return Origin()


def hooks(blocking: str, warning: str) -> dict[str, list[Json]]:
    # A hook's name is all that the terminal shows while it runs.
    gate = {"name": "house", "command": blocking, "timeout": HOOK_SECONDS * 1000}
    note = gate | {"command": warning}
    waiting = gate | {"name": "house (if it waits, answer in your editor or with `house review`)"}
    return {
        BLOCKING: [group(waiting, f"^({'|'.join(_EDITING)})$"), group(gate, all_but(*_HARMLESS, *_EDITING))],
        "AfterTool": [group(note, all_but(*_HARMLESS))],
    } | {name: [group(note)] for name in ("BeforeAgent", "BeforeModel", "AfterAgent", "SessionEnd")}


def _process() -> "Process | None":
    from house_lsp.agents.outside.processes import agent_process

    return agent_process("gemini", "gemini.js")


def _is_headless(process: "Process") -> bool:
    in_ci = "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS"))
    return in_ci or process.is_piped or any(word.partition("=")[0] in _HEADLESS for word in process.words)


def _tool(payload: Json, name: str) -> Event | None:
    tool, given, result = payload["tool_name"], table_at(payload, "tool_input"), table_at(payload, "tool_response")
    if tool == "exit_plan_mode":
        shown = str(result.get("returnDisplay"))
        # Headless, Gemini CLI approves its own plans.
        if not shown.startswith(_APPROVED) or not has_dialog(payload):
            return None
        with open(shown.removeprefix(_APPROVED), encoding="utf-8", errors="replace") as plan:
            return Event("plan", payload, text=plan.read(limits.REQUEST_BYTES + 1))
    write = _write(tool, given, text_at(payload, "cwd")) if tool in _EDITING else None
    return Event(
        "before" if name == BLOCKING else "after",
        payload,
        call=f"{tool} {write.path if write else command_of(payload)}",  # calls have no ids
        text=command_of(payload),
        write=write,
        failed=bool(result.get("error")) or (not write and "\nExit Code: " in str(result.get("llmContent"))),
        hears=name != BLOCKING,
    )


def _write(tool: str, given: Json, cwd: str) -> Write:
    path = _resolved(text_at(given, "file_path"), cwd)
    if tool == "write_file":
        return Write(path, lambda text: _with_ends_of(text or "", given["content"]), whole=True)
    # Gemini CLI would look for a file that isn't there in other folders, and edit one that wasn't judged.
    return Write(path, lambda text: _replaced(text, given), may_create=not given.get("old_string"))


def _resolved(path: str, cwd: str) -> str:
    """The file that Gemini CLI takes a path to mean."""
    if path.startswith("@") and (path.startswith("@/") or not os.path.exists(os.path.join(cwd, path.split("/")[0]))):
        path = path if os.path.exists(os.path.join(cwd, path)) else path[1:].lstrip("/")
    path = os.path.normpath(os.path.join(cwd, path))
    if "%" not in path:
        return path
    import re
    from urllib.parse import unquote

    try:
        return path if re.search("%(?![0-9a-fA-F]{2})", path) else os.path.normpath(unquote(path, errors="strict"))
    except UnicodeDecodeError:
        return path


def _replaced(text: str | None, given: Json) -> str:
    if text is None:
        return text_at(given, "new_string")
    flat, old, new = (part.replace("\r\n", "\n") for part in (text, given["old_string"], given["new_string"]))
    if not old or old not in flat or (flat.count(old) > 1 and not given.get("allow_multiple")):
        raise CallError("Gemini CLI would fail, or match loosely.")
    edited = flat.replace(old, new)
    return _with_ends_of(text, edited.removesuffix("\n") + "\n" * flat.endswith("\n"))


def _with_ends_of(text: str, body: str) -> str:
    return body.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in text else body
