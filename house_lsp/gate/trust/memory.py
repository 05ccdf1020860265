"""The branch's memory: files that a person lately trusted another session with."""

import time
from functools import cache

from house_lsp.gate.house import House
from house_lsp.gate.trust.instructions import Instructions
from house_lsp.ledger.history import HistoryEntry
from house_lsp.ledger.store import timestamp
from house_lsp.rules.decision.standing import Standing
from house_lsp.workspace.git.head import branch_of

_REMEMBERED_SECONDS = 7 * 86_400
# A file that is only remembered earns no new memory, or it would never be forgotten.
_EARNING_REASONS = ("named", "approved", "creates", "brought", "repair")


class BranchMemory:
    """What sessions were trusted with on the branch that is checked out, in the last seven days."""

    def __init__(self, house: House) -> None:
        self._house, self._branch = house, branch_of(house.root)
        self._since = timestamp(time.time() - _REMEMBERED_SECONDS)
        self._instructions = cache(lambda session: Instructions(house, session))

    def of(self, path: str, session: str = "") -> HistoryEntry | None:
        """The latest landing of any other session that the file is remembered for."""
        standings: dict[str, Standing] = {}
        for entry in self._house.history.recent(self._since, self._branch, path, but=session):
            instructions = self._instructions(entry.session)
            if entry.session not in standings:
                chain = self._house.history.standing(path, entry.session)
                standings[entry.session] = instructions.standing(path, entry.change.before, chain)
            if _earns_memory(entry, standings[entry.session]) and not instructions.is_revoked(entry.seq, path):
                return entry
        return None

    def paths(self) -> list[str]:
        """The paths that may be remembered."""
        return sorted({entry.change.path for entry in self._house.history.recent(self._since, self._branch)})


def _earns_memory(entry: HistoryEntry, standing: Standing) -> bool:
    if standing.forbidden:
        return False
    if entry.asked:
        return standing.approved or standing.named
    return entry.reason in _EARNING_REASONS or not entry.unreviewed
