"""The gate for an edit: it is checked, judged and recorded here, and then lands or raises a question."""

from typing import Literal

from house_lsp.errors import HouseError, StaleError, describe
from house_lsp.gate.draft import Draft, JudgedFile
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.review.catching_up.hand_changes import note_before_changes
from house_lsp.gate.transaction import transaction
from house_lsp.gate.trials.checks import failed_check
from house_lsp.gate.trust.judge import judge
from house_lsp.ledger.records import KeptProposal
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.decision.outcome import ALLOW, ASK, REFUSE, outcome_of
from house_lsp.rules.edits.repair import RejectedSource
from house_lsp.rules.states import Mode, Outcome
from house_lsp.rules.text import listed
from house_lsp.tuples import NamedTuple


class ProposalResult(NamedTuple):
    """What became of a proposed change. One that is `allowed` is left for the agent to write.

    A `rejected` one failed a check, and `source` is how the agent would name it in a repair.
    """

    state: Literal["landed", "allowed", "held", "refused", "rejected", "stale", "failed", "unchanged"]
    message: str
    trial: str | None = None
    question: str | None = None
    source: RejectedSource | None = None


def propose(house: House, session: str, draft: Draft, mode: Mode = "auto") -> ProposalResult:
    """Check and judge the built-in agent's change, and land it if the table allows."""
    if all(item.change.before == item.change.after and not item.target.outside for item in draft.items):
        return ProposalResult("unchanged", "Nothing changed: the result is what was already there.")
    policy = house.policy_or_none()
    if problem := failed_check(house, draft, policy):
        return _reject(house, session, draft, policy, problem)
    result = submit(house, session, draft, policy, mode)
    if result.state != "allowed" or result.trial is None:
        return result
    trial = house.views.trial(result.trial)
    try:
        with transaction(house) as tx:
            tx.land(trial)
    except (HouseError, OSError) as error:
        is_stale = isinstance(error, StaleError)
        with transaction(house) as tx:
            tx.drop(trial, "stale" if is_stale else "failed")
        if is_stale:
            return ProposalResult("stale", f"{describe(error)} Read it again.", trial.id)
        return ProposalResult("failed", describe(error), trial.id)
    return result._replace(state="landed")


def submit(
    house: House, session: str, draft: Draft, policy: Policy | None, mode: Mode, note: str = ""
) -> ProposalResult:
    """Judge and record a change without landing it. `note` goes to its question, if it has one."""
    note_before_changes(house, draft.changes)
    judged = judge(house, session, draft, policy, mode)
    outcome = outcome_of([file.decision for file in judged])
    with transaction(house) as tx:
        trial = tx.record(session, draft, judged)
        if outcome == REFUSE:
            tx.drop(trial, "refused")
            return ProposalResult("refused", _reasons(judged, REFUSE), trial.id)
        if outcome == ASK:
            question = questions.ask_about(tx, trial, judged, note)
            return ProposalResult("held", _reasons(judged, ASK), trial.id, question.id)
    return ProposalResult("allowed", _reasons(judged, ALLOW), trial.id)


def _reject(house: House, session: str, draft: Draft, policy: Policy | None, problem: str) -> ProposalResult:
    """Record a change that a check turned down. A whole body, or a repair of one, stays as a proposal."""
    proposal = None
    if draft.repairs:
        proposal = draft.repairs._replace(depth=draft.repairs.depth + 1)
    elif draft.operation in ("make", "implement"):
        (file,) = judge(house, session, draft, policy, "auto")
        proposal = KeptProposal(depth=0, unasked=file.decision.outcome == ALLOW)
    with transaction(house) as tx:
        trial = tx.record(session, draft, ())
        tx.drop(trial, "rejected", proposal)
    body = draft.changes[0].after
    source = RejectedSource(session, trial.seq, body.digest) if body and proposal else None
    return ProposalResult("rejected", problem, trial.id, source=source)


def _reasons(judged: list[JudgedFile], outcome: Outcome) -> str:
    return listed([f"{file.change.path} {file.decision.why}" for file in judged if file.decision.outcome == outcome])
