"""Taking changes back, and taking an undo back. Whatever else is in the files stays, or nothing is written."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from house_lsp.errors import ConflictError, HouseError
from house_lsp.gate.house import House
from house_lsp.gate.live.editors import require_saved
from house_lsp.gate.review import hunks, undo_facts
from house_lsp.gate.review.replay import Replay, finder_for, replays
from house_lsp.gate.review.selection import Selection, paths_of, wanted_by
from house_lsp.gate.transaction import Transaction, transaction
from house_lsp.ledger import facts
from house_lsp.ledger.history import HistoryEntry
from house_lsp.ledger.records import Trial
from house_lsp.rules.change import Change, Version, squash
from house_lsp.rules.diff.changed_file import FileBody
from house_lsp.rules.diff.weave import Stitch
from house_lsp.rules.text import counted, encode, listed
from house_lsp.workspace.git.dot_git import unfinished_merge


class UndoResult(NamedTuple):
    """`trials` are the landings concerned, the latest first. `deleted` are those of the `paths` that go."""

    trials: list[str]
    paths: list[str]
    conflicts: Sequence[str] = ()
    deleted: Sequence[str] = ()
    verb: str = "Undid"

    @property
    def message(self) -> str:
        said = f"{self.verb} {counted(len(self.trials), 'change')}: {listed(self.paths) or 'no file differs'}."
        if self.deleted:
            said += f" That deletes {listed(list(self.deleted), 20)}."
        if self.conflicts:
            said += f" A later change overlaps in {listed(list(self.conflicts))}, which stays as it is."
        return said


class _Step(NamedTuple):
    """What is to be done to one file, and to those that moves tie to it. It has no `changes` if it conflicts."""

    paths: list[str]
    parts: list[facts.ChangePart]
    changes: list[Change] | None


def undo_trial(house: House, id: str, by: str) -> UndoResult:
    return undo_selection(house, Selection(trial=id), by)


def undo_selection(
    house: House, selection: Selection, by: str, dry_run: bool = False, skip_conflicts: bool = False
) -> UndoResult:
    """A trial, a prompt or a session goes whole, reviewed or not. Otherwise what the review shows goes."""
    with transaction(house) as tx:
        if selection.trial and (state := house.views.trial(selection.trial).state) != "landed":
            how = "was already undone" if state == "undone" else f"was never written (it is {state})"
            raise HouseError(f"the change {selection.trial} {how}, so there is nothing to undo.")
        steps = list((_of_changes if selection.is_of_changes else _of_hunks)(house, selection))
        if not steps:
            raise HouseError(f"there is nothing to undo: {_why_nothing(selection)}")
        mend = "`--skip-conflicts` does the other files, and `--path` alone undoes what is left of the change in one."
        parts, changes, conflicts = _joined(steps, skip_conflicts, "undone", mend)
        if not dry_run:
            require_saved(house, [change.path for change in changes])
            undo_facts.write_undo(tx, parts, changes, by)
        return _result(house, parts, changes, conflicts, "Would undo" if dry_run else "Undid")


def revert(tx: Transaction, observed: Trial) -> Trial:
    """Undo a command's change whose question the person has just answered with no."""
    house = tx.house
    if busy := unfinished_merge(house.root, observed.paths):
        raise HouseError(f"a {busy} is under way, so nothing was reverted. Finish or abort it first.")
    require_saved(house, observed.paths)
    mend = "Revert the other files with --path." if len(observed.paths) > 1 else "Edit the file yourself, or keep it."
    _, changes, _ = _joined(list(_of_changes(house, Selection(trial=observed.id))), False, "reverted", mend)
    return tx.revert(observed, changes)


def can_redo(house: House) -> bool:
    return house.history.last_undo() is not None


def redo(house: House, by: str, skip_conflicts: bool = False) -> UndoResult:
    """Take back the latest undo that still stands."""
    with transaction(house) as tx:
        if (seq := house.history.last_undo()) is None:
            raise HouseError("there is no undo to take back.")
        undone: facts.Fact[facts.Undone] = house.ledger.at(seq)
        mend = "Take that change out first, or use `--skip-conflicts` to redo the other files and drop the rest."
        parts, changes, conflicts = _joined(list(_of_undo(house, undone)), skip_conflicts, "redone", mend)
        require_saved(house, [change.path for change in changes])
        undo_facts.write_redo(tx, undone, parts, changes, by)
        return _result(house, parts, changes, conflicts, "Redid")


def _of_changes(house: House, selection: Selection) -> Iterator[_Step]:
    wanted = wanted_by(house, selection._replace(reviewed=True))
    for replay in replays(house, paths_of(house, selection, wanted), finder_for(house, wanted)):
        parts = [facts.ChangePart(trial=source.trial, path=source.path) for source in replay.wanted]
        if (exact := _exact(replay.to_now(), [entry.change for entry in sorted(replay.wanted.values())])) is not None:
            yield _Step(replay.paths, parts, exact)
            continue
        chosen = {file: replay.chosen(file, unreviewed=False) for file in replay.lineage.files}
        if any(stitches and file.is_built_on(stitches) for file, stitches in chosen.items()):
            yield _Step(replay.paths, [], None)
        # A change that someone has taken out by hand, or that lies on another branch, is left for when it is back.
        elif (changes := _switched(house, replay, replay.stitches_of(parts), 1)) != []:
            yield _Step(replay.paths, parts, changes)


def _of_hunks(house: House, selection: Selection) -> Iterator[_Step]:
    found = hunks.search(house, selection._replace(reviewed=bool(selection.hunks)))
    # Hunks of one file may have been found by several replays, so one replay of them all does the work.
    parts = [
        part
        for one in found
        for part in one.replay.parts((stitch for some in one.stitches.values() for stitch in some), _is_undone)
    ]
    for replay, own in _replays_of(house, parts, [entry for one in found for entry in one.replay.wanted.values()]):
        stitches = [stitch for stitch in replay.stitches_of(own) if not stitch.undos]
        own = replay.parts(stitches, _is_undone)
        yield _Step(replay.paths, own, _switched(house, replay, replay.stitches_of(own), 1))
    if not found and selection.paths:
        yield from _overlapped(house, selection)


def _overlapped(house: House, selection: Selection) -> Iterator[_Step]:
    """Files in which nothing is left to show, because someone has rewritten all that waited."""
    wanted = wanted_by(house, selection)
    for replay in replays(house, paths_of(house, selection, wanted), finder_for(house, wanted)):
        if any(file.is_built_on(replay.chosen(file, unreviewed=True)) for file in replay.to_now().lineage.files):
            yield _Step(replay.paths, [], None)


def _of_undo(house: House, undone: facts.Fact[facts.Undone]) -> Iterator[_Step]:
    for replay, parts in _replays_of(house, undone.data["parts"]):
        stitches = list(replay.stitches_of(parts))
        returning = {stitch for stitch in stitches if stitch.undos == 1}  # an earlier undo still holds the others off
        written = [entry.change for entry in replay.history if entry.seq == undone.seq]
        if (exact := _exact(replay, written)) is not None:
            yield _Step(replay.paths, parts, exact)
        elif any(file.blocks_redo(replay.turns[undone.seq], returning) for file in replay.lineage.files):
            yield _Step(replay.paths, [], None)
        else:
            yield _Step(replay.paths, parts, _switched(house, replay, stitches, -1))


def _replays_of(
    house: House, parts: Sequence[facts.ChangePart], shown: Sequence[HistoryEntry] = ()
) -> Iterator[tuple[Replay, list[facts.ChangePart]]]:
    """Lines are traced from the first landing that is played, so those that a diff has `shown` are played too."""
    by_path: dict[str, list[facts.ChangePart]] = {}
    for part in parts:
        by_path.setdefault(part["path"], []).append(part)

    entries: dict[str, list[HistoryEntry]] = {}
    for entry in (*shown, *(house.history.entry(part["trial"], part["path"]) for part in parts)):
        entries.setdefault(entry.change.path, []).append(entry)

    for replay in replays(house, by_path, lambda path: entries.get(path, ())):
        yield replay.to_now(), [part for path in replay.paths for part in by_path.get(path, ())]


def _exact(replay: Replay, changes: list[Change]) -> list[Change] | None:
    """The changes reversed, if each file is as they left it and nobody came between them. That needs no lines."""
    back, reached = [change.reversed() for change in reversed(changes)], dict(replay.now)
    for change in back:
        if reached[change.path] != change.before:
            return None
        reached[change.path] = change.after
    return squash(back)


def _is_undone(stitch: Stitch) -> bool:
    return bool(stitch.undos)


def _switched(house: House, replay: Replay, stitches: Iterable[Stitch], undos: int) -> list[Change] | None:
    """What switching the stitches does to the disk, or None if two files would need one place."""
    replay.lineage.switch(stitches, undos)
    bodies = [body for file in replay.lineage.files if (body := file.body())]
    after = {body.path: _stored(house, body) for body in bodies}
    if len(after) < len(bodies) or not all(body.is_whole for body in bodies):
        return None
    changed = [path for path in replay.paths if after.get(path) != replay.now[path]]
    for path in changed:
        if replay.now[path]:
            house.disk.keep(path)  # so that this can be taken back in its turn
    return [Change(path, replay.now[path], after.get(path)) for path in changed]


def _stored(house: House, body: FileBody) -> Version:
    return Version(body.digest or house.contents.put(encode("".join(body.lines))), body.mode)


def _joined(
    steps: list[_Step], skip: bool, done: str, mend: str
) -> tuple[list[facts.ChangePart], list[Change], list[str]]:
    conflicts = sorted(path for step in steps if step.changes is None for path in step.paths)
    clear = [step for step in steps if step.changes is not None]
    if conflicts and not (skip and (clear or done == "redone")):
        said = f"a later change overlaps in {listed(conflicts)}, so nothing was {done}."
        raise ConflictError(f"{said} {mend}", conflicts)
    changes = [change for step in clear for change in step.changes or ()]
    return [part for step in clear for part in step.parts], changes, conflicts


def _result(
    house: House, parts: list[facts.ChangePart], changes: list[Change], conflicts: list[str], verb: str
) -> UndoResult:
    turns = {part["trial"]: house.history.entry(part["trial"], part["path"]).position for part in parts}
    deleted = [change.path for change in changes if change.after is None]
    trials = sorted(turns, key=turns.__getitem__, reverse=True)
    return UndoResult(trials, [change.path for change in changes], conflicts, deleted, verb)


def _why_nothing(selection: Selection) -> str:
    if selection.is_of_changes:
        return "those changes were already undone, or are no longer in the files. `house diff --all` shows the rest."
    return "no such change waits for your review. To undo one that you kept, add --prompt or --session."
