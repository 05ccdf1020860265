"""Gemini CLI's hooks."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from house_lsp import limits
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
    hook_group,
    status_in,
    usual_source,
    whole_plan,
)
from house_lsp.agents.outside.events import (
    AfterTool,
    BeforeTool,
    Event,
    EventSource,
    FileWrite,
    HookReply,
    ModelStep,
    PlanApproved,
    PromptSubmitted,
    ToolAction,
    TurnAnswered,
    TurnHalted,
    WriteFiles,
)
from house_lsp.errors import CallError
from house_lsp.platform import slashed

if TYPE_CHECKING:
    from house_lsp.platform.processes import Process

NAME = "gemini"
SETTINGS = ".gemini/settings.json"
BEFORE_TOOL = "BeforeTool"
ON_PROMPT = "BeforeAgent"
IN_WORKTREE = "file"
PASSES_ON_ERRORS = True
TRACES = ("gemini", "~/.gemini")
NEXT = "Start `gemini --approval-mode auto_edit` here, and trust the folder. Until then it skips the hooks."
_SANDBOXED = "its hooks would run in the sandbox, where they can't reach the house, and every edit would be blocked"
CAVEAT = f"Don't start it with --sandbox: {_SANDBOXED}."

_EDITING = ("write_file", "replace")
# These write no file of the workspace. A tool that isn't listed is observed. A subagent's calls have their own hooks.
_READ_ONLY = (
    *("read_file", "read_many_files", "list_directory", "glob", "grep_search", "google_web_search", "web_fetch"),
    *("write_todos", "update_topic", "ask_user", "activate_skill", "get_internal_docs", "enter_plan_mode"),
    *("invoke_agent", "complete_task", "list_background_processes", "read_background_output"),
)
_HEADLESS = ("-p", "--prompt", "--acp", "--experimental-acp")
_APPROVED = "Plan approved: "
# A hook's name is all that the terminal shows while it runs.
_PLAIN, _WAITING = "house", "house (if it waits, answer in your editor or with `house review`)"


def read_event(payload: JsonObject) -> Event | None:
    match name := payload["hook_event_name"]:
        case "BeforeAgent":
            return PromptSubmitted(text_at(payload, "prompt"), reaches_model=True)
        case "AfterTool" if payload.get("tool_name") == "write_todos":
            return whole_plan(payload, "todos", "description")
        case "BeforeTool" | "AfterTool" if text_at(payload, "tool_name") not in _READ_ONLY:
            return _tool_event(payload, name)
        # Subagents take steps under no name of their own, so a step ends no call. PreCompress comes before every
        # step, whether or not anything is compressed, so a compaction is known by its summary.
        case "BeforeModel":
            texts = (str(message.get("content")) for message in object_at(payload, "llm_request").get("messages", ()))
            return ModelStep(summary=next((text for text in texts if "<state_snapshot>" in text), ""))
        case "AfterAgent":
            return TurnAnswered(str(payload.get("prompt_response") or ""), subagents_ended=True)
        case "SessionEnd":
            return TurnHalted(ends_session=True)
    return None


def read_source(payload: JsonObject) -> EventSource:
    return usual_source(payload)


def format_reply(event_name: str, reply: HookReply) -> list[JsonObject]:
    answer: JsonObject = {"systemMessage": reply.to_person} if reply.to_person else {}
    if reply.decision:
        answer |= {"decision": reply.decision, "reason": reply.to_model}
        if reply.decision == "ask":  # the dialog shows this, and not the reason
            answer["systemMessage"] = reply.to_model
    elif reply.to_model:
        answer["hookSpecificOutput"] = {"hookEventName": event_name, "additionalContext": reply.to_model}
    return [answer]


def has_dialog(payload: JsonObject) -> bool:
    """Headless, `ask` ends the run in silence."""
    process = _process()
    return bool(process and process.terminal and not _is_headless(process))


def say_waiting(payload: JsonObject, line: str) -> None:
    if (process := _process()) and _is_headless(process):
        process.tell(line)


def origin(source: EventSource, event: Event) -> ConversationOrigin:
    """Gemini CLI has no fork: `/chat resume` and `/rewind` stay in the conversation."""
    return ConversationOrigin()


def settings(commands: HookCommands) -> JsonObject:
    gate = {"name": _PLAIN, "command": commands.blocking, "timeout": HOOK_SECONDS * 1000}
    note = gate | {"command": commands.warning}
    waiting = gate | {"name": _WAITING}
    hooks = {
        BEFORE_TOOL: [
            hook_group(waiting, f"^({'|'.join(_EDITING)})$"),
            hook_group(gate, all_but(*_READ_ONLY, *_EDITING)),
        ],
        "AfterTool": [hook_group(note, all_but(*(tool for tool in _READ_ONLY if tool != "write_todos")))],
    } | {name: [hook_group(note)] for name in ("BeforeAgent", "BeforeModel", "AfterAgent", "SessionEnd")}
    return {"hooks": hooks}


def user_settings() -> str:
    return os.path.join(home_folder("GEMINI_CLI_HOME", "~"), SETTINGS)


def problem(root: str, paths: Sequence[str]) -> str:
    from house_lsp.agents.outside.setup.settings import read_json

    layers = {path: read_json(path) for path in (os.path.join(root, SETTINGS), user_settings())}
    switches = {path: object_at(layer, "hooksConfig") for path, layer in layers.items()}
    deciding = next((path for path, switch in switches.items() if "enabled" in switch), None)
    if deciding and not switches[deciding]["enabled"]:
        return f"its hooks are off: {deciding} sets hooksConfig.enabled to false. Remove that line."
    for path, switch in switches.items():
        if {_PLAIN, _WAITING}.intersection(map(str, switch.get("disabled") or ())):
            return f"a hook is off: {path} lists it in hooksConfig.disabled. Run `/hooks enable-all` in Gemini CLI."
    boxes = {f"tools.sandbox in {path}": object_at(layer, "tools").get("sandbox") for path, layer in layers.items()}
    boxes = {"GEMINI_SANDBOX": os.environ.get("GEMINI_SANDBOX") or None} | boxes
    setting, box = next(((name, box) for name, box in boxes.items() if box is not None), ("", False))
    if (box.get("enabled") if isinstance(box, dict) else box) not in (None, False, "0", "false"):
        return f"{setting} turns its sandbox on, so {_SANDBOXED}. Turn that off for this folder."
    asks_trust = object_at(object_at(layers[user_settings()], "security"), "folderTrust").get("enabled", True)
    if asks_trust and os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") != "true" and not _trusts(root):
        return "its hooks are skipped, because the folder is untrusted. Start `gemini` here and trust the folder."
    return ""


def _trusts(root: str) -> bool:
    from house_lsp.agents.outside.setup.settings import read_json

    home = os.path.dirname(user_settings())
    rules = read_json(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or f"{home}/trustedFolders.json")
    for folder in sorted(rules, key=len, reverse=True):
        covered = os.path.dirname(folder) if rules[folder] == "TRUST_PARENT" else folder
        if slashed.below(os.path.realpath(covered), root) is not None:
            return bool(rules[folder] != "DO_NOT_TRUST")
    return False


def _process() -> "Process | None":
    from house_lsp.platform.processes import agent_process

    return agent_process("gemini", "gemini.js")


def _is_headless(process: "Process") -> bool:
    in_ci = "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS"))
    return in_ci or process.is_piped or any(word.partition("=")[0] in _HEADLESS for word in process.words)


def _tool_event(payload: JsonObject, event_name: str) -> Event | None:
    tool, given = payload["tool_name"], object_at(payload, "tool_input")
    result = object_at(payload, "tool_response")
    if tool == "exit_plan_mode":
        return _approved_plan(payload, str(result.get("returnDisplay")))
    failed = bool(result.get("error"))
    # Calls have no ids, so each is known by its tool and by its path or command.
    action: ToolAction
    status = None
    if tool in _EDITING:
        write = _write(tool, given, text_at(payload, "cwd"))
        action, call_id = WriteFiles([write]), f"{tool} {write.path}"
    else:
        action = command_of(payload)
        call_id = f"{tool} {action.command}"
        # A command's exit status is only in the text that the model gets, and only if it isn't 0.
        if tool == "run_shell_command" and event_name != BEFORE_TOOL:
            text = str(result.get("llmContent"))
            status = status_in(text, r"\nExit Code: (\d+)")
            if status is None and not failed and "\nSignal: " not in text and "Output: " in text:
                status = 0
        failed = failed or bool(status)
    if event_name == BEFORE_TOOL:
        return BeforeTool(call_id, action)
    in_background = not failed and bool(given.get("is_background"))
    return AfterTool(call_id, action, failed=failed, in_background=in_background, reaches_model=True, status=status)


def _approved_plan(payload: JsonObject, displayed: str) -> PlanApproved | None:
    """The plan that a person approved. Headless, Gemini CLI approves its own."""
    if not displayed.startswith(_APPROVED) or not has_dialog(payload):
        return None
    with open(displayed.removeprefix(_APPROVED), encoding="utf-8", errors="replace") as plan:
        return PlanApproved(plan.read(limits.REQUEST_BYTES + 1))


def _write(tool: str, given: JsonObject, cwd: str) -> FileWrite:
    path = _resolved(text_at(given, "file_path"), cwd)
    if tool == "write_file":
        return FileWrite(path, lambda text: _with_line_ends_of(text or "", given["content"]), whole=True)
    # Gemini CLI would look for a file that isn't there in other folders, and edit one that wasn't judged.
    return FileWrite(path, lambda text: _replaced(text, given), may_create=not given.get("old_string"))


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


def _replaced(text: str | None, given: JsonObject) -> str:
    if text is None:
        return text_at(given, "new_string")
    flat, old, new = (part.replace("\r\n", "\n") for part in (text, given["old_string"], given["new_string"]))
    if not old or old not in flat or (flat.count(old) > 1 and not given.get("allow_multiple")):
        raise CallError("Gemini CLI would fail, or match loosely.")
    edited = flat.replace(old, new)
    return _with_line_ends_of(text, edited.removesuffix("\n") + ("\n" if flat.endswith("\n") else ""))


def _with_line_ends_of(text: str, body: str) -> str:
    return body.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in text else body
