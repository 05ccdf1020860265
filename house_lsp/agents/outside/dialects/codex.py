"""Codex's hooks. It takes `allow`, `ask` and `continue: false` for failures, so a call only ever gets `deny`."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress

from house_lsp import __version__, limits
from house_lsp.agents.outside.dialect import (
    HOOK_SECONDS,
    WAITING,
    Commands,
    Event,
    Json,
    Origin,
    Reply,
    command_of,
    group,
    home_folder,
    spell_as_claude,
    table_at,
    text_at,
)

NAME, SETTINGS, BLOCKING = "codex", ".codex/hooks.json", "PreToolUse"
IN_WORKTREE = "folder"
PASSES_ON_ERRORS = True
TRACES = ("codex", "~/.codex")
NEXT = "Start `codex` here, and trust the folder and the hooks (`/hooks`). Until then Codex skips them."
CAVEAT = ""

_OBSERVED = "Bash|mcp__.*"
_LIST_SECONDS = 20
_PLAN_APPROVED = "Implement the plan."


def read(payload: Json) -> Event | None:
    match name := payload["hook_event_name"]:
        case "UserPromptSubmit":
            if (text := text_at(payload, "prompt")) == _PLAN_APPROVED:
                text = f"{text}\n\n{_latest_plan(str(payload.get('transcript_path')))}".rstrip()
            return Event("prompt", payload, text=text, hears=True, settles=True)
        # A review runs nothing, and a remote file is in no house here.
        case "PreToolUse" | "PostToolUse" if not (payload.get("review_only") or payload.get("tool_target_is_remote")):
            tool = text_at(payload, "tool_name")
            return Event(
                "before" if name == BLOCKING else "after",
                payload,
                call=str(payload.get("tool_use_id") or tool),
                text=command_of(payload),
                patch=text_at(payload.get("tool_input"), "command") if tool == "apply_patch" else None,
                hears=name != BLOCKING,
            )
        # A command may outlive its step, so a step settles nothing.
        case "PreModelRequest" if payload.get("kind") == "sampling" and payload.get("attempt_number", 1) == 1:
            return Event("step", payload)
        case "PostCompact":
            return Event("compacted", payload)
        case "Stop":
            return Event("stop", payload, text=str(payload.get("last_assistant_message") or ""))
        case "Interrupt" | "SubagentStop" | "SessionEnd":
            return Event("halt", payload, alone=name == "SessionEnd")
    return None


def spell(name: str, reply: Reply) -> list[Json]:
    if reply.decision == "block":
        return [{"decision": "block", "reason": reply.told}]
    answer = spell_as_claude(name, Reply(shown=reply.shown) if reply.decision == "allow" else reply)
    return [answer] if answer else []


def has_dialog(payload: Json) -> bool:
    return False


def say_waiting(payload: Json, line: str) -> None:
    from house_lsp.platform.processes import agent_process

    if (process := agent_process("codex")) and not {"exec", "e"}.isdisjoint(process.words[:6]):
        process.tell(line)


def origin(event: Event) -> Origin:
    """The first line of a fork's transcript names its parent."""
    with suppress(OSError, ValueError), open(event.transcript, "rb") as file:
        return Origin(table_at(json.loads(file.readline(limits.PAYLOAD_BYTES)), "payload").get("forked_from_id") or "")
    return Origin()


def settings(commands: Commands) -> Json:
    gate = {"command": commands.blocking, "timeout": HOOK_SECONDS, "onFailure": "block"}
    note = {"command": commands.warning, "timeout": HOOK_SECONDS}
    hooks = (
        {
            BLOCKING: [
                group(gate | {"statusMessage": WAITING}, "^apply_patch$"),
                group(gate, f"^({_OBSERVED})$"),
            ],
            "PostToolUse": [group(note, f"^(apply_patch|{_OBSERVED})$")],
        }
        | {
            name: [group(note)]
            for name in ("UserPromptSubmit", "PreModelRequest", "PostCompact", "SubagentStop", "Stop")
        }
        # Codex gives these two no longer than this, and warns about a higher limit.
        | {name: [group(note | {"timeout": 3})] for name in ("Interrupt", "SessionEnd")}
    )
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


def _listed_hooks(program: str, root: str) -> list[Json] | None:
    """Trust hangs on a hash whose recipe is Codex's own, so Codex is asked."""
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
    """No payload carries the plan that the person was shown, but the end of the transcript does."""
    if not os.path.isfile(transcript):
        return ""
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - 4 * limits.REQUEST_BYTES))
        lines = file.read().split(b"\n")
    for line in reversed(lines):
        if line.startswith(b'{"timestamp"') and line.endswith(b"}") and b'"Plan"' in line:
            item = table_at(table_at(json.loads(line), "payload"), "item")
            if item.get("type") == "Plan":
                return text_at(item, "text")
    return ""
