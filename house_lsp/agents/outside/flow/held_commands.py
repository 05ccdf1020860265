"""A command that is worth a question: hold it, put it to the agent's own dialog, or turn it down for now."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext

from house_lsp.agents.outside.events import HookReply
from house_lsp.agents.outside.flow import holding
from house_lsp.agents.outside.flow.hook_call import HookCall
from house_lsp.gate.foresight import clearance
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.sessions import news
from house_lsp.ledger.records import Approved
from house_lsp.rules.decision.hazards import Hazard, advice_on


def ask_first(call: HookCall, command: str, hazards: Sequence[Hazard], begin: Callable[[], None]) -> HookReply:
    """`begin` starts to observe the command. Even after a yes, the agent's own rules decide whether it runs."""
    house, advice = call.house, advice_on(hazards, call.session)
    with questions.holding(house) if call.waits_for_answers else nullcontext() as waiting_hook:
        holder = waiting_hook or holding.dialog_as_holder(call)
        question = clearance.question_before(house, call.session, command, hazards, holder)
        if question.is_open and waiting_hook:
            holding.wait_for_person(call, question)
            question = clearance.stop_waiting(house, question.id)
    if question.is_open and holder == questions.DIALOG:
        begin()
        return HookReply("ask", f"house: {question.message}.")
    if question.is_open:
        holding.leave_open(call, question)
        if any(hazard.reason != "sweeps" for hazard in hazards):  # whose advice is another way
            advice += " Don't do it another way."
        return call.deny(
            f'Not run. The person is asked: "{question.message}." {advice} '
            f"Tell the person. If they say yes, as with `house approve {question.id}`, run the same command again.",
            "confirmation_required",
        )
    outcome = news.tell_outcome(house, question)
    if not isinstance(question.ending, Approved):
        return call.deny(f"{outcome} {advice}")
    begin()
    clearance.use_yes(house, question)
    return HookReply()
