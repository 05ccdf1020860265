"""Following the ledger. Only its tail is read, so a long one costs no more than a short one."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.rules.states import Closed

_TAIL_FACTS = 2000
_MOST_PATHS = 1000
_MOST_VERSIONS = 16


class WentOn(NamedTuple):
    session: str
    how: f.LegContinued


class Asked(NamedTuple):
    question: str
    paths: list[str]
    trial: str | None


class Ended(NamedTuple):
    """A question closed with no answer. Its change `landed` as another trial, or `next` asks in its place."""

    question: str
    why: Closed
    landed: str | None
    next: str | None


class Lately(NamedTuple):
    """New facts, and the files that they changed on disk."""

    facts: Sequence[f.Fact[Any]] = ()
    written: frozenset[str] = frozenset()

    def then(self, later: "Lately") -> "Lately":
        return Lately([*self.facts, *later.facts], self.written | later.written)

    @property
    def sessions(self) -> dict[str, int]:
        """The latest fact of each."""
        return {fact.session: fact.seq for fact in self.facts if fact.session}

    @property
    def has_kept(self) -> bool:
        return any(fact.type == f.KEPT.name for fact in self.facts)

    @property
    def asked_about(self) -> list[str]:
        return [path for event in self.events() if isinstance(event, Asked) for path in event.paths]

    def events(self) -> Iterator[WentOn | Asked | Ended]:
        """Those that a person may want to hear of."""
        for fact in self.facts:
            data = fact.data
            if fact.type == f.LEG_CONTINUED.name and fact.session:
                yield WentOn(fact.session, data)
            elif fact.type == f.QUESTION_ASKED.name:
                yield Asked(data["question"], data["paths"], data.get("trial"))
            elif fact.type == f.QUESTION_CLOSED.name:
                yield Ended(data["question"], data["why"], data.get("landed"), data.get("next"))


class Recent:
    def __init__(self, house: House) -> None:
        self._house = house
        self._versions: dict[str, deque[str]] = {}  # the latest path comes last
        self._seq = max(0, house.ledger.last_seq() - _TAIL_FACTS)
        self.advance()

    def advance(self) -> Lately:
        """What has happened since the last call."""
        if self._house.ledger.last_seq() == self._seq:
            return Lately()
        facts, written = list(self._house.ledger.read(after=self._seq)), set()
        for fact in facts:
            self._seq = fact.seq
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
        return Lately(facts, frozenset(written))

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
