"""Prompts, steps and stops. In the agent's own terminal they are counted; under `house run` they are capped."""

import json
from typing import cast

from house_lsp.agents.outside import calls
from house_lsp.agents.outside.conversations import SCHEDULED, digest
from house_lsp.agents.outside.dialect import Reply
from house_lsp.agents.outside.visit import LEG, Visit
from house_lsp.gate import questions, sessions
from house_lsp.gate.news import is_pressing, take_news
from house_lsp.ledger import facts as f
from house_lsp.legs import ending
from house_lsp.rules.going_on import STALL_STEPS
from house_lsp.rules.states import LegReason


def prompt(visit: Visit) -> Reply:
    from house_lsp.agents.outside.prompts import persons_words
    from house_lsp.gate import observe

    house, text = visit.house, visit.event.text
    calls.settle(visit)
    if visit.driven:
        visit.set_note("seen", True, LEG)  # `house run` has recorded what it said
    elif (words := persons_words(text)) and not visit.event.actor and not _was_scheduled(visit, text):
        with house.transaction():
            visit.open_invocation()
            sessions.request(house, visit.session, "\n\n".join(filter(None, (words, visit.event.expansion))))
    else:
        visit.be_in_leg()
    observe.refresh(house)
    return Reply()


def plan(visit: Visit) -> Reply:
    """A plan that the person approved is a request."""
    if not visit.event.actor:
        sessions.request(visit.house, visit.session, visit.event.text)
    return Reply()


def scheduled(visit: Visit) -> Reply:
    """The model wrote a prompt that its host will send later."""
    visit.house.marks.set(SCHEDULED, f"{visit.session} {digest(visit.event.text.strip())}", True)
    return Reply()


def step(visit: Visit) -> Reply:
    event = visit.event
    if event.settles:
        calls.settle(visit)
    if event.summary and digest(event.summary) != visit.note("summary"):
        visit.set_note("summary", digest(event.summary))
        compacted(visit)
    # A subagent of Claude Code may stop after its parent has.
    if not event.actor:
        visit.be_in_leg()
    visit.house.ledger.append(visit.session, f.STEP_TAKEN, f.StepTaken())
    return _capped(visit) if visit.driven and event.results else Reply()


def compacted(visit: Visit) -> Reply:
    if visit.state.in_leg and not visit.driven and not visit.event.actor:
        with visit.house.transaction():
            visit.end_leg("context_budget_exhausted")
            visit.house.ledger.append(visit.session, f.LEG_STARTED, f.LegStarted(steps=None))
    return Reply()


def stop(visit: Visit) -> Reply:
    from house_lsp.gate import tally, verdicts

    house, session = visit.house, visit.session
    calls.settle(visit, everyone=visit.event.alone)
    visit.be_in_leg()
    if visit.event.is_step:
        house.ledger.append(session, f.STEP_TAKEN, f.StepTaken())
    if not visit.event.actor and is_pressing(house, session):
        return Reply("block", unheard(visit))
    if visit.driven:
        return Reply()
    questions.reconcile(house)
    visit.end_leg("final_answer")
    sessions.note_last_message(house, session, visit.event.text)
    ending.close(house, session)
    for question in house.views.open_questions(session):
        yes, no = ("keeps", "reverts") if question.kind == "observed" else ("lands", "drops")
        how = f"`house approve {question.id}` {yes} it, and `house deny {question.id}` {no} it."
        if not any(question.id in line for line in visit.shown):
            visit.shown.append(f"{question.message.rstrip('.')}. {how}")
    visit.shown += [
        f"capability {name} failed. {verdicts.where_output_is(session)}" for name in ending.failures(house, session)
    ]
    if command := verdicts.failing_tests(house, session):
        visit.shown.append(f"the agent's last test run failed: {command}")
    visit.shown += filter(None, [tally.summary(house)])
    return Reply()


def halt(visit: Visit) -> Reply:
    """The turn ended with no answer."""
    calls.settle(visit, everyone=visit.event.alone)
    if not visit.driven and not visit.event.actor:
        visit.end_leg(cast(LegReason, visit.event.text))
    return Reply()


def elsewhere(visit: Visit) -> Reply:
    """The turn has moved on, in another worktree."""
    event = visit.event
    if event.kind == "stop" and visit.state.in_leg:
        return stop(visit)
    if event.kind == "halt":
        return halt(visit)
    if event.settles:
        calls.settle(visit)
    if event.kind == "prompt" and not event.actor:
        visit.end_leg("interrupted")
    return Reply()


def unheard(visit: Visit) -> str:
    """What the model hasn't been told. The agent stores it in the conversation, so nothing is said twice."""
    house, session = visit.house, visit.session
    half_done = ending.half_done(house, session)
    with house.transaction():
        if lines := visit.note("untold") or []:
            visit.set_note("untold", [])
        lines += take_news(house, session)
        messages = [sessions.notice(house, session, "\n".join(dict.fromkeys(lines)), "news")] if lines else []
        if half_done != (visit.note("half-done") or ""):
            visit.set_note("half-done", half_done)
            messages.append(half_done)
    return "\n".join(filter(None, messages))


def _was_scheduled(visit: Visit, text: str) -> bool:
    return bool(visit.house.marks.get(SCHEDULED, f"{visit.session} {digest(text.strip())}"))


def _capped(visit: Visit) -> Reply:
    """`--max-turns` leaves out subagents, so the hook ends the leg."""
    event = visit.event
    with visit.house.transaction():
        earlier = set(visit.note("results", LEG) or ())
        results = {digest(json.dumps(result, sort_keys=True)) for result in event.results}
        repeats = (visit.note("repeats", LEG) or 0) + 1 if results <= earlier else 0
        visit.set_note("results", sorted(earlier | results), LEG)
        visit.set_note("repeats", repeats, LEG)
        visit.set_note("uncounted", bool(event.actor), LEG)
        # The step that started a subagent is counted once the subagent is over.
        taken = visit.house.views.session(visit.session).leg_steps + bool(event.actor)
        if not visit.note("ending", LEG) and (repeats >= STALL_STEPS or taken >= visit.note("steps", LEG)):
            visit.set_note("ending", ["progress_stalled" if repeats >= STALL_STEPS else "steps_exhausted", ""], LEG)
        ending = visit.note("ending", LEG)
    return Reply(told=f"The house ended this leg: {ending[0]}.", halt=True) if ending else Reply()
