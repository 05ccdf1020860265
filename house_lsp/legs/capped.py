"""A leg that `house run` drives through an outside agent. The run and the agent's hooks meet here."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.sessions.conversations import digest
from house_lsp.ledger import facts as f
from house_lsp.ledger.marks import Mark
from house_lsp.legs import counted
from house_lsp.rules.runs.caps import STALL_STEPS
from house_lsp.rules.states import LegReason


class Progress(NamedTuple):
    steps: int = 0  # the cap
    seen: bool = False  # whether a hook has seen the prompt
    ending: tuple[LegReason, str] | None = None  # why a hook ended the leg, and in what words
    uncounted: bool = False  # whether the last step was cut short, and so fired no hook of its own
    results: Sequence[str] = ()  # the digests of the leg's calls, each with what it returned
    repeats: int = 0  # steps in a row that brought no new result


_PROGRESS = Mark("driven-leg", lambda fields: Progress(**fields), Progress._asdict)


def begin(house: House, session: str, steps: int) -> None:
    _PROGRESS.set(house.marks, session, Progress(steps))


def progress(house: House, session: str) -> Progress:
    return _PROGRESS.get(house.marks, session) or Progress()


def saw_prompt(house: House, session: str) -> None:
    _update(house, session, seen=True)


def cut_short(house: House, session: str, reason: LegReason, detail: str) -> None:
    _update(house, session, ending=(reason, detail), uncounted=True)


def after_step(house: House, session: str, results: Sequence[object], *, by_subagent: bool) -> LegReason | None:
    """Why the leg must end now, if it must. An agent's own cap leaves out the steps of its subagents."""
    with house.transaction():
        so_far = progress(house, session)
        earlier, latest = set(so_far.results), {digest(json.dumps(result, sort_keys=True)) for result in results}
        repeats, ending = so_far.repeats + 1 if latest <= earlier else 0, so_far.ending
        # The step that started a subagent is counted once the subagent is over.
        taken = house.views.session(session).leg_steps + by_subagent
        if not ending and (repeats >= STALL_STEPS or taken >= so_far.steps):
            ending = "progress_stalled" if repeats >= STALL_STEPS else "steps_exhausted", ""
        _update(house, session, results=sorted(earlier | latest), repeats=repeats, uncounted=by_subagent, ending=ending)
    return ending[0] if ending else None


def close(house: House, session: str) -> tuple[Progress, int]:
    """How the leg went, and its steps, once the agent's process has ended."""
    if (so_far := progress(house, session)).ending and so_far.uncounted:
        counted.step(house, session)
    return so_far, house.views.session(session).leg_steps


def last_reason(house: House, session: str) -> LegReason | None:
    """Why the leg before this one ended."""
    return last.data["reason"] if (last := house.ledger.latest(session, f.RUN_TERMINATED)) else None


def _update(house: House, session: str, **fields: Any) -> None:
    with house.transaction():
        _PROGRESS.set(house.marks, session, progress(house, session)._replace(**fields))
