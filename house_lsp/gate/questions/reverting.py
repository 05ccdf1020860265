"""A no to a command's change that is already on disk, which puts its files back."""

from collections.abc import Mapping, Sequence

from house_lsp.gate.house import House
from house_lsp.gate.live.editors import require_saved
from house_lsp.gate.questions import partial_answer
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing import undo
from house_lsp.gate.transaction import Prepared, Transaction
from house_lsp.ledger.records import Observed, Question, Trial
from house_lsp.rules.change import Change
from house_lsp.tuples import NamedTuple


class RevertPlan(NamedTuple):
    """The `changes` that revert the files in question, and the `undos` of what landed beside them, by trial.

    An undo that depends on an earlier one having been written has no plan yet.
    """

    changes: Sequence[Change] = ()
    undos: Mapping[str, undo.UndoPlan | None] = {}


def prepare(house: House, question: Question, by: str, paths: Sequence[str], *, whole: bool) -> Prepared[RevertPlan]:
    """Plan the revert of a question's files, or only of `paths`, or of the `whole` command. It may have none."""
    if not question.is_open or not isinstance(question.topic, Observed):
        return Prepared(RevertPlan())
    trial = partial_answer.picked_part(house, question, paths) if paths else house.views.trial(question.topic.trial)
    revert = undo.prepare_revert(house, trial)
    read, to_write = set(revert.paths), list(revert.changes)
    undos: dict[str, undo.UndoPlan | None] = {}
    for beside in map(house.views.trial, trial.beside if whole else ()):
        tied = {tied for path in beside.paths for tied in house.history.all_tied_to(path)}
        if beside.state == "landed" and read.isdisjoint(tied):
            prepared = undo.prepare_undo(house, Selection(trial=beside.id), by)
            undos[beside.id] = prepared.plan
            to_write += prepared.changes
        elif beside.state == "landed":
            undos.setdefault(beside.id, None)
        read |= tied
    return Prepared(RevertPlan(revert.plan, undos), read, to_write)


def carry_out(tx: Transaction, observed: Trial, plan: RevertPlan, by: str) -> tuple[Trial, list[str]]:
    """Returns the person's revert, and the paths that were undone beside it."""
    require_saved(tx.house, observed.paths)
    revert = tx.revert(observed, list(plan.changes))
    undone = []
    for id, planned in plan.undos.items():
        undone += (undo.carry_out(tx, planned) if planned else undo.undo_trial(tx.house, id, by)).paths
    return revert, undone
