"""One hook call inside its house."""

from functools import cache, cached_property, partial

from house_lsp.agents.outside.dialect import Dialect, Event, Json, Reply
from house_lsp.agents.outside.flow import conversations
from house_lsp.gate import modes, outside_calls
from house_lsp.gate.house import House
from house_lsp.gate.live.editors import editor_in_use
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.ledger.mark_kinds import OutsideCall
from house_lsp.legs import capped, counted, untold
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.runs.caps import HOUSE_VOICE
from house_lsp.rules.states import LegReason, Mode


class Visit:
    def __init__(self, house: House, dialect: Dialect, payload: Json, event: Event, for_run: bool) -> None:
        self.house, self.agent, self.event, self.for_run = house, dialect.NAME, event, for_run
        self.has_dialog = cache(lambda: dialect.has_dialog(payload))
        self.say_waiting = partial(dialect.say_waiting, payload)
        self.session = conversations.session_of(house, self.agent, event.conversation)
        self.call = OutsideCall(self.session, event.actor, event.process, event.conversation, event.call)
        self.state = queries.session(house, self.session)
        # A person may carry on by hand a conversation that `house run` began.
        self.driven = self.state.driven and sessions.is_live(house, self.state)
        self.shown: list[str] = []

    @cached_property
    def waits(self) -> bool:
        """Whether a question would be answered from an editor, or from the terminal of a run."""
        return self.state.wait if self.driven else editor_in_use(self.house)

    def mode(self, policy: Policy | None) -> Mode:
        """`house run` may have been given one. Under trust by task, review takes the place of a denial."""
        mode = self.state.mode if self.driven or self.for_run else modes.mode_of(self.house, policy or Policy())
        if mode == "auto" and policy and policy.trust == "task" and not self.waits:
            return "review" if self.driven or not self.has_dialog() else mode
        return mode

    def report(self, lines: list[str]) -> None:
        """Show lines in the terminal now, and tell them to the model with the next reply that can carry them."""
        self.shown += lines
        untold.add(self.house, self.session, lines)

    def deny(self, text: str, ending: LegReason | None = None) -> Reply:
        """Turn a call down. Under `house run`, `ending` is the reason for which that ends the leg."""
        if self.driven and ending:
            capped.cut_short(self.house, self.session, ending, text)
        return Reply("deny", f"{HOUSE_VOICE} {text}", halt=self.driven and bool(ending))

    def be_in_leg(self) -> None:
        if not self.driven and (self.state.driven or not self.state.in_leg):
            counted.go_back_to_work(self.house, self.session, self.mode(self.house.policy_or_none()))

    def finish(self) -> None:
        """A tool has returned."""
        self.report(outside_calls.finish_call(self.house, self.call, failed=self.event.failed))

    def settle(self, *, everyone: bool = False) -> None:
        own, others = outside_calls.close_unreported_calls(
            self.house, self.call, self.event.was_declined, everyone=everyone
        )
        self.report(own)
        self.shown += others
