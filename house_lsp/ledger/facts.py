"""Every type of fact, with the shape of its `data`. Fields may be added, never removed or renamed."""

from typing import Any, Generic, Literal, NotRequired, TypedDict, TypeGuard, TypeVar

from house_lsp.rules.change import Change, Version
from house_lsp.rules.decision.outcome import Doubt, Exclusion
from house_lsp.rules.states import (
    ChangeStatus,
    CloseReason,
    DropReason,
    GoOnCause,
    LegReason,
    Mode,
    Operation,
    Outcome,
    OwnTestResult,
    QuestionKind,
    Reason,
    Scope,
)
from house_lsp.tuples import NamedTuple

Data = TypeVar("Data")


class Fact(NamedTuple, Generic[Data]):
    """One thing that happened. `seq` numbers the facts in order, and `at` is the time in UTC."""

    seq: int
    at: str
    session: str | None
    type: str
    data: Data


class FactType(Generic[Data]):
    """A fact's `type` as it is stored, together with the shape of its `data`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def is_type_of(self, fact: Fact[Any]) -> TypeGuard[Fact[Data]]:
        return fact.type == self.name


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
    status: ChangeStatus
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
    cause: NotRequired[Doubt | Exclusion]
    quotation: NotRequired[str]  # of a ban
    grave: bool
    flags: NotRequired[list["RaisedFlag"]]


class RaisedFlag(TypedDict):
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


class ChangePart(TypedDict):
    """One file of a landing, or some of the lines that it added and removed there.

    `marks` labels those lines: a sign, and the line's number in the landing's after or before.
    """

    trial: str
    path: str
    marks: NotRequired[list[str]]


# How a person kept lines: hunk by hunk, a whole file or more at once, or by committing them.
KeepMethod = Literal["hunk", "bulk", "commit"]
# How lines left the review. They are just `kept` where an earlier release didn't record the method.
Clearance = KeepMethod | Literal["kept", "merged"]


class Kept(TypedDict):
    by: str
    parts: list[ChangePart]
    method: NotRequired[KeepMethod]


class Merged(TypedDict):
    """These lines have reached a remote's default branch, and no agent put them there."""

    branch: str  # such as origin/main
    commit: str
    parts: list[ChangePart]


class Moved(TypedDict):
    """Someone who is no agent has renamed or moved files that wait for review. `report` has both ends of each."""

    report: dict[str, FileReport]
    branch: str
    head: str


class KeepUndone(TypedDict):
    by: str
    keep: int  # the `seq` of the keep that is taken back
    parts: list[ChangePart]  # as that keep has them


class Undone(TypedDict):
    """An undo, or the redo of the undo with the `seq` in `undo`. `report` is what it wrote."""

    by: str
    parts: list[ChangePart]
    report: dict[str, FileReport]
    made_folders: list[str]
    removed_folders: list[str]
    undo: NotRequired[int]
    branch: NotRequired[str]
    by_hand: NotRequired[bool]  # the person wrote this redo's files, and the undo stands for its other files


class Reviewed(TypedDict):
    """What a keep, an undo or a redo means for one session."""

    did: Literal["kept", "undid", "redid"]
    deferred: list[str]  # the files that this is a yes or a no to
    within: int
    text: NotRequired[str]  # for the agent
    replaces: NotRequired[int]  # the `seq` of an undo whose news the agent hasn't heard, and now won't


class Commented(TypedDict):
    comment: str
    path: str
    line: int | None
    text: str
    around: str
    by: str
    anchor: NotRequired[list[int]]  # by which the line is found after the file has changed
    withdrawn: NotRequired[bool]


class Revoked(TypedDict):
    below: str  # a path between slashes, or one slash for the whole workspace
    by: str


class Committed(TypedDict):
    commits: list[str]


class Published(TypedDict):
    """An agent's command has put work on a remote's default branch, or has tried to. Times are Unix seconds."""

    pushed: list[str]  # the commits that it made the branch's tip
    merging_since: NotRequired[int]  # it asked a forge to merge, and this is when the command began
    merging_until: NotRequired[int]  # when it ended, unless it asked for a merge at some later time


class Stashed(TypedDict):
    paths: list[str]  # the files whose changes a command has put in a stash


class TrialDropped(TypedDict):
    trial: str
    why: DropReason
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
    branches: NotRequired[list[str]]  # those whose commits a held command would drop
    tips: NotRequired[list[str]]  # in place of a trial, where a command has dropped commits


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
    why: CloseReason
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
    failed: NotRequired[bool]  # the call was malformed or rejected, and changed nothing


class PlanItem(TypedDict):
    text: str
    done: bool
    id: NotRequired[str]  # for an agent that changes its plan item by item


class Planned(TypedDict):
    items: list[PlanItem]


class RunTerminated(TypedDict):
    reason: LegReason
    steps: int
    detail: NotRequired[str]
    tokens: NotRequired[int]  # the estimated size of the last request before a window pause
    usage: NotRequired[Usage]  # of the whole leg


class LegContinued(TypedDict):
    after: GoOnCause
    steps_before: int
    steps_left: int | None  # None in an agent's own terminal, where `cap` has no `steps_in_all` either
    time: int
    cap: dict[str, int]
    by: str


class CapabilityExercised(TypedDict):
    capability: str
    outcome: Literal["ran", "threw"]
    output: str
    command: NotRequired[str]
    # These sum up the files that it covers, as they were when it began: their sizes and times, and their bytes.
    stamps: NotRequired[str]
    digest: NotRequired[str]


class CommandRan(TypedDict):
    command: str
    status: int | None  # its exit status, where the agent gives one
    tests: NotRequired[OwnTestResult]  # if it runs tests


class ClosureDerived(TypedDict):
    verified: bool
    reasons: list[str]
    configured: NotRequired[bool]  # whether house.toml has a capability
    failed_tests: NotRequired[str]  # the agent's own latest test command, if it failed
    passed: NotRequired[list[str]]  # the capabilities that cover the session's changes, and have passed
    own_tests: NotRequired[OwnTestResult | Literal["not run"]]  # the agent's own, since its last change


class ByPerson(TypedDict):
    by: str


class FileChanged(TypedDict):
    path: str
    before: str | None
    after: str | None


class ConversationJoined(TypedDict):
    """An outside agent's conversation, by the agent's own id for it, is this session from now on."""

    agent: str
    conversation: str


class PromptScheduled(TypedDict):
    digest: str  # of a prompt that the model wrote, and that its host will send later


class ApprovalUsed(TypedDict):
    question: str  # whose yes has let its command run


class ModeSet(TypedDict):
    mode: Mode | None  # with None, house.toml decides again


STARTED = FactType[Started]("session.started")
REQUESTED = FactType[Requested]("session.requested")
NOTICED = FactType[Noticed]("session.noticed")
TRIAL_RECORDED = FactType[TrialRecorded]("session.trial_run_recorded")
GATE_DECIDED = FactType[GateDecided]("session.gate_decided")
TRIAL_LANDED = FactType[TrialLanded]("session.trial_landed")
TRIAL_UNDONE = FactType[TrialUndone]("session.trial_undone")
TRIAL_DROPPED = FactType[TrialDropped]("session.trial_dropped")
QUESTION_ASKED = FactType[QuestionAsked]("session.question_asked")
QUESTION_ANSWERED = FactType[QuestionAnswered]("session.question_answered")
QUESTION_CLOSED = FactType[QuestionClosed]("session.question_closed")
INVOKED = FactType[Invoked]("session.invoked")
LEG_STARTED = FactType[LegStarted]("session.leg_started")
STEP_TAKEN = FactType[StepTaken]("session.step_taken")
TOOL_RETURNED = FactType[ToolReturned]("session.tool_returned")
PLANNED = FactType[Planned]("session.planned")
RUN_TERMINATED = FactType[RunTerminated]("session.run_terminated")
LEG_CONTINUED = FactType[LegContinued]("session.leg_continued")
CAPABILITY_EXERCISED = FactType[CapabilityExercised]("session.capability_exercised")
CHECKED = FactType[CapabilityExercised]("house.checked")  # by `house check`
COMMAND_RAN = FactType[CommandRan]("session.command_ran")
CLOSURE_DERIVED = FactType[ClosureDerived]("session.closure_derived")
STOP_REQUESTED = FactType[ByPerson]("session.stop_requested")
DISMISSED = FactType[ByPerson]("session.dismissed")
REVIEWED = FactType[Reviewed]("session.reviewed")
COMMENTED = FactType[Commented]("session.commented")
COMMITTED = FactType[Committed]("session.committed")
PUBLISHED = FactType[Published]("session.published")
STASHED = FactType[Stashed]("session.stashed")
REVOKED = FactType[Revoked]("house.revoked")
KEPT = FactType[Kept]("house.kept")
KEEP_UNDONE = FactType[KeepUndone]("house.keep_undone")
MERGED = FactType[Merged]("house.merged")
MOVED = FactType[Moved]("house.moved")
UNDONE = FactType[Undone]("house.undone")
REDONE = FactType[Undone]("house.redone")
FILE_CHANGED = FactType[FileChanged]("house.file_changed")
CONVERSATION_JOINED = FactType[ConversationJoined]("session.conversation_joined")
PROMPT_SCHEDULED = FactType[PromptScheduled]("session.prompt_scheduled")
APPROVAL_USED = FactType[ApprovalUsed]("session.approval_used")
MODE_SET = FactType[ModeSet]("house.mode_set")
# The landings before this one are aligned as formats 1 and 2 did it.
MIGRATED_TO_FORMAT_3 = FactType[dict[str, None]]("house.migrated_to_format_3")
PAUSED = FactType[ByPerson]("house.paused")
RESUMED = FactType[ByPerson]("house.resumed")

CHECK_RUNS = CAPABILITY_EXERCISED, CHECKED
# What the house must remember, and nobody needs to read. `house log` leaves these out.
BOOKKEEPING: tuple[FactType[Any], ...] = (
    MIGRATED_TO_FORMAT_3,
    CONVERSATION_JOINED,
    PROMPT_SCHEDULED,
    APPROVAL_USED,
    STASHED,
    MODE_SET,
)
# The steps in the life of a trial or a question. Only a `Transaction`'s methods for those steps append them.
LIFE_CYCLE: tuple[FactType[Any], ...] = (
    *(TRIAL_RECORDED, GATE_DECIDED, TRIAL_LANDED, TRIAL_DROPPED, TRIAL_UNDONE, UNDONE, REDONE),
    *(QUESTION_ASKED, QUESTION_ANSWERED, QUESTION_CLOSED),
)


def report_of(changes: list[Change]) -> dict[str, FileReport]:
    """Changes as facts store them."""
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
