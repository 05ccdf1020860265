"""One hook call inside one house: what the handlers of all events share."""

from functools import cache, cached_property, partial

from house_lsp.agents.outside.events import AfterTool, BeforeTool, HookReply
from house_lsp.agents.outside.flow import conversations
from house_lsp.agents.outside.flow.incoming import Incoming
from house_lsp.gate import modes, outside_calls
from house_lsp.gate.house import House
from house_lsp.gate.live.editors import editor_in_use
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions import subagents
from house_lsp.ledger.mark_kinds import OutsideCall
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.runs.caps import HOUSE_VOICE
from house_lsp.rules.states import LegReason, Mode


class HookCall:
    """An event's house and session, and the lines that its handler has gathered for the agent's terminal."""

    def __init__(self, house: House, incoming: Incoming) -> None:
        dialect, payload, source, event = incoming.dialect, incoming.payload, incoming.source, incoming.event
        self.house = house
        self.agent = incoming.agent
        self.for_run = incoming.for_run
        self.other_roots = [root for root in incoming.roots if root != house.root]  # which handle the same event
        self.has_dialog = cache(lambda: dialect.has_dialog(payload))
        self.say_waiting = partial(dialect.say_waiting, payload)
        self.session = conversations.session_of(house, self.agent, source.conversation)
        if source.may_be_subagent and subagents.is_subagent(house, self.session, source.conversation):
            source = source._replace(subagent=source.conversation)
        self.source = source
        call_id = event.call_id if isinstance(event, BeforeTool | AfterTool) else ""
        self.tool_call = OutsideCall(self.session, source.subagent, source.process, source.conversation, call_id)
        self.state = queries.session(house, self.session)
        # Whether a `house run` drives the session now. A person may carry on by hand one that a run began.
        self.driven = self.state.driven and sessions.is_live(house, self.state)
        self.to_person: list[str] = []

    @cached_property
    def waits_for_answers(self) -> bool:
        """Whether a question would be answered from an editor, or from the terminal of a run."""
        return self.state.wait if self.driven else editor_in_use(self.house)

    def mode(self, policy: Policy | None) -> Mode:
        """The mode in which this call is judged.

        Under trust by task, an edit that nobody could be asked about is left for the review instead of being denied.
        """
        mode = self.state.mode if self.driven or self.for_run else modes.mode_of(self.house, policy or Policy())
        if mode != "auto" or not policy or policy.trust != "task":
            return mode
        can_ask = self.waits_for_answers or (not self.driven and self.has_dialog())
        return "auto" if can_ask else "review"

    def report(self, lines: list[str]) -> None:
        """Show what commands have done, as one line in the terminal. The model hears of it with its news."""
        if lines:
            self.to_person.append(" ".join(lines))

    def deny(self, text: str, ending: LegReason | None = None) -> HookReply:
        """Turn a tool's call down. Under `house run`, `ending` is the reason for which that ends the leg."""
        if self.driven and ending:
            from house_lsp.legs import capped  # most calls aren't denied

            capped.cut_short(self.house, self.session, ending, text)
        return HookReply("deny", f"{HOUSE_VOICE} {text}", halt=self.driven and bool(ending))

    def ensure_in_leg(self) -> None:
        """Start a leg if the agent is at work without one, as it is when another hook has turned down its stop."""
        if not self.driven and (self.state.driven or not self.state.in_leg):
            from house_lsp.legs import counted  # its prompt has usually started the leg

            counted.go_back_to_work(self.house, self.session, self.mode(self.house.policy_or_none()))

    def close_unreported_calls(self, *, of_subagents_too: bool = False) -> None:
        """Close the sender's tool calls that no hook saw end."""
        own_lines, others_lines = outside_calls.close_unreported_calls(
            self.house, self.tool_call, self.source.was_declined, everyone=of_subagents_too
        )
        self.report(own_lines + others_lines)
