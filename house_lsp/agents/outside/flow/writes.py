"""Before a write, an edit or a patch: judge it, and let it go, hold it, or put it to the agent's own dialog."""

import os
import sys
import time
from contextlib import nullcontext

from house_lsp.agents.outside.dialect import HOOK_SECONDS, Reply
from house_lsp.agents.outside.flow.hook_call import Visit
from house_lsp.agents.outside.flow.predictions import predict
from house_lsp.errors import CallError, HouseError
from house_lsp.gate import outside_calls
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.reports import queries
from house_lsp.gate.trials.checks import failed_check
from house_lsp.ledger.records import Question
from house_lsp.legs import untold
from house_lsp.platform import streams
from house_lsp.rules.text import clip, listed, one_line

_HOLD_SECONDS = HOOK_SECONDS - 60


def before_write(visit: Visit) -> Reply:
    house = visit.house
    visit.report(outside_calls.judge_running_commands(house, visit.session))
    try:
        draft = predict(house, visit.event)
    except CallError as error:
        return visit.deny(str(error))
    if not draft.items:
        return Reply()
    policy = house.policy_or_none()
    mode = visit.mode(policy)
    problem = failed_check(house, draft, policy)
    note = f"A check failed: {clip(problem, 500)}" if problem else ""
    with questions.holding(house) if visit.waits else nullcontext() as hook:
        outcome = outside_calls.offer_write(
            house, visit.call, draft, policy, mode, note, lambda: hook or _dialog(visit)
        )
        if outcome.state == "refused":
            return visit.deny(f"Refused: {outcome.message}. Work inside {house.root}.", "tool_refused")
        if problem:
            untold.add(house, visit.session, [f"A check failed on your change, which it doesn't stop: {problem}"])
        if not outcome.question:
            return _go(visit, outcome.message) if policy and policy.skip_prompt else Reply()
        question = queries.question(house, outcome.question)
        if hook:
            return _hold(visit, question)
    if not _dialog(visit):
        return _leave_open(visit, question)
    from house_lsp.gate.questions.phrasing import for_dialog

    return Reply("ask", f"house: {for_dialog(house, question, note)}")


def _dialog(visit: Visit) -> str | None:
    """The agent's own dialog as a question's holder, if a person would see it."""
    return questions.DIALOG if not visit.driven and visit.has_dialog() else None


def _go(visit: Visit, why: str) -> Reply:
    """In plan mode, an allow would let the agent edit."""
    return Reply() if visit.event.planning else Reply("allow", f"house: {why}")


def _hold(visit: Visit, question: Question) -> Reply:
    house = visit.house
    if not visit.driven:
        how = f"Answer in your editor, or with `house approve {question.id}` or `house deny {question.id}`"
        visit.say_waiting(one_line(f"house: {question.message.rstrip('.')}. It waits for you. {how} in {house.root}."))
    questions.wait_for(house, question.id, _hold_seconds(), _pause)
    question, outcome, may_write = outside_calls.end_hold(house, visit.call, question.id)
    if may_write:
        return _go(visit, f"you approved {listed(question.paths)}")
    return visit.deny(outcome) if question.ending else _leave_open(visit, question)


def _leave_open(visit: Visit, question: Question) -> Reply:
    how = f"`house approve {question.id}` or `house deny {question.id}`, or in the editor"
    visit.shown.append(f"{question.message.rstrip('.')}. Answer with {how}.")
    return visit.deny(
        f"Not written yet: {question.message.rstrip('.')}. The change is kept as question {question.id}, and lands if "
        f"the person approves it, with {how}. Don't make it another way: tell the person, and go on with other work.",
        "confirmation_required",
    )


def _hold_seconds() -> float:
    chosen = os.environ.get("HOUSE_HOLD_SECONDS") or str(_HOLD_SECONDS)
    if not chosen.isdecimal():
        raise HouseError("HOUSE_HOLD_SECONDS must be a whole number of seconds, such as 600.")
    return min(int(chosen), _HOLD_SECONDS)


def _pause(seconds: float) -> None:
    """An agent that is killed leaves its hook running, with nobody to read the answer."""
    time.sleep(seconds)
    if streams.has_lost_its_reader(sys.stdout.fileno()):
        raise HouseError("the agent stopped waiting, so its question is withdrawn.")
