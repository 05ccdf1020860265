"""Lines that the person brings back after an undo, as with Ctrl+Z and a save, are the agent's again."""

from collections.abc import Collection
from contextlib import suppress

from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.review.undoing import undo_facts
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.history import HistoryEntry
from house_lsp.rules.change import Change, Version, same_bytes
from house_lsp.rules.diff.hunk_search import TextStep
from house_lsp.rules.diff.hunks import differences, split_lines
from house_lsp.workspace.git.head import branch_of

MOST_UNDOS = 20


def note_manual_redos(house: House, among: Collection[str] | None = None) -> None:
    """Record a redo for each file, or each `among` some, in which the person has reversed at least half of an undo."""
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
    if not last or not now or same_bytes(last.change.after, now) or in_flight.is_expected(house, path, now.digest):
        return []
    branch = branch_of(house.root)  # on another branch, the lines were never undone
    return [
        undone
        for undone in undos
        if undone.branch == branch and _is_reversed(house, undone.change, last.change.after, now)
    ]


def _is_reversed(house: House, undo: Change, recorded: Version | None, now: Version) -> bool:
    """Whether the step from the recorded file to the present one takes back at least half of the undo's lines."""
    if undo.before is None:
        return False  # it brought a file back, and no Ctrl+Z deletes one
    if recorded == undo.after and same_bytes(undo.before, now):
        return True
    with_work, without_work, earlier, present = (
        split_lines(house.text_of(undo.path, version) or "") for version in (undo.before, undo.after, recorded, now)
    )
    step, hunks = TextStep(earlier, present), differences(without_work, with_work)
    lines = sum(len(hunk.removed) + len(hunk.added) for hunk in hunks)
    return bool(with_work) and 0 < lines <= 2 * sum(step.lines_made(hunk, with_work) for hunk in hunks)
