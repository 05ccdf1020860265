"""What a house's thread hands to the event loop. Nothing in it changes afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Generic, Literal, TypeVar

from house_lsp.legs.checking import CheckNow
from house_lsp.server.protocol.actions import Action
from house_lsp.server.protocol.messages import (
    CommentEntry,
    FileHunksMessage,
    HouseEntry,
    HunkPlace,
    NoticeMessage,
    PromptEntry,
    QuestionEntry,
    ReviewHunkEntry,
    SessionEntry,
    TextPosition,
    TextRange,
)
from house_lsp.tuples import NamedTuple

DiagnosticCode = Literal["held", "observed", "allowed", "continued", "paused", "threw", "config"]
SomeEntry = TypeVar("SomeEntry")


class LineSpan(NamedTuple):
    """Whole lines. `width` is that of the last, in the client's position encoding."""

    first: int = 0
    last: int = 0
    width: int = 0

    def as_range(self) -> TextRange:
        return TextRange(TextPosition(self.first, 0), TextPosition(self.last, self.width))


class Finding(NamedTuple):
    """A diagnostic with its actions and its hover. A `quiet` one has those, and isn't published."""

    uri: str
    span: LineSpan
    code: DiagnosticCode
    message: str
    id: str = ""
    actions: Sequence[Action] = ()
    diff: str = ""
    quiet: bool = False


class Rendered(NamedTuple, Generic[SomeEntry]):
    """A question, a session or a file in both forms: the entry that a plugin is sent, and what any client is shown."""

    entry: SomeEntry
    findings: Sequence[Finding]


class PlacedHunks(NamedTuple):
    """A file's unreviewed hunks, and where each is in the document `uri`. Typing changes only `places`."""

    uri: str
    file: FileHunksMessage
    places: tuple[HunkPlace, ...]

    def pairs(self) -> list[tuple[ReviewHunkEntry, HunkPlace]]:
        return list(zip(self.file.hunks, self.places, strict=True))

    def as_message(self) -> FileHunksMessage:
        hunks = [replace(hunk, line=place.line, count=place.count) for hunk, place in self.pairs()]
        return replace(self.file, uri=self.uri, hunks=hunks)


class LineBlame(NamedTuple):
    """Who wrote a line. If an agent did, `summary` says it in one line, and `show` opens its prompt's diff."""

    heading: str
    request: str = ""
    summary: str = ""
    show: Action | None = None


class ReviewSummary(NamedTuple):
    """What is unreviewed in one house, with no lines.

    `unlisted` counts the files that the list has no room for, and `only_in_question` those that a question has whole.
    An outline has only the number of `files`, which are still being read.
    """

    is_outline: bool = False
    files: int = 0
    hunks: int = 0
    added: int = 0
    removed: int = 0
    unlisted: int = 0
    only_in_question: int = 0
    prompts: Sequence[PromptEntry] = ()
    comments: Sequence[CommentEntry] = ()
    actions: Sequence[Action] = ()


class HouseSnapshot(NamedTuple):
    """All that the editor shows of one house at one moment."""

    questions: Sequence[Rendered[QuestionEntry]] = ()
    sessions: Sequence[Rendered[SessionEntry]] = ()
    unasked_hints: Sequence[Finding] = ()  # only for a client with no plugin
    config_problems: Sequence[Finding] = ()
    house: HouseEntry | None = None  # None until the house is open
    checks: Sequence[CheckNow] = ()
    review: ReviewSummary = ReviewSummary()
    hunks: Mapping[str, PlacedHunks] = {}  # of the open documents, by `identity`

    @property
    def findings(self) -> list[Finding]:
        return [
            *(finding for question in self.questions for finding in question.findings),
            *(finding for session in self.sessions for finding in session.findings),
            *self.unasked_hints,
            *self.config_problems,
        ]

    def question(self, id: str) -> QuestionEntry | None:
        return next((question.entry for question in self.questions if question.entry.id == id), None)

    def session(self, id: str) -> SessionEntry | None:
        return next((session.entry for session in self.sessions if session.entry.id == id), None)


class HouseNews(NamedTuple):
    """What happened since the last snapshot: notices, and the URIs of the files and the documents that changed."""

    notices: Sequence[NoticeMessage] = ()
    written_files: Sequence[str] = ()
    changed_documents: Sequence[str] = ()
