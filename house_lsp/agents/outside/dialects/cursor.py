"""Cursor's hooks. It doesn't enforce `ask`, so a question is held or denied."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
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
    all_but,
    call_id_of,
    command_of,
    replace_exactly,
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
    PromptSubmitted,
    SubagentEnded,
    SubagentStarted,
    ToolAction,
    TurnAnswered,
    TurnHalted,
    WriteFiles,
)
from house_lsp.platform import shells, slashed
from house_lsp.rules.text import clip

NAME = "cursor"
SETTINGS = ".cursor/hooks.json"
BEFORE_TOOL = "preToolUse"
ON_PROMPT = "beforeSubmitPrompt"
IN_WORKTREE = "file"
PASSES_ON_ERRORS = False
TRACES = ("cursor", "cursor-agent", "~/.cursor")
NEXT = "Open this folder in Cursor, and trust it. Its settings list the hooks that it has loaded."
CAVEAT = "These hooks are tested with the hook runner in Cursor's SDK, but not with Cursor itself."

# These write no file of the workspace. A tool that isn't listed is observed.
_READ_ONLY = (
    *("Read", "Grep", "Glob", "List", "ReadLints", "SemanticSearch", "Fetch", "WebFetch", "WebSearch"),
    "ListMcpResources",
)
_MOST_CONTEXT = 10_000  # Cursor drops an `additional_context` that is longer


def read_event(payload: JsonObject) -> Event | None:
    if not payload.get("cwd") and not payload.get("workspace_roots"):
        return None  # a window with no folder
    match name := payload["hook_event_name"]:
        case "beforeSubmitPrompt":
            return PromptSubmitted(text_at(payload, "prompt"))
        # Not every installation of Cursor fires subagentStart, so the call that starts a subagent counts too.
        case "preToolUse" | "postToolUse" | "postToolUseFailure" if payload.get("tool_name") == "Task":
            task = str(object_at(payload, "tool_input").get("prompt") or "")
            return SubagentStarted(call_id_of(payload), task) if name == BEFORE_TOOL else None
        case "subagentStart":
            return SubagentStarted(str(payload.get("subagent_id")), str(payload.get("task") or ""))
        case "subagentStop":
            return SubagentEnded(str(payload.get("subagent_id")))
        case "preToolUse" | "postToolUse" | "postToolUseFailure" if text_at(payload, "tool_name") not in _READ_ONLY:
            return _tool_event(payload, name)
        case "afterAgentResponse":
            return MessageEnded(text_at(payload, "text"))
        case "preCompact":
            return Compacted()
        case "stop" if payload.get("status") == "completed":
            return TurnAnswered()
        case "stop" | "sessionEnd":
            return TurnHalted(
                "failed" if payload.get("status") == "error" else "interrupted",
                ends_session=payload["hook_event_name"] == "sessionEnd",
            )
    return None


def read_source(payload: JsonObject) -> EventSource:
    # A root on Windows has a slash before its drive. `cwd` is only a command's, and may be anywhere.
    folders = [re.sub(r"^/(?=\w:)", "", root) for root in payload.get("workspace_roots") or [payload["cwd"]]]
    transcript = str(payload.get("transcript_path") or "")
    in_parents_folder = re.search(r"([^/\\]+)[/\\]subagents[/\\][^/\\]+$", transcript)
    return EventSource(
        conversation=text_at(payload, "conversation_id"),
        cwd=os.path.join(folders[0], payload.get("cwd") or ""),
        parent=in_parents_folder[1] if in_parents_folder else "",
        folders=folders,
        may_be_subagent=True,
        parent_call_id=str(payload.get("parent_tool_call_id") or ""),
        read_prompts=None if in_parents_folder else partial(_prompts_in, transcript),
    )


def format_reply(event_name: str, reply: HookReply) -> list[JsonObject]:
    match reply.decision:
        case "deny":
            # Only a denial can show words to the person. The runner gives the model those, and not `agent_message`.
            return [{"permission": "deny", "agent_message": reply.to_model, "user_message": reply.to_model}]
        case "allow":
            return [{"permission": "allow"}]
        case "block":
            return [{"followup_message": reply.to_model}]
    if event_name == ON_PROMPT:
        return [{"continue": True}]
    # It counts in UTF-16, where a character may take two places.
    context = reply.to_model
    if len(context.encode("utf-16-le", "replace")) // 2 > _MOST_CONTEXT:
        context = clip(context, _MOST_CONTEXT // 2)
    return [{"additional_context": context} if context else {}]


def has_dialog(payload: JsonObject) -> bool:
    return False


def say_waiting(payload: JsonObject, line: str) -> None:
    """A running hook has no way to."""


def origin(source: EventSource, event: Event) -> ConversationOrigin:
    return ConversationOrigin(source.parent)


def settings(commands: HookCommands) -> JsonObject:
    if shells.HOOKS_USE_POWERSHELL:  # where Cursor may put the line after a `|`
        call = shells.powershell_call(commands.words)
        commands = commands._replace(blocking=call, warning=call)
    note = {"command": commands.warning, "timeout": HOOK_SECONDS}
    after = note | {"matcher": all_but(*_READ_ONLY, "Task")}
    gate = note | {"command": commands.blocking, "matcher": all_but(*_READ_ONLY), "failClosed": True}
    others = (ON_PROMPT, "subagentStart", "subagentStop", "afterAgentResponse", "preCompact", "stop", "sessionEnd")
    turns = {name: [note] for name in others}
    return {"version": 1, "hooks": {BEFORE_TOOL: [gate], "postToolUse": [after], "postToolUseFailure": [after]} | turns}


def user_settings() -> str:
    return os.path.expanduser(f"~/{SETTINGS}")


def problem(root: str, paths: Sequence[str]) -> str:
    """Cursor has no switch for hooks, and which folders it trusts can't be read."""
    links = [_link_on_the_way(root, path) for path in paths]
    if not all(links):
        return ""
    return f"it loads no hooks through a link, and {links[0]} is a link. Run `house init --global --agent cursor`."


def _link_on_the_way(root: str, path: str) -> str:
    """The part of a path in the workspace that is a link, if one is."""
    part = slashed.below(root, slashed.of(path)) or ""
    while part and not os.path.islink(os.path.join(root, part)):
        part = os.path.dirname(part)
    return part


def _prompts_in(transcript: str) -> list[str]:
    """The person's words in each prompt, without the files and rules that Cursor put around them."""
    prompts = []
    with suppress(OSError, ValueError), open(transcript, "rb") as file:
        for entry in (json.loads(line) for line in file if b"user_query>" in line):
            if entry.get("role") != "user":
                continue
            text = "\n".join(part.get("text", "") for part in object_at(entry, "message").get("content", ()))
            # The words come last, and an attached file may hold the same tags.
            _, opening, rest = text.rpartition("<user_query>")
            if opening:
                prompts.append(rest.partition("</user_query>")[0].strip())
    return prompts


def _tool_event(payload: JsonObject, event_name: str) -> Event:
    if event_name == BEFORE_TOOL:
        return BeforeTool(call_id_of(payload), _action(payload))
    output = _shell_output(payload)
    return AfterTool(
        call_id_of(payload),
        _action(payload),
        failed=event_name == "postToolUseFailure" or bool(output.get("exitCode")),
        in_background=output.get("shell_id") is not None,
        reaches_model=True,
    )


def _action(payload: JsonObject) -> ToolAction:
    tool, given = payload["tool_name"], object_at(payload, "tool_input")
    if tool not in ("Write", "StrReplace", "Delete"):
        return command_of(payload)
    path = text_at(given, "path" if "path" in given else "file_path")
    # Cursor sends small edits as whole bodies too, so none is taken for a rewrite.
    return WriteFiles([FileWrite(path, None if tool == "Delete" else partial(_body, given))])


def _shell_output(payload: JsonObject) -> JsonObject:
    """What a command returned, which comes as JSON inside a string."""
    with suppress(ValueError):
        if payload["tool_name"] == "Shell" and isinstance(output := json.loads(str(payload.get("tool_output"))), dict):
            return output
    return {}


def _body(given: JsonObject, text: str | None) -> str:
    if "old_string" in given:
        return replace_exactly(text, given["old_string"], given["new_string"], every=bool(given.get("replace_all")))
    return str(given["content"])
