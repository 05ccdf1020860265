"""What the layers above may read of the ledger: typed records, and no table."""

from collections.abc import Iterator
from typing import Any

from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.ledger import facts
from house_lsp.ledger.facts import Fact, LegContinued, Usage
from house_lsp.ledger.records import Question, Session, Trial
from house_lsp.ledger.views import IdKind
from house_lsp.rules.change import same_bytes
from house_lsp.rules.decision.outcome import ALLOW
from house_lsp.rules.states import LegReason
from house_lsp.rules.text import one_line
from house_lsp.tuples import NamedTuple

_ID_KINDS: tuple[IdKind, ...] = ("question", "trial", "session")


class EndedLeg(NamedTuple):
    steps: int
    reason: LegReason
    usage: Usage | None


class LatestLegs(NamedTuple):
    """The ended legs of a session's latest invocations, the oldest first, and how many of each came before."""

    by_invocation: list[list[EndedLeg]]
    earlier_invocations: int
    earlier_legs: int


class ReviewState(NamedTuple):
    """The prompt that a landed trial belongs to, and whether any of it waits for review."""

    prompt: int
    unreviewed: bool


def kind_of(house: House, id: str) -> IdKind | None:
    """What an id is the id of."""
    return next((kind for kind in _ID_KINDS if house.views.has(kind, id)), None)


def session(house: House, id: str) -> Session:
    return house.views.session(id)


def trial(house: House, id: str) -> Trial:
    return house.views.trial(id)


def question(house: House, id: str) -> Question:
    return house.views.question(id)


def open_questions(house: House, session: str | None = None) -> list[Question]:
    """The oldest first. `questions.pending` first closes those that have stopped being true."""
    return house.views.open_questions(session)


def fact_count(house: House) -> int:
    """How many facts there are."""
    return house.ledger.last_seq()


def log(house: House, session: str | None = None, after: int = 0) -> Iterator[Fact[Any]]:
    """The facts that people read, of all sessions or of one, the oldest first. `timeline.line` puts each into words."""
    hidden = {fact_type.name for fact_type in facts.BOOKKEEPING}
    every_fact = house.ledger.read(house.views.session(session).id if session else None, after)
    return (fact for fact in every_fact if fact.type not in hidden)


def ending_of(house: House, question: Question) -> Fact[Any] | None:
    """The fact that answered or closed a question."""
    return house.ledger.at(question.ended_seq) if question.ended_seq else None


def failure_in(fact: Fact[Any]) -> str | None:
    """What a capability printed, if this fact says that one failed."""
    is_check = any(fact_type.is_type_of(fact) for fact_type in facts.CHECK_RUNS)
    return fact.data["output"] if is_check and fact.data["outcome"] == "threw" else None


def output_of(house: House, session: str, capability: str) -> str:
    """What a capability, by its name as it is shown, printed when it last ran for a session or for `house check`."""
    own = house.ledger.of(house.views.session(session).id, facts.CAPABILITY_EXERCISED)
    for fact in sorted([*own, *house.ledger.every(facts.CHECKED)], key=lambda fact: -fact.seq):
        if one_line(fact.data["capability"]) == capability:
            return fact.data["output"]
    raise UsageError(f"session {session} ran no check {capability}. `house log` shows those that it ran.")


def latest_legs(house: House, session: str, at_least: int) -> LatestLegs:
    """Whole invocations, as far back as it takes to have so many ended legs."""
    ledger, start = house.ledger, 0
    if (unwanted := ledger.count(session, facts.RUN_TERMINATED) - at_least) > 0:
        start = ledger.last_seq_of(
            session, facts.INVOKED, ledger.seq_of_nth(session, facts.RUN_TERMINATED, unwanted) or 0
        )
    invocations: list[list[EndedLeg]] = []
    for fact in ledger.of_types(session, facts.INVOKED, facts.RUN_TERMINATED, after=start - 1):
        if fact.type == facts.INVOKED.name or not invocations:
            invocations.append([])
        if fact.type == facts.RUN_TERMINATED.name:
            invocations[-1].append(EndedLeg(fact.data["steps"], fact.data["reason"], fact.data.get("usage")))
    earlier = (ledger.count(session, fact_type, start) for fact_type in (facts.INVOKED, facts.RUN_TERMINATED))
    return LatestLegs(invocations or [[]], *earlier)


def continuation(house: House, session: str) -> LegContinued | None:
    """The last time that the house went on by itself."""
    return fact.data if (fact := house.ledger.latest(session, facts.LEG_CONTINUED)) else None


def known_paths(house: House) -> list[str]:
    return house.views.known_paths()


def last_written(house: House, session: str) -> str | None:
    """The file that a session changed last, of those that are still there."""
    paths = (entry.change.path for entry in reversed(house.history.standing_of_session(session)))
    return next((path for path in paths if house.disk.status(path)), None)


def unasked_landing(house: House, path: str) -> str | None:
    """The trial that left a file as it is, if nobody was asked about it and nobody has kept it."""
    if not (entry := house.history.last_standing(path)):
        return None
    landed = house.views.trial(entry.trial)
    if landed.landed_unreviewed and not entry.unreviewed:
        return None
    outcomes = {decision["outcome"] for decision in landed.decisions}
    try:
        stands = outcomes == {ALLOW} and same_bytes(house.disk.version(path), entry.change.after)
    except OSError:
        return None
    return entry.trial if stands else None


def undoable(house: House, most: int) -> tuple[list[Trial], int]:
    """The landings that still stand, the newest first, with how many there are in all."""
    return house.views.landed(most), house.views.count_landed()


def last_undo(house: House) -> int | None:
    """The `seq` of the undo that a redo would take back."""
    return house.history.last_undo()


def review_state(house: House, trial: str) -> ReviewState | None:
    entries = house.history.of_trial(trial)
    return ReviewState(entries[0].prompt, any(entry.unreviewed for entry in entries)) if entries else None


def content(house: House, digest: str) -> bytes | None:
    """The stored bytes, if they are within the limit for text."""
    return house.contents.small(digest)


def content_size(house: House, digest: str) -> int | None:
    return house.contents.size(digest)


def store_rescued_text(house: House, data: bytes) -> str:
    """Store what a person typed, and return the path at which they can find it."""
    return house.contents.path(house.contents.put(data))
