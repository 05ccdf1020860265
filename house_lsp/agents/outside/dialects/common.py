"""What several dialects share, mostly because other agents have taken up Claude Code's and Codex's formats.

Every hook call imports its agent's dialect. So a dialect imports what only `house init`, `house doctor` or a rare
event needs inside the function that needs it.
"""

import os
import re

from house_lsp.agents.outside.dialect import JsonObject, object_at, text_at
from house_lsp.agents.outside.events import ApplyPatch, EventSource, HookReply, PlanChanged, RunCommand
from house_lsp.errors import CallError

WAITING_MESSAGE = "house: checking this edit. If it waits, answer in your editor or with `house review`"


def usual_source(payload: JsonObject) -> EventSource:
    """The sender of a payload that has Claude Code's common fields."""
    return EventSource(
        conversation=text_at(payload, "session_id"),
        cwd=text_at(payload, "cwd"),
        subagent=str(payload.get("agent_id") or ""),
        transcript=str(payload.get("transcript_path") or ""),
    )


def call_id_of(payload: JsonObject) -> str:
    return str(payload.get("tool_use_id") or text_at(payload, "tool_name"))


def command_of(payload: JsonObject) -> RunCommand:
    """A tool that is observed, under its command or else under its name."""
    given, tool = object_at(payload, "tool_input"), text_at(payload, "tool_name")
    if not isinstance(command := given.get("command"), str):
        return RunCommand(tool, is_bash=False)
    folder = next((given[key] for key in ("workdir", "dir_path") if isinstance(given.get(key), str)), "")
    return RunCommand(command, folder, is_bash=tool.lower() != "powershell")


def status_in(text: str, pattern: str) -> int | None:
    """A command's exit status, from the text that the model gets. The pattern's group is the number."""
    return int(found[-1][:9]) if (found := re.findall(pattern, text)) else None


def whole_plan(payload: JsonObject, list_key: str, text_key: str) -> PlanChanged | None:
    """The plan of a tool that is given all its items at once, each with a `status`."""
    from house_lsp.rules.runs.plan_edit import PlanEdit

    if not isinstance(items := object_at(payload, "tool_input").get(list_key), list):
        return None
    given = (item for item in items if isinstance(item, dict))
    return PlanChanged([PlanEdit(str(item.get(text_key, "")), str(item.get("status", ""))) for item in given])


def lenient_patch(patch: str) -> ApplyPatch:
    """A patch from an agent that is laxer than Codex about the space before a path."""
    return ApplyPatch(re.sub(r"(?m)^(\*\*\* (?:\w+ File|Move to):)[^\S\n]*", r"\1 ", patch))


def replace_exactly(text: str | None, old: str, new: str, *, every: bool = False) -> str:
    """Replace an exact match, whatever the file's line ends. Raises CallError if there is none, or too many."""
    from house_lsp.rules.edits.find_replace import Pair, apply_pairs

    if text is None and old:
        raise CallError("The file doesn't exist.")
    text = text or ""
    ending = "\r\n" if "\r\n" in text else "\n"
    if every and old and old.replace("\n", ending) in text:
        return text.replace(old.replace("\n", ending), new.replace("\n", ending))
    return apply_pairs(text, [Pair(old, new)])


def reply_as_claude(event_name: str, reply: HookReply) -> JsonObject:
    """A reply in Claude Code's form."""
    specific = {}
    if reply.decision not in ("", "block"):
        specific = {"permissionDecision": reply.decision, "permissionDecisionReason": reply.to_model}
    elif reply.to_model and not reply.halt:
        # At a stop, these words alone keep it going. With a `block` beside them, the model would read them twice.
        specific = {"additionalContext": reply.to_model}
    answer: JsonObject = {}
    if specific:
        answer["hookSpecificOutput"] = {"hookEventName": event_name} | specific
    if reply.halt:
        answer |= {"continue": False, "stopReason": reply.to_model}
    if reply.to_person:
        answer["systemMessage"] = reply.to_person
    return answer


def hook_group(hook: JsonObject, matcher: str = "") -> JsonObject:
    """An entry of settings in Claude Code's form, which runs one hook for the tools that match."""
    hooks = {"hooks": [{"type": "command"} | hook]}
    return {"matcher": matcher} | hooks if matcher else hooks


def all_but(*tools: str) -> str:
    """A matcher for every other tool, so that one which the house doesn't know is observed.

    It ends in `.*` because some agents want a match of the whole name.
    """
    return f"^(?!({'|'.join(tools)})$).*"


def home_folder(variable: str, usual: str) -> str:
    """An agent's folder of settings, which a variable may move."""
    return os.environ.get(variable) or os.path.expanduser(usual)
