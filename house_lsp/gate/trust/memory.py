"""The branch's memory: files that a person lately trusted another session with."""

import time
from functools import cache

from house_lsp.gate.house import House
from house_lsp.gate.trust.instructions import Said
from house_lsp.ledger.history import Entry
from house_lsp.ledger.store import timestamp
from house_lsp.workspace.git.dot_git import branch_of

_SECONDS = 7 * 86_400
# A file that is only remembered earns no new memory, or it would never be forgotten.
_EARNING = ("named", "approved", "creates", "brought", "repair")


class Memory:
    def __init__(self, house: House) -> None:
        self._house, self._branch = house, branch_of(house.root)
        self._since = timestamp(time.time() - _SECONDS)
        self._said = cache(lambda session: Said(house, session))

    def of(self, path: str, session: str = "") -> Entry | None:
        """The latest landing of any other session that the file is remembered for."""
        standings = {}
        for entry in self._house.history.lately(self._since, self._branch, path, session):
            said = self._said(entry.session)
            if entry.session not in standings:
                chain = self._house.views.touches(path, entry.session)
                standings[entry.session] = said.standing(path, entry.change.before, chain)
            standing = standings[entry.session]
            earned = (
                standing.approved or standing.named if entry.asked else entry.reason in _EARNING or not entry.unreviewed
            )
            if earned and not standing.forbidden and not said.is_revoked(entry.seq, path):
                return entry
        return None

    def paths(self) -> list[str]:
        """Those that may be remembered."""
        return sorted({entry.change.path for entry in self._house.history.lately(self._since, self._branch)})
