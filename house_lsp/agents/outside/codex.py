"""Codex's hooks. It takes `allow`, `ask` and `continue: false` for failures, so a call only ever gets `deny`."""

import json
import os
from contextlib import suppress
from typing import TYPE_CHECKING

from house_lsp import limits
from house_lsp.agents.outside import claude
from house_lsp.agents.outside.dialect import (
    HOOK_SECONDS,
    Event,
    Json,
    Origin,
    Reply,
    command_of,
    group,
    table_at,
    text_at,
)

if TYPE_CHECKING:
    from house_lsp.agents.outside.processes import Process

NAME, TITLE, SETTINGS, BLOCKING = "codex", "Codex", ".codex/hooks.json", "PreToolUse"
IN_WORKTREE = "folder"

_OBSERVED = "Bash|mcp__.*"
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
            return Event("halt", payload, text="interrupted", alone=name == "SessionEnd")
    return None


def spell(name: str, reply: Reply) -> Json:
    if reply.decision == "block":
        return {"decision": "block", "reason": reply.told}
    return claude.spell(name, Reply(shown=reply.shown) if reply.decision == "allow" else reply)


def has_dialog(payload: Json) -> bool:
    return False


def headless(payload: Json) -> "Process | None":
    from house_lsp.agents.outside.processes import agent_process

    process = agent_process("codex")
    return process if process and not {"exec", "e"}.isdisjoint(process.words[:6]) else None


def origin(event: Event) -> Origin:
    """The first line of a fork's transcript names its parent."""
    with suppress(OSError, ValueError), open(event.transcript, "rb") as file:
        return Origin(table_at(json.loads(file.readline(limits.PAYLOAD_BYTES)), "payload").get("forked_from_id") or "")
    return Origin()


def hooks(blocking: str, warning: str) -> dict[str, list[Json]]:
    gate = {"command": blocking, "timeout": HOOK_SECONDS, "onFailure": "block"}
    note = {"command": warning, "timeout": HOOK_SECONDS}
    return (
        {
            BLOCKING: [
                group(gate | {"statusMessage": claude.STATUS}, "^apply_patch$"),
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
