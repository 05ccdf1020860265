"""What the protocols share: a conversation goes out as a request, and a stream of events comes back as a draft."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal

from house_lsp.agents.builtin.connection import END
from house_lsp.agents.builtin.model import Message, ToolCall
from house_lsp.agents.builtin.providers import Quirk, WireName
from house_lsp.agents.builtin.refusals import NO_REPLY, RefusalError
from house_lsp.gate.sessions.activity import Show, tail
from house_lsp.ledger.facts import Usage
from house_lsp.ledger.mark_kinds import Activity, Phase

# `limit` is a limit on the reply's length, and `length` is either that or the window.
ReplyEnding = Literal["whole", "limit", "window", "length"]


class ReplyDraft:
    """A reply as it arrives. `ending` is None until the server has said that it is over.

    `parts` is for the wire, which leaves what the model needs back in `carried`.
    """

    def __init__(self, show: Show) -> None:
        self.calls: list[ToolCall] = []
        self.parts: dict[Any, Any] = {}
        self.carried: dict[str, Any] = {}
        self.usage: Usage | None = None
        self.ending: ReplyEnding | None = None
        self._show = show
        self._pieces: dict[Phase, list[str]] = {"writing": [], "thinking": []}
        self._tails: dict[Phase, str] = {"writing": "", "thinking": ""}

    @property
    def text(self) -> str:
        return "".join(self._pieces["writing"])

    @property
    def reasoning(self) -> str:
        return "".join(self._pieces["thinking"])

    def add(self, phase: Literal["writing", "thinking"], piece: str | None) -> None:
        if piece:
            self._tails[phase] = tail(self._tails[phase] + piece)
            self._pieces[phase].append(piece)
            self._show(Activity(phase, self._tails[phase]))

    def calling(self, tool: str) -> None:
        self._show(Activity("calling", tool))

    def count(self, read: int | None, cached: int | None, written: int | None) -> None:
        if read:
            self.usage = Usage(input=int(read), cached=int(cached or 0), output=int(written or 0))


class Wire(ABC):
    """One protocol: it makes a request of a conversation, and a reply of the server's events.

    In the messages that it is given, `carried` is what it left in that turn's draft, or {}.
    """

    name: ClassVar[WireName]
    path: ClassVar[str]
    # The words of the refusal that reveals each quirk.
    lessons: ClassVar[Mapping[Quirk, str]] = {}

    def __init__(
        self, model: str, quirks: Iterable[Quirk] = (), window: int | None = None, reply: int | None = None
    ) -> None:
        self._model, self._quirks, self._window, self._most_reply = model, set(quirks), window, reply

    @property
    def headers(self) -> Mapping[str, str]:
        return {}

    def learn(self, refusal: RefusalError) -> bool:
        """Take up the quirks that a refusal reveals. Returns whether any was new."""
        new = {quirk for quirk, words in self.lessons.items() if refusal.says(words)} - self._quirks
        self._quirks |= new
        return bool(new)

    def read(self, events: Iterable[Any], draft: ReplyDraft, sent: Sequence[Message]) -> None:
        latest = None
        try:
            for event in events:
                if event is not END:
                    latest = event
                if event.get("error"):
                    raise RefusalError.in_stream(event["error"])
                self._take(event, draft)
            if draft.ending is None:
                raise RefusalError(NO_REPLY, "the stream ended early")
            self._finish(draft, sent)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise RefusalError(200, json.dumps(latest)) from None

    @abstractmethod
    def request(self, messages: Sequence[Message], tools: Sequence[Message]) -> Message: ...

    @abstractmethod
    def _take(self, event: Message, draft: ReplyDraft) -> None:
        """Add one event of the stream to the draft."""

    @abstractmethod
    def _finish(self, draft: ReplyDraft, sent: Sequence[Message]) -> None:
        """Complete the draft, once the stream has ended."""


def with_portable_ids(messages: Sequence[Message]) -> Iterator[Message]:
    """Give calls ids that every provider takes: nine letters or digits, and none twice.

    A turn that the model needs back unchanged keeps its own.
    """
    ids: dict[str, str] = {}
    for position, message in enumerate(messages):
        if calls := message.get("tool_calls"):
            ids = {call["id"]: call["id"] if message["carried"] else _portable(position, call["id"]) for call in calls}
            yield {**message, "tool_calls": [{**call, "id": ids[call["id"]]} for call in calls]}
        elif message["role"] == "tool":
            yield {**message, "tool_call_id": ids[message["tool_call_id"]]}
        else:
            yield message


def _portable(position: int, id: str) -> str:
    return hashlib.sha256(f"{position} {id}".encode(errors="replace")).hexdigest()[:9]


def laid_out(message: Message) -> Iterator[tuple[Message, str | Message | None]]:
    """A turn's blocks in their first order, each with the text or the call that fills it, if one does.

    A layout holds the blocks without their text and arguments, which the step has already and a fold may shorten.
    A slot is {"block": …}, with "text": LENGTH or "call": True if it is to be filled.
    """
    text, calls = message["content"], message.get("tool_calls", ())
    plain: list[Message] = [{"block": {}, "text": len(text)}, *({"block": {}, "call": True} for _ in calls)]
    unplaced = iter(calls)
    for slot in message["carried"].get("layout") or plain:
        if "text" in slot:
            piece, text = text[: slot["text"]], text[slot["text"] :]
            if piece:
                yield slot["block"], piece
        else:
            yield slot["block"], next(unplaced) if "call" in slot else None
