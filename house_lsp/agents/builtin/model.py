"""What the built-in agent needs of a model."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from house_lsp.gate.sessions.activity import Show
from house_lsp.ledger.facts import Carried, Usage
from house_lsp.tuples import NamedTuple

# As in Chat Completions, with two keys more: `carried` on a turn of the model's, and `passing` on a last message that
# no later request will hold.
Message = dict[str, Any]


class ToolCall(NamedTuple):
    """A tool that the model wants run. `arguments` is the JSON as the model wrote it, which may be malformed."""

    id: str
    name: str
    arguments: str


class Reply(NamedTuple):
    """What the model answered to one request.

    `tokens` is the provider's count of the request and the reply together, if it gives one. A reply is `cut` if it
    reached a limit on its length before the model had finished.
    """

    text: str
    calls: Sequence[ToolCall] = ()
    tokens: int | None = None
    usage: Usage | None = None
    carried: Carried | None = None
    cut: bool = False


class WindowFullError(Exception):
    """The request doesn't fit the window. `usage` is what it cost to find that out."""

    def __init__(self, usage: Usage | None = None) -> None:
        self.usage = usage


class Model(Protocol):
    """Anything that answers a conversation."""

    @property
    def launch(self) -> Mapping[str, Any]:
        """The options of `house run` that choose this model again."""

    def complete(self, messages: Sequence[Message], tools: Sequence[Message]) -> Reply: ...


@runtime_checkable
class ServedModel(Model, Protocol):
    """A model on a server, which streams its reply and may tell its window."""

    def tells_window(self) -> bool:
        """Whether the server will say how large the window is. This is quick, as a run's cap depends on it."""

    def window(self, show: Show) -> int | None:
        """The window in tokens, which may mean waiting for the model to be loaded."""

    def stream(self, messages: Sequence[Message], tools: Sequence[Message], show: Show) -> Reply: ...
