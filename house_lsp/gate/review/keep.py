"""Marking changes as reviewed. No file is written."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

from house_lsp import progress
from house_lsp.gate.house import House
from house_lsp.gate.review import hunks
from house_lsp.gate.review.absent import absent_stitches, gone_for_good
from house_lsp.gate.review.replay import Replay
from house_lsp.gate.review.selection import Selection, wanted_by
from house_lsp.gate.transaction import Prepared, Transaction, prepared_transaction
from house_lsp.ledger import facts
from house_lsp.ledger.facts import ChangePart, KeepMethod
from house_lsp.ledger.history import HistoryEntry
from house_lsp.rules.diff.stitches import ChangeId, Stitch, StitchName
from house_lsp.rules.text import counted, listed
from house_lsp.tuples import NamedTuple


class KeepResult(NamedTuple):
    paths: list[str]
    message: str


class KeptParts(NamedTuple):
    """What a keep's fact will name, and the landings that are then `accepted`: nothing of them is left to see."""

    parts: list[ChangePart]
    accepted: list[HistoryEntry]


def keep(house: House, selection: Selection, by: str) -> KeepResult:
    """Take the selected hunks out of the review."""
    selection = selection._replace(reviewed=False)
    with prepared_transaction(house, partial(_prepare, house, selection)) as (tx, (kept, result)):
        if result.paths:
            write_keep(tx, kept, by, "hunk" if selection.hunks else "bulk")
    return result


def keep_committed(
    house: House,
    commit: str,
    find: Callable[[], Iterable[tuple[Replay, set[StitchName]]]],
    *,
    even_if_absent: bool = False,
) -> None:
    """Keep the lines that a person's commit brings. `find` plays each file up to now, and names those lines.

    With `even_if_absent`, they are known to be in the commit, and needn't be in the files any more.
    """

    def prepare() -> Prepared[KeptParts]:
        kept = []
        for replay, brought in find():
            if stitches := [stitch for stitch in _waiting(replay) if stitch.name in brought]:
                kept.append((replay, stitches))
        read = {path for replay, _ in kept for path in replay.paths}
        return Prepared(parts_to_keep(kept, even_if_absent=even_if_absent), read, outlasts_new_changes=True)

    with prepared_transaction(house, prepare) as (tx, to_keep):
        if to_keep.parts:
            write_keep(tx, to_keep, f"your commit {commit[:7]}", "commit")


def parts_to_keep(kept: Collection[tuple[Replay, list[Stitch]]], *, even_if_absent: bool = False) -> KeptParts:
    """How the ledger names some lines of replayed files, with those that go along with them."""
    by_replay: dict[Replay, set[Stitch]] = {}
    for replay, stitches in kept:
        by_replay.setdefault(replay, set()).update(stitches)
    parts, accepted = [], []
    for replay, chosen in progress.counting("Keeping the changes", by_replay.items()):
        own = _parts(replay, chosen, even_if_absent)
        parts += own.parts
        accepted += own.accepted
    whole = {(part["trial"], part["path"]): part for part in parts if not part.get("marks")}
    some_lines = [part for part in parts if (part["trial"], part["path"]) not in whole]
    return KeptParts([*whole.values(), *some_lines], accepted)


def write_keep(tx: Transaction, kept: KeptParts, by: str, method: KeepMethod) -> None:
    seq = tx.append(None, facts.KEPT, facts.Kept(by=by, parts=kept.parts, method=method)).seq
    _count_as_yes(tx, kept.accepted, seq)


def _prepare(house: House, selection: Selection) -> Prepared[tuple[KeptParts, KeepResult]]:
    if selection.hunks or selection.formatting:
        files, unshown = hunks.search(house, selection), []
    else:
        wanted = wanted_by(house, selection)
        played = list(hunks.replays_of(house, selection, wanted))
        files = [traced for replay in played for traced in hunks.shown_by(replay, wanted)]
        # What a prompt did is kept where a later one has covered it, or that one's diff would show both.
        unshown = [(replay, _of_this_branch(replay) if selection.is_of_changes else []) for replay in played]
    if not files:
        nothing = KeepResult([], "There was nothing to keep: no such change waits for your review.")
        return Prepared((KeptParts([], []), nothing))
    kept = [*((traced.replay, traced.all_stitches) for traced in files), *unshown]
    paths = sorted({traced.review.path for traced in files})
    count = sum(len(traced.review.hunks) for traced in files)
    result = KeepResult(paths, f"Kept {counted(count, 'hunk')} in {listed(paths)}.")
    read = {path for replay, _ in kept for path in replay.paths}
    return Prepared((parts_to_keep(kept), result), read, outlasts_new_changes=True)


def _count_as_yes(tx: Transaction, kept: list[HistoryEntry], seq: int) -> None:
    """Keeping a change that was left for the review, in place of a question, is a yes to its file."""
    deferred: dict[str, set[str]] = {}
    for entry in kept:
        if entry.reason == "deferred" and entry.kind == "landed":
            deferred.setdefault(entry.session, set()).add(entry.change.path)
    for session, paths in deferred.items():
        tx.append(session, facts.REVIEWED, facts.Reviewed(did="kept", deferred=sorted(paths), within=seq))


def _parts(replay: Replay, chosen: set[Stitch], even_if_absent: bool) -> KeptParts:
    """With a file's last hunk goes what can never show again, or each diff would read it.

    That is what agents took back themselves, such as a scratch file, and what has been absent for long.
    """
    kept, absent, gone = set(chosen), set[Stitch](), set[Stitch]()
    sources = {stitch.source for stitch in chosen}
    for file in replay.lineage.files:
        lines = absent_stitches(replay, file)
        absent.update(lines)
        if not even_if_absent:
            kept.difference_update(lines)
        left = replay.chosen(file, unreviewed=True) - kept
        if left and not file.difference(left).hunks:
            kept.update(it for it in left.difference(lines) if it.source in sources or _is_of_this_branch(replay, it))
            gone |= gone_for_good(replay, file, lines)
    return _named(replay, kept, absent, gone)


def _named(replay: Replay, kept: set[Stitch], absent: set[Stitch], gone: set[Stitch]) -> KeptParts:
    """The parts for the `kept` and the `gone` stitches. A change in question is left to its answer."""
    unasked = {source for source, entry in replay.wanted.items() if entry.kind != "asked"}
    kept, gone = ({stitch for stitch in some if stitch.source in unasked} for some in (kept, gone))
    kept_labels = {source: set(entry.kept) for source, entry in replay.wanted.items()}

    def is_settled(stitch: Stitch) -> bool:
        return bool(stitch.undos or (stitch.source and stitch.label in kept_labels[stitch.source]))

    parts = replay.parts(kept | gone, is_settled)
    accepted: list[HistoryEntry] = []
    newly_kept = {stitch.source for stitch in kept}
    for source in sorted(unasked.intersection(replay.lineage.stitches)):
        unsettled = {stitch for stitch in replay.lineage.stitches[source] if not is_settled(stitch)}
        if not unsettled:  # some of it was kept, and the rest undone
            parts += replay.whole(source)
        if (source in newly_kept or not unsettled) and not unsettled - kept - absent:
            accepted += (replay.entries[ChangeId(part["trial"], part["path"])] for part in replay.whole(source))
    return KeptParts(parts, accepted)


def _waiting(replay: Replay) -> list[Stitch]:
    return [stitch for file in replay.lineage.files for stitch in replay.chosen(file, unreviewed=True)]


def _of_this_branch(replay: Replay) -> list[Stitch]:
    return [stitch for stitch in _waiting(replay) if _is_of_this_branch(replay, stitch)]


def _is_of_this_branch(replay: Replay, stitch: Stitch) -> bool:
    """Another branch's changes come back with it."""
    return stitch.source is not None and replay.entries[stitch.source].branch == replay.branches.checked_out.branch
