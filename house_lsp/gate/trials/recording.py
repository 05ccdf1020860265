"""Recording trials, their decisions and what became of them. Call these under the house's lock."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Trial
from house_lsp.rules.change import Change
from house_lsp.rules.decision.table import ALLOW, Decision
from house_lsp.rules.states import Dropped, Operation
from house_lsp.workspace.git.dot_git import branch_of, head_of

if TYPE_CHECKING:  # the hook after an edit judges nothing
    from house_lsp.gate.trials.drafts import Draft


class Judged(NamedTuple):
    change: Change
    decision: Decision
    grave: bool
    flags: Sequence[f.Flagged] = ()


def record(
    house: House, session: str, draft: "Draft", judged: Sequence[Judged], *, observed: bool = False, part_of: str = ""
) -> str:
    """Record a trial with its decisions, and return its id. With none, the whole draft is its report."""
    data = describe(house, draft.operation, [file.change for file in judged] or draft.changes)
    if draft.command:
        data["command"] = draft.command
    if draft.scaffold:
        data["scaffold"] = True
    if draft.removed_folders:
        data["removed_folders"] = list(draft.removed_folders)
    if draft.made_folders:
        data["made_folders"] = list(draft.made_folders)
    if draft.unsure:
        data["unsure"] = draft.unsure
    if draft.beside:
        data["beside"] = list(draft.beside)
    if observed:
        data["observed"] = True
    if part_of:
        data["part_of"] = part_of
    house.ledger.append(session, f.TRIAL_RECORDED, data)
    for change, (outcome, reason, why), grave, flags in judged:
        decided = f.GateDecided(
            trial=data["trial"], path=change.path, outcome=outcome, reason=reason, why=why, grave=grave
        )
        if flags:
            decided["flags"] = list(flags)
        house.ledger.append(session, f.GATE_DECIDED, decided)
    return data["trial"]


def describe(house: House, operation: Operation, changes: list[Change]) -> f.TrialRecorded:
    return {"trial": house.ledger.new_id("trials"), "operation": operation, "report": f.report_of(changes)}


def land(house: House, id: str) -> None:
    """Write a trial to the workspace. Raises StaleError if a path has changed since it began."""
    trial = house.views.trial(id)
    landed(house, id, house.landing.write(trial.changes, trial.data.get("removed_folders", ())))


def landed(house: House, id: str, made_folders: Sequence[str] = ()) -> None:
    """Record that a trial is on disk. Unless a person approved its diff, it waits for their review."""
    trial = house.views.trial(id)
    unasked = bool(trial.decisions) and all(decision["outcome"] == ALLOW for decision in trial.decisions)
    unseen = (unasked or _was_approved_unseen(house, trial)) and "unsure" not in trial.data
    data = f.TrialLanded(trial=id, made_folders=list(made_folders), unreviewed=unseen, branch=branch_of(house.root))
    data["head"] = head_of(house.root)
    house.ledger.append(trial.session, f.TRIAL_LANDED, data)


def _was_approved_unseen(house: House, trial: Trial) -> bool:
    answers = (fact.data for fact in house.ledger.of(trial.session, f.QUESTION_ANSWERED) if "unseen" in fact.data)
    return any(
        house.views.question(data["question"]).trial in (trial.id, trial.data.get("part_of")) for data in answers
    )


def replace(house: House, trial: Trial, changes: list[Change], why: Dropped) -> str:
    """Other bytes land than were judged. Unless they are a `partial` choice, the reasons are the same."""
    real = describe(house, trial.data["operation"], changes)
    real["part_of"] = trial.id
    if why != "partial":
        real["removed_folders"] = trial.data.get("removed_folders", [])
    drop(house, trial.session, trial.id, why)
    house.ledger.append(trial.session, f.TRIAL_RECORDED, real)
    for decision in trial.decisions if why != "partial" else ():
        if decision["path"] in real["report"]:
            house.ledger.append(trial.session, f.GATE_DECIDED, decision | {"trial": real["trial"]})
    return real["trial"]


def judged(trial: Trial) -> list[Judged]:
    """A recorded trial's files, as they were judged."""
    return [
        Judged(change, Decision(said["outcome"], said["reason"], said["why"]), said["grave"], said.get("flags", ()))
        for change, said in zip(trial.changes, trial.decisions, strict=True)
    ]


def drop(house: House, session: str, id: str, why: Dropped) -> None:
    house.ledger.append(session, f.TRIAL_DROPPED, f.TrialDropped(trial=id, why=why))
