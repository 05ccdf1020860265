"""What the flow knows of an outside agent: its events, the house's replies, and how both are spelled."""

import os
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, cast

from house_lsp.errors import HouseError, UsageError
from house_lsp.rules.agents import AGENTS

if TYPE_CHECKING:
    from house_lsp.agents.outside.processes import Process

HOOK_SECONDS = 3600  # the time limit that an agent is told to give a hook which may wait for a person
FOR_USER = ".user"  # follows the agent's name in the hooks that hold for all of a user's projects
WAITING = "house: checking this edit. If it waits, answer in your editor or with `house review`"

Json = dict[str, Any]
Body = Callable[[str | None], str]


class Write:
    """A call that gives one file the body computed from its text. `body` raises CallError if it can't tell."""

    def __init__(self, path: str, body: Body, *, whole: bool = False, may_create: bool = True) -> None:
        self.path, self.body, self.whole, self.may_create = path, body, whole, may_create


class Event:
    """One hook call. A dialect sets the fields that its `kind` needs."""

    call = ""  # the same before and after a tool
    text = ""  # a person's words, a command, the agent's last message, or why a turn ended
    expansion = ""  # the body of the slash command that a prompt calls
    write: Write | None = None
    patch: str | None = None
    failed = False
    planning = False
    hears = False  # whether the reply can carry words for the model
    settles = False  # whether every earlier call of the actor is over
    alone = False  # whether every subagent has ended
    is_step = False  # whether the answer at a stop is a step that no other event has counted
    results: Sequence[object] = ()  # a step's calls, each with what it returned
    summary = ""  # what stands for the conversation since its latest compaction
    process = 0  # the agent's, where it is known

    def __init__(self, kind: str, payload: Json, **fields: object) -> None:
        """`kind` is forked, prompt, plan, scheduled, before, after, step, compacted, stop or halt."""
        self.kind = kind
        self.conversation, self.cwd = text_at(payload, "session_id"), text_at(payload, "cwd")
        self.actor = str(payload.get("agent_id") or "")  # a subagent
        self.transcript = str(payload.get("transcript_path") or "")
        vars(self).update(fields)


class Origin(NamedTuple):
    """The conversation that a new one goes on from, and a request that no prompt will bring."""

    parent: str = ""
    request: str = ""


class Reply:
    """`decision` is allow, deny, ask, block (don't stop yet) or empty.

    `told` is for the model, and `shown` for the terminal.
    """

    def __init__(self, decision: str = "", told: str = "", shown: str = "", *, halt: bool = False) -> None:
        self.decision, self.told, self.shown, self.halt = decision, told, shown, halt


class Commands(NamedTuple):
    """`house hook` as words, as a shell line whose failure blocks, and as one whose failure warns."""

    words: list[str]
    blocking: str
    warning: str
    blocked: str  # what to say when it gives no answer


class Dialect(Protocol):
    """Each dialect is a module."""

    NAME: str
    TRACES: Sequence[str]  # programs on PATH, and paths from `~`, any of which shows that it is on this machine
    NEXT: str  # what a person does after `house init`
    CAVEAT: str  # what `house doctor` adds when all is well
    SETTINGS: str  # the workspace's file that holds the hooks
    BLOCKING: str  # the event that comes before a tool
    # What a linked worktree needs before the agent runs the hooks there: nothing, the folder of SETTINGS, or the file.
    IN_WORKTREE: Literal["nothing", "folder", "file"]

    def read(self, payload: Json) -> Event | None:
        """None for what is no business of the house."""

    def spell(self, name: str, reply: Reply) -> Json:
        """The answer to the event of this name."""

    def has_dialog(self, payload: Json) -> bool:
        """Whether `ask` would put the question to a person."""

    def headless(self, payload: Json) -> "Process | None":
        """The agent's process, if it draws nothing that would show a hook waiting."""

    def origin(self, event: Event) -> Origin:
        """Asked at a conversation's first events."""

    def settings(self, commands: Commands) -> Json | str:
        """The members that the house adds to a JSON file, `hooks` among them, or the whole text of a plugin."""

    def user_settings(self) -> str:
        """The file whose hooks hold in every project."""

    def problem(self, root: str, paths: Sequence[str]) -> str:
        """Why the hooks in these files wouldn't run in `root`, and the mend. Empty if they would."""


def dialect_of(name: str) -> Dialect:
    if name not in AGENTS:
        raise UsageError(f"there is no agent {name}. Use one of {', '.join(AGENTS)}.")
    return cast(Dialect, import_module(f"house_lsp.agents.outside.{name}"))


def dialects() -> list[Dialect]:
    return list(map(dialect_of, AGENTS))


def text_at(holder: object, key: str) -> str:
    if not isinstance(holder, dict) or not isinstance(found := holder.get(key), str):
        raise HouseError(f"the payload has no text for `{key}`. Update house-lsp if the agent is newer than it.")
    return found


def table_at(holder: Json, key: str) -> Json:
    return found if isinstance(found := holder.get(key), dict) else {}


def command_of(payload: Json) -> str:
    """What an observation is called: the command, or the name of a tool that has none."""
    command = table_at(payload, "tool_input").get("command")
    return command if isinstance(command, str) else text_at(payload, "tool_name")


def home_folder(variable: str, usual: str) -> str:
    return os.environ.get(variable) or os.path.expanduser(usual)


def spell_as_claude(name: str, reply: Reply) -> Json:
    """Other agents have taken up Claude Code's form of an answer."""
    specific = {}
    # Words at a stop keep it going too, and the model would read those of a `block` twice.
    if reply.decision not in ("", "block"):
        specific = {"permissionDecision": reply.decision, "permissionDecisionReason": reply.told}
    elif reply.told and not reply.halt:
        specific = {"additionalContext": reply.told}
    answer: Json = {"hookSpecificOutput": {"hookEventName": name} | specific} if specific else {}
    if reply.halt:
        answer |= {"continue": False, "stopReason": reply.told}
    return answer | ({"systemMessage": reply.shown} if reply.shown else {})


def group(hook: Json, matcher: str = "") -> Json:
    return ({"matcher": matcher} if matcher else {}) | {"hooks": [{"type": "command"} | hook]}


def all_but(*tools: str) -> str:
    """A matcher for every other tool, so that one which the house doesn't know is observed."""
    return f"^(?!({'|'.join(tools)})$)"
