"""What the built-in agent needs of a model."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from house_lsp.ledger.facts import Usage

Message = dict[str, Any]


class Call(NamedTuple):
    """`arguments` is the JSON as the model wrote it, which may be malformed."""

    id: str
    name: str
    arguments: str


class Reply(NamedTuple):
    """`tokens` is the provider's count of the request and the reply together, if it gives one."""

    text: str
    calls: Sequence[Call] = ()
    tokens: int | None = None
    usage: Usage | None = None


class WindowFullError(Exception):
    """The provider says that the request doesn't fit its window."""


class Model(Protocol):
    @property
    def launch(self) -> Mapping[str, Any]: ...

    def complete(self, messages: Sequence[Message], tools: Sequence[Message]) -> Reply: ...
