"""The files that wait for review."""

from house_lsp.gate.house import House
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.gate.review.hunks import review_order, search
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
