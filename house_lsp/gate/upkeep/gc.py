"""Checking the house's own state, and dropping contents that nothing needs any more."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import pairwise

from house_lsp import limits, progress
from house_lsp.errors import HouseError, LedgerError
from house_lsp.gate.history.tracer import Tracer
from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.review.replay import finder_for, replays
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts, mark_kinds
from house_lsp.ledger.contents import MissingContentError
from house_lsp.ledger.database import damaged
from house_lsp.ledger.history import WAITING, HistoryEntry
from house_lsp.ledger.marks import MarkKind
from house_lsp.ledger.schema import FORMAT
from house_lsp.ledger.store import timestamp
from house_lsp.rules.change import squash
from house_lsp.rules.text import counted
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.index.store import Folders, UnreadableIndexError
from house_lsp.workspace.sandbox.overlay import remove_tree

KEEP_DAYS = 30
MARK_KINDS = [kind for kind in vars(mark_kinds).values() if isinstance(kind, MarkKind)]
_DAY = 86_400
# Contents are stored before the fact that names them, so a young one may be about to be named.
_GRACE_SECONDS = 3600


class CollectedGarbage(NamedTuple):
    dropped: int
    bytes: int
    kept: int


def collect_garbage(house: House, days: int = KEEP_DAYS) -> CollectedGarbage:
    """Drop every content that no open question, no trial of the last days and no indexed file needs."""
    old, seq = time.time() - _GRACE_SECONDS, house.ledger.last_seq()
    # Blame learns what it needs of the contents while they are there. If it can't, as on a full disk, they go anyway.
    with suppress(LedgerError), Tracer(house) as tracer:
        tracer.catch_up()
    needed = _needed_by_trials(house, days) | _needed_by_review(house, days)
    drop_index_if_unreadable(house)
    needed |= _needed_by_commands(house)
    if Folders.exist(house.state):
        folders = Folders(house.state)
        # Under the index's lock, no command's earlier bytes are on their way from the index to a trial.
        with closing(folders.db), folders.db.transaction():
            needed |= {*folders.all_kept(), *_needed_by_trials(house, days, after=seq), *_needed_by_commands(house)}
    contents, sizes = house.contents, []
    pieces = {digest: contents.pieces(digest) for digest in contents.digests()}
    # Lists go first, and one that stays needs its pieces.
    for digest in progress.counting("Dropping old copies", sorted(pieces, key=lambda digest: not pieces[digest])):
        if digest not in needed and (size := contents.drop_if_older(digest, old)) is not None:
            sizes.append(size)
        if pieces[digest] and contents.has(digest):
            needed.update(pieces[digest])
    _remove_leftovers(house)
    return CollectedGarbage(len(sizes), sum(sizes), len(pieces) - len(sizes))


def shrink_to_limit(house: House) -> None:
    """Keep fewer and fewer days, until the contents are within their limit or only what is needed is left."""
    for days in (KEEP_DAYS, 7, 1, 0):
        if house.contents.total_size() <= limits.CONTENTS_BYTES:
            return
        collect_garbage(house, days)


def describe_ledger(house: House) -> str:
    return f"format {FORMAT}, {counted(house.ledger.last_seq(), 'fact')}, in {house.state}"


def rebuild_views(house: House) -> None:
    with progress.stage("Rebuilding the record's tables"):
        house.ledger.rebuild_views()


def check_ledger(house: House) -> None:
    with progress.stage("Checking the record"):
        found = house.ledger.db.value("PRAGMA integrity_check(1)")
    if found != "ok":
        raise damaged(house.ledger.db.path, " ".join(str(found).split()))
    count, last = house.ledger.db.rows("SELECT count(*), coalesce(max(seq), 0) FROM facts")[0]
    if count != last:
        raise damaged(house.ledger.db.path, f"{last - count} facts are missing")


def check_contents(house: House) -> int:
    """Hash what open questions and recent undos need, and return how many contents that is."""
    needed, lost = _needed_by_trials(house, KEEP_DAYS), 0
    for digest in progress.counting("Checking the stored copies", needed):
        try:
            for _ in house.contents.chunks(digest):
                continue
        except MissingContentError:
            lost += 1
    if lost:
        raise HouseError(
            f"{lost} of {len(needed)} recent contents are missing or damaged, and an undo that needs one will "
            f"refuse. Restore {house.contents.folder} from a backup if you have one."
        )
    return len(needed)


def drop_unreadable_marks(house: House) -> int:
    """Delete the marks that count as absent anyway, and return how many there were."""
    with transaction(house) as tx:
        unreadable = [(kind, name) for kind in MARK_KINDS for name in house.marks.unreadable(kind)]
        for kind, name in unreadable:
            tx.clear_mark(kind, name)
    return len(unreadable)


def drop_index_if_unreadable(house: House) -> bool:
    """Returns whether it was dropped."""
    if not Folders.exist(house.state):
        return False
    try:
        folders = Folders(house.state)
        with closing(folders.db):
            folders.check()
    except UnreadableIndexError:
        Folders.drop(house.state)
        return True
    return False


def _needed_by_commands(house: House) -> set[str]:
    changes = in_flight.unjudged_changes(house)
    return {side.digest for change in changes for side in (change.before, change.after) if side}


def _needed_by_trials(house: House, days: int, after: int = 0) -> set[str]:
    """What open questions need, and the trials of the last days that came `after` a fact."""
    ids = {question.trial for question in house.views.open_questions()} | set(_recent_trials(house, days, after))
    changes = (change for id in ids if id for change in house.views.trial(id).changes)
    return {side.digest for change in changes for side in (change.before, change.after) if side and side.is_hashed}


def _needed_by_review(house: House, days: int) -> set[str]:
    """What a recent undo wrote, and the history of all that waits, however old. It may lie on another branch."""
    since = timestamp(max(0, time.time() - days * _DAY))
    undos = (fact for fact in house.ledger.after(0, facts.UNDONE, facts.REDONE) if fact.at >= since)
    changes = [change for fact in undos for change in facts.changes_of(fact.data["report"])]
    for replay in replays(house, house.history.paths(WAITING), finder_for(house, WAITING)):
        if not _came_to_nothing(replay.history):
            changes += [entry.change for entry in replay.history]
    return {side.digest for change in changes for side in (change.before, change.after) if side}


def _came_to_nothing(history: list[HistoryEntry]) -> bool:
    """Whether agents took back all that they did to a file before any commit, as with a scratch file."""
    if any(entry.kind != "landed" or entry.head != history[0].head for entry in history):
        return False
    is_unbroken = all(earlier.change.after == later.change.before for earlier, later in pairwise(history))
    return is_unbroken and not squash([entry.change for entry in history])


def _recent_trials(house: House, days: int, after: int) -> Iterator[str]:
    since = timestamp(max(0, time.time() - days * _DAY))
    for kind in (facts.TRIAL_RECORDED, facts.TRIAL_LANDED):
        recent = house.ledger.select("type = ? AND seq > ? AND at >= ?", kind.name, after, since)
        yield from (fact.data["trial"] for fact in recent)


def _remove_leftovers(house: House) -> None:
    """What killed processes left in the state folder."""
    house.presences.forget_dead()
    scratch = os.path.join(house.state, "scratch")
    for folder, prefix in ((house.contents.folder, "draft-"), (scratch, ""), (house.state, "shown-")):
        with suppress(FileNotFoundError):
            for entry in list(os.scandir(folder)):
                if entry.name.startswith(prefix) and entry.stat().st_mtime < time.time() - _DAY:
                    (remove_tree if entry.is_dir() else os.unlink)(entry.path)
