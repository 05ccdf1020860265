"""Taking changes back, and taking an undo back. Whatever else is in the files stays, or nothing is written."""

from collections.abc import Mapping, Sequence
from functools import partial

from house_lsp.errors import ConflictError, HouseError, WouldNotParseError
from house_lsp.gate.house import House
from house_lsp.gate.live.editors import require_saved
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing import undo_facts
from house_lsp.gate.review.undoing.undo_plan import FilePlan, UndoPlanner
from house_lsp.gate.transaction import Prepared, Transaction, prepared_transaction
from house_lsp.ledger import facts
from house_lsp.ledger.facts import ChangePart
from house_lsp.ledger.records import Trial
from house_lsp.rules.change import Change
from house_lsp.rules.text import counted, listed
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.head import unfinished_merge


class UndoResult(NamedTuple):
    """What an undo or a redo did, or would do.

    `trials` are the landings concerned, the latest first. `deleted` are those of the `paths` that go, and `left_alone`
    the files that go back only when they are asked for by name.
    """

    trials: list[str]
    paths: list[str]
    conflicts: Sequence[str] = ()
    deleted: Sequence[str] = ()
    verb: str = "Undid"
    left_alone: Sequence[str] = ()

    @property
    def message(self) -> str:
        said = f"{self.verb} {counted(len(self.trials), 'change')}: {listed(self.paths) or 'no file differs'}."
        if self.deleted:
            said += f" That deletes {listed(list(self.deleted), 20)}."
        if self.conflicts:
            said += f" A later change is in the way in {listed(list(self.conflicts))}, which stays as it is."
        if self.left_alone:
            said += f" {_why_left_alone(self.left_alone)}"
        return said


class _Plan(NamedTuple):
    """The plans of all the files that can be written, as one, and the paths of those that can't."""

    parts: list[ChangePart]
    changes: list[Change]
    conflicts: list[str]


class UndoPlan(NamedTuple):
    """An undo that is ready to be written, and what it will then have done. A dry run has no `record`."""

    record: undo_facts.UndoRecord | None
    result: UndoResult


def undo_trial(house: House, id: str, by: str) -> UndoResult:
    return undo_selection(house, Selection(trial=id), by)


def undo_selection(
    house: House,
    selection: Selection,
    by: str,
    dry_run: bool = False,
    skip_conflicts: bool = False,
    force: bool = False,
) -> UndoResult:
    """Undo what is selected. A trial, a prompt or a session goes whole, reviewed or not.

    Otherwise what the review shows goes. With `force`, it goes even if a file then no longer parses.
    """
    prepare = partial(prepare_undo, house, selection, by, dry_run, skip_conflicts, force)
    with prepared_transaction(house, prepare) as (tx, plan):
        return carry_out(tx, plan)


def prepare_undo(
    house: House,
    selection: Selection,
    by: str,
    dry_run: bool = False,
    skip_conflicts: bool = False,
    force: bool = False,
) -> Prepared[UndoPlan]:
    """The part of `undo_selection` that only reads."""
    if selection.trial and (state := house.views.trial(selection.trial).state) != "landed":
        how = "was already undone" if state == "undone" else f"was never written (it is {state})"
        raise HouseError(f"the change {selection.trial} {how}, so there is nothing to undo.")
    planner = UndoPlanner(house, force=force)
    files = planner.of_changes(selection) if selection.is_of_changes else planner.of_hunks(selection)
    if not files:
        raise HouseError(f"there is nothing to undo: {_why_nothing(selection, planner.left_alone)}")
    if not (skip_conflicts and any(file.is_clear for file in files)):
        mend = "Edit it yourself, or keep it." + (" `--skip-conflicts` does the other files." * (len(files) > 1))
        _require_clear(files, "undone", mend)
    plan = _joined(files)
    record = undo_facts.record_of_undo(house, plan.parts, plan.changes, by)
    result = _result(plan, record, "Would undo" if dry_run else "Undid")._replace(left_alone=sorted(planner.left_alone))
    if dry_run:
        return Prepared(UndoPlan(None, result), _paths_of(files))
    require_saved(house, result.paths)
    return Prepared(UndoPlan(record, result), _paths_of(files), record.changes)


def with_trials_replaced(house: House, plan: UndoPlan, replacements: Mapping[str, str]) -> UndoPlan:
    """The same undo, once the files that it takes from some trials have been split off into others."""
    if not plan.record or not replacements:
        return plan
    data = plan.record.data
    parts = [part | {"trial": replacements.get(part["trial"], part["trial"])} for part in data["parts"]]
    record = undo_facts.record_of_undo(house, parts, facts.changes_of(data["report"]), data["by"])
    return UndoPlan(record, plan.result._replace(trials=record.trial_ids))


def carry_out(tx: Transaction, plan: UndoPlan) -> UndoResult:
    if plan.record:
        require_saved(tx.house, plan.result.paths)
        _close_questions(tx, plan.record.data["parts"])
        undo_facts.write_undo(tx, plan.record)
    return plan.result


def prepare_revert(house: House, observed: Trial) -> Prepared[list[Change]]:
    """The changes that undo a command's, to whose question the person says no."""
    if busy := unfinished_merge(house.root, observed.paths):
        raise HouseError(f"a {busy} is under way, so nothing was reverted. Finish or abort it first.")
    require_saved(house, observed.paths)
    files = UndoPlanner(house, restores_broken_files=True).of_revert(observed)
    mend = "Revert the other files with --path." if len(observed.paths) > 1 else "Edit it yourself, or keep it."
    _require_clear(files, "reverted", mend)
    changes = _joined(files).changes
    return Prepared(changes, {*observed.paths, *_paths_of(files)}, changes)


def can_redo(house: House) -> bool:
    return house.history.last_undo() is not None


def redo(house: House, by: str, skip_conflicts: bool = False) -> UndoResult:
    """Take back the latest undo that still stands."""
    with prepared_transaction(house, partial(_prepare_redo, house, by, skip_conflicts)) as (tx, (record, result)):
        require_saved(house, result.paths)
        undo_facts.write_redo(tx, record)
    return result


def _prepare_redo(house: House, by: str, skip_conflicts: bool) -> Prepared[tuple[undo_facts.UndoRecord, UndoResult]]:
    if (seq := house.history.last_undo()) is None:
        raise HouseError("there is no undo to take back.")
    undo: facts.Fact[facts.Undone] = house.ledger.at(seq)
    files = UndoPlanner(house, restores_broken_files=True).of_redo(undo, undo_facts.standing_parts(house, undo))
    if not skip_conflicts:
        mend = "Take that change out first, or use `--skip-conflicts` to redo the other files and drop the rest."
        _require_clear(files, "redone", mend)
    plan = _joined(files)
    record = undo_facts.record_of_redo(house, undo, plan.parts, plan.changes, by)
    return Prepared((record, _result(plan, record, "Redid")), _paths_of(files), record.changes)


def _paths_of(files: list[FilePlan]) -> set[str]:
    return {path for file in files for path in file.paths}


def _require_clear(files: list[FilePlan], done: str, mend: str) -> None:
    conflicts = _joined(files).conflicts
    if overlapped := sorted(path for file in files if file.obstacle == "overlap" for path in file.paths):
        raise ConflictError(
            f"a later change overlaps in {listed(overlapped)}, so nothing was {done}. {mend}", conflicts
        )
    if not conflicts:
        return
    said = f"{listed(conflicts)} would no longer parse, so nothing was {done}."
    if partners := [id for file in files for id in file.partners]:
        options = " ".join(f"--hunk {id}" for id in partners)
        said += f" {'Another hunk' if len(partners) == 1 else 'Other hunks'} must go too: add `{options}`."
    raise WouldNotParseError(
        f"{said} {'`--force` undoes it anyway.' if done == 'undone' else mend}", conflicts, partners
    )


def _joined(files: list[FilePlan]) -> _Plan:
    clear = [file for file in files if file.is_clear]
    return _Plan(
        [part for file in clear for part in file.parts],
        [change for file in clear for change in file.changes],
        sorted(path for file in files if not file.is_clear for path in file.paths),
    )


def _close_questions(tx: Transaction, parts: list[ChangePart]) -> None:
    """Undoing a command's change settles the question about it."""
    trials = {part["trial"] for part in parts}
    for question in tx.house.views.open_questions():
        if question.trial in trials:
            tx.close_into_review(question)


def _result(plan: _Plan, record: undo_facts.UndoRecord, verb: str) -> UndoResult:
    deleted = [change.path for change in plan.changes if change.after is None]
    return UndoResult(record.trial_ids, [change.path for change in plan.changes], plan.conflicts, deleted, verb)


def _why_left_alone(paths: Sequence[str]) -> str:
    return (
        f"{listed(sorted(paths))} stays as it is, since git ignores it or it isn't known who changed it. "
        "Name it with `--path` to undo that too."
    )


def _why_nothing(selection: Selection, left_alone: set[str]) -> str:
    if left_alone:
        return _why_left_alone(list(left_alone))
    if selection.is_of_changes:
        return "those changes were already undone, or are no longer in the files. `house diff --all` shows the rest."
    return "no such change waits for your review. To undo one that you kept, add --prompt or --session."
