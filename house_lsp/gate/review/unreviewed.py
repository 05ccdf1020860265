"""The files that wait for review."""

from house_lsp.gate.house import House
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.gate.review.hunks import review_order, search, shown_by
from house_lsp.gate.review.replay import Replay, finder_for
from house_lsp.gate.review.selection import EVERYTHING, Selection
from house_lsp.ledger.history import WAITING
from house_lsp.rules.diff.changed_file import ChangedFile


def files(house: House, selection: Selection = EVERYTHING) -> list[ChangedFile]:
    """The selected files, in the order in which they deserve a look. The review is first brought up to date."""
    catch_up(house)
    return sorted((traced.review for traced in search(house, selection)), key=review_order)


def waiting_paths(house: House) -> list[str]:
    """The paths that may have something unreviewed. This reads no file."""
    return house.history.paths_with_destinations(WAITING)


def waiting_in(house: House, path: str) -> list[ChangedFile]:
    """What waits at one of the `waiting_paths`. A file that has moved to none of them counts under the first."""
    replay = Replay(house, path, finder_for(house, WAITING)).to_now()
    shown = [traced.review for traced in shown_by(replay, WAITING)]
    if all(file.path == path for file in shown):
        return shown
    listed = set(waiting_paths(house)).intersection(replay.paths)
    return [file for file in shown if file.path == path or (file.path not in listed and path == min(listed))]
