"""Prompts, steps and stops. In the agent's own terminal they are counted; under `house run` they are capped."""

from house_lsp.agents.outside.dialect import Reply
from house_lsp.agents.outside.flow.hook_call import Visit
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions import conversations
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions.news import has_urgent_news
from house_lsp.legs import capped, counted, ending, untold


def prompt(visit: Visit) -> Reply:
    from house_lsp.agents.outside.flow.prompts import persons_words
    from house_lsp.gate.commands import observe

    house, session, event = visit.house, visit.session, visit.event
    visit.settle()
    words = "" if event.actor else persons_words(event.text)
    if visit.driven:
        capped.saw_prompt(house, session)  # `house run` has recorded what it said
    elif words and not conversations.was_scheduled(house, session, event.text):
        mode = visit.mode(house.policy_or_none())
        counted.prompt(house, session, mode, "\n\n".join(filter(None, (words, event.expansion))))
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
    conversations.schedule(visit.house, visit.session, visit.event.text)
    return Reply()


def step(visit: Visit) -> Reply:
    house, session, event = visit.house, visit.session, visit.event
    if event.settles:
        visit.settle()
    if event.summary and counted.is_new_summary(house, session, event.summary):
        compacted(visit)
    # A subagent of Claude Code may stop after its parent has.
    if not event.actor:
        visit.be_in_leg()
    counted.step(house, session)
    is_capped = visit.driven and event.results
    if is_capped and (reason := capped.after_step(house, session, event.results, by_subagent=bool(event.actor))):
        return Reply(told=f"The house ended this leg: {reason}.", halt=True)
    return Reply()


def said(visit: Visit) -> Reply:
    """The agent has ended a message, which may be its last."""
    house, session, event = visit.house, visit.session, visit.event
    if event.actor:
        return Reply()
    sessions.note_last_message(house, session, event.text)
    return (
        Reply("block", untold.take(house, session)) if event.may_go_on and has_urgent_news(house, session) else Reply()
    )


def compacted(visit: Visit) -> Reply:
    if visit.state.in_leg and not visit.driven and not visit.event.actor:
        counted.compacted(visit.house, visit.session)
    return Reply()


def stop(visit: Visit) -> Reply:
    from house_lsp.gate.review import tally
    from house_lsp.gate.sessions import verdicts

    house, session = visit.house, visit.session
    visit.settle(everyone=visit.event.alone)
    visit.be_in_leg()
    for _ in range(visit.event.steps):
        counted.step(house, session)
    if not visit.event.actor and has_urgent_news(house, session):
        return Reply("block", untold.take(house, session))
    if visit.driven:
        return Reply()
    counted.answered(house, session, visit.event.text)
    for question in queries.open_questions(house, session):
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
    visit.settle(everyone=visit.event.alone)
    if not visit.driven and not visit.event.actor:
        counted.end_leg(visit.house, visit.session, visit.event.reason)
    return Reply()


def elsewhere(visit: Visit) -> Reply:
    """The turn has moved on, in another worktree."""
    event = visit.event
    if event.kind == "stop" and visit.state.in_leg:
        return stop(visit)
    if event.kind == "halt":
        return halt(visit)
    if event.settles:
        visit.settle()
    if event.kind == "prompt" and not event.actor:
        counted.end_leg(visit.house, visit.session, "interrupted")
    return Reply()
