"""The legs of an agent in its own terminal, which the house counts and doesn't cap."""

from house_lsp.gate.house import House
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions.conversations import short_digest
from house_lsp.gate.transaction import Transaction, transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import LAST_MESSAGE, SUMMARY_DIGEST
from house_lsp.rules.runs.caps import continuations_in
from house_lsp.rules.states import LegReason, Mode


def record_prompt(house: House, session: str, mode: Mode, words: str) -> None:
    """Begin an invocation with a person's words."""
    with transaction(house) as tx:
        _invoke(tx, session, mode)
        sessions.request(house, session, words)
    if "\n" in words:  # a prompt of one line has little pasted into it, and its hook is spared the rules of naming
        from house_lsp.gate.trust.request_search import note_pasted_lines

        note_pasted_lines(house, session)


def go_back_to_work(house: House, session: str, mode: Mode) -> None:
    """Start a leg that no prompt has begun, as when another hook turns down the agent's stop."""
    with transaction(house) as tx:
        now = house.views.session(session)
        if now.driven or not now.legs:
            _invoke(tx, session, mode)
        elif not now.in_leg:
            _start_leg(tx, session)


def record_step(house: House, session: str) -> None:
    with transaction(house) as tx:
        tx.append(session, facts.STEP_TAKEN, facts.StepTaken())


def is_new_summary(house: House, session: str, summary: str) -> bool:
    """Note a conversation's summary, and say whether it is new. Some agents give no other sign of a compaction."""
    is_new = short_digest(summary) != house.marks.get(SUMMARY_DIGEST, session)
    if is_new:
        with transaction(house) as tx:
            tx.set_mark(SUMMARY_DIGEST, session, short_digest(summary))
    return is_new


def record_compaction(house: House, session: str) -> None:
    with transaction(house) as tx:
        end_leg(house, session, "context_budget_exhausted")
        _start_leg(tx, session)


def end_leg(house: House, session: str, reason: LegReason) -> None:
    with transaction(house) as tx:
        if (now := house.views.session(session)).in_leg:
            tx.append(session, facts.RUN_TERMINATED, facts.RunTerminated(reason=reason, steps=now.leg_steps))


def record_answer(house: House, session: str, text: str, mode: Mode, *, can_continue: bool) -> str:
    """End the leg with the agent's final answer, and run the checks.

    If the agent is sent back, this starts its next leg and returns the notice for it. Otherwise it records the verdict.
    """
    from house_lsp.legs import continuing, ending, untold  # most hook calls are no stop

    end_leg(house, session, "final_answer")
    sessions.note_last_message(house, session, text)
    declared = policy.continuations if can_continue and (policy := house.policy_or_none()) else 0
    allowance = continuing.Allowance(continuations_in(mode, declared))
    answer = house.marks.get(LAST_MESSAGE, session) or ""  # some agents give it before they stop
    if not (notice := continuing.after_leg(house, session, "final_answer", answer, allowance)):
        ending.close(house, session)
        return ""
    if house.views.session(session).is_mending:
        untold.note_failures_heard(house, session)
    with transaction(house) as tx:
        _start_leg(tx, session)
    return notice


def _invoke(tx: Transaction, session: str, mode: Mode) -> None:
    end_leg(tx.house, session, "interrupted")
    tx.append(session, facts.INVOKED, facts.Invoked(mode=mode, steps_cap=None, wait=False, driven=False))
    _start_leg(tx, session)


def _start_leg(tx: Transaction, session: str) -> None:
    tx.append(session, facts.LEG_STARTED, facts.LegStarted(steps=None))
