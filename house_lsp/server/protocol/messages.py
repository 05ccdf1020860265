"""Everything that a plugin is sent. docs/lsp.md says what each field means.

tests/server/test_protocol_types.py holds editors/vscode/src/protocol.ts to these types.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from house_lsp.rules.diff.changed_file import FileStatus
from house_lsp.rules.states import ChangeStatus, LegReason, Mode, QuestionKind, Reason, SessionState
from house_lsp.server.protocol.actions import Action
from house_lsp.server.protocol.wire import PluginMessage, WireObject

PROTOCOL_VERSION = 2

Tone = Literal["plain", "busy", "good", "warning", "error"]
ReviewHunkKind = Literal["add", "change", "delete", "file"]


# Parts of several messages


@dataclass(frozen=True)
class TextPosition(WireObject):
    line: int
    character: int


@dataclass(frozen=True)
class TextRange(WireObject):
    start: TextPosition
    end: TextPosition


@dataclass(frozen=True)
class FlagEntry(WireObject):
    name: str
    words: str


@dataclass(frozen=True)
class BinarySizes(WireObject):
    """A file that can't be shown as lines: its size in bytes on each side that exists."""

    before: int | None
    after: int | None
    picture: bool


# The status, and the sessions in it


@dataclass(frozen=True)
class TokenCounts(WireObject):
    input: int
    cached: int
    output: int


@dataclass(frozen=True)
class LegEntry(WireObject):
    key: str
    text: str
    tone: Tone
    tokens: TokenCounts | None


@dataclass(frozen=True)
class SessionEntry(WireObject):
    id: str
    root: str
    agent: str
    agent_name: str
    title: str
    label: str
    state: SessionState
    legs: int
    steps: int
    steps_cap: int | None
    continued: bool
    reason: LegReason | None
    verified: bool | None
    at: str
    text: str
    tone: Tone
    activity: str
    live: bool
    attention: bool
    uri: str
    all_legs: Sequence[LegEntry]
    actions: Sequence[Action]


@dataclass(frozen=True)
class ModeEntry(WireObject):
    mode: Mode
    detail: str
    current: bool
    action: Action


@dataclass(frozen=True)
class HouseEntry(WireObject):
    root: str
    name: str
    mode: Mode | None
    modes: Sequence[ModeEntry]
    paused: bool


@dataclass(frozen=True)
class ProblemEntry(WireObject):
    """What is wrong with a house.toml, and where."""

    message: str
    uri: str
    range: TextRange


@dataclass(frozen=True)
class StatusMessage(PluginMessage):
    METHOD = "house/status"

    questions: int
    unreviewed: int
    paused: bool
    text: str
    attention: bool
    tone: Tone
    tooltip: Sequence[str]
    problem: ProblemEntry | None
    houses: Sequence[HouseEntry]
    sessions: Sequence[SessionEntry]


# Questions


@dataclass(frozen=True)
class HunkEntry(WireObject):
    number: int
    range: TextRange
    above: bool
    old_start: int
    new_start: int
    removed: Sequence[str]
    added: Sequence[str]
    note: str
    cut: str
    actions: Sequence[Action]


@dataclass(frozen=True)
class FileEntry(WireObject):
    """One file of a question, or of a change whose diff was asked for."""

    path: str
    status: ChangeStatus
    note: str
    detail: str
    added: int
    removed: int
    grave: bool
    flags: Sequence[FlagEntry]
    binary: BinarySizes | None
    file_uri: str
    uri: str
    holds: Literal["removed", "added"]
    warning: str
    before_uri: str
    after_uri: str
    editable: bool
    hunks: Sequence[HunkEntry]
    cut: str
    actions: Sequence[Action]


@dataclass(frozen=True)
class QuestionEntry(WireObject):
    id: str
    session: str
    root: str
    agent_name: str
    kind: QuestionKind
    reason: Reason
    message: str
    title: str
    command: str | None
    flags: Sequence[FlagEntry]
    grave: bool
    amended: bool
    uri: str
    range: TextRange
    files: Sequence[FileEntry]
    more_files: int
    cut: str
    actions: Sequence[Action]


@dataclass(frozen=True)
class ViewMessage(PluginMessage):
    METHOD = "house/view"

    questions: Sequence[QuestionEntry]


@dataclass(frozen=True)
class ShowDiffMessage(PluginMessage):
    METHOD = "house/showDiff"

    id: str
    title: str
    message: str
    command: str | None
    cut: str
    files: Sequence[FileEntry]
    actions: Sequence[Action]


# The review


@dataclass(frozen=True)
class ReviewFileEntry(WireObject):
    path: str
    status: FileStatus
    note: str
    detail: str
    file_uri: str
    uri: str
    base_uri: str
    line: int
    hunks: int
    added: int
    removed: int
    flags: Sequence[FlagEntry]
    binary: BinarySizes | None
    questions: Sequence[str]
    actions: Sequence[Action]


@dataclass(frozen=True)
class PromptEntry(WireObject):
    id: str
    root: str
    session: str
    number: int
    at: str
    title: str
    detail: str
    files: Sequence[ReviewFileEntry]
    actions: Sequence[Action]


@dataclass(frozen=True)
class CommentEntry(WireObject):
    id: str
    root: str
    uri: str
    path: str
    line: int | None
    text: str
    delivered: bool
    state: str
    actions: Sequence[Action]


@dataclass(frozen=True)
class ReviewMessage(PluginMessage):
    METHOD = "house/review"

    files: int
    hunks: int
    added: int
    removed: int
    text: str
    prompts: Sequence[PromptEntry]
    cut: str
    comments: Sequence[CommentEntry]
    actions: Sequence[Action]


@dataclass(frozen=True)
class ShowReviewMessage(PluginMessage):
    METHOD = "house/showReview"

    title: str
    prompt: str | None
    files: Sequence[ReviewFileEntry]
    actions: Sequence[Action]


@dataclass(frozen=True)
class HunkPlace(WireObject):
    """The `count` lines from `line` on, or with none, the gap above `line`."""

    line: int
    count: int

    def touches(self, first: int, last: int) -> bool:
        """Whether it is on the lines from `first` to `last`. A gap is reached from the lines on both sides of it."""
        if not self.count:
            return first <= self.line and self.line - 1 <= last
        return first < self.line + self.count and self.line <= last


@dataclass(frozen=True)
class EditedLines(WireObject):
    """The person's edits of a hunk. `own` are their lines, counted from its first. `replaced` were the agent's."""

    own: Sequence[int]
    replaced: Sequence[str]


@dataclass(frozen=True)
class ReviewHunkEntry(WireObject):
    """An unreviewed hunk. `line` and `count` change with typing, so `PlacedHunks` fills them in as it is sent."""

    id: str
    kind: ReviewHunkKind
    removed: Sequence[str]
    added: Sequence[str]
    note: str
    cut: str
    label: str
    prompt: str
    remark: str  # what to say above it: that the person has edited it, or that its writer isn't known
    edited: EditedLines | None
    unsure: bool
    formatting: bool
    actions: Sequence[Action]
    line: int = 0
    count: int = 0


@dataclass(frozen=True)
class FileHunksMessage(PluginMessage):
    METHOD = "house/hunks"

    uri: str
    root: str
    path: str
    status: FileStatus
    detail: str
    flags: Sequence[FlagEntry]
    binary: BinarySizes | None
    base_uri: str
    hunks: Sequence[ReviewHunkEntry]
    cut: str
    actions: Sequence[Action]


@dataclass(frozen=True)
class HunksMovedMessage(PluginMessage):
    METHOD = "house/hunksMoved"

    uri: str
    places: Sequence[HunkPlace]


# What has just happened


@dataclass(frozen=True)
class NoticeMessage(PluginMessage):
    METHOD = "house/notice"

    kind: Literal["continued", "question", "judged", "conflict", "ended", "done"]
    message: str
    actions: Sequence[Action] = ()
    tone: Tone = "plain"
    id: str | None = None


@dataclass(frozen=True)
class FilesWrittenMessage(PluginMessage):
    METHOD = "house/landed"

    uris: Sequence[str]


@dataclass(frozen=True)
class DocumentChangedMessage(PluginMessage):
    METHOD = "house/documentChanged"

    uri: str


# Requests to a plugin


@dataclass(frozen=True)
class InputRequest(PluginMessage):
    """Asks for words. `action` does the same with the words under `key`, so a plugin can take them to a new server."""

    METHOD = "house/input"

    title: str
    prompt: str
    action: Action
    key: str


@dataclass(frozen=True)
class SaveRequest(PluginMessage):
    """Asks to save buffers. Those in `overwrite` are to be saved though their files have changed on disk."""

    METHOD = "house/save"

    uris: Sequence[str]
    overwrite: Sequence[str]
    message: str


@dataclass(frozen=True)
class ConfirmRequest(PluginMessage):
    """Asks for a yes, whose button has the words `button`."""

    METHOD = "house/confirm"

    message: str
    button: str


# Replies to a plugin's requests


@dataclass(frozen=True)
class BlameReply(WireObject):
    """An agent's line, in words for the end of that line."""

    text: str
    actions: Sequence[Action]


@dataclass(frozen=True)
class PastPromptEntry(WireObject):
    id: str
    root: str
    session: str
    number: int
    at: str
    title: str
    text: str
    detail: str
    actions: Sequence[Action]


@dataclass(frozen=True)
class PromptsReply(WireObject):
    prompts: Sequence[PastPromptEntry]
    more: bool


@dataclass(frozen=True)
class HunksReply(WireObject):
    files: Sequence[FileHunksMessage]


@dataclass(frozen=True)
class NextHunkReply(WireObject):
    uri: str
    line: int
    text: str


@dataclass(frozen=True)
class UndoableEntry(WireObject):
    id: str
    root: str
    at: str
    label: str
    detail: str
    actions: Sequence[Action]


@dataclass(frozen=True)
class HistoryReply(WireObject):
    changes: Sequence[UndoableEntry]
    more: int


@dataclass(frozen=True)
class GrantEntry(WireObject):
    root: str
    path: str
    scope: str
    label: str
    detail: str
    actions: Sequence[Action]


@dataclass(frozen=True)
class GrantsReply(WireObject):
    grants: Sequence[GrantEntry]
    actions: Sequence[Action]


@dataclass(frozen=True)
class DocumentReply(WireObject):
    text: str


@dataclass(frozen=True)
class BytesReply(WireObject):
    base64: str
