"""What a house's thread hands to the event loop. Nothing in it changes afterwards."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from house_lsp.server.protocol.actions import Action

Json = dict[str, Any]
Code = Literal["held", "observed", "allowed", "continued", "paused", "threw", "config"]
Tone = Literal["plain", "busy", "good", "warning", "error"]


class Span(NamedTuple):
    """Whole lines. `width` is that of the last, in the client's position encoding."""

    first: int = 0
    last: int = 0
    width: int = 0

    def as_json(self) -> Json:
        return {"start": {"line": self.first, "character": 0}, "end": {"line": self.last, "character": self.width}}


class Place(NamedTuple):
    """The `size` lines from `line` on, or with none, the gap above `line`."""

    line: int
    size: int

    def as_json(self) -> Json:
        return {"line": self.line, "count": self.size}

    def touches(self, first: int, last: int) -> bool:
        """A gap is reached from the lines on both sides of it."""
        if not self.size:
            return first <= self.line and self.line - 1 <= last
        return first < self.line + self.size and self.line <= last


class Finding(NamedTuple):
    """A diagnostic with its actions and its hover. A `quiet` one has those, and isn't published."""

    uri: str
    span: Span
    code: Code
    message: str
    id: str = ""
    actions: Sequence[Action] = ()
    diff: str = ""
    quiet: bool = False


class Item(NamedTuple):
    """A question, a landing, a session or one of their files: what a plugin is sent, and what any client is shown."""

    json: Json
    findings: Sequence[Finding]


class PlacedHunks(NamedTuple):
    """A file's unreviewed hunks, and where each is in one document. Typing changes only `places`."""

    uri: str
    json: Json
    places: tuple[Place, ...]

    def as_json(self) -> Json:
        hunks = [hunk | place.as_json() for hunk, place in zip(self.json["hunks"], self.places, strict=True)]
        return self.json | {"uri": self.uri, "hunks": hunks}


class ReviewSummary(NamedTuple):
    """What is unreviewed in one house, with no lines."""

    files: int = 0
    hunks: int = 0
    added: int = 0
    removed: int = 0
    unlisted: int = 0
    prompts: Sequence[Json] = ()
    comments: Sequence[Json] = ()
    actions: Sequence[Action] = ()


class Snapshot(NamedTuple):
    """`house` has its name and its mode. `hunks` are those of the open documents, by `identity`."""

    questions: Sequence[Item] = ()
    landings: Sequence[Item] = ()
    sessions: Sequence[Item] = ()
    config: Sequence[Finding] = ()
    house: Json | None = None
    review: ReviewSummary = ReviewSummary()
    hunks: Mapping[str, PlacedHunks] = {}

    @property
    def findings(self) -> list[Finding]:
        items = (*self.questions, *self.sessions, *self.landings)
        return [*(finding for item in items for finding in item.findings), *self.config]


class Notice(NamedTuple):
    kind: Literal["continued", "question", "judged", "conflict", "ended", "done"]
    message: str
    actions: Sequence[Action] = ()
    tone: Tone = "plain"
    id: str | None = None


class News(NamedTuple):
    """What happened since the last snapshot: notices, and the URIs of the files and the documents that changed."""

    notices: Sequence[Notice] = ()
    landed: Sequence[str] = ()
    documents: Sequence[str] = ()
