"""What an outside agent's hook call means, whichever agent made it, and the house's reply.

These are NamedTuples, because importing dataclasses would slow every cold hook.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

from house_lsp.rules.states import LegReason
from house_lsp.tuples import NamedTuple

if TYPE_CHECKING:
    from house_lsp.rules.runs.plan_edit import PlanEdit


class EventSource(NamedTuple):
    """Who sent an event, and from where."""

    conversation: str
    cwd: str
    subagent: str = ""  # its id, if it shares its parent's conversation
    parent: str = ""  # the parent's conversation, if a subagent has one of its own
    transcript: str = ""  # the path of the agent's own record of the conversation
    process: int = 0  # the agent's, where that is known
    # Given the id of a call whose end was never reported: whether the person said no to it.
    was_declined: Callable[[str], bool] = lambda call_id: False
    folders: Sequence[str] = ()  # those of the editor's window, for an agent that lives in one
    has_unlisted_folders: bool = False  # whether the window may have more
    may_be_subagent: bool = False  # whether a subagent's payload would look just the same
    parent_call_id: str = ""  # the call that started such a subagent, where that is told
    # For an agent whose prompts may fire no hook: reads all of the conversation's from its transcript.
    read_prompts: Callable[[], list[str]] | None = None


# What a tool does


class FileWrite(NamedTuple):
    """What a call does to one file.

    `body` computes the new text from the present one, which is None for a new file. It raises CallError if it can't
    tell. With no `body`, the file is deleted.
    """

    path: str
    body: Callable[[str | None], str] | None
    whole: bool = False  # whether it replaces the text without regard to what was there
    may_create: bool = True


class WriteFiles(NamedTuple):
    """An edit that is given file by file."""

    writes: Sequence[FileWrite]


class ApplyPatch(NamedTuple):
    """An edit that is given as a patch in Codex's format."""

    patch: str


class RunCommand(NamedTuple):
    """A shell command, or any other tool that may write. For such a tool, `command` is its name.

    It starts in a `folder` of its own, if the call names one. Unless it `is_bash`, the house can't read it.
    """

    command: str
    folder: str = ""
    is_bash: bool = True


ToolAction = WriteFiles | ApplyPatch | RunCommand


# The events. `reaches_model` says that the model will read the words of the reply.


class Forked:
    """The conversation is a copy of another, and the agent hasn't yet said of which."""


class PromptSubmitted(NamedTuple):
    """A prompt, which may be the person's or the agent's own. `expansion` is the body of its slash command."""

    text: str
    expansion: str = ""
    reaches_model: bool = False


class PlanApproved(NamedTuple):
    """The person has said yes to the agent's plan."""

    plan: str


class PlanChanged(NamedTuple):
    """The agent has written its list of things to do."""

    edits: "Sequence[PlanEdit]"


class PromptComposed(NamedTuple):
    """The model has written a prompt that will arrive later, and that must not pass for the person's."""

    text: str


class SubagentStarted(NamedTuple):
    """A subagent is about to work in a conversation of its own, which won't name its parent."""

    call_id: str
    task: str


class SubagentEnded(NamedTuple):
    """The subagent that this call started has ended."""

    call_id: str


class BeforeTool(NamedTuple):
    """A tool is about to run. `call_id` is the same in the event after it."""

    call_id: str
    action: ToolAction
    in_plan_mode: bool = False


class AfterTool(NamedTuple):
    """A tool has returned.

    With `in_background`, its command is still running and may write later. With `saves_late`, its edit may so far be
    only in an editor's buffer.
    """

    call_id: str
    action: ToolAction
    failed: bool = False
    in_background: bool = False
    saves_late: bool = False
    reaches_model: bool = False
    status: int | None = None  # a command's exit status, where the agent gives one


class ModelStep(NamedTuple):
    """The agent has taken a step, or is about to."""

    ends_earlier_calls: bool = False  # whether all earlier calls of this agent or subagent are over
    results: Sequence[object] = ()  # the step's calls, each with what it returned
    summary: str = ""  # what stands for the conversation since its latest compaction
    reaches_model: bool = False


class MessageEnded(NamedTuple):
    """The agent has ended a message, which may be its last. With `can_continue`, a reply can keep it going."""

    text: str
    can_continue: bool = False


class Compacted:
    """The conversation is summarised to fit the model's window."""


class TurnAnswered(NamedTuple):
    """The agent has given its final answer, and is about to stop."""

    answer: str = ""
    uncounted_steps: int = 0  # those that no other event has told of
    subagents_ended: bool = False
    can_continue: bool = True  # whether a reply can still keep it going


class TurnHalted(NamedTuple):
    """The turn has ended with no answer."""

    reason: LegReason = "interrupted"
    ends_session: bool = False  # and with it, its subagents


Event = (
    Forked
    | PromptSubmitted
    | PlanApproved
    | PlanChanged
    | PromptComposed
    | SubagentStarted
    | SubagentEnded
    | BeforeTool
    | AfterTool
    | ModelStep
    | MessageEnded
    | Compacted
    | TurnAnswered
    | TurnHalted
)

# "block" keeps the agent from stopping. With no decision, the agent's own rules decide.
HookDecision = Literal["", "allow", "deny", "ask", "block"]


class HookReply(NamedTuple):
    """The house's answer to an event. With `halt`, the agent must end its turn."""

    decision: HookDecision = ""
    to_model: str = ""
    to_person: str = ""
    halt: bool = False
