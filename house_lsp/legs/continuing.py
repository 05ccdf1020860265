"""Applying the rule of going on to a leg that has ended, whoever drives the agent."""

import os

from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.reports.timeline import REASONS
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.legs import check_results, checking, ending
from house_lsp.rules.runs import caps, going_on
from house_lsp.rules.runs.failures import notice_of_failures
from house_lsp.rules.states import GoOnCause, LegReason
from house_lsp.rules.text import counted, listed
from house_lsp.tuples import NamedTuple


class Allowance(NamedTuple):
    """What a further leg may have. In an agent's own terminal, no steps are capped."""

    continuations: int
    steps: int | None = None
    steps_in_all: int | None = None


def after_leg(house: House, session: str, reason: LegReason, answer: str, allowance: Allowance) -> str:
    """Run the checks if the agent has finished, and see whether it gets another leg.

    If so, that is recorded, and this returns the notice that opens the leg. Otherwise it returns nothing.
    """
    failed = _new_failures(house, session) if reason in caps.ENDS else []
    questions.close_outdated(house)
    now, policy = house.views.session(session), house.policy_or_none()
    open_items = ending.open_plan_items(house, session, after=_invoked_at(house, session))
    end = going_on.EndOfLeg(
        reason,
        answer,
        has_check_just_failed=bool(failed),
        has_open_plan=bool(open_items),
        has_open_question=bool(house.views.open_questions(session)),
        is_stopping=now.stopping,
    )
    times = len(of_this_prompt(house, session))
    times_left = 0 if allowance.steps == 0 else allowance.continuations - times
    if not policy or not (cause := going_on.cause_to_go_on(end, policy.go_on_after, times_left)):
        return ""
    cap = {"continuations": allowance.continuations}
    if allowance.steps_in_all:
        cap["steps_in_all"] = allowance.steps_in_all
    continued = facts.LegContinued(
        after=cause, steps_before=now.steps, steps_left=allowance.steps, time=times + 1, cap=cap, by="house"
    )
    text = _why(house, cause, failed, open_items)
    if allowance.steps:
        text += f" Carry on: you have {counted(allowance.steps, 'step')} left."
    with transaction(house) as tx:
        tx.append(session, facts.LEG_CONTINUED, continued)
        return sessions.notice(house, session, text, "continued")


def of_this_prompt(house: House, session: str) -> list[facts.LegContinued]:
    """Each time that the house has gone on in the session's latest invocation."""
    return [fact.data for fact in house.ledger.of(session, facts.LEG_CONTINUED, _invoked_at(house, session))]


def failures_in_words(house: House, session: str) -> list[str]:
    """For the person, once the house has stopped: each check that fails, and whether the agent was sent back."""
    if error := checking.config_error(house):
        return [f"no check can run until this is mended: {error}"]
    was_sent_back = any(continued["after"] == "check" for continued in of_this_prompt(house, session))
    how = "still fails after the agent was sent back, so the house has stopped" if was_sent_back else "failed"
    lines = []
    for run in check_results.failing_runs(house, session):
        log = f"house log --session {run.session}" if run.session else "house log"
        lines.append(f"the check {run.data['capability']} {how}. `{log}` has its output.")
    return lines


def failed_in_this_prompt(house: House, session: str) -> str:
    """A few words for a notification, if a check has failed since the session's latest prompt and still fails."""
    since = _invoked_at(house, session)
    names = [run.data["capability"] for run in check_results.failing_runs(house, session) if run.seq > since]
    return f"the check {listed(names)} failed in {os.path.basename(house.root)}." if names else ""


def _new_failures(house: House, session: str) -> list[check_results.CheckRun]:
    """Run the checks that are due, and return the failures for which the session may be sent back.

    Another agent's answer or `house check` may have run a check first. That counts just the same, if the session has
    changed something since its prompt, or since it was last sent back for a check.
    """
    just_run = {run.seq for run in checking.run_those_due(house, session)}
    since = _invoked_at(house, session)
    continued = house.ledger.of(session, facts.LEG_CONTINUED, since)
    since = max((fact.seq for fact in continued if fact.data["after"] == "check"), default=since)
    has_worked = (change := house.history.latest(session)) and change.seq > since
    failing = check_results.failing_runs(house, session)
    return [run for run in failing if run.seq in just_run or (has_worked and run.seq > since)]


def _invoked_at(house: House, session: str) -> int:
    return invoked.seq if (invoked := house.ledger.latest(session, facts.INVOKED)) else 0


def _why(house: House, cause: GoOnCause, failed: list[check_results.CheckRun], open_items: list[str]) -> str:
    if cause == "check":
        return notice_of_failures(check_results.as_agent_may_hear(house, failed))
    if cause == "plan":
        return going_on.notice_of_open_plan(open_items)
    return f"The last leg paused as {REASONS[cause]}."
