"""Every type of fact, with the shape of its `data`. Fields may be added, never removed or renamed."""

from typing import Any, Generic, Literal, NamedTuple, NotRequired, TypedDict, TypeVar

from house_lsp.rules.change import Change, Version
from house_lsp.rules.states import (
    Closed,
    Dropped,
    LegReason,
    Mode,
    Operation,
    Outcome,
    QuestionKind,
    Reason,
    Scope,
    Status,
)

Data = TypeVar("Data")


class Kind(Generic[Data]):
    def __init__(self, name: str) -> None:
        self.name = name


class Fact(NamedTuple, Generic[Data]):
    seq: int
    at: str
    session: str | None
    type: str
    data: Data


class Started(TypedDict):
    agent: str  # "house" for the built-in one


class Requested(TypedDict):
    text: str
    links: NotRequired[dict[str, str]]
    agrees_to: NotRequired[str]  # the agent's last message, if this is a go-ahead


class Noticed(TypedDict):
    text: str
    about: NotRequired[str]


class FileReport(TypedDict):
    status: Status
    before: str | None
    after: str | None
    mode_before: int | None
    mode_after: int | None
    moved_from: NotRequired[str]
    moved_brought: NotRequired[bool]


class TrialRecorded(TypedDict):
    trial: str
    operation: Operation
    report: dict[str, FileReport]
    command: NotRequired[str]
    observed: NotRequired[bool]  # the change was already in place when the house saw it
    scaffold: NotRequired[bool]
    removed_folders: NotRequired[list[str]]
    made_folders: NotRequired[list[str]]  # by an observed command
    unsure: NotRequired[str]  # why it isn't known that the command made this change
    beside: NotRequired[list[str]]  # what the same command changed and nobody was asked about
    part_of: NotRequired[str]  # the trial that a person's answer made this one of
    reverts: NotRequired[str]  # the observed trial that a person took back


class GateDecided(TypedDict):
    trial: str
    path: str
    outcome: Outcome
    reason: Reason
    why: str
    grave: bool
    flags: NotRequired[list["Flagged"]]


class Flagged(TypedDict):
    name: str
    words: str


class TrialLanded(TypedDict):
    trial: str
    made_folders: NotRequired[list[str]]
    unreviewed: NotRequired[bool]  # nobody has seen its diff
    branch: NotRequired[str]
    head: NotRequired[str]  # the commit that was checked out
    within: NotRequired[int]  # the `seq` of the undo or redo that wrote its files


class TrialUndone(TypedDict):
    trial: str
    by: str
    within: NotRequired[int]


class Part(TypedDict):
    """One file of a landing, or with `marks`, some of the lines that it added and removed there."""

    trial: str
    path: str
    marks: NotRequired[list[str]]


class Kept(TypedDict):
    by: str
    parts: list[Part]


class Undone(TypedDict):
    """An undo, or the redo of the undo with the `seq` in `undo`. `report` is what it wrote."""

    by: str
    parts: list[Part]
    report: dict[str, FileReport]
    made_folders: list[str]
    removed_folders: list[str]
    undo: NotRequired[int]


class Reviewed(TypedDict):
    """What a keep, an undo or a redo means for one session."""

    did: Literal["kept", "undid", "redid"]
    deferred: list[str]  # the files that this is a yes or a no to
    within: int
    text: NotRequired[str]  # for the agent


class Commented(TypedDict):
    comment: str
    path: str
    line: int | None
    text: str
    around: str
    by: str


class Revoked(TypedDict):
    below: str  # a path between slashes, or one slash for the whole workspace
    by: str


class Committed(TypedDict):
    commits: list[str]


class TrialDropped(TypedDict):
    trial: str
    why: Dropped
    # Only on a rejected trial that stays as a proposal.
    depth: NotRequired[int]
    unasked: NotRequired[bool]


class QuestionAsked(TypedDict):
    question: str
    kind: QuestionKind
    reason: Reason
    paths: list[str]
    message: str
    trial: NotRequired[str]
    command: NotRequired[str]
    flags: NotRequired[list[str]]


class QuestionAnswered(TypedDict):
    question: str
    answer: str  # "yes", "no", or the words that answer the agent's own question
    by: str
    scope: NotRequired[Scope]
    reason: NotRequired[str]
    hunks: NotRequired[list[int]]
    amended: NotRequired[str]  # how the person's version differs from the agent's
    merged: NotRequired[bool]  # a file had changed elsewhere, and the house wrote both changes
    # Each file that the answer speaks about, and whether the change to it was grave.
    files: NotRequired[dict[str, bool]]
    agrees_to: NotRequired[str]
    unseen: NotRequired[bool]  # it was approved with no diff in view
    links: NotRequired[dict[str, str]]


class QuestionClosed(TypedDict):
    question: str
    why: Closed
    landed: NotRequired[str]  # after a save, the trial that landed in its place
    next: NotRequired[str]  # after a save, the question that takes its place


class Invoked(TypedDict):
    mode: Mode
    steps_cap: int | None
    wait: bool
    driven: bool  # by `house run`, which holds the session's lock while it lives
    launch: NotRequired[dict[str, Any]]  # what a resume needs to start the same agent


class LegStarted(TypedDict):
    steps: int | None  # its allowance


class Usage(TypedDict):
    """Tokens, as the provider counted them."""

    input: int
    cached: int  # the part of `input` that came from the provider's cache
    output: int


class Carried(TypedDict):
    """What a provider wants back with a turn, such as signed reasoning. It means nothing to another model."""

    model: str
    data: dict[str, Any]


class StepTaken(TypedDict):
    """The built-in agent keeps the model's turn here. An outside agent's step is only counted."""

    text: NotRequired[str]
    calls: NotRequired[list[dict[str, str]]]  # id, name, arguments
    usage: NotRequired[Usage]
    carried: NotRequired[Carried]


class ToolReturned(TypedDict):
    call: str
    tool: str
    text: str


class PlanItem(TypedDict):
    text: str
    done: bool


class Planned(TypedDict):
    items: list[PlanItem]


class RunTerminated(TypedDict):
    reason: LegReason
    steps: int
    detail: NotRequired[str]
    tokens: NotRequired[int]  # the estimated size of the last request before a window pause
    usage: NotRequired[Usage]  # of the whole leg


class LegContinued(TypedDict):
    after: LegReason
    steps_before: int
    steps_left: int
    time: int
    cap: dict[str, int]
    by: str


class CapabilityExercised(TypedDict):
    capability: str
    outcome: Literal["ran", "threw"]
    output: str


class ClosureDerived(TypedDict):
    verified: bool
    reasons: list[str]
    configured: NotRequired[bool]  # whether house.toml has a capability
    failed_tests: NotRequired[str]  # the agent's own latest test command, if it failed


class ByPerson(TypedDict):
    by: str


class FileChanged(TypedDict):
    path: str
    before: str | None
    after: str | None


STARTED = Kind[Started]("session.started")
REQUESTED = Kind[Requested]("session.requested")
NOTICED = Kind[Noticed]("session.noticed")
TRIAL_RECORDED = Kind[TrialRecorded]("session.trial_run_recorded")
GATE_DECIDED = Kind[GateDecided]("session.gate_decided")
TRIAL_LANDED = Kind[TrialLanded]("session.trial_landed")
TRIAL_UNDONE = Kind[TrialUndone]("session.trial_undone")
TRIAL_DROPPED = Kind[TrialDropped]("session.trial_dropped")
QUESTION_ASKED = Kind[QuestionAsked]("session.question_asked")
QUESTION_ANSWERED = Kind[QuestionAnswered]("session.question_answered")
QUESTION_CLOSED = Kind[QuestionClosed]("session.question_closed")
INVOKED = Kind[Invoked]("session.invoked")
LEG_STARTED = Kind[LegStarted]("session.leg_started")
STEP_TAKEN = Kind[StepTaken]("session.step_taken")
TOOL_RETURNED = Kind[ToolReturned]("session.tool_returned")
PLANNED = Kind[Planned]("session.planned")
RUN_TERMINATED = Kind[RunTerminated]("session.run_terminated")
LEG_CONTINUED = Kind[LegContinued]("session.leg_continued")
CAPABILITY_EXERCISED = Kind[CapabilityExercised]("session.capability_exercised")
CLOSURE_DERIVED = Kind[ClosureDerived]("session.closure_derived")
STOP_REQUESTED = Kind[ByPerson]("session.stop_requested")
DISMISSED = Kind[ByPerson]("session.dismissed")
REVIEWED = Kind[Reviewed]("session.reviewed")
COMMENTED = Kind[Commented]("session.commented")
COMMITTED = Kind[Committed]("session.committed")
REVOKED = Kind[Revoked]("house.revoked")
KEPT = Kind[Kept]("house.kept")
UNDONE = Kind[Undone]("house.undone")
REDONE = Kind[Undone]("house.redone")
FILE_CHANGED = Kind[FileChanged]("house.file_changed")


def report_of(changes: list[Change]) -> dict[str, FileReport]:
    report: dict[str, FileReport] = {}
    for change in changes:
        before, mode_before = change.before or (None, None)
        after, mode_after = change.after or (None, None)
        entry = report[change.path] = FileReport(
            status=change.status, before=before, after=after, mode_before=mode_before, mode_after=mode_after
        )
        if change.moved_from:
            entry["moved_from"], entry["moved_brought"] = change.moved_from, change.moved_brought
    return report


def changes_of(report: dict[str, FileReport]) -> list[Change]:
    return [change_of(path, entry) for path, entry in report.items()]


def change_of(path: str, entry: FileReport) -> Change:
    before, after = entry["before"], entry["after"]
    return Change(
        path,
        Version(before, entry["mode_before"] or 0) if before else None,
        Version(after, entry["mode_after"] or 0) if after else None,
        entry.get("moved_from"),
        entry.get("moved_brought", False),
    )
