"""Every kind of mark, with the record that it holds.

A *cache* can be worked out again, so losing one costs only time. *State* describes something that is under way, and
ends with it. Losing that costs at worst a question, a repeated notice, or a change whose writer is unknown.
What must last is a fact instead.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from house_lsp.ledger.marks import MarkKind
from house_lsp.rules.change import Change, Version
from house_lsp.rules.states import LegReason, Mode
from house_lsp.tuples import NamedTuple

# Caches


class CommitsSeen(NamedTuple):
    """How a repository stood when the house last searched it for the person's commits."""

    stamp: list[object]
    commits: list[str]


class MoveSought(NamedTuple):
    """How things stood when the house last asked whether a file had moved. `position` is that of its last entry."""

    position: int
    branch: str
    is_missing: bool
    head: str
    stamp: list[int]  # of the file, or in the place of a missing one, of the nearest folder


class DefinedNames(NamedTuple):
    """The classes, functions and types that any of some versions of a file defines, and the start of their digests."""

    digests: Sequence[str] = ()
    names: Sequence[str] = ()


class ReviewCount(NamedTuple):
    """How many files wait for review at one path and those that moves tie to it, and for which prompts."""

    paths: list[str]
    stamp: list[int]  # of the files, or empty if they had only just been written
    versions: str  # what the files held
    is_edited: bool  # whether that is other than what the house last recorded
    rests_on_git: bool  # whether some of their history is another branch's
    files: int = 0
    unnamed: int = 0
    flagged: int = 0
    prompts: Sequence[str] = ()  # each a session and a number, with a space between


class ReviewTally(NamedTuple):
    """The counts as of the fact `seq`. `basis` names the release that made them, and the branch."""

    basis: str
    seq: int
    git_stamp: list[int]
    counts: list[ReviewCount]


def _places_of_bans(bans: list[Any]) -> list[tuple[int, int, int, int, bool]]:
    return [
        (int(words_start), int(words_stop), int(files_start), int(files_stop), bool(is_plain))
        for words_start, words_stop, files_start, files_stop, is_plain in bans
    ]


def _review_tally(fields: list[Any]) -> ReviewTally:
    basis, seq, git_stamp, counts = fields
    return ReviewTally(basis, seq, git_stamp, [ReviewCount(*count) for count in counts])


# The requests that say nothing of a file, each with the version of it that they were read for.
SILENT_REQUESTS = MarkKind("silent-requests", lambda readings: [str(reading) for reading in readings])
# By session, the `seq` of each long question with something pasted into it, and the cues that count, between spaces.
PASTED_REQUESTS = MarkKind("pasted-requests", lambda found: {str(int(seq)): str(cues) for seq, cues in found.items()})
# By the digest of a request, where the words and the files of each of its bans start and stop, and whether it is plain.
REQUEST_BANS = MarkKind("bans", _places_of_bans)
DEFINED_NAMES = MarkKind("defined-names", lambda fields: DefinedNames(*fields))  # by path
COMMITS_SEEN = MarkKind("commits-seen", lambda fields: CommitsSeen(**fields), CommitsSeen._asdict)  # by repository
MERGES_SEEN = MarkKind[list[object]]("merges-seen", list)  # by repository, how it stood when last searched for merges
MOVES_SOUGHT = MarkKind("move-sought", lambda fields: MoveSought(*fields))  # by path
REVIEW_TALLY = MarkKind("tally", _review_tally)
CONTENTS_WEIGHED_AT = MarkKind("contents-weighed", float)


# The state of edits and commands that are under way


class OutsideCall(NamedTuple):
    """A tool call that an outside agent carries out itself, between the hook before it and the hook after it.

    `id` is the agent's own name for the call, and `actor` the subagent that makes it. An edit has a `trial`, and a
    command has none. `question` is what the agent's own dialog asks, and `folders` are those that the edit will make.
    """

    session: str
    actor: str
    process: int
    conversation: str = ""
    id: str = ""
    trial: str | None = None
    question: str | None = None
    folders: Sequence[str] = ()


class RunningCommand(NamedTuple):
    """A command that runs in the workspace itself, since the fact `seq` and the time `at`.

    `process` is its agent's, or 0 where that isn't known. It is `in_background` once its call has returned without
    it. Then `left_running` are its own processes, if they were found, and `written` the files that it surely wrote.
    """

    session: str
    command: str
    mode: Mode
    seq: int
    at: float
    process: int = 0
    in_background: bool = False
    left_running: Sequence[int] = ()
    written: Sequence[str] = ()
    head: str = ""  # the commit that was checked out when it began
    branches: Mapping[str, str] = {}  # the commit of each, then. A command that only reads has neither


class LateSave(NamedTuple):
    """An edit whose call returned at the time `at`, before its bytes reached the disk. `seq` is its first trial's."""

    at: float
    seq: int
    made_folders: Sequence[str]


class FoundChange(NamedTuple):
    """A change that happened while a command ran, and why it is `unsure` that the command made it, if it is.

    One that the command has taken out of the files again has the branch and the commit at which it was `put_away`.
    """

    change: Change
    unsure: str = ""
    put_away: tuple[str, ...] = ()


class CommandChanges(NamedTuple):
    """What has changed so far while a command runs, in order. With `overlapped`, another command ran too."""

    changes: Sequence[FoundChange] = ()
    made_folders: Sequence[str] = ()
    removed_folders: Sequence[str] = ()
    ignored: Sequence[str] = ()
    overlapped: bool = False


class Sighting(NamedTuple):
    """A version of an open file that an editor saw while a command ran, and whether the person saved it."""

    version: Version
    saved: bool


class FileChurn(NamedTuple):
    """When a file last changed during a command, and when between two.

    It is `in_background` once the second has followed the first, and `told` once the person has heard so.
    `was_rewritten` says that its last change between commands did more than append to it.
    """

    during: float = 0
    between: float = 0
    in_background: bool = False
    told: bool = False
    was_rewritten: bool = False


def _command_changes(fields: list[Any]) -> CommandChanges:
    changes = [
        FoundChange(Change(path, old and Version(*old), new and Version(*new)), unsure, *map(tuple, put_away))
        for (path, old, new, *_), unsure, *put_away in fields[0]
    ]
    return CommandChanges(changes, *fields[1:])


OUTSIDE_CALLS = MarkKind("call", lambda fields: OutsideCall(**fields), OutsideCall._asdict)
EXPECTED_WRITES = MarkKind("in-flight", bool)  # by the trial that an outside agent is about to write
LATE_SAVES = MarkKind("late-save", lambda fields: LateSave(*fields))  # by trial
RUNNING_COMMANDS = MarkKind("observation", lambda fields: RunningCommand(*fields))
COMMAND_CHANGES = MarkKind("observation-found", _command_changes)  # under the names of RUNNING_COMMANDS
# By a trial that its command put away, the paths that are to be asked about if they come back.
UNASKED_EDITS = MarkKind("unasked-edits", lambda paths: [str(path) for path in paths])
SIGHTINGS = MarkKind("sightings", lambda seen: [Sighting(Version(*version), saved) for version, saved in seen])
CHURN = MarkKind("churn", lambda files: {path: FileChurn(*fields) for path, fields in files.items()})
MADE_BY_COMMANDS = MarkKind("made-ignored", str)  # by path, the digest of an ignored file that only commands wrote
QUESTION_HOLDER = MarkKind("holder", str)  # by question: the presence of the hook that waits for it, or a dialog
COMMITTED_JOURNALS = MarkKind("journal", bool)  # by the id of a journal whose landing counts


# The state of attached editors


class StartedRun(NamedTuple):
    """A `house run` that an editor started, and whose end nobody has been told. `given` would start it again."""

    name: str
    process: int
    given: dict[str, Any]
    session: str | None


UNSAVED_PATHS = MarkKind("unsaved", lambda paths: [str(path) for path in paths])  # by the editor's presence
EDITOR_USED_AT = MarkKind("editor-used", float)  # by the editor's presence
# By the run's name, with the presence of the editor that watches it.
EDITOR_RUNS = MarkKind("editor-run", lambda pair: (str(pair[0]), StartedRun(*pair[1])))


# The state of a session's present turn. These are named by session, but for FORK_PROMPTS.

Phase = Literal["thinking", "writing", "calling", "waiting"]


class Activity(NamedTuple):
    """What the built-in agent's model is doing this instant.

    `text` is the reasoning so far, the answer so far, the tool's name, or a sentence on what is waited for. It is the
    model's or the provider's text, and may hold anything.
    """

    phase: Phase
    text: str = ""


class NewsHeard(NamedTuple):
    """A session has heard of every fact up to `seq`, and after that of how these `questions` ended."""

    seq: int = 0
    questions: Sequence[str] = ()


class UntoldNotes(NamedTuple):
    """The `lines` that wait for a hook's reply to carry them, and what the agent last heard to be `half_done`."""

    lines: Sequence[str] = ()
    half_done: str = ""


class DrivenLeg(NamedTuple):
    """How far a leg has come that `house run` drives through an outside agent."""

    steps: int = 0  # the cap
    seen: bool = False  # whether a hook has seen the prompt
    ending: tuple[LegReason, str] | None = None  # why a hook ended the leg, and in what words
    uncounted: bool = False  # whether the last step was cut short, and so fired no hook of its own
    results: Sequence[str] = ()  # the digests of the leg's calls, each with what it returned
    repeats: int = 0  # steps in a row that brought no new result


class HeldPrompt(NamedTuple):
    """A prompt to a forked conversation whose parent isn't known yet. `expansion` is a slash command's body."""

    text: str
    expansion: str = ""


ACTIVITY = MarkKind("activity", lambda fields: Activity(*fields))
NEWS_HEARD = MarkKind("told", lambda fields: NewsHeard(**fields), NewsHeard._asdict)
UNTOLD_NOTES = MarkKind("untold", lambda fields: UntoldNotes(*fields))
DRIVEN_LEG = MarkKind("driven-leg", lambda fields: DrivenLeg(**fields), DrivenLeg._asdict)
LAST_MESSAGE = MarkKind("last-message", str)  # what the agent said as it stopped, which a go-ahead would agree to
SUCCESSOR = MarkKind("successor", str)  # of a closed session: the one that goes on from it, or "" until there is one
SUMMARY_DIGEST = MarkKind("summary", str)  # of what stands for the conversation since it was last compacted
FORK_PROMPTS = MarkKind("fork-prompts", lambda prompts: [HeldPrompt(*prompt) for prompt in prompts])  # by conversation


# The state of subagents whose conversations don't name their parent


class StartedSubagent(NamedTuple):
    """A subagent that the conversation `parent` started at the time `at`. `task` is the digest of its prompt."""

    session: str
    parent: str
    task: str
    at: float


STARTED_SUBAGENTS = MarkKind("subagent", lambda fields: StartedSubagent(*fields))  # by the id of the parent's call
SUBAGENT_CONVERSATIONS = MarkKind("subagent-conversations", lambda ids: [str(id) for id in ids])  # by session
