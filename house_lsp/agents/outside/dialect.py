"""What the house needs to know of each outside agent: how it spells events and replies, and where its hooks go."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, Literal, Protocol, cast

from house_lsp.agents.outside.events import Event, EventSource, HookReply
from house_lsp.errors import HouseError, UsageError
from house_lsp.rules.config.agents import AGENTS
from house_lsp.tuples import NamedTuple

HOOK_SECONDS = 3600  # the time limit that an agent is told to give a hook which may wait for a person
FOR_USER = ".user"  # follows the agent's name in the hooks that hold for all of a user's projects

JsonObject = dict[str, Any]
# What a linked worktree needs before an agent runs the hooks there: nothing, the folder of its settings, or the file.
WorktreeNeeds = Literal["nothing", "folder", "file"]


class ConversationOrigin(NamedTuple):
    """The conversation that a new one goes on from, and a request that no prompt will bring."""

    parent: str = ""
    request: str = ""


class HookCommands(NamedTuple):
    """The ways to run `house hook` that an agent's settings may use."""

    words: list[str]
    blocking: str  # a shell line whose failure blocks the call
    warning: str  # a shell line whose failure only warns
    no_answer: str  # what to tell the person when the hook gives no answer


class Dialect(Protocol):
    """One agent's hooks. Each dialect is a module in `dialects`."""

    NAME: str
    TRACES: Sequence[str]  # programs on PATH, and paths from `~`, any of which shows that it is on this machine
    NEXT: str  # what a person does after `house init`
    CAVEAT: str  # what `house doctor` adds when all is well
    SETTINGS: str  # the workspace's file that holds the hooks
    BEFORE_TOOL: str  # its name for the event that comes before a tool
    ON_PROMPT: str  # its name for the event that brings a prompt
    PASSES_ON_ERRORS: bool  # whether it repeats what a hook said as it exited 2, or needs that as a denial
    IN_WORKTREE: WorktreeNeeds

    def read_event(self, payload: JsonObject) -> Event | None:
        """What a payload means. None for what is no business of the house."""

    def read_source(self, payload: JsonObject) -> EventSource:
        """Who sent a payload that `read_event` has understood."""

    def format_reply(self, event_name: str, reply: HookReply) -> list[JsonObject]:
        """The lines of JSON that answer an event."""

    def has_dialog(self, payload: JsonObject) -> bool:
        """Whether the decision `ask` would put the question to a person."""

    def say_waiting(self, payload: JsonObject, line: str) -> None:
        """Show a person that a hook has begun to wait for them, unless the agent does."""

    def origin(self, source: EventSource, event: Event) -> ConversationOrigin:
        """Where a conversation came from. This is asked at its first events."""

    def settings(self, commands: HookCommands) -> JsonObject | str:
        """The members that the house adds to a JSON file, `hooks` among them, or the whole text of a plugin."""

    def user_settings(self) -> str:
        """The file whose hooks hold in every project."""

    def problem(self, root: str, paths: Sequence[str]) -> str:
        """Why the hooks in these files wouldn't run in `root`, and the mend. Empty if they would."""


def check_name(name: str) -> None:
    if name not in AGENTS:
        raise UsageError(f"there is no agent {name}. Use one of {', '.join(AGENTS)}.")


def dialect_of(name: str) -> Dialect:
    """Import one agent's dialect, and no other, since every hook call pays for its imports."""
    check_name(name)
    return cast(Dialect, import_module(f"house_lsp.agents.outside.dialects.{name}"))


def dialects() -> list[Dialect]:
    return [dialect_of(name) for name in AGENTS]


def text_at(holder: object, key: str) -> str:
    """A string that a payload must have."""
    if not isinstance(holder, dict) or not isinstance(found := holder.get(key), str):
        raise HouseError(f"the payload has no text for `{key}`. Update house-lsp if the agent is newer than it.")
    return found


def object_at(holder: JsonObject, key: str) -> JsonObject:
    """An object that a payload may have, or else an empty one."""
    return found if isinstance(found := holder.get(key), dict) else {}
