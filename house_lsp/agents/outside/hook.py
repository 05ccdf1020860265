"""`house hook NAME`: a payload on standard input, the answer on standard output. It fails closed."""

import json
import os
import re
import sys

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


def main(name: str, *, for_run: bool = False) -> int:
    """Answer one hook call. `name` is the agent whose settings hold the hook. Exit status 2 blocks the call."""
    owner = name.removesuffix(FOR_USER)
    data, dialect = b"", None
    try:
        check_name(owner)
        # Some agents let an edit land when a hook times out. All block it when the hook dies.
        signals.die_after(HOOK_SECONDS - 20)
        data = sys.stdin.buffer.read(limits.PAYLOAD_BYTES + 1)
        payload = _parse_payload(data)
        dialect = dialect_of(sender(owner, payload, os.environ))
        reply = _reply_to(payload, dialect, name, for_run)
        answer = dialect.format_reply(payload["hook_event_name"], reply)
    except (Exception, KeyboardInterrupt) as error:
        return _fail(error, data, owner, dialect)
    _print(answer)
    return 0


def _reply_to(payload: JsonObject, dialect: Dialect, hook: str, for_run: bool) -> HookReply:
    stands_by = not for_run and payload.get("session_id") == os.environ.get(RUN_VARIABLE, False)
    if stands_by or (event := dialect.read_event(payload)) is None:
        return HookReply()
    # An event that is no business of the house is spared the import of the gate.
    from house_lsp.agents.outside.flow import claims, dispatch, workspaces
    from house_lsp.agents.outside.flow.incoming import Incoming

    incoming = Incoming(dialect, payload, dialect.read_source(payload), event, for_run)
    # The user's hooks run wherever an agent is started, and leave alone what is no project.
    if hook.endswith(FOR_USER) and not workspaces.is_in_project(dialect.NAME, incoming.source):
        return HookReply()
    if not for_run and not claims.is_first(hook, incoming):
        return HookReply()
    return dispatch.handle(incoming)


def _fail(error: BaseException, data: bytes, owner: str, dialect: Dialect | None) -> int:
    """Block a tool's call, and only warn at other events. `dialect` is the sender's, if that is known."""
    if os.environ.get("HOUSE_DEBUG"):
        sys.excepthook(type(error), error, error.__traceback__)
    message = f"house: {one_line(describe(error))}"
    streams.write_any_text()
    print(message, file=sys.stderr)
    if not (event_name := _event_name_in(data)):
        return _BLOCKING_STATUS
    likely_sender = dialect or dialect_of(owner)
    if event_name.lower() != likely_sender.BEFORE_TOOL.lower():
        # Exit 2 would swallow a prompt, or keep the agent from stopping.
        _print(likely_sender.format_reply(event_name, HookReply(to_person=message)))
        return 0
    # Only exit 2 means the same to each agent that may have sent a payload which can't be read.
    if not dialect or dialect.PASSES_ON_ERRORS:
        return _BLOCKING_STATUS
    _print(dialect.format_reply(event_name, HookReply("deny", message)))
    return 0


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
        payload: JsonObject = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise HouseError(f"the payload is cut off, or isn't JSON ({error}). Try the call again.") from None
    if isinstance(payload, dict) and "hookEventName" in payload:  # as VS Code once spelled it
        payload.setdefault("hook_event_name", payload["hookEventName"])
    text_at(payload, "hook_event_name")
    return payload
