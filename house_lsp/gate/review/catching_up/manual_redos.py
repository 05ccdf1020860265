"""Lines that the person brings back after an undo, with Ctrl+Z or with git, are the agent's again."""

from collections.abc import Collection
from contextlib import suppress

from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.review.undoing import undo_facts
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.history import AGENTS_KINDS, HistoryEntry
from house_lsp.rules.change import Change, Version, same_bytes
from house_lsp.rules.diff.hunk_search import TextStep
from house_lsp.rules.diff.hunks import differences, split_lines
from house_lsp.workspace.git.head import branch_of

MOST_UNDOS = 20


def note_manual_redos(house: House, among: Collection[str] | None = None) -> None:
    """Record a redo for each file, or each `among` some, in which the lines of an undo are back."""
    suspects = set()
    for path, undos in _undos_by_path(house, among).items():
        with suppress(OSError):  # one file that can't be read mustn't hide the others
            if _reversed_undos(house, path, undos):
                suspects.add(path)
    if not suspects:
        return
    with transaction(house) as tx:  # another process may be ahead of the look without the lock
        by_undo: dict[int, list[Change]] = {}
        for path, undos in _undos_by_path(house, suspects).items():
            with suppress(OSError):
                for seq, change in _redos(house, path, undos):
                    by_undo.setdefault(seq, []).append(change)
        for seq in sorted(by_undo, reverse=True):
            undo_facts.note_manual_redo(tx, house.ledger.at(seq), by_undo[seq])


def _undos_by_path(house: House, among: Collection[str] | None) -> dict[str, list[HistoryEntry]]:
    by_path: dict[str, list[HistoryEntry]] = {}
    for undone in house.history.standing_undos(MOST_UNDOS):
        if among is None or undone.change.path in among:
            by_path.setdefault(undone.change.path, []).append(undone)
    return by_path


def _redos(house: House, path: str, undos: list[HistoryEntry]) -> list[tuple[int, Change]]:
    """The change that reverses each undo in a file, with the undo's `seq`. The latest undo comes first."""
    reversed_undos, last = _reversed_undos(house, path, undos), house.history.last_entry(path)
    if not reversed_undos or not last:
        return []
    # Each redo but the last ends where its undo began, so that the history has the steps between.
    ends = [*(undone.change.before for undone in reversed_undos[:-1]), house.disk.keep(path)]
    steps = zip(reversed_undos, [last.change.after, *ends], ends, strict=False)
    return [(undone.seq, Change(path, start, end)) for undone, start, end in steps]


def _reversed_undos(house: House, path: str, undos: list[HistoryEntry]) -> list[HistoryEntry]:
    """Those that have been reversed since the file's last entry, the latest first."""
    last, now = house.history.last_entry(path), house.disk.file_at(path)
    if not last or same_bytes(last.change.after, now) or (now and in_flight.is_expected(house, path, now.digest)):
        return []
    return [undone for undone in undos if _is_reversed(house, undone, last.change.after, now)]


def _is_reversed(house: House, undone: HistoryEntry, recorded: Version | None, now: Version | None) -> bool:
    """Whether the step from the recorded file to the present one takes back at least half of the undo's lines.

    Fewer will do if the file is just as an agent once left it, as when git had only the first of several changes.
    """
    undo, is_elsewhere = undone.change, undone.branch != branch_of(house.root)
    if undo.before is None or now is None:  # a branch may lack a file that came back, but no Ctrl+Z deletes one
        return undo.before is now and is_elsewhere and not _is_left_behind(house, undone)
    if not is_elsewhere and recorded == undo.after and same_bytes(undo.before, now):
        return True
    with_work, without_work, earlier, present = (
        split_lines(house.text_of(undo.path, version) or "") for version in (undo.before, undo.after, recorded, now)
    )
    step, hunks = TextStep(earlier, present), differences(without_work, with_work)
    made = [(hunk, step.lines_made(hunk, with_work)) for hunk in hunks]
    lines_back, lines = sum(count for _, count in made), sum(len(hunk.removed) + len(hunk.added) for hunk in hunks)
    is_back = (
        (recorded == undo.after and same_bytes(undo.before, now))
        or (bool(with_work) and 0 < lines <= 2 * lines_back)
        or _is_as_an_agent_left_it(house, undone, now)
    )
    # Deleted lines are just as absent from a branch that never had them.
    only_deletes = not any(hunk.added for hunk, count in made if count)
    return is_back and not (is_elsewhere and only_deletes and _is_left_behind(house, undone))


def _is_as_an_agent_left_it(house: House, undone: HistoryEntry, now: Version) -> bool:
    """Whether the file has the very bytes that one of the undone changes wrote."""
    changes = [entry.change for entry in _landings_before(house, undone) if entry.undone]
    without_them = [undone.change.after, *(change.before for change in changes[:1])]
    return now not in without_them and any(same_bytes(change.after, now) for change in changes)


def _is_left_behind(house: House, undone: HistoryEntry) -> bool:
    """Whether the branch that is checked out never had the undone changes."""
    from house_lsp.gate.review.branches import Branches, is_left_behind  # few hooks come after a switch

    with Branches(house) as branches:
        return all(is_left_behind(branches, landing) for landing in _landings_before(house, undone))


def _landings_before(house: House, undone: HistoryEntry) -> list[HistoryEntry]:
    """The agents' changes to an undo's file, from the first that it took back."""
    entries = house.history.since(undone.change.path, undone.reaches or undone.position)
    return [entry for entry in entries if entry.position < undone.position and entry.kind in AGENTS_KINDS]
