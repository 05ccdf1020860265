"""Finding some hunks again after the person has edited their file, which may have given them other ids."""

from collections.abc import Sequence

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.review.hunks import search
from house_lsp.gate.review.selection import Selection


class FollowedHunks:
    """Remembers which of the agents' line changes the hunks are made of. Make it while their ids still hold."""

    def __init__(self, house: House, ids: Sequence[str]) -> None:
        self._house = house
        files = search(house, Selection(hunks=ids))
        self._paths = [file.review.path for file in files]
        self._lines = {stitch.name for file in files for stitch in file.all_stitches}

    def ids_now(self) -> list[str]:
        """The hunks that have any of those changes now. An edit inside a hunk may have split it."""
        files = search(self._house, Selection(self._paths))
        hunks = (hunk for file in files for hunk in file.stitches.items())
        ids = [id for id, stitches in hunks if any(stitch.name in self._lines for stitch in stitches)]
        if not ids:
            raise HouseError("your edits were saved. They replace all of that change, so nothing is left to undo.")
        return ids
