"""Following the ledger as it grows. Only its tail is read, so a long one costs no more than a short one."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from house_lsp.gate.house import House
from house_lsp.ledger import facts
from house_lsp.ledger.facts import Fact
from house_lsp.rules.states import CloseReason
from house_lsp.tuples import NamedTuple

_TAIL_FACTS = 2000
_MOST_PATHS = 1000
_MOST_VERSIONS = 16


class WentOn(NamedTuple):
    """The house gave a session another leg."""

    session: str
    how: facts.LegContinued


class QuestionRaised(NamedTuple):
    question: str
    paths: list[str]
    trial: str | None


class QuestionEnded(NamedTuple):
    """A question closed with no answer. Its change `landed` as another trial, or `next` asks in its place."""

    question: str
    why: CloseReason
    landed: str | None
    next: str | None


class NewFacts(NamedTuple):
    """The facts since the last look at the ledger, and the files that they changed on disk."""

    facts: Sequence[Fact[Any]] = ()
    written: frozenset[str] = frozenset()

    def then(self, later: "NewFacts") -> "NewFacts":
        return NewFacts([*self.facts, *later.facts], self.written | later.written)

    @property
    def sessions(self) -> dict[str, int]:
        """The sessions that have new facts, with the `seq` of the latest."""
        return {fact.session: fact.seq for fact in self.facts if fact.session}

    @property
    def has_kept(self) -> bool:
        """Whether something was kept or merged, or a keep was taken back."""
        return any(fact.type in (facts.KEPT.name, facts.MERGED.name, facts.KEEP_UNDONE.name) for fact in self.facts)

    @property
    def has_checked(self) -> bool:
        """Whether a capability has run."""
        return any(fact_type.is_type_of(fact) for fact in self.facts for fact_type in facts.CHECK_RUNS)

    @property
    def asked_about(self) -> list[str]:
        return [path for event in self.events() if isinstance(event, QuestionRaised) for path in event.paths]

    def events(self) -> Iterator[WentOn | QuestionRaised | QuestionEnded]:
        """What a person may want to hear of."""
        for fact in self.facts:
            if facts.LEG_CONTINUED.is_type_of(fact) and fact.session:
                yield WentOn(fact.session, fact.data)
            elif facts.QUESTION_ASKED.is_type_of(fact):
                yield QuestionRaised(fact.data["question"], fact.data["paths"], fact.data.get("trial"))
            elif facts.QUESTION_CLOSED.is_type_of(fact):
                closed = fact.data
                yield QuestionEnded(closed["question"], closed["why"], closed.get("landed"), closed.get("next"))


class LedgerTail:
    """Hands out each new fact once, and remembers the digests that files have had lately."""

    def __init__(self, house: House) -> None:
        self._house = house
        self._digests: dict[str, deque[str]] = {}  # the path that changed last comes last
        self._seq = max(0, house.ledger.last_seq() - _TAIL_FACTS)
        self.advance()

    def advance(self) -> NewFacts:
        """What has happened since the last call."""
        if self._house.ledger.last_seq() == self._seq:
            return NewFacts()
        new_facts, written = list(self._house.ledger.read(after=self._seq)), set()
        for fact in new_facts:
            self._seq = fact.seq
            if facts.FILE_CHANGED.is_type_of(fact):
                self._remember(fact.data["path"], (fact.data["before"], fact.data["after"]))
            footprint = self._house.views.footprint(fact)
            for change in (*footprint.written, *footprint.observed):
                self._remember(change.path, (side.digest for side in (change.before, change.after) if side))
                written.add(change.path)
        return NewFacts(new_facts, frozenset(written))

    def paths(self) -> list[str]:
        """The files that changed lately, the latest first."""
        return list(reversed(self._digests))

    def versions(self, path: str) -> list[str]:
        """The digests that a file has had lately, the latest first."""
        return list(reversed(self._digests.get(path, ())))

    def _remember(self, path: str, digests: Iterable[str | None]) -> None:
        known = self._digests[path] = self._digests.pop(path, deque(maxlen=_MOST_VERSIONS))
        known.extend(digest for digest in digests if digest and digest not in known)
        if len(self._digests) > _MOST_PATHS:
            del self._digests[next(iter(self._digests))]
