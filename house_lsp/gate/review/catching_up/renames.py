"""The review follows a file that the person renames or moves. This notices that one has gone, and records where to."""

import os
from collections.abc import Collection

from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.review.file_stamps import paths_as_recorded
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.history import WAITING, HistoryEntry
from house_lsp.ledger.mark_kinds import MOVES_SOUGHT, MoveSought
from house_lsp.ledger.store import timestamp
from house_lsp.rules.change import Change
from house_lsp.rules.shell.command_words import spells
from house_lsp.workspace.disk import stamp_of
from house_lsp.workspace.git.head import branch_of, head_of


def follow_renames(house: House, among: Collection[str] | None = None, *, in_a_hurry: bool = False) -> None:
    """Record the moves of files that wait for review, or of those `among` some paths.

    A search that finds nothing isn't made again until the file, its folder or git has changed. It walks the workspace,
    so one who is `in_a_hurry` looks again for a missing file only on another branch.
    """
    if not (last_entries := _last_entries(house, among)):
        return
    branch, head = branch_of(house.root), head_of(house.root)
    sought = (
        house.marks.all(MOVES_SOUGHT)
        if among is None
        else {it: house.marks.get(MOVES_SOUGHT, it) for it in last_entries}
    )
    states = {path: _state(house, last, branch, head) for path, last in last_entries.items()}
    due = [path for path, state in states.items() if not _was_sought(state, sought.get(path), in_a_hurry=in_a_hurry)]
    if not due:
        return
    _search(house, [last_entries[path] for path in due], None)
    with transaction(house) as tx:
        for path in due:
            tx.set_mark(MOVES_SOUGHT, path, states[path])
        for path in sought.keys() - states if among is None else ():
            tx.clear_mark(MOVES_SOUGHT, path)


def follow_rename_to(house: House, path: str) -> None:
    """Record the move of a waiting file to this very path, if there was one. This walks no folder."""
    oldest, status = house.history.oldest_waiting(), house.disk.status(path)
    if not oldest or not status:
        return
    # A rename touches the file. That of a folder doesn't, and leaves the file its name.
    touched_at, name = timestamp(status.st_ctime + 1), os.path.basename(path)
    waiting = set(house.history.paths_with_destinations(WAITING))
    namesakes = {other for other in waiting if other.endswith(name) and os.path.basename(other) == name}
    among = namesakes if touched_at < oldest.at else waiting - paths_as_recorded(house)
    lasts = _last_entries(house, among).items()
    _search(house, [last for other, last in lasts if other in namesakes or last.at <= touched_at], [path])


def _last_entries(house: House, among: Collection[str] | None) -> dict[str, HistoryEntry]:
    """Of the waiting files that should be there. A running command's own moves are the agent's, and are left out."""
    running = [command for command in in_flight.running_commands(house).values() if not in_flight.is_abandoned(command)]
    if not all(command.in_background for command in running):
        return {}
    paths = set(house.history.paths_with_destinations(WAITING) if among is None or among else ())
    if among is not None:
        paths.intersection_update(among)
    unspelled = (path for path in sorted(paths) if not any(spells(command.command, path) for command in running))
    return {last.change.path: last for last in map(house.history.last_entry, unspelled) if last and last.change.after}


def _state(house: House, last: HistoryEntry, branch: str, head: str) -> MoveSought:
    path = last.change.path
    while not (status := house.disk.status(path)) and path:
        path = os.path.dirname(path)
    return MoveSought(last.position, branch, path != last.change.path, head, list(stamp_of(status)) if status else [])


def _was_sought(now: MoveSought, then: MoveSought | None, *, in_a_hurry: bool) -> bool:
    if then and in_a_hurry and now.is_missing:
        return now == then._replace(head=now.head, stamp=now.stamp)
    return now == then


def _search(house: House, last_entries: list[HistoryEntry], destinations: list[str] | None) -> None:
    if not (changed := [last for last in last_entries if _has_changed(house, last)]):
        return
    from house_lsp.gate.review.catching_up.rename_search import (
        find_moves,  # most files are as they were, and a hook is spared this
    )

    if moves := find_moves(house, changed, destinations):
        _record(house, moves)


def _has_changed(house: House, last: HistoryEntry) -> bool:
    try:
        status = house.disk.status(last.change.path)
        if status and timestamp(status.st_ctime + 1) < last.at:
            return False
        now = house.disk.file_at(last.change.path)
    except OSError:  # it is there, and can't be read
        return False
    return now != last.change.after and not in_flight.is_expected(house, last.change.path, now.digest if now else None)


def _record(house: House, moves: list[tuple[HistoryEntry, str]]) -> None:
    changes = []
    with transaction(house) as tx:
        for last, destination in moves:
            source, latest = last.change.path, house.history.last_entry(last.change.path)
            # Another process may have recorded the same move since this one looked.
            if latest and latest.position == last.position and (arrived := house.disk.keep(destination)):
                changes += [Change(source, last.change.after, None), Change(destination, None, arrived, source)]
        if changes:
            moved = facts.Moved(report=facts.report_of(changes), branch=branch_of(house.root), head=head_of(house.root))
            tx.append(None, facts.MOVED, moved)
