"""Following the ledger. Only its tail is read, so a long one costs no more than a short one."""

from collections import deque
from typing import Any

from house_lsp.gate.house import House
from house_lsp.ledger import facts as f

_TAIL_FACTS = 2000
_MOST_PATHS = 1000
_MOST_VERSIONS = 16


class Recent:
    def __init__(self, house: House) -> None:
        self._house = house
        self._versions: dict[str, deque[str]] = {}  # the latest path comes last
        self.seq = max(0, house.ledger.last_seq() - _TAIL_FACTS)
        self.advance()

    def advance(self) -> tuple[list[f.Fact[Any]], set[str]]:
        """The facts since the last call, and the files that they changed on disk."""
        facts, written = list(self._house.ledger.read(after=self.seq)), set()
        for fact in facts:
            self.seq = fact.seq
            if fact.type == f.FILE_CHANGED.name:
                self._remember(fact.data["path"], fact.data)
            elif fact.type in (f.UNDONE.name, f.REDONE.name):
                for path, report in fact.data["report"].items():
                    self._remember(path, report)
                    written.add(path)
            elif fact.type in (f.TRIAL_LANDED.name, f.TRIAL_UNDONE.name) or fact.data.get("observed"):
                for path, report in self._house.views.trial(fact.data["trial"]).data["report"].items():
                    self._remember(path, report)
                    written.add(path)
        return facts, written

    def paths(self) -> list[str]:
        """The files that changed lately, the latest first."""
        return list(reversed(self._versions))

    def versions(self, path: str) -> list[str]:
        return list(reversed(self._versions.get(path, ())))

    def _remember(self, path: str, sides: Any) -> None:
        versions = self._versions[path] = self._versions.pop(path, deque(maxlen=_MOST_VERSIONS))
        versions.extend(digest for digest in (sides["before"], sides["after"]) if digest and digest not in versions)
        if len(self._versions) > _MOST_PATHS:
            del self._versions[next(iter(self._versions))]
