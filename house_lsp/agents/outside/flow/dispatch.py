"""Taking an event to each house that it concerns, and there to its handler.

A handler's module is imported only for its own events, since imports are most of a cold hook's time.
"""

import os
from typing import assert_never

from house_lsp.agents.outside.events import (
    AfterTool,
    BeforeTool,
    Compacted,
    Event,
    Forked,
    HookDecision,
    HookReply,
    MessageEnded,
    ModelStep,
    PlanApproved,
    PlanChanged,
    PromptComposed,
    PromptSubmitted,
    RunCommand,
    SubagentEnded,
    SubagentStarted,
    TurnAnswered,
    TurnHalted,
)
from house_lsp.agents.outside.flow import claims, conversations, lost_prompts, workspaces
from house_lsp.agents.outside.flow.hook_call import HookCall
from house_lsp.agents.outside.flow.incoming import Incoming
from house_lsp.agents.outside.flow.untrusted import lines_about_trust
from house_lsp.gate import outside_calls
from house_lsp.gate.house import House
from house_lsp.rules.text import one_line, visible

_STRICTEST_FIRST: tuple[HookDecision, ...] = ("deny", "ask", "block", "", "allow")
_PROMPT_UNRECORDED = (
    "The person's last prompt couldn't be recorded, so the house can't tell what you may change. "
    "Stop, and ask them to send it again."
)


def handle(incoming: Incoming) -> HookReply:
    """Handle an event, after any prompts before it that fired no hook."""
    if incoming.source.has_unlisted_folders:
        folders = [*incoming.source.folders, *claims.folders_with_hooks(incoming)]
        incoming = incoming._replace(source=incoming.source._replace(folders=list(dict.fromkeys(folders))))
    if isinstance(incoming.event, BeforeTool | SubagentStarted):
        lost_prompts.catch_up_with_transcript(
            incoming.agent, incoming.source, lambda text: handle(incoming._replace(event=PromptSubmitted(text)))
        )
    reply = _handle_everywhere(incoming)
    if isinstance(incoming.event, PromptSubmitted):
        lost_prompts.count_handled(incoming.agent, incoming.source)
    return reply


def _handle_everywhere(incoming: Incoming) -> HookReply:
    """Handle an event in the workspaces that it is about, and then in the others where the turn has been."""
    agent, conversation, event = incoming.agent, incoming.source.conversation, incoming.event
    visited = conversations.present_roots(incoming)
    if incoming.for_run and not conversations.is_driven(agent, conversation, visited):
        ended = "The `house run` that started this agent has ended."
        return HookReply("deny" if isinstance(event, BeforeTool) else "", ended, halt=True)
    concerned = workspaces.concerned_by(incoming, visited)
    others = []
    if not isinstance(event, BeforeTool):
        others = [root for root in visited if root not in concerned and os.path.isdir(root)]
    replies = []
    for root in (*concerned, *others):
        reply = _handle_in(root, incoming._replace(roots=concerned), is_concerned=root in concerned)
        if reply.decision == "allow" and workspaces.may_be_outside_window(incoming.source, root):
            reply = HookReply(to_person=reply.to_person)  # the editor asks about such files, and should go on asking
        where = f"In {root}: " if len({*visited, *concerned}) > 1 else ""
        lines = [f"house: {one_line(where + line)}" for line in reply.to_person.split("\n") if line]
        replies.append(reply._replace(to_person="\n".join(lines)))
        if reply.decision == "deny":
            break
    # A request is recorded in the first workspace, from which the others fetch it. A prompt also ends their turn.
    if visited and visited != concerned:
        if isinstance(event, PromptSubmitted):
            conversations.set_roots(agent, conversation, concerned)
        elif isinstance(event, PlanApproved):
            conversations.set_roots(agent, conversation, [*concerned, *others])
    return _combine(replies)


def _combine(replies: list[HookReply]) -> HookReply:
    """One reply for several houses. The strictest decides, so an edit is allowed only if all allow it."""
    given = {reply.decision for reply in replies} or {""}
    decision = next(strictest for strictest in _STRICTEST_FIRST if strictest in given)
    heard = [reply for reply in replies if reply.to_model and reply.decision in ("", decision)]
    return HookReply(
        decision=decision,
        to_model="\n".join(visible(reply.to_model) for reply in heard),
        to_person="\n".join(reply.to_person for reply in replies if reply.to_person),
        halt=any(reply.halt for reply in replies),
    )


def _handle_in(root: str, incoming: Incoming, *, is_concerned: bool) -> HookReply:
    with House(root) as house:
        due = [incoming]
        if not (visited := conversations.roots_of(incoming.agent, incoming.source.conversation)):
            due = conversations.arrive(house, incoming)
        elif is_concerned and root != visited[0]:
            conversations.follow(house, incoming, visited)
        reply, lines = HookReply(), lines_about_trust(house, incoming)
        for arrived in due:
            call = HookCall(house, arrived)
            reply = _run_handler(call, arrived.event, is_concerned=is_concerned)
            # What a subagent hears is lost to its parent.
            if _reaches_model(arrived.event) and not call.source.subagent and not reply.halt:
                from house_lsp.legs import untold  # the hooks around most tools carry no news

                reply = reply._replace(to_model=untold.take(house, call.session))
            lines += map(one_line, call.to_person)
        return reply._replace(to_person="\n".join(lines))


def _reaches_model(event: Event) -> bool:
    return isinstance(event, PromptSubmitted | AfterTool | ModelStep) and event.reaches_model


def _run_handler(call: HookCall, event: Event, *, is_concerned: bool) -> HookReply:
    if isinstance(event, BeforeTool):
        return _before_tool(call, event)
    if isinstance(event, AfterTool):
        return _after_tool(call, event)
    from house_lsp.agents.outside.flow import turns

    if not is_concerned:
        return turns.on_event_elsewhere(call, event)
    match event:
        case PromptSubmitted():
            return turns.on_prompt(call, event)
        case PlanApproved():
            return turns.on_plan_approved(call, event)
        case PlanChanged():
            return turns.on_plan_changed(call, event)
        case PromptComposed():
            return turns.on_prompt_composed(call, event)
        case SubagentStarted():
            return turns.on_subagent_started(call, event)
        case SubagentEnded():
            return turns.on_subagent_ended(call, event)
        case ModelStep():
            return turns.on_step(call, event)
        case MessageEnded():
            return turns.on_message_ended(call, event)
        case Compacted():
            return turns.on_compacted(call)
        case TurnAnswered():
            return turns.on_answered(call, event)
        case TurnHalted():
            return turns.on_halted(call, event)
        case Forked():
            return HookReply()  # its arrival was all that it had to tell
        case _:
            assert_never(event)


def _before_tool(call: HookCall, event: BeforeTool) -> HookReply:
    if lost_prompts.is_unrecorded(call.agent, call.source):
        return call.deny(_PROMPT_UNRECORDED)
    if not call.source.subagent:
        call.ensure_in_leg()
    if isinstance(event.action, RunCommand):
        from house_lsp.agents.outside.flow.commands import before_command

        return before_command(call, event.action)
    from house_lsp.agents.outside.flow.writes import before_write

    return before_write(call, event.action, in_plan_mode=event.in_plan_mode)


def _after_tool(call: HookCall, event: AfterTool) -> HookReply:
    lines = outside_calls.finish_call(
        call.house, call.tool_call, failed=event.failed, in_background=event.in_background, saves_late=event.saves_late
    )
    call.report(lines)
    if isinstance(event.action, RunCommand):
        from house_lsp.gate.sessions import commands_run

        status = None if event.in_background else event.status
        commands_run.record_command(call.house, call.session, event.action.command, status, failed=event.failed)
    return HookReply()
