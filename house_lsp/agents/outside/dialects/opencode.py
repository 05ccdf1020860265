"""opencode has plugins in place of hooks. `opencode.js` is one that sends its events here, and obeys the answers."""

import json
import os
import re
from collections.abc import Sequence

from house_lsp.agents.outside.dialect import (
    Commands,
    Event,
    Json,
    Origin,
    Reply,
    Write,
    command_of,
    home_folder,
    plain_patch,
    replaced,
    table_at,
    text_at,
)

NAME, SETTINGS, BLOCKING = "opencode", ".opencode/plugins/house.js", "before"
IN_WORKTREE = "file"
PASSES_ON_ERRORS = True
TRACES = ("opencode", "~/.opencode/bin", "~/.local/share/opencode")
NEXT, CAVEAT = "Start `opencode` in this folder, or restart it.", ""

# These write no file of the workspace. A tool that isn't listed is observed. A subagent's calls have their own events.
_HARMLESS = (
    *("read", "glob", "grep", "list", "lsp", "webfetch", "websearch", "codesearch", "todowrite", "todoread"),
    *("skill", "task", "question", "plan_enter", "plan_exit", "invalid"),
)
_LOAD_SECONDS = 60


def read(payload: Json) -> Event | None:
    match name := payload["hook_event_name"]:
        case "prompt":
            return Event("prompt", payload, text=_typed(payload), hears=True, settles=True)
        case "before" | "after":
            return _tool(payload, name)
        # A call that fails has no event of its own.
        case "step":
            return Event("step", payload, settles=True)
        case "said":
            return Event("said", payload, text=text_at(payload, "text"), may_go_on=True)
        case "compacted":
            return Event("compacted", payload)
        case "idle" if not payload.get("error") and not payload.get("agent_id"):
            return Event("stop", payload)
        case "idle":
            return Event("halt", payload, reason="interrupted" if "Abort" in str(payload.get("error")) else "failed")
    return None


def spell(name: str, reply: Reply) -> list[Json]:
    return [{key: value for key in ("decision", "told", "shown") if (value := getattr(reply, key))}]


def has_dialog(payload: Json) -> bool:
    return False


def say_waiting(payload: Json, line: str) -> None:
    print(json.dumps({"shown": line}), flush=True)


def origin(event: Event) -> Origin:
    """opencode doesn't record what a fork came from."""
    return Origin()


def settings(commands: Commands) -> str:
    with open(os.path.join(os.path.dirname(__file__), "opencode.js"), encoding="utf-8") as file:
        plugin = file.read()
    given = {"COMMAND": commands.words, "BLOCKED": commands.blocked, "HARMLESS": _HARMLESS}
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


def _typed(payload: Json) -> str:
    """`opencode run` puts quotes around an argument that has a space."""
    text = text_at(payload, "prompt")
    quoted = payload.get("headless") and re.fullmatch(r'"((?:\\"|[^"])*+)"', text)
    return quoted[1].replace('\\"', '"') if quoted else text


def _tool(payload: Json, name: str) -> Event:
    tool, given = text_at(payload, "tool_name"), table_at(payload, "tool_input")
    return Event(
        "before" if name == BLOCKING else "after",
        payload,
        call=f"{payload.get('agent_id', '')} {payload.get('tool_use_id') or tool}",
        text=command_of(payload),
        writes=[_write(tool, given)] if tool in ("write", "edit") else [],
        patch=plain_patch(text_at(given, "patchText")) if tool == "apply_patch" else None,
        failed=bool(payload.get("exit")),
        hears=name != BLOCKING,
        process=payload.get("pid", 0),
    )


def _write(tool: str, given: Json) -> Write:
    path = text_at(given, "filePath" if "filePath" in given else "path")
    if tool == "write":
        return Write(path, lambda text: _with_mark_of(text or "", given["content"]), whole=True)
    every = bool(given.get("replaceAll"))
    return Write(path, lambda text: replaced(text, given["oldString"], given["newString"], every=every))


def _with_mark_of(text: str, body: str) -> str:
    return "\ufeff" + body.removeprefix("\ufeff") if text.startswith("\ufeff") else body
