"""Prompts, steps and stops. In the agent's own terminal they are counted, and under `house run` they are capped.

Steps are frequent, so what only a prompt or a stop needs is imported there.
"""

from house_lsp.agents.outside.events import (
    Event,
    HookReply,
    MessageEnded,
    ModelStep,
    PlanApproved,
    PlanChanged,
    PromptComposed,
    PromptSubmitted,
    SubagentEnded,
    SubagentStarted,
    TurnAnswered,
    TurnHalted,
)
from house_lsp.agents.outside.flow import lost_prompts
from house_lsp.agents.outside.flow.hook_call import HookCall
from house_lsp.errors import HouseError, describe
from house_lsp.gate import modes
from house_lsp.gate.reports import queries
from house_lsp.gate.review.catching_up.hand_changes import has_urgent_news
from house_lsp.gate.sessions import conversations, subagents, succession
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.ledger.records import DroppedHistory, Observed
from house_lsp.legs import capped, counted, untold
from house_lsp.rules.text import counted as counted_words
from house_lsp.rules.text import listed


def on_prompt(call: HookCall, prompt: PromptSubmitted) -> HookReply:
    """Record the person's words as a request, which opens an invocation. Any other prompt only keeps a leg open."""
    from house_lsp.agents.outside.flow.prompts import persons_words
    from house_lsp.gate.commands import observe

    house, session = call.house, call.session
    is_composed = conversations.was_scheduled(house, session, prompt.text)
    if not is_composed:  # a subagent's task comes in the middle of its parent's work
        call.close_unreported_calls()
    words = "" if call.source.subagent or is_composed else persons_words(prompt.text)
    if call.driven:
        capped.saw_prompt(house, session)  # `house run` has recorded what it said
    elif words:
        request = f"{words}\n\n{prompt.expansion}" if prompt.expansion else words
        succession.note_prompt(house, session)
        counted.record_prompt(house, session, call.mode(house.policy_or_none()), request)
    else:
        call.ensure_in_leg()
    if words or call.driven:
        lost_prompts.note_recorded(call.agent, call.source)
    try:
        observe.refresh(house)
    except (HouseError, OSError) as error:  # the prompt is recorded, so this must not block it
        call.to_person.append(describe(error))
    return HookReply()


def on_plan_approved(call: HookCall, approved: PlanApproved) -> HookReply:
    """Record the plan as a request."""
    if not call.source.subagent:
        sessions.request(call.house, call.session, approved.plan)
    return HookReply()


def on_plan_changed(call: HookCall, changed: PlanChanged) -> HookReply:
    """Record the agent's plan. A subagent's is its own business."""
    from house_lsp.legs import plans

    if not call.source.subagent:
        plans.record_plan_edits(call.house, call.session, changed.edits)
    return HookReply()


def on_prompt_composed(call: HookCall, composed: PromptComposed) -> HookReply:
    conversations.schedule(call.house, call.session, composed.text)
    return HookReply()


def on_subagent_started(call: HookCall, started: SubagentStarted) -> HookReply:
    subagents.note_start(call.house, call.session, call.source.conversation, started.call_id, started.task)
    return HookReply()


def on_subagent_ended(call: HookCall, ended: SubagentEnded) -> HookReply:
    subagents.note_end(call.house, ended.call_id)
    return HookReply()


def on_step(call: HookCall, step: ModelStep) -> HookReply:
    """Count the step. Under `house run`, halt the agent if it has reached its cap or keeps repeating itself."""
    house, session, by_subagent = call.house, call.session, bool(call.source.subagent)
    if step.ends_earlier_calls:
        call.close_unreported_calls()
    if step.summary and counted.is_new_summary(house, session, step.summary):
        on_compacted(call)
    if not by_subagent:  # a subagent of Claude Code may stop after its parent has
        call.ensure_in_leg()
    counted.record_step(house, session)
    is_capped = call.driven and step.results
    if is_capped and (reason := capped.after_step(house, session, step.results, by_subagent=by_subagent)):
        return HookReply(to_model=f"The house ended this leg: {reason}.", halt=True)
    return HookReply()


def on_message_ended(call: HookCall, message: MessageEnded) -> HookReply:
    """Note what a go-ahead would agree to, and keep the agent going if it must hear something first."""
    if call.source.subagent:
        return HookReply()
    sessions.note_last_message(call.house, call.session, message.text)
    if message.can_continue and has_urgent_news(call.house, call.session):
        return HookReply("block", untold.take(call.house, call.session))
    return HookReply()


def on_compacted(call: HookCall) -> HookReply:
    if call.state.in_leg and not call.driven and not call.source.subagent:
        counted.record_compaction(call.house, call.session)
    return HookReply()


def on_answered(call: HookCall, answered: TurnAnswered) -> HookReply:
    """End the leg and say what waits for the person, unless the agent must hear something or is sent back."""
    house, session = call.house, call.session
    call.close_unreported_calls(of_subagents_too=answered.subagents_ended)
    call.ensure_in_leg()
    for _ in range(answered.uncounted_steps):
        counted.record_step(house, session)
    if not call.source.subagent and has_urgent_news(house, session):
        return HookReply("block", untold.take(house, session))
    if call.driven:
        return HookReply()
    mode, can_continue = call.mode(house.policy_or_none()), answered.can_continue and not call.source.subagent
    if notice := counted.record_answer(house, session, answered.answer, mode, can_continue=can_continue):
        return HookReply("block", notice)
    _say_what_waits(call)
    return HookReply()


def on_halted(call: HookCall, halted: TurnHalted) -> HookReply:
    call.close_unreported_calls(of_subagents_too=halted.ends_session)
    if not call.driven and not call.source.subagent:
        counted.end_leg(call.house, call.session, halted.reason)
        if halted.ends_session:
            succession.note_closed(call.house, call.session)
    return HookReply()


def on_event_elsewhere(call: HookCall, event: Event) -> HookReply:
    """Follow the turn in a workspace where the agent has worked, when the event is about another."""
    match event:
        case TurnAnswered() if call.state.in_leg:
            return on_answered(call, event)
        case TurnHalted():
            return on_halted(call, event)
        case ModelStep(ends_earlier_calls=True):
            call.close_unreported_calls()
        case PromptSubmitted():
            call.close_unreported_calls()
            if not call.source.subagent:
                counted.end_leg(call.house, call.session, "interrupted")
    return HookReply()


def _say_what_waits(call: HookCall) -> None:
    """Tell the person of open questions, failed checks and changes to review."""
    from house_lsp.agents.outside.flow import attention
    from house_lsp.gate.review import tally
    from house_lsp.gate.sessions import commands_run
    from house_lsp.legs import continuing

    house, session, lines = call.house, call.session, call.to_person
    summary = tally.summary(house, session)  # first, since it closes the questions about merged work
    about_commands = []
    for question in queries.open_questions(house, session):
        is_about_history = isinstance(question.topic, DroppedHistory)
        if question.command or is_about_history or (question.trial and queries.trial(house, question.trial).command):
            about_commands.append(question)
        elif not any(question.id in line for line in lines):
            yes, no = ("keeps", "reverts") if isinstance(question.topic, Observed) else ("applies", "drops")
            how = f"`house approve {question.id}` {yes} it, and `house deny {question.id}` {no} it."
            lines.append(f"{question.message.rstrip('.')}. {how}")
    if about_commands:
        paths = list(dict.fromkeys(path for question in about_commands for path in question.paths))
        ids = listed([question.id for question in about_commands])
        about = f" about {listed(paths)}" if paths else ""
        count = counted_words(len(about_commands), "question")
        lines.append(f"commands have left {count}{about}: {ids}. Run `house review`.")
    lines += continuing.failures_in_words(house, session)
    if failed := continuing.failed_in_this_prompt(house, session):
        attention.call_person(call, f"{sessions.agent_title(call.agent)} has stopped, and {failed}")
    if command := commands_run.failing_tests(house, session):
        lines.append(f"the agent's last test run failed: {command}")
    if summary:
        lines.append(summary)
    if modes.is_paused(house):
        lines.append(modes.PAUSE_REMINDER)
