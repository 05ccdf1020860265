"""`house hook NAME`: a payload on standard input, the answer on standard output. It fails closed."""

import json
import os
import re
import sys
from collections.abc import Callable

from house_lsp import limits
from house_lsp.agents.outside.dialect import (
    FOR_USER,
    HOOK_SECONDS,
    Dialect,
    Event,
    Json,
    Reply,
    check_name,
    dialect_of,
    text_at,
)
from house_lsp.errors import HouseError, describe
from house_lsp.platform import signals, streams
from house_lsp.rules.config.agents import sender
from house_lsp.rules.text import one_line, visible

# The hooks of `house run` pass RUN_FLAG. In the conversation that RUN_VARIABLE names, the others stand by.
RUN_FLAG, RUN_VARIABLE = "--run", "HOUSE_RUN_CONVERSATION"


def main(name: str, *, for_run: bool = False) -> int:
    """`name` is that of the agent whose file holds the hook. The exit status is 0, or 2 to block the call."""
    data, dialect = b"", None
    try:
        owner = name.removesuffix(FOR_USER)
        check_name(owner)
        # Some agents let an edit land when a hook times out. All block it when the hook dies.
        signals.die_after(HOOK_SECONDS - 20)
        data = sys.stdin.buffer.read(limits.PAYLOAD_BYTES + 1)
        payload = _parse(data)
        dialect = dialect_of(sender(owner, payload, os.environ))
        stands_by = not for_run and payload.get("session_id") == os.environ.get(RUN_VARIABLE, False)
        event = None if stands_by else dialect.read(payload)
        takes_it = event and (for_run or _is_for(name, dialect.NAME, event, payload))
        reply = _handle(dialect, payload, event, for_run) if event and takes_it else Reply()
        answer = dialect.spell(payload["hook_event_name"], reply)
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get("HOUSE_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        message = f"house: {one_line(describe(error))}"
        streams.write_any_text()
        print(message, file=sys.stderr)
        # Exit 2 would swallow a prompt, or keep the agent from stopping. A payload that is cut off may still say.
        found = re.search(rb'(?<!\\)"(?:hook_event_name|hookEventName)"\s*:\s*"(\w+)"', data[: limits.MIB])
        if not found:
            return 2
        named, speaker = found[1].decode(), dialect or dialect_of(owner)
        blocks = named.lower() == speaker.BLOCKING.lower()
        # Only exit 2 means the same to each agent that may have sent a payload which can't be read.
        if blocks and (not dialect or dialect.PASSES_ON_ERRORS):
            return 2
        answer = speaker.spell(named, Reply("deny", message) if blocks else Reply(shown=message))
    for line in answer:
        print(json.dumps(line))
    return 0


def _is_for(hook: str, agent: str, event: Event, payload: Json) -> bool:
    """The user's hooks run wherever an agent is started, and leave alone what is no project."""
    from house_lsp.agents.outside.flow import claims, conversations

    if hook.endswith(FOR_USER) and not conversations.is_in_project(agent, event):
        return False
    return claims.is_first(hook, agent, event, payload)


def _parse(data: bytes) -> Json:
    if len(data) > limits.PAYLOAD_BYTES:
        raise HouseError(f"the payload is over {limits.size(limits.PAYLOAD_BYTES)}. Write less in one call.")
    try:
        payload: Json = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise HouseError(f"the payload is cut off, or isn't JSON ({error}). Try the call again.") from None
    if isinstance(payload, dict) and "hookEventName" in payload:  # as VS Code once spelled it
        payload.setdefault("hook_event_name", payload["hookEventName"])
    text_at(payload, "hook_event_name")
    return payload


def _handle(dialect: Dialect, payload: Json, event: Event, for_run: bool) -> Reply:
    """An event is handled in the worktrees that it is about, and then in the others where the turn has been."""
    from house_lsp.agents.outside.flow import conversations

    roots = conversations.roots_of(dialect.NAME, event.conversation)
    # A run's steps are counted where it began.
    stays = roots and (event.kind == "halt" or (for_run and event.kind not in ("before", "after")))
    places = list(filter(os.path.isdir, roots[:1])) if stays else conversations.places(event, roots)
    others = [root for root in roots if root not in places and event.kind != "before" and os.path.isdir(root)]
    if for_run and not conversations.is_driven(dialect.NAME, event.conversation, roots):
        ended = "The `house run` that started this agent has ended."
        return Reply("deny" if event.kind == "before" else "", ended, halt=True)
    whole, shown = Reply(), []
    for root in (*places, *others):
        reply = _handle_in(root, dialect, payload, event, for_run, is_about=root in places)
        where = f"In {root}: " if len({*roots, *places}) > 1 else ""
        shown += [f"house: {one_line(where + line)}" for line in reply.shown.split("\n") if line]
        told = "\n".join(filter(None, (whole.told, visible(reply.told))))
        whole = Reply(whole.decision or reply.decision, told, "\n".join(shown), halt=whole.halt or reply.halt)
        if whole.decision == "deny":
            break
    if event.kind in ("prompt", "plan") and roots and roots != places:
        conversations.set_roots(dialect.NAME, event.conversation, [*places, *(others if event.kind == "plan" else ())])
    return whole


def _handle_in(root: str, dialect: Dialect, payload: Json, event: Event, for_run: bool, *, is_about: bool) -> Reply:
    from house_lsp.agents.outside.flow import conversations
    from house_lsp.agents.outside.flow.hook_call import Visit
    from house_lsp.gate.house import House

    with House(root) as house:
        events, reply, shown = [event], Reply(), list[str]()
        if not (roots := conversations.roots_of(dialect.NAME, event.conversation)):
            events = conversations.arrive(house, dialect, payload, event)
        elif is_about and root != roots[0]:
            conversations.follow(house, dialect.NAME, event, roots)
        for one in (one for one in events if one.kind != "forked"):
            visit = Visit(house, dialect, payload, one, for_run)
            if one.kind == "before" and not one.actor:
                visit.be_in_leg()
            reply = _flow_for(one, is_about)(visit) or Reply()
            if one.kind == "after" and not one.is_edit:
                from house_lsp.gate.sessions.verdicts import note_command

                note_command(house, visit.session, one.text, failed=one.failed)
            # What a subagent hears is lost to its parent.
            if one.hears and not one.actor and not reply.halt:
                from house_lsp.legs import untold

                reply.told = untold.take(house, visit.session)
            shown += map(one_line, visit.shown)
        reply.shown = "\n".join(shown)
        return reply


def _flow_for(event: Event, is_about: bool) -> Callable[..., Reply | None]:
    """Each event imports only its own part of the flow."""
    if event.kind == "after":
        from house_lsp.agents.outside.flow.hook_call import Visit

        return Visit.finish
    if event.kind == "before" and event.is_edit:
        from house_lsp.agents.outside.flow.writes import before_write

        return before_write
    if event.kind == "before":
        from house_lsp.agents.outside.flow.commands import before_command

        return before_command
    from house_lsp.agents.outside.flow import turns

    flow: Callable[..., Reply] = getattr(turns, event.kind) if is_about else turns.elsewhere
    return flow
