"""Sessions, trials and questions as the rest of the house sees them. Their stored JSON is decoded here, once."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, assert_never

from house_lsp.ledger import facts
from house_lsp.ledger.facts import Fact
from house_lsp.rules.change import Change
from house_lsp.rules.states import CloseReason, LegReason, Mode, Operation, QuestionKind, Reason, Scope, TrialState
from house_lsp.tuples import NamedTuple


class Session(NamedTuple):
    """An agent's conversation. All but `agent`, `title` and `prompts` describe its latest invocation."""

    id: str
    at: str
    agent: str = ""
    title: str = ""
    prompts: int = 0
    mode: Mode = "auto"
    wait: bool = False
    driven: bool = False  # by `house run`
    steps_cap: int | None = None
    legs: int = 0
    steps: int = 0
    leg_steps: int = 0
    in_leg: bool = False
    reason: LegReason | Literal[""] = ""  # why its last leg ended
    detail: str = ""
    continued: bool = False
    is_mending: bool = False  # the agent was sent back to make a check pass
    verified: bool | None = None
    stopping: bool = False
    dismissed: bool = False


class KeptProposal(NamedTuple):
    """A rejected body that the agent may mend: how many repairs deep it is, and whether it would land unasked."""

    depth: int
    unasked: bool


class Trial(NamedTuple):
    """A change that the house has measured, with the gate's decision on each file and what has become of it."""

    id: str
    session: str
    seq: int
    at: str
    state: TrialState
    operation: Operation
    changes: list[Change]
    decisions: list[facts.GateDecided]
    command: str
    is_observed: bool  # it was already on disk when the house saw it
    is_scaffold: bool  # it makes an empty file that the agent means to fill
    made_folders: Sequence[str]
    removed_folders: Sequence[str]
    unsure: str  # why it isn't known that the command made this change, or nothing
    beside: Sequence[str]  # the trials of what the same command changed and nobody was asked about
    part_of: str | None  # the trial that this one took the place of
    reverts: str | None  # the observed trial that a person took back with this one
    settled_at: str | None  # when it came to its `state`
    landed_unreviewed: bool
    proposal: KeptProposal | None

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]


def decode_trial(
    recorded: Fact[facts.TrialRecorded],
    decisions: list[facts.GateDecided],
    state: TrialState,
    settled: Fact[Any] | None,
) -> Trial:
    """`settled` is the fact that gave the trial its state."""
    data, outcome = recorded.data, settled.data if settled else {}
    return Trial(
        id=data["trial"],
        session=recorded.session or "",
        seq=recorded.seq,
        at=recorded.at,
        state=state,
        operation=data["operation"],
        changes=facts.changes_of(data["report"]),
        decisions=decisions,
        command=data.get("command", ""),
        is_observed=data.get("observed", False),
        is_scaffold=data.get("scaffold", False),
        made_folders=[*data.get("made_folders", ()), *outcome.get("made_folders", ())],
        removed_folders=data.get("removed_folders", ()),
        unsure=data.get("unsure", ""),
        beside=data.get("beside", ()),
        part_of=data.get("part_of"),
        reverts=data.get("reverts"),
        settled_at=settled.at if settled else None,
        landed_unreviewed=outcome.get("unreviewed", False),
        proposal=KeptProposal(outcome["depth"], outcome["unasked"]) if "depth" in outcome else None,
    )


class HeldEdit(NamedTuple):
    """A change that isn't written until the person approves it."""

    trial: str


class HeldCommand(NamedTuple):
    """A command that doesn't run until the person approves it. The question says that `branches` would lose commits."""

    command: str
    branches: Sequence[str] = ()


class Observed(NamedTuple):
    """What a command has already changed, which the person keeps or reverts."""

    trial: str


class DroppedHistory(NamedTuple):
    """Commits that a command has left on no branch, or deleted. The person accepts that, or wants them back."""

    tips: Sequence[str]


class Asked(NamedTuple):
    """The agent's own question, which is answered in words."""


Topic = HeldEdit | HeldCommand | Observed | DroppedHistory | Asked


class Approved(NamedTuple):
    """A yes. `files` has each file that it speaks about, and whether the change to that file was grave."""

    by: str
    scope: Scope = "once"
    files: Mapping[str, bool] = {}
    hunks: Sequence[int] = ()  # if only these were approved
    amendment: str = ""  # how the person's own version differs from the agent's
    merged: bool = False  # a file had changed elsewhere, and the house wrote both changes
    unseen: bool = False  # the person had no diff in view

    @property
    def was_written_by_house(self) -> bool:
        """Whether the house has written something in place of the approved change, so that the agent must not."""
        return bool(self.hunks or self.amendment or self.merged)


class Denied(NamedTuple):
    """A no, with the person's reason if they gave one."""

    by: str
    reason: str = ""
    files: Mapping[str, bool] = {}


class Replied(NamedTuple):
    """Words that answer the agent's own question. `links` and `agrees_to` are as a request has them."""

    by: str
    text: str
    links: dict[str, str]
    agrees_to: str = ""


class Closed(NamedTuple):
    """The question ended with no answer. After a save, a trial has `landed` in its place, or `next` asks anew."""

    why: CloseReason
    landed: str | None = None
    next: str | None = None


Answer = Approved | Denied | Replied


class Question(NamedTuple):
    """Anything that waits, or waited, for a person. It is open until it has an `ending`, the fact `ended_seq`."""

    id: str
    session: str
    seq: int
    topic: Topic
    reason: Reason
    paths: list[str]
    message: str
    flags: Sequence[str]
    ending: Answer | Closed | None
    ended_seq: int | None

    @property
    def is_open(self) -> bool:
        return self.ending is None

    @property
    def kind(self) -> QuestionKind:
        """The word for its topic that people and JSON get."""
        return kind_of(self.topic)

    @property
    def trial(self) -> str | None:
        return self.topic.trial if isinstance(self.topic, HeldEdit | Observed) else None

    @property
    def command(self) -> str | None:
        return self.topic.command if isinstance(self.topic, HeldCommand) else None


def kind_of(topic: Topic) -> QuestionKind:
    match topic:
        case HeldEdit() | HeldCommand():
            return "held"
        case Observed() | DroppedHistory():
            return "observed"
        case Asked():
            return "asked"
        case _:
            assert_never(topic)


def decode_question(asked: Fact[facts.QuestionAsked], ended: Fact[Any] | None) -> Question:
    data = asked.data
    topic: Topic
    if data["kind"] == "asked":
        topic = Asked()
    elif data["kind"] == "observed":
        topic = Observed(data["trial"]) if "trial" in data else DroppedHistory(data["tips"])
    else:
        topic = HeldEdit(data["trial"]) if "trial" in data else HeldCommand(data["command"], data.get("branches", ()))
    return Question(
        id=data["question"],
        session=asked.session or "",
        seq=asked.seq,
        topic=topic,
        reason=data["reason"],
        paths=data["paths"],
        message=data["message"],
        flags=data.get("flags", []),
        ending=decode_ending(ended) if ended else None,
        ended_seq=ended.seq if ended else None,
    )


def decode_ending(fact: Fact[Any]) -> Answer | Closed:
    if facts.QUESTION_CLOSED.is_type_of(fact):
        return Closed(fact.data["why"], fact.data.get("landed"), fact.data.get("next"))
    return decode_answer(fact.data)


def decode_answer(data: facts.QuestionAnswered) -> Answer:
    # Words may themselves be "yes" or "no". Only they are stored with links, even when there are none.
    if "links" in data:
        return Replied(data["by"], data["answer"], data["links"], data.get("agrees_to", ""))
    if data["answer"] != "yes":
        return Denied(data["by"], data.get("reason", ""), data.get("files", {}))
    return Approved(
        by=data["by"],
        scope=data.get("scope", "once"),
        files=data.get("files", {}),
        hunks=data.get("hunks", ()),
        amendment=data.get("amended", ""),
        merged=data.get("merged", False),
        unseen=data.get("unseen", False),
    )


def encode_answer(question: Question, answer: Answer) -> facts.QuestionAnswered:
    data = facts.QuestionAnswered(question=question.id, answer="yes", by=answer.by)
    match answer:
        case Replied():
            data["answer"], data["links"] = answer.text, answer.links
            if answer.agrees_to:
                data["agrees_to"] = answer.agrees_to
            return data
        case Denied():
            data["answer"], data["reason"] = "no", answer.reason
        case Approved():
            data["scope"] = answer.scope
            if answer.hunks:
                data["hunks"] = list(answer.hunks)
            if answer.amendment:
                data["amended"] = answer.amendment
            if answer.merged:
                data["merged"] = True
            if answer.unseen:
                data["unseen"] = True
        case _:
            assert_never(answer)
    if question.trial:
        data["files"] = dict(answer.files)
    return data
