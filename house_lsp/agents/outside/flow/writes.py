"""Before a write, an edit or a patch: judge it, and let it go, hold it, or put it to the agent's own dialog."""

from contextlib import nullcontext

from house_lsp.agents.outside.events import ApplyPatch, HookReply, WriteFiles
from house_lsp.agents.outside.flow import holding
from house_lsp.agents.outside.flow.hook_call import HookCall
from house_lsp.agents.outside.flow.predictions import predict
from house_lsp.errors import CallError
from house_lsp.gate import outside_calls
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.reports import queries
from house_lsp.gate.trials.checks import failed_check
from house_lsp.ledger.records import Question, Trial
from house_lsp.rules.text import clip, listed


def before_write(call: HookCall, edit: WriteFiles | ApplyPatch, *, in_plan_mode: bool) -> HookReply:
    house = call.house
    call.report(outside_calls.catch_up(house, call.session))
    try:
        draft = predict(house, call.source.cwd, edit, call.other_roots)
    except CallError as error:
        return call.deny(str(error))
    if not draft.items:
        return HookReply()
    policy = house.policy_or_none()
    mode = call.mode(policy)
    problem = failed_check(house, draft, policy)
    # The house vouches only for bytes that it has seen. In plan mode, an allow would let the agent edit.
    is_predicted = all(change.after is None or change.after.is_hashed for change in draft.changes)
    may_skip_prompt = is_predicted and not in_plan_mode
    note = f"A check failed: {clip(problem, 500)}" if problem else ""
    with questions.holding(house) if call.waits_for_answers else nullcontext() as waiting_hook:
        outcome = outside_calls.offer_write(
            house, call.tool_call, draft, policy, mode, note, lambda: waiting_hook or holding.dialog_as_holder(call)
        )
        if outcome.state == "refused":
            return call.deny(f"Refused: {outcome.message}. Work inside {house.root}.", "tool_refused")
        if problem:
            from house_lsp.legs import untold  # most edits fail no check

            untold.add(house, call.session, [f"A check failed on your change, which it doesn't stop: {problem}"])
        if outcome.trial and _passes_by_pause(queries.trial(house, outcome.trial)):
            return HookReply()  # the house hasn't vouched for it, so the agent's own rules decide
        if not outcome.question:
            return _let_write(outcome.message, skip_prompt=may_skip_prompt and bool(policy and policy.skip_prompt))
        question = queries.question(house, outcome.question)
        if waiting_hook:
            return _wait_for_answer(call, question, skip_prompt=may_skip_prompt)
    if not holding.dialog_as_holder(call):
        return _deny_for_now(call, question)
    from house_lsp.gate.questions.phrasing import for_dialog  # most edits raise no question

    return HookReply("ask", f"house: {for_dialog(house, question, note)}")


def _passes_by_pause(trial: Trial) -> bool:
    return any(decision["reason"] == "paused" for decision in trial.decisions)


def _let_write(why: str, *, skip_prompt: bool) -> HookReply:
    """Let the edit go ahead. Without `skip_prompt`, the agent's own rules still decide whether it asks."""
    return HookReply("allow", f"house: {why}") if skip_prompt else HookReply()


def _wait_for_answer(call: HookCall, question: Question, *, skip_prompt: bool) -> HookReply:
    house = call.house
    holding.wait_for_person(call, question)
    question, outcome, may_write = outside_calls.end_hold(house, call.tool_call, question.id)
    if may_write:
        return _let_write(f"you approved {listed(question.paths)}", skip_prompt=skip_prompt)
    return call.deny(outcome) if question.ending else _deny_for_now(call, question)


def _deny_for_now(call: HookCall, question: Question) -> HookReply:
    """Deny the edit and leave its question open, so that a later yes applies it."""
    how = holding.leave_open(call, question)
    return call.deny(
        f"Not written yet: {question.message.rstrip('.')}. The change is kept as question {question.id}, and is "
        f"applied if the person approves it, with {how}. Don't make it another way: tell the person, "
        "and go on with other work.",
        "confirmation_required",
    )
