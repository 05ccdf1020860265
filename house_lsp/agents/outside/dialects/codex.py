"""Codex's hooks. It takes `allow`, `ask` and `continue: false` for failures, so a call only ever gets `deny`."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress

from house_lsp import __version__, limits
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
    call_id_of,
    command_of,
    home_folder,
    hook_group,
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
    HookReply,
    ModelStep,
    PromptSubmitted,
    ToolAction,
    TurnAnswered,
    TurnHalted,
)
from house_lsp.errors import HouseError

NAME = "codex"
SETTINGS = ".codex/hooks.json"
BEFORE_TOOL = "PreToolUse"
ON_PROMPT = "UserPromptSubmit"
IN_WORKTREE = "folder"
PASSES_ON_ERRORS = True
TRACES = ("codex", "~/.codex")
NEXT = "Start `codex` here, and trust the folder and the hooks (`/hooks`). Until then Codex skips them."
CAVEAT = ""

_OBSERVED = "Bash|mcp__.*"
_CALL_BYTES = 256 * 1024  # of the transcript's end, in which a call that is about to run is looked for
_LIST_SECONDS = 20
_PLAN_APPROVED = "Implement the plan."


def read_event(payload: JsonObject) -> Event | None:
    match name := payload["hook_event_name"]:
        case "UserPromptSubmit":
            if (text := text_at(payload, "prompt")) == _PLAN_APPROVED:
                text = f"{text}\n\n{_latest_plan(str(payload.get('transcript_path')))}".rstrip()
            return PromptSubmitted(text, reaches_model=True)
        # A review runs nothing, and a remote file is in no house here.
        case "PreToolUse" | "PostToolUse" if payload.get("review_only") or payload.get("tool_target_is_remote"):
            return None
        case "PostToolUse" if payload.get("tool_name") == "update_plan":
            return whole_plan(payload, "plan", "step")
        case "PreToolUse":
            return BeforeTool(call_id_of(payload), _action(payload))
        case "PostToolUse":
            return AfterTool(call_id_of(payload), _action(payload), reaches_model=True)
        # A command may outlive its step, so a step ends no call.
        case "PreModelRequest" if payload.get("kind") == "sampling" and payload.get("attempt_number", 1) == 1:
            return ModelStep()
        case "PostCompact":
            return Compacted()
        case "Stop":
            return TurnAnswered(str(payload.get("last_assistant_message") or ""))
        case "Interrupt" | "SubagentStop" | "SessionEnd":
            return TurnHalted(ends_session=name == "SessionEnd")
    return None


def read_source(payload: JsonObject) -> EventSource:
    return usual_source(payload)


def format_reply(event_name: str, reply: HookReply) -> list[JsonObject]:
    if reply.decision == "block":
        return [{"decision": "block", "reason": reply.to_model}]
    answer = reply_as_claude(event_name, HookReply(to_person=reply.to_person) if reply.decision == "allow" else reply)
    return [answer] if answer else []


def has_dialog(payload: JsonObject) -> bool:
    return False


def say_waiting(payload: JsonObject, line: str) -> None:
    from house_lsp.platform.processes import agent_process

    if (process := agent_process("codex")) and not {"exec", "e"}.isdisjoint(process.words[:6]):
        process.tell(line)


def origin(source: EventSource, event: Event) -> ConversationOrigin:
    """The first line of a fork's transcript names its parent."""
    with suppress(OSError, ValueError), open(source.transcript, "rb") as file:
        return ConversationOrigin(
            object_at(json.loads(file.readline(limits.PAYLOAD_BYTES)), "payload").get("forked_from_id") or ""
        )
    return ConversationOrigin()


def settings(commands: HookCommands) -> JsonObject:
    gate = {"command": commands.blocking, "timeout": HOOK_SECONDS, "onFailure": "block"}
    note = {"command": commands.warning, "timeout": HOOK_SECONDS}
    hooks = {
        BEFORE_TOOL: [
            hook_group(gate | {"statusMessage": WAITING_MESSAGE}, "^apply_patch$"),
            hook_group(gate, f"^({_OBSERVED})$"),
        ],
        "PostToolUse": [hook_group(note, f"^(apply_patch|update_plan|{_OBSERVED})$")],
    }
    for name in ("UserPromptSubmit", "PreModelRequest", "PostCompact", "SubagentStop", "Stop"):
        hooks[name] = [hook_group(note)]
    for name in ("Interrupt", "SessionEnd"):  # Codex gives these no longer, and warns about a higher limit
        hooks[name] = [hook_group(note | {"timeout": 3})]
    return {"hooks": hooks}


def user_settings() -> str:
    return os.path.join(home_folder("CODEX_HOME", "~/.codex"), "hooks.json")


def problem(root: str, paths: Sequence[str]) -> str:
    import shutil

    from house_lsp.agents.outside.setup.settings import program_in

    if not (program := shutil.which("codex")):
        return "codex isn't on PATH, so it can't be asked whether it trusts the hooks. Put it on PATH."
    if (listed := _listed_hooks(program, root)) is None:
        return "codex didn't list its hooks. Update it, and check them with `/hooks` in Codex."
    ours = [hook for hook in listed if program_in(hook, NAME)]
    if not ours:
        return "Codex doesn't load its hooks. Start `codex` here and trust the folder, and leave features.hooks on."
    if any(hook.get("trustStatus") not in ("trusted", "managed") for hook in ours):
        return "its hooks are untrusted, so Codex skips them in silence. Start `codex` here and trust them in `/hooks`."
    if not all(hook.get("enabled") for hook in ours):
        return "some of its hooks are off. Start `codex` here and turn them on in `/hooks`."
    return ""


def _action(payload: JsonObject) -> ToolAction:
    if text_at(payload, "tool_name") == "apply_patch":
        return ApplyPatch(text_at(payload.get("tool_input"), "command"))
    command = command_of(payload)
    if payload["hook_event_name"] != BEFORE_TOOL or not command.is_bash:
        return command
    return command._replace(folder=command.folder or _workdir(str(payload.get("transcript_path")), call_id_of(payload)))


def _workdir(transcript: str, call_id: str) -> str:
    """The folder that a command is told to start in. The payload leaves it out, but the transcript has the call."""
    with suppress(OSError, ValueError, HouseError), open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _CALL_BYTES))
        for line in reversed(file.read().split(b"\n")):
            if f'"{call_id}"'.encode() in line and b"workdir" in line:
                return text_at(json.loads(text_at(object_at(json.loads(line), "payload"), "arguments")), "workdir")
    return ""


def _listed_hooks(program: str, root: str) -> list[JsonObject] | None:
    """The hooks that Codex loads in `root`. It is asked, because trust hangs on a hash that only it can compute."""
    import subprocess
    import threading

    messages = (
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "house-lsp", "version": __version__}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [root]}},
    )
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen([program, "app-server"], stdin=pipe, stdout=pipe, stderr=nowhere, bufsize=0) as server:
        assert server.stdin
        assert server.stdout
        watchdog = threading.Timer(_LIST_SECONDS, server.terminate)
        watchdog.start()
        try:
            with suppress(OSError, ValueError, LookupError):
                server.stdin.write("".join(f"{json.dumps(message)}\n" for message in messages).encode())
                for reply in map(json.loads, server.stdout):
                    if reply.get("id") == 2:
                        return list(reply["result"]["data"][0]["hooks"])
        finally:
            watchdog.cancel()
            server.terminate()
    return None


def _latest_plan(transcript: str) -> str:
    """The plan that the person was last shown. No payload carries it, but the end of the transcript does."""
    if not os.path.isfile(transcript):
        return ""
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - 4 * limits.REQUEST_BYTES))
        lines = file.read().split(b"\n")
    for line in reversed(lines):
        if line.startswith(b'{"timestamp"') and line.endswith(b"}") and b'"Plan"' in line:
            item = object_at(object_at(json.loads(line), "payload"), "item")
            if item.get("type") == "Plan":
                return text_at(item, "text")
    return ""
