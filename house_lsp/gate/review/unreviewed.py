"""The files that wait for review, with the person's latest commits taken into account."""

from house_lsp.gate.house import House
from house_lsp.gate.review.commits import keep_committed_changes
from house_lsp.gate.review.hunks import review_order, search, shown_by
from house_lsp.gate.review.replay import Replay, finder_for
from house_lsp.gate.review.selection import EVERYTHING, Selection
from house_lsp.ledger.history import WAITING
from house_lsp.rules.diff.changed_file import ChangedFile


def files(house: House, selection: Selection = EVERYTHING) -> list[ChangedFile]:
    """In the order in which they deserve a look."""
    keep_committed_changes(house)
    return sorted((found.review for found in search(house, selection)), key=review_order)


def waiting_paths(house: House) -> list[str]:
    """The paths that may have something unreviewed. This reads no file."""
    return house.history.paths(WAITING)


def waiting_in(house: House, path: str) -> list[ChangedFile]:
    """What waits there, or has been moved from there to a path on which nothing else does."""
    replay = Replay(house, path, finder_for(house, WAITING)).to_now()
    waiting = {source.path for source in replay.wanted}
    files = [found.review for found in shown_by(replay, WAITING)]
    return [file for file in files if file.path == path or (file.path not in waiting and path == min(waiting))]
