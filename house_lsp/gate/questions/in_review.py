"""Keeping and undoing from a diff that also shows the commands' changes which are in question. That answers them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.questions import answer, partial_answer
from house_lsp.gate.review import hunks, keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing import undo
from house_lsp.gate.transaction import Prepared, Transaction, prepared_transaction
from house_lsp.ledger.records import Observed
from house_lsp.rules.diff.stitches import ChangeId, Stitch
from house_lsp.rules.text import listed


def keep_and_answer(
    house: House, selection: Selection, by: str, seen: Collection[str] | None = None
) -> keep.KeepResult:
    """Keep what is selected. A keep of everything leaves the questions that need a yes of their own.

    If `seen` is given, it refuses to answer any question but those.
    """
    with prepared_transaction(house, partial(_prepare_keep, house, selection)) as (tx, (picked, unasked, paths)):
        _require_seen(picked, seen)
        if paths:
            keep.write_keep(tx, unasked, by, "hunk" if selection.hunks else "bulk")
        is_everything = not (selection.paths or selection.hunks)
        left = [id for id in picked if is_everything and answer.needs_its_own_yes(house, house.views.question(id))]
        for id in (id for id in picked if id not in left):
            paths.update(answer.approve(house, id, by, paths=_absolute(house, picked[id])).paths)
    if not picked:
        return keep.keep(house, selection, by)
    said = [f"Kept {listed(sorted(paths))}."] if paths else []
    if answered := [id for id in picked if id not in left]:
        said.append(f"That answers question {listed(answered)}.")
    said += [f"{listed(picked[id])} still waits for a yes of its own: `house approve {id}`." for id in left]
    return keep.KeepResult(sorted(paths), " ".join(said))


def undo_and_answer(
    house: House,
    selection: Selection,
    by: str,
    dry_run: bool = False,
    skip_conflicts: bool = False,
    force: bool = False,
    seen: Collection[str] | None = None,
) -> undo.UndoResult:
    """Undo what is selected. A question's other files stay in question. `seen` is as for a keep."""

    def prepare() -> Prepared[tuple[dict[str, list[str]], undo.UndoPlan]]:
        picked = _paths_by_question(house, selection, [] if selection.is_of_changes else _search(house, selection))
        _require_seen(picked, seen)
        with_asked = selection._replace(asked=bool(picked))
        plan, read, changes, _ = undo.prepare_undo(house, with_asked, by, dry_run, skip_conflicts, force)
        return Prepared(({} if dry_run else picked, plan), read, changes)

    with prepared_transaction(house, prepare) as (tx, (picked, plan)):
        return undo.carry_out(tx, undo.with_trials_replaced(house, plan, _split_off(tx, picked)))


def _prepare_keep(
    house: House, selection: Selection
) -> Prepared[tuple[dict[str, list[str]], keep.KeptParts, set[str]]]:
    """The questions that a keep answers. If there are any, also the other lines that it keeps, and their files."""
    files = _search(house, selection)
    if not (picked := _paths_by_question(house, selection, files)):
        return Prepared(({}, keep.KeptParts([], []), set()))
    unasked = [(traced, [it for it in traced.all_stitches if not _is_asked(traced, it)]) for traced in files]
    kept = keep.parts_to_keep([(traced.replay, stitches) for traced, stitches in unasked if stitches])
    paths = {traced.review.path for traced, stitches in unasked if stitches}
    return Prepared((picked, kept, paths), {path for traced in files for path in traced.replay.paths})


def _split_off(tx: Transaction, picked: Mapping[str, list[str]]) -> dict[str, str]:
    """Make the picked files of each question one of their own. Returns the trial that has them, by the one that had."""
    replacements = {}
    for id, paths in picked.items():
        whole = tx.house.views.question(id)
        part = partial_answer.split_off(tx, whole, _absolute(tx.house, paths))
        if whole.trial and part.trial and part.trial != whole.trial:
            replacements[whole.trial] = part.trial
    return replacements


def _require_seen(questions: Iterable[str], seen: Collection[str] | None) -> None:
    if seen is not None and (unseen := [id for id in questions if id not in seen]):
        raise HouseError(f"nothing was done, because question {unseen[0]} is new. Read it, and then try again.")


def _search(house: House, selection: Selection) -> list[hunks.TracedFile]:
    """Nothing, unless a command's change is in question."""
    is_any_asked = any(isinstance(question.topic, Observed) for question in house.views.open_questions())
    return hunks.search(house, selection._replace(asked=True)) if is_any_asked and not selection.formatting else []


def _paths_by_question(house: House, selection: Selection, files: Sequence[hunks.TracedFile]) -> dict[str, list[str]]:
    """The questions that the selected hunks answer. One is answered for a whole file, or not at all."""
    questions = {question.trial: question.id for question in house.views.open_questions()}
    selected = _asked_lines(files)
    picked: dict[str, list[str]] = {}
    for source in dict.fromkeys(source for source, _ in sorted(selected)):
        picked.setdefault(questions[source.trial], []).append(source.path)
        shown = _asked_lines(_search(house, Selection(_absolute(house, [source.path])))) if selection.hunks else set()
        if any(other == source for other, _ in shown - selected):
            raise UsageError(
                f"the change to {source.path} is question {questions[source.trial]}, which is answered for the whole "
                "file. Give its path in place of the hunk."
            )
    return picked


def _asked_lines(files: Sequence[hunks.TracedFile]) -> set[tuple[ChangeId, str]]:
    return {(it.source, it.label) for file in files for it in file.all_stitches if it.source and _is_asked(file, it)}


def _is_asked(traced: hunks.TracedFile, stitch: Stitch) -> bool:
    return stitch.source is not None and traced.replay.entries[stitch.source].kind == "asked"


def _absolute(house: House, paths: Sequence[str]) -> list[str]:
    return [house.disk.absolute(path) for path in paths]
