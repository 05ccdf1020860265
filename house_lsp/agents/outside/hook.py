"""`house hook NAME`: a payload on standard input, the answer on standard output. It fails closed."""

import json
import os
import re
import sys
from collections.abc import Callable

from house_lsp import limits
from house_lsp.agents.outside.dialect import HOOK_SECONDS, Dialect, Event, Json, Reply, dialect_of, text_at
from house_lsp.errors import HouseError, describe
from house_lsp.rules.text import one_line, visible

# The hooks of `house run` pass RUN_FLAG. In the conversation that RUN_VARIABLE names, the others stand by.
RUN_FLAG, RUN_VARIABLE = "--run", "HOUSE_RUN_CONVERSATION"


def main(name: str, *, for_run: bool = False) -> int:
    """The exit status is 0, or 2 to block the call."""
    data, dialect = b"", None
    try:
        dialect = dialect_of(name)
        _die_before_the_time_limit()
        data = sys.stdin.buffer.read(limits.PAYLOAD_BYTES + 1)
        payload = _parse(data)
        stands_by = not for_run and payload.get("session_id") == os.environ.get(RUN_VARIABLE, False)
        event = None if stands_by else dialect.read(payload)
        answer = dialect.spell(payload["hook_event_name"], _handle(dialect, payload, event, for_run)) if event else {}
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get("HOUSE_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        message = f"house: {one_line(describe(error))}"
        print(message, file=sys.stderr)
        # Exit 2 would swallow a prompt, or keep the agent from stopping. A payload that is cut off may still say.
        named = re.search(rb'(?<!\\)"hook_event_name"\s*:\s*"(\w+)"', data[: limits.MIB])
        if not dialect or not named or named[1].decode() == dialect.BLOCKING:
            return 2
        answer = {"systemMessage": message}
    if answer or name != "codex":
        print(json.dumps(answer))
    return 0


def _die_before_the_time_limit() -> None:
    """Gemini CLI lets an edit land when a hook times out, and blocks it when the hook dies."""
    import _signal  # type: ignore[import-not-found]  # `signal` builds enums, which takes a millisecond

    _signal.alarm(HOOK_SECONDS - 20)


def _parse(data: bytes) -> Json:
    if len(data) > limits.PAYLOAD_BYTES:
        raise HouseError(f"the payload is over {limits.size(limits.PAYLOAD_BYTES)}. Write less in one call.")
    try:
        payload: Json = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise HouseError(f"the payload is cut off, or isn't JSON ({error}). Try the call again.") from None
    text_at(payload, "hook_event_name")
    return payload


def _handle(dialect: Dialect, payload: Json, event: Event, for_run: bool) -> Reply:
    from house_lsp.agents.outside.conversations import known_session, root_of
    from house_lsp.agents.outside.visit import Visit
    from house_lsp.gate.house import House

    with House(root_of(dialect.NAME, event.conversation, event.cwd)) as house:
        if event.kind == "halt" and not known_session(house, dialect.NAME, event.conversation):
            return Reply()  # the agent was opened and closed again
        visit = Visit(house, dialect.NAME, event, lambda: dialect.has_dialog(payload))
        if for_run and not visit.driven:
            ended = "The `house run` that started this agent has ended."
            return Reply("deny" * (event.kind == "before"), ended, halt=True)
        if event.kind == "before" and not event.actor:
            visit.be_in_leg()
        reply = _flow_for(event)(visit) or Reply()
        # What a subagent hears is lost to its parent.
        if event.hears and not event.actor and not reply.halt:
            from house_lsp.agents.outside.turns import unheard

            reply.told = unheard(visit)
        reply.told = visible(reply.told)
        reply.shown = "\n".join(f"house: {one_line(line)}" for line in visit.shown)
        return reply


def _flow_for(event: Event) -> Callable[..., Reply | None]:
    """Each event imports only its own part of the flow."""
    if event.kind == "after":
        from house_lsp.agents.outside.calls import finish

        return finish
    if event.kind == "before" and (event.write or event.patch is not None):
        from house_lsp.agents.outside.writes import before_write

        return before_write
    if event.kind == "before":
        from house_lsp.agents.outside.commands import before_command

        return before_command
    from house_lsp.agents.outside import turns

    flow: Callable[..., Reply] = getattr(turns, event.kind)
    return flow
