"""What a `house.*` command returns to any client. A failure is a result too, and never a JSON-RPC error."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from house_lsp.server.protocol.wire import OMITTED_IF_NONE, WireObject


@dataclass(frozen=True, kw_only=True)
class CommandReply(WireObject):
    """`uri` is the document that the command has shown, if any."""

    ok: bool = True
    message: str
    outcome: str | None = field(default=None, metadata=OMITTED_IF_NONE)
    uri: str | None = field(default=None, metadata=OMITTED_IF_NONE)


@dataclass(frozen=True, kw_only=True)
class KeepReply(CommandReply):
    paths: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class AnswerReply(CommandReply):
    """`trial` is what `house.undo` takes to reverse the answer."""

    paths: Sequence[str]
    trial: str | None


@dataclass(frozen=True, kw_only=True)
class UndoReply(CommandReply):
    """An undo or a redo that went through. It left out the files in `conflicts`."""

    paths: Sequence[str]
    trial: str | None
    conflicts: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class ConflictReply(CommandReply):
    """An undo or a redo that changed nothing, because of the files in `conflicts`."""

    ok: bool = False
    conflicts: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class CommentReply(CommandReply):
    comment: str
    session: str


@dataclass(frozen=True, kw_only=True)
class CommitReply(CommandReply):
    commit: str | None
    paths: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class ModeReply(CommandReply):
    mode: str


@dataclass(frozen=True, kw_only=True)
class PauseReply(CommandReply):
    paused: bool


@dataclass(frozen=True, kw_only=True)
class NoModelReply(CommandReply):
    """A run that couldn't start. The request comes back, so that the person needn't type it again."""

    ok: bool = False
    request: str


CANCELLED = CommandReply(ok=False, outcome="cancelled", message="Cancelled.")
