"""Recording trials, their decisions and what became of them. Call these under the house's lock."""

from collections.abc import Sequence

from house_lsp.gate.drafts import Draft
from house_lsp.gate.house import House
from house_lsp.gate.judge import Judged
from house_lsp.ledger import facts as f
from house_lsp.rules.change import Change


def record(house: House, session: str, draft: Draft, judged: Sequence[Judged], *, observed: bool = False) -> str:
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
    if observed:
        data["observed"] = True
    house.ledger.append(session, f.TRIAL_RECORDED, data)
    for change, (outcome, reason, why), grave in judged:
        decided = f.GateDecided(
            trial=data["trial"], path=change.path, outcome=outcome, reason=reason, why=why, grave=grave
        )
        house.ledger.append(session, f.GATE_DECIDED, decided)
    return data["trial"]


def describe(house: House, operation: str, changes: list[Change]) -> f.TrialRecorded:
    return {"trial": house.ledger.new_id("trials"), "operation": operation, "report": f.report_of(changes)}


def land(house: House, id: str) -> None:
    """Write a trial to the workspace. Raises StaleError if a path has changed since it began."""
    trial = house.views.trial(id)
    made = house.landing.write(trial.changes, trial.data.get("removed_folders", ()))
    house.ledger.append(trial.session, f.TRIAL_LANDED, f.TrialLanded(trial=id, made_folders=made))


def drop(house: House, session: str, id: str, why: str) -> None:
    house.ledger.append(session, f.TRIAL_DROPPED, f.TrialDropped(trial=id, why=why))
