"""opencode has plugins in place of hooks. `opencode.js` is one that sends its events here, and obeys the answers."""

import json
import os
import re
from collections.abc import Sequence

from house_lsp.agents.outside.dialect import (
    ConversationOrigin,
    HookCommands,
    JsonObject,
    object_at,
    text_at,
)
from house_lsp.agents.outside.dialects.common import (
    call_id_of,
    command_of,
    home_folder,
    lenient_patch,
    replace_exactly,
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
    HookReply,
    MessageEnded,
    ModelStep,
    PromptSubmitted,
    ToolAction,
    TurnAnswered,
    TurnHalted,
    WriteFiles,
)

NAME = "opencode"
SETTINGS = ".opencode/plugins/house.js"
BEFORE_TOOL = "before"
ON_PROMPT = "prompt"
IN_WORKTREE = "file"
PASSES_ON_ERRORS = True
TRACES = ("opencode", "~/.opencode/bin", "~/.local/share/opencode")
NEXT = "Start `opencode` in this folder, or restart it."
CAVEAT = ""

# These write no file of the workspace. A tool that isn't listed is observed. A subagent's calls have their own events.
_READ_ONLY = (
    *("read", "glob", "grep", "list", "lsp", "webfetch", "websearch", "codesearch", "todowrite", "todoread"),
    *("skill", "task", "question", "plan_enter", "plan_exit", "invalid"),
)
_LOAD_SECONDS = 60


def read_event(payload: JsonObject) -> Event | None:
    match payload["hook_event_name"]:
        case "prompt":
            return PromptSubmitted(_prompt_as_typed(payload), reaches_model=True)
        case "before":
            return BeforeTool(_call_id(payload), _action(payload))
        case "planned":
            return whole_plan(payload, "todos", "content")
        case "after":
            status = payload["exit"] if isinstance(payload.get("exit"), int) else None
            return AfterTool(_call_id(payload), _action(payload), bool(status), reaches_model=True, status=status)
        # A call that fails has no event of its own.
        case "step":
            return ModelStep(ends_earlier_calls=True)
        case "said":
            return MessageEnded(text_at(payload, "text"), can_continue=True)
        case "compacted":
            return Compacted()
        case "idle" if not payload.get("error") and not payload.get("agent_id"):
            return TurnAnswered(can_continue=not payload.get("headless"))  # `opencode run` is already ending
        case "idle":
            return TurnHalted("interrupted" if "Abort" in str(payload.get("error")) else "failed")
    return None


def read_source(payload: JsonObject) -> EventSource:
    return usual_source(payload)._replace(process=payload.get("pid", 0))


def format_reply(event_name: str, reply: HookReply) -> list[JsonObject]:
    answer = {"decision": reply.decision, "told": reply.to_model, "shown": reply.to_person}
    return [{key: value for key, value in answer.items() if value}]


def has_dialog(payload: JsonObject) -> bool:
    return False


def say_waiting(payload: JsonObject, line: str) -> None:
    print(json.dumps({"shown": line}), flush=True)


def origin(source: EventSource, event: Event) -> ConversationOrigin:
    """opencode doesn't record what a fork came from."""
    return ConversationOrigin()


def settings(commands: HookCommands) -> str:
    with open(os.path.join(os.path.dirname(__file__), "opencode.js"), encoding="utf-8") as file:
        plugin = file.read()
    given = {"COMMAND": commands.words, "BLOCKED": commands.no_answer, "HARMLESS": _READ_ONLY}
    for name, value in given.items():
        plugin = plugin.replace(f"const {name} = null;", f"const {name} = {json.dumps(value)};", 1)
    return plugin


def user_settings() -> str:
    return os.path.join(home_folder("XDG_CONFIG_HOME", "~/.config"), "opencode", "plugins", "house.js")


def problem(root: str, paths: Sequence[str]) -> str:
    """opencode skips a plugin in silence, so it is started, and the plugin says if it was loaded."""
    import shutil
    import subprocess

    if not (program := shutil.which("opencode")):
        return "opencode isn't on PATH, so it can't be asked whether it loads the plugin. Put it on PATH."
    argv, env = [program, "debug", "config"], os.environ | {"HOUSE_ROLL_CALL": "1"}
    try:
        said = subprocess.run(argv, cwd=root, env=env, input=b"", capture_output=True, timeout=_LOAD_SECONDS).stderr
    except subprocess.TimeoutExpired:
        return f"opencode didn't start within {_LOAD_SECONDS} seconds, so its plugin wasn't checked. Try again."
    if b"house: loaded" in said:
        return ""
    switches = [name for name in ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG") if os.environ.get(name)]
    mend = f"Unset {switches[0]}." if switches else "`opencode debug config --print-logs` may say why."
    return f"opencode doesn't load the house's plugin, so its edits pass unseen. {mend}"


def _prompt_as_typed(payload: JsonObject) -> str:
    """`opencode run` puts quotes around an argument that has a space."""
    text = text_at(payload, "prompt")
    quoted = payload.get("headless") and re.fullmatch(r'"((?:\\"|[^"])*+)"', text)
    return quoted[1].replace('\\"', '"') if quoted else text


def _call_id(payload: JsonObject) -> str:
    return f"{payload.get('agent_id', '')} {call_id_of(payload)}"


def _action(payload: JsonObject) -> ToolAction:
    tool, given = text_at(payload, "tool_name"), object_at(payload, "tool_input")
    if tool == "apply_patch":
        return lenient_patch(text_at(given, "patchText"))
    return WriteFiles([_write(tool, given)]) if tool in ("write", "edit") else command_of(payload)


def _write(tool: str, given: JsonObject) -> FileWrite:
    path = text_at(given, "filePath" if "filePath" in given else "path")
    if tool == "write":
        return FileWrite(path, lambda text: _with_byte_order_mark_of(text or "", given["content"]), whole=True)
    every = bool(given.get("replaceAll"))
    return FileWrite(path, lambda text: replace_exactly(text, given["oldString"], given["newString"], every=every))


def _with_byte_order_mark_of(text: str, body: str) -> str:
    return "\ufeff" + body.removeprefix("\ufeff") if text.startswith("\ufeff") else body
