"""Marking changes as reviewed. No file is written."""

from collections.abc import Iterable
from typing import NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.review import hunks as review
from house_lsp.gate.review.replay import Replay
from house_lsp.gate.review.selection import Selection, paths_of, wanted_by
from house_lsp.gate.transaction import Transaction, transaction
from house_lsp.ledger import facts
from house_lsp.ledger.history import HistoryEntry
from house_lsp.rules.diff.weave import ChangeId, Stitch
from house_lsp.rules.text import counted, listed
from house_lsp.workspace.git.dot_git import branch_of


class KeepResult(NamedTuple):
    paths: list[str]
    message: str


def keep(house: House, selection: Selection, by: str) -> KeepResult:
    selection = selection._replace(reviewed=False)
    with transaction(house) as tx:
        found = review.search(house, selection)
        if not found:
            return KeepResult([], "There was nothing to keep: no such change waits for your review.")
        hidden = (
            [] if selection.hunks else _hidden(house, selection, {path for one in found for path in one.replay.paths})
        )
        shown = [(one.replay, [stitch for some in one.stitches.values() for stitch in some]) for one in found]
        record_keep(tx, shown, by, hidden)
    paths = sorted({one.review.path for one in found})
    hunks = counted(sum(len(one.review.hunks) for one in found), "hunk")
    return KeepResult(paths, f"Kept {hunks} in {listed(paths)}.")


def record_keep(
    tx: Transaction, kept: Iterable[tuple[Replay, list[Stitch]]], by: str, whole: Iterable[HistoryEntry] = ()
) -> None:
    """Record a keep of some lines of replayed files, and of `whole` landings."""
    house = tx.house
    entries = {ChangeId(entry.trial, entry.change.path): entry for entry in whole}
    parts = {source: facts.ChangePart(trial=source.trial, path=source.path) for source in entries}
    partly = []
    for replay, stitches in kept:
        entries |= replay.entries
        for part in _parts(house, replay, set(stitches)):
            if "marks" in part:
                partly.append(part)
            else:
                parts[ChangeId(part["trial"], part["path"])] = part
    partly = [part for part in partly if (part["trial"], part["path"]) not in parts]
    seq = tx.append(None, facts.KEPT, facts.Kept(by=by, parts=[*parts.values(), *partly])).seq
    deferred: dict[str, set[str]] = {}
    for entry in (entries[source] for source in parts if entries[source].reason == "deferred"):
        deferred.setdefault(entry.session, set()).add(entry.change.path)
    for session, paths in deferred.items():
        tx.append(session, facts.REVIEWED, facts.Reviewed(did="kept", deferred=sorted(paths), within=seq))


def _parts(house: House, replay: Replay, stitches: set[Stitch]) -> list[facts.ChangePart]:
    """With a file's last hunk go the landings that left nothing to see, or each diff would read them again."""
    kept = {source: set(entry.kept) for source, entry in replay.wanted.items()}
    parts = replay.parts(stitches, lambda one: bool(one.undos or (one.source and one.mark in kept[one.source])))
    branch = branch_of(house.root)
    for file in replay.lineage.files:
        waiting = replay.chosen(file, unreviewed=True)
        if not stitches.isdisjoint(waiting) and not file.difference(waiting - stitches).runs:
            seen = {stitch.source for stitch in stitches}
            for source in filter(None, {stitch.source for stitch in waiting}):
                # Those of another branch come back with it.
                parts += replay.whole(source) if source in seen or replay.entries[source].branch == branch else []
    return parts


def _hidden(house: House, selection: Selection, shown: set[str]) -> list[HistoryEntry]:
    """The landings that are kept although no hunk shows them."""
    wanted, branch = wanted_by(house, selection), branch_of(house.root)
    found = []
    for path in paths_of(house, selection, wanted):
        landings = house.history.landings(wanted, path)
        # What a prompt did is kept where a later one has covered it, or that one's diff would show both.
        # So is what an agent took back itself, such as a scratch file.
        if selection.is_of_changes or (path not in shown and house.disk.file_at(path) == landings[-1].change.after):
            found += [entry for entry in landings if entry.branch == branch]
    return found
