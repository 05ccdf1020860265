"""`house hook NAME`: a payload on standard input, the answer on standard output. It fails closed."""

import json
import os
import re
import sys
from contextlib import suppress

from house_lsp import limits
from house_lsp.agents.outside.dialect import (
    FOR_USER,
    HOOK_SECONDS,
    Dialect,
    JsonObject,
    check_name,
    dialect_of,
    text_at,
)
from house_lsp.agents.outside.events import HookReply
from house_lsp.errors import HouseError, describe
from house_lsp.platform import signals, streams
from house_lsp.rules.config.agents import sender
from house_lsp.rules.text import one_line

# The hooks of `house run` pass RUN_FLAG. In the conversation that RUN_VARIABLE names, the others stand by.
RUN_FLAG = "--run"
RUN_VARIABLE = "HOUSE_RUN_CONVERSATION"
_BLOCKING_STATUS = 2
_BYTE_ORDER_MARK = "\ufeff".encode()  # `json` skips one, and Cursor on Windows may send two
_UNRECORDED = "your prompt couldn't be recorded, so the agent may change nothing until you send it again."


class UnrecordedPromptError(HouseError):
    """The person's words may not be in the record."""


def main(name: str, *, for_run: bool = False) -> int:
    """Answer one hook call. `name` is the agent whose settings hold the hook. Exit status 2 blocks the call."""
    owner = name.removesuffix(FOR_USER)
    data, dialect, folder = b"", None, "."
    try:
        check_name(owner)
        # Some agents let an edit land when a hook times out. All block it when the hook dies.
        signals.die_after(HOOK_SECONDS - 20)
        data = sys.stdin.buffer.read(limits.PAYLOAD_BYTES + 1)
        payload = _parse_payload(data)
        dialect = dialect_of(sender(owner, payload, os.environ))
        with suppress(HouseError, LookupError):
            folder = dialect.read_source(payload).cwd
        reply = _reply_to(payload, dialect, name, for_run)
        answer = dialect.format_reply(payload["hook_event_name"], reply)
    except (Exception, KeyboardInterrupt) as error:
        return _fail(error, data, owner, dialect, folder)
    _print(answer)
    return 0


def _reply_to(payload: JsonObject, dialect: Dialect, hook: str, for_run: bool) -> HookReply:
    stands_by = not for_run and payload.get("session_id") == os.environ.get(RUN_VARIABLE, False)
    if stands_by or (event := dialect.read_event(payload)) is None:
        return HookReply()
    # An event that is no business of the house is spared the import of the gate.
    from house_lsp.agents.outside.flow import claims, dispatch, lost_prompts, workspaces
    from house_lsp.agents.outside.flow.incoming import Incoming

    incoming = Incoming(dialect, payload, dialect.read_source(payload), event, for_run, hook.endswith(FOR_USER))
    # The user's hooks run wherever an agent is started, and leave alone what is no project.
    if incoming.for_all_projects and not workspaces.is_in_project(dialect.NAME, incoming.source):
        return HookReply()
    try:
        if not for_run and not claims.is_first(hook, incoming):
            return HookReply()
        return dispatch.handle(incoming)
    except Exception as error:
        if not lost_prompts.is_from_person(incoming):
            raise
        lost_prompts.note_unrecorded(incoming.agent, incoming.source)
        raise UnrecordedPromptError(f"{_UNRECORDED} The cause: {describe(error)}") from error


def _fail(error: BaseException, data: bytes, owner: str, dialect: Dialect | None, folder: str) -> int:
    """Block a tool's call or a person's prompt, and only warn at other events. `dialect` is the sender's, if known."""
    if os.environ.get("HOUSE_DEBUG"):
        sys.excepthook(type(error), error, error.__traceback__)
    message = f"house: {one_line(describe(error))}"
    streams.write_any_text()
    print(message, file=sys.stderr)
    event_name = _event_name_in(data)
    if event_name:
        likely_sender = dialect or dialect_of(owner)
        is_tool = event_name.lower() == likely_sender.BEFORE_TOOL.lower()
        is_unread_prompt = not dialect and event_name == likely_sender.ON_PROMPT
        if not (is_tool or is_unread_prompt or isinstance(error, UnrecordedPromptError)):
            # Exit 2 would keep the agent from stopping.
            _print(likely_sender.format_reply(event_name, HookReply(to_person=message)))
            return 0
    _record_fault(error, folder)
    # Only exit 2 means the same to each agent that may have sent a payload which can't be read.
    if not dialect or dialect.PASSES_ON_ERRORS or event_name != dialect.BEFORE_TOOL:
        return _BLOCKING_STATUS
    _print(dialect.format_reply(event_name, HookReply("deny", message)))
    return 0


def _record_fault(error: BaseException, folder: str) -> None:
    """Keep the cause for `house doctor`. It may never recur, so one that wasn't foreseen comes with its place."""
    import traceback

    from house_lsp.agents.outside.flow import faults

    cause, original = one_line(describe(error)), error.__cause__ or error
    if not isinstance(original, HouseError):
        frames = traceback.extract_tb(original.__traceback__)[-3:]
        cause += f" (at {', '.join(f'{os.path.basename(frame.filename)}:{frame.lineno}' for frame in frames)})"
    with suppress(OSError):  # the hook's own folder may be gone
        faults.record_fault(os.path.abspath(folder), cause)


def _event_name_in(data: bytes) -> str:
    """The event's name, which even a payload that is cut off may give."""
    found = re.search(rb'(?<!\\)"(?:hook_event_name|hookEventName)"\s*:\s*"(\w+)"', data[: limits.MIB])
    return found[1].decode() if found else ""


def _print(answer: list[JsonObject]) -> None:
    for line in answer:
        print(json.dumps(line))


def _parse_payload(data: bytes) -> JsonObject:
    if len(data) > limits.PAYLOAD_BYTES:
        raise HouseError(f"the payload is over {limits.size(limits.PAYLOAD_BYTES)}. Write less in one call.")
    try:
        payload: JsonObject = json.loads(data.removeprefix(_BYTE_ORDER_MARK))
    except (ValueError, RecursionError) as error:
        raise HouseError(f"the payload is cut off, or isn't JSON ({error}). Try the call again.") from None
    if isinstance(payload, dict) and "hookEventName" in payload:  # as VS Code once spelled it
        payload.setdefault("hook_event_name", payload["hookEventName"])
    text_at(payload, "hook_event_name")
    return payload
