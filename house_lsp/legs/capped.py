"""A leg that `house run` drives through an outside agent. The run and the agent's hooks meet here."""

import json
from collections.abc import Sequence
from typing import Any

from house_lsp.gate.house import House
from house_lsp.gate.sessions.conversations import short_digest
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import DRIVEN_LEG, DrivenLeg
from house_lsp.legs import counted
from house_lsp.rules.runs.caps import STALL_STEPS
from house_lsp.rules.states import LegReason


def begin(house: House, session: str, steps: int) -> None:
    with transaction(house) as tx:
        tx.set_mark(DRIVEN_LEG, session, DrivenLeg(steps))


def progress(house: House, session: str) -> DrivenLeg:
    return house.marks.get(DRIVEN_LEG, session) or DrivenLeg()


def saw_prompt(house: House, session: str) -> None:
    _update(house, session, seen=True)


def cut_short(house: House, session: str, reason: LegReason, detail: str) -> None:
    """Note that a hook has ended the leg in the middle of a step."""
    _update(house, session, ending=(reason, detail), uncounted=True)


def after_step(house: House, session: str, results: Sequence[object], *, by_subagent: bool) -> LegReason | None:
    """Why the leg must end now, if it must. An agent's own cap leaves out the steps of its subagents."""
    with transaction(house):
        so_far = progress(house, session)
        earlier = set(so_far.results)
        latest = {short_digest(json.dumps(result, sort_keys=True)) for result in results}
        repeats = so_far.repeats + 1 if latest <= earlier else 0
        # The step that started a subagent is counted once the subagent is over.
        taken = house.views.session(session).leg_steps + by_subagent
        ending = so_far.ending
        if not ending and repeats >= STALL_STEPS:
            ending = "progress_stalled", ""
        elif not ending and taken >= so_far.steps:
            ending = "steps_exhausted", ""
        _update(house, session, results=sorted(earlier | latest), repeats=repeats, uncounted=by_subagent, ending=ending)
    return ending[0] if ending else None


def close(house: House, session: str) -> tuple[DrivenLeg, int]:
    """How the leg went, and its steps, once the agent's process has ended."""
    if (so_far := progress(house, session)).ending and so_far.uncounted:
        counted.record_step(house, session)
    return so_far, house.views.session(session).leg_steps


def last_reason(house: House, session: str) -> LegReason | None:
    """Why the leg before this one ended."""
    return last.data["reason"] if (last := house.ledger.latest(session, facts.RUN_TERMINATED)) else None


def _update(house: House, session: str, **fields: Any) -> None:
    with transaction(house) as tx:
        tx.set_mark(DRIVEN_LEG, session, progress(house, session)._replace(**fields))
