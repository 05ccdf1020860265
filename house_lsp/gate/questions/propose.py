"""The one gate: every agent's change is tried, judged and recorded here."""

from typing import Literal, NamedTuple

from house_lsp.errors import HouseError, StaleError, describe
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.trials import recording
from house_lsp.gate.trials.checks import failed_check
from house_lsp.gate.trials.drafts import Draft
from house_lsp.gate.trials.recording import Judged
from house_lsp.gate.trust.judge import judge
from house_lsp.ledger import facts as f
from house_lsp.rules import states
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.decision.table import ALLOW, ASK, REFUSE, outcome_of
from house_lsp.rules.edits.repair import Source
from house_lsp.rules.states import Mode
from house_lsp.rules.text import listed


class Outcome(NamedTuple):
    """When it is `allowed`, the agent may write it."""

    state: Literal["landed", "allowed", "held", "refused", "rejected", "stale", "failed", "unchanged"]
    message: str
    trial: str | None = None
    question: str | None = None
    source: Source | None = None


def propose(house: House, session: str, draft: Draft, mode: Mode = "auto") -> Outcome:
    """Check and judge the built-in agent's change, and land it if the table allows."""
    if all(item.change.before == item.change.after and not item.target.outside for item in draft.items):
        return Outcome("unchanged", "Nothing changed: the result is what was already there.")
    policy = house.policy_or_none()
    if problem := failed_check(house, draft, policy):
        return _reject(house, session, draft, policy, problem)
    outcome = submit(house, session, draft, policy, mode)
    if outcome.state != "allowed" or outcome.trial is None:
        return outcome
    try:
        with house.transaction():
            recording.land(house, outcome.trial)
    except (HouseError, OSError) as error:
        is_stale = isinstance(error, StaleError)
        recording.drop(house, session, outcome.trial, "stale" if is_stale else "failed")
        if is_stale:
            return Outcome("stale", f"{describe(error)} Read it again.", outcome.trial)
        return Outcome("failed", describe(error), outcome.trial)
    return outcome._replace(state="landed")


def submit(house: House, session: str, draft: Draft, policy: Policy | None, mode: Mode, note: str = "") -> Outcome:
    """Judge and record a change without landing it. `note` goes to its question, if it has one."""
    judged = judge(house, session, draft, policy, mode)
    outcome = outcome_of([file.decision for file in judged])
    with house.transaction():
        trial = recording.record(house, session, draft, judged)
        if outcome == REFUSE:
            recording.drop(house, session, trial, "refused")
            return Outcome("refused", _reasons(judged, REFUSE), trial)
        if outcome == ASK:
            question = questions.ask_about(house, session, trial, judged, "held", note)
            return Outcome("held", _reasons(judged, ASK), trial, question)
    return Outcome("allowed", _reasons(judged, ALLOW), trial)


def _reject(house: House, session: str, draft: Draft, policy: Policy | None, problem: str) -> Outcome:
    """Record a change that a check turned down. A whole body, or a repair of one, stays as a proposal."""
    dropped: f.TrialDropped = {"trial": "", "why": "rejected"}
    if draft.repairs:
        dropped["depth"], dropped["unasked"] = draft.repairs.depth + 1, draft.repairs.unasked
    elif draft.operation in ("make", "implement"):
        (file,) = judge(house, session, draft, policy, "auto")
        dropped["depth"], dropped["unasked"] = 0, file.decision.outcome == ALLOW
    with house.transaction():
        trial = dropped["trial"] = recording.record(house, session, draft, ())
        house.ledger.append(session, f.TRIAL_DROPPED, dropped)
    body = draft.changes[0].after
    source = Source(session, house.views.trial(trial).seq, body.digest) if body and "depth" in dropped else None
    return Outcome("rejected", problem, trial, source=source)


def _reasons(judged: list[Judged], outcome: states.Outcome) -> str:
    return listed([f"{file.change.path} {file.decision.why}" for file in judged if file.decision.outcome == outcome])
