"""What the flow knows of an outside agent: its events, the house's replies, and how both are spelled."""

import os
import re
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, Literal, NamedTuple, Protocol, cast

from house_lsp.errors import CallError, HouseError, UsageError
from house_lsp.rules.config.agents import AGENTS
from house_lsp.rules.states import LegReason

HOOK_SECONDS = 3600  # the time limit that an agent is told to give a hook which may wait for a person
FOR_USER = ".user"  # follows the agent's name in the hooks that hold for all of a user's projects
WAITING = "house: checking this edit. If it waits, answer in your editor or with `house review`"

Json = dict[str, Any]
Body = Callable[[str | None], str]
Kind = Literal["forked", "prompt", "plan", "scheduled", "before", "after", "step", "said", "compacted", "stop", "halt"]
# What a linked worktree needs before an agent runs the hooks there: nothing, the folder of its settings, or the file.
Needs = Literal["nothing", "folder", "file"]
Decision = Literal["", "allow", "deny", "ask", "block"]  # to block is to keep the agent from stopping


class Write:
    """A call that gives one file the body computed from its text, or with no `body` deletes it.

    `body` raises CallError if it can't tell.
    """

    def __init__(self, path: str, body: Body | None, *, whole: bool = False, may_create: bool = True) -> None:
        self.path, self.body, self.whole, self.may_create = path, body, whole, may_create


class Event:
    """One hook call. A dialect sets the fields that its `kind` needs."""

    call = ""  # the same before and after a tool
    text = ""  # a person's words, a command, or the agent's message
    reason: LegReason = "interrupted"  # for a halt
    expansion = ""  # the body of the slash command that a prompt calls
    writes: Sequence[Write] = ()
    patch: str | None = None
    failed = False
    planning = False
    hears = False  # whether the reply can carry words for the model
    settles = False  # whether every earlier call of the actor is over
    alone = False  # whether every subagent has ended
    may_go_on = False  # whether a block after what it said would keep it going, as one at a stop does
    steps = 0  # at a stop, those that no other event has counted
    results: Sequence[object] = ()  # a step's calls, each with what it returned
    summary = ""  # what stands for the conversation since its latest compaction
    parent = ""  # the conversation that a subagent's own belongs to
    process = 0  # the agent's, where it is known

    def __init__(self, kind: Kind, payload: Json, **fields: object) -> None:
        self.kind = kind
        self.conversation, self.cwd = text_at(payload, "session_id"), text_at(payload, "cwd")
        self.actor = str(payload.get("agent_id") or "")  # a subagent
        # Whether a person said no to a call, by its id, whose end was never reported.
        self.was_declined: Callable[[str], bool] = lambda call: False
        self.transcript = str(payload.get("transcript_path") or "")
        vars(self).update(fields)

    @property
    def is_edit(self) -> bool:
        return bool(self.writes) or self.patch is not None


class Origin(NamedTuple):
    """The conversation that a new one goes on from, and a request that no prompt will bring."""

    parent: str = ""
    request: str = ""


class Reply:
    """`told` is for the model, and `shown` for the terminal."""

    def __init__(self, decision: Decision = "", told: str = "", shown: str = "", *, halt: bool = False) -> None:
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
    PASSES_ON_ERRORS: bool  # whether it repeats what a hook said as it exited 2, or needs that as a denial
    IN_WORKTREE: Needs

    def read(self, payload: Json) -> Event | None:
        """None for what is no business of the house."""

    def spell(self, name: str, reply: Reply) -> list[Json]:
        """The lines that answer the event of this name."""

    def has_dialog(self, payload: Json) -> bool:
        """Whether `ask` would put the question to a person."""

    def say_waiting(self, payload: Json, line: str) -> None:
        """Show a person that a hook has begun to wait for them, unless the agent does."""

    def origin(self, event: Event) -> Origin:
        """Asked at a conversation's first events."""

    def settings(self, commands: Commands) -> Json | str:
        """The members that the house adds to a JSON file, `hooks` among them, or the whole text of a plugin."""

    def user_settings(self) -> str:
        """The file whose hooks hold in every project."""

    def problem(self, root: str, paths: Sequence[str]) -> str:
        """Why the hooks in these files wouldn't run in `root`, and the mend. Empty if they would."""


def check_name(name: str) -> None:
    if name not in AGENTS:
        raise UsageError(f"there is no agent {name}. Use one of {', '.join(AGENTS)}.")


def dialect_of(name: str) -> Dialect:
    check_name(name)
    return cast(Dialect, import_module(f"house_lsp.agents.outside.dialects.{name}"))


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


def replaced(text: str | None, old: str, new: str, *, every: bool = False) -> str:
    """An exact match, whatever the file's line ends."""
    from house_lsp.rules.edits.find_replace import Pair, apply_pairs

    if text is None and old:
        raise CallError("The file doesn't exist.")
    text = text or ""
    ending = "\r\n" if "\r\n" in text else "\n"
    if every and old and old.replace("\n", ending) in text:
        return text.replace(old.replace("\n", ending), new.replace("\n", ending))
    return apply_pairs(text, [Pair(old, new)])


def plain_patch(patch: str) -> str:
    """Others took Codex's format, and are laxer than it about the space before a path."""
    return re.sub(r"(?m)^(\*\*\* (?:\w+ File|Move to):)[^\S\n]*", r"\1 ", patch)


def group(hook: Json, matcher: str = "") -> Json:
    return ({"matcher": matcher} if matcher else {}) | {"hooks": [{"type": "command"} | hook]}


def all_but(*tools: str) -> str:
    """A matcher for every other tool, so that one which the house doesn't know is observed.

    Some agents want a match of the whole name.
    """
    return f"^(?!({'|'.join(tools)})$).*"
