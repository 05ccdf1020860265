"""A change on its way to becoming a trial: first a draft, and then its files as the gate has judged them."""

from collections.abc import Sequence

from house_lsp.ledger import facts
from house_lsp.ledger.records import KeptProposal, Trial
from house_lsp.rules.change import Change
from house_lsp.rules.decision.outcome import Decision
from house_lsp.rules.states import Operation
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.paths import Target


class DraftFile(NamedTuple):
    """One file of a draft. Each has its own operation, since a patch mixes them."""

    operation: Operation
    target: Target
    change: Change


class Draft(NamedTuple):
    """A change that is not yet recorded. Its contents are already stored. `records.Trial` describes the fields."""

    operation: Operation
    items: Sequence[DraftFile]
    command: str = ""
    scaffold: bool = False
    removed_folders: Sequence[str] = ()
    made_folders: Sequence[str] = ()
    repairs: KeptProposal | None = None
    unsure: str = ""
    beside: Sequence[str] = ()

    @property
    def changes(self) -> list[Change]:
        return [item.change for item in self.items]


class JudgedFile(NamedTuple):
    """One file's change, with the gate's decision on it and the flags that it raised."""

    change: Change
    decision: Decision
    grave: bool
    flags: Sequence[facts.RaisedFlag] = ()


def judged_files(trial: Trial) -> list[JudgedFile]:
    """A recorded trial's files, as they were judged."""
    files = []
    for change, decided in zip(trial.changes, trial.decisions, strict=True):
        outcome, reason, why = decided["outcome"], decided["reason"], decided["why"]
        decision = Decision(outcome, reason, why, decided.get("cause", ""), decided.get("quotation", ""))
        files.append(JudgedFile(change, decision, decided["grave"], decided.get("flags", ())))
    return files
