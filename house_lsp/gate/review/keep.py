"""Marking changes as reviewed. No file is written."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

from house_lsp import progress
from house_lsp.gate.house import House
from house_lsp.gate.review import hunks
from house_lsp.gate.review.replay import Replay
from house_lsp.gate.review.selection import Selection, paths_of, selected_landings, wanted_by
from house_lsp.gate.transaction import Prepared, Transaction, prepared_transaction
from house_lsp.ledger import facts
from house_lsp.ledger.facts import ChangePart, KeepMethod
from house_lsp.ledger.history import HistoryEntry
from house_lsp.rules.diff.stitches import ChangeId, Stitch, StitchName
from house_lsp.rules.text import counted, listed
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.head import branch_of


class KeepResult(NamedTuple):
    paths: list[str]
    message: str


class KeptParts(NamedTuple):
    """What a keep's fact will name, and the entries of the landings among those that it names `whole`."""

    parts: list[ChangePart]
    whole: list[HistoryEntry]


def keep(house: House, selection: Selection, by: str) -> KeepResult:
    """Take the selected hunks out of the review."""
    selection = selection._replace(reviewed=False)
    with prepared_transaction(house, partial(_prepare, house, selection)) as (tx, (kept, result)):
        if result.paths:
            write_keep(tx, kept, by, "hunk" if selection.hunks else "bulk")
    return result


def keep_committed(house: House, commit: str, find: Callable[[], Iterable[tuple[Replay, set[StitchName]]]]) -> None:
    """Keep the lines that a person's commit brings. `find` plays each file up to now, and names those lines."""

    def prepare() -> Prepared[KeptParts]:
        kept = []
        for replay, brought in find():
            waiting = (stitch for file in replay.lineage.files for stitch in replay.chosen(file, unreviewed=True))
            if stitches := [stitch for stitch in waiting if stitch.name in brought]:
                kept.append((replay, stitches))
        read = {path for replay, _ in kept for path in replay.paths}
        return Prepared(parts_to_keep(house, kept), read, outlasts_new_changes=True)

    with prepared_transaction(house, prepare) as (tx, to_keep):
        if to_keep.parts:
            write_keep(tx, to_keep, f"your commit {commit[:7]}", "commit")


def parts_to_keep(
    house: House, kept: Collection[tuple[Replay, list[Stitch]]], whole: Iterable[HistoryEntry] = ()
) -> KeptParts:
    """How the ledger names some lines of replayed files, and `whole` landings."""
    entries = {ChangeId(entry.trial, entry.change.path): entry for entry in whole}
    parts = [ChangePart(trial=source.trial, path=source.path) for source in entries]
    branch = branch_of(house.root)
    for replay, stitches in progress.counting("Keeping the changes", kept):
        entries |= replay.entries
        parts += _parts(replay, set(stitches), branch)
    whole_parts = {_source_of(part): part for part in parts if not part.get("marks")}
    some_lines = [part for part in parts if _source_of(part) not in whole_parts]
    return KeptParts([*whole_parts.values(), *some_lines], [entries[source] for source in whole_parts])


def write_keep(tx: Transaction, kept: KeptParts, by: str, method: KeepMethod) -> None:
    seq = tx.append(None, facts.KEPT, facts.Kept(by=by, parts=kept.parts, method=method)).seq
    _count_as_yes(tx, kept.whole, seq)


def _prepare(house: House, selection: Selection) -> Prepared[tuple[KeptParts, KeepResult]]:
    seq = house.ledger.last_seq()
    if not (files := hunks.search(house, selection)):
        nothing = KeepResult([], "There was nothing to keep: no such change waits for your review.")
        return Prepared((KeptParts([], []), nothing))
    read = {path for traced in files for path in traced.replay.paths}
    hidden = [] if selection.hunks or selection.formatting else _hidden_landings(house, selection, read, seq)
    kept = parts_to_keep(house, [(traced.replay, traced.all_stitches) for traced in files], hidden)
    paths = sorted({traced.review.path for traced in files})
    count = sum(len(traced.review.hunks) for traced in files)
    result = KeepResult(paths, f"Kept {counted(count, 'hunk')} in {listed(paths)}.")
    return Prepared((kept, result), read | {entry.change.path for entry in hidden}, outlasts_new_changes=True)


def _source_of(part: ChangePart) -> ChangeId:
    return ChangeId(part["trial"], part["path"])


def _count_as_yes(tx: Transaction, kept: list[HistoryEntry], seq: int) -> None:
    """Keeping a change that was left for the review, in place of a question, is a yes to its file."""
    deferred: dict[str, set[str]] = {}
    for entry in kept:
        if entry.reason == "deferred" and entry.kind == "landed":
            deferred.setdefault(entry.session, set()).add(entry.change.path)
    for session, paths in deferred.items():
        tx.append(session, facts.REVIEWED, facts.Reviewed(did="kept", deferred=sorted(paths), within=seq))


def _parts(replay: Replay, stitches: set[Stitch], branch: str) -> list[ChangePart]:
    """With a file's last hunk go the landings that left nothing to see, or each diff would read them again."""
    kept_labels = {source: set(entry.kept) for source, entry in replay.wanted.items()}

    def is_settled(stitch: Stitch) -> bool:
        return bool(stitch.undos or (stitch.source and stitch.label in kept_labels[stitch.source]))

    parts = replay.parts(stitches, is_settled)
    shown = {stitch.source for stitch in stitches}
    for file in replay.lineage.files:
        waiting = replay.chosen(file, unreviewed=True)
        if stitches.isdisjoint(waiting) or file.difference(waiting - stitches).hunks:
            continue
        for source in filter(None, {stitch.source for stitch in waiting}):
            if source in shown or replay.entries[source].branch == branch:  # another branch's come back with it
                parts += replay.whole(source)
    return parts


def _hidden_landings(house: House, selection: Selection, shown: set[str], seq: int) -> list[HistoryEntry]:
    """The landings up to a fact that are kept although no hunk shows them."""
    wanted, branch = wanted_by(house, selection), branch_of(house.root)
    hidden, find = [], selected_landings(house, selection, wanted)
    for path in paths_of(house, selection, wanted):
        if not (landings := [entry for entry in find(path) if entry.seq <= seq]):
            continue
        # What a prompt did is kept where a later one has covered it, or that one's diff would show both.
        # So is what an agent took back itself, such as a scratch file.
        if selection.is_of_changes or (path not in shown and house.disk.file_at(path) == landings[-1].change.after):
            hidden += [entry for entry in landings if entry.branch == branch]
    return hidden
