"""One hook call inside its house, and what the session's hooks remember between calls."""

from functools import cache, cached_property, partial
from typing import Any

from house_lsp.agents.outside import conversations
from house_lsp.agents.outside.dialect import Dialect, Event, Json, Reply
from house_lsp.gate import modes, sessions
from house_lsp.gate.editors import editor_in_use
from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.rules.going_on import HOUSE_VOICE
from house_lsp.rules.policy import Policy
from house_lsp.rules.states import LegReason, Mode

NOTES = "hook-notes"
LEG = "driven-leg"  # what `house run` and the hooks of its leg tell each other


class Visit:
    def __init__(self, house: House, dialect: Dialect, payload: Json, event: Event, for_run: bool) -> None:
        self.house, self.agent, self.event, self.for_run = house, dialect.NAME, event, for_run
        self.has_dialog = cache(lambda: dialect.has_dialog(payload))
        self.headless = partial(dialect.headless, payload)
        self.session = conversations.session_of(house, self.agent, event.conversation)
        self.state = house.views.session(self.session)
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

    def note(self, name: str, kind: str = NOTES) -> Any:
        return (self.house.marks.get(kind, self.session) or {}).get(name)

    def set_note(self, name: str, value: object, kind: str = NOTES) -> None:
        with self.house.transaction():
            self.house.marks.set(kind, self.session, (self.house.marks.get(kind, self.session) or {}) | {name: value})

    def report(self, lines: list[str], *, shown: bool = True) -> None:
        """Show lines in the terminal now, and tell them to the model with the next reply that can carry them."""
        if lines:
            self.shown += lines * shown
            with self.house.transaction():
                self.set_note("untold", [*(self.note("untold") or ()), *lines])

    def deny(self, text: str, ending: str = "") -> Reply:
        """Turn a call down. Under `house run`, `ending` is the reason for which that ends the leg."""
        if halt := self.driven and bool(ending):
            self.set_note("ending", [ending, text], LEG)
            self.set_note("uncounted", True, LEG)  # a step that is cut short fires no hook of its own
        return Reply("deny", f"{HOUSE_VOICE} {text}", halt=halt)

    def open_invocation(self) -> None:
        """Call it under the house's lock."""
        mode = self.mode(self.house.policy_or_none())
        self.end_leg("interrupted")
        self.house.ledger.append(
            self.session, f.INVOKED, f.Invoked(mode=mode, steps_cap=None, wait=False, driven=False)
        )
        self.house.ledger.append(self.session, f.LEG_STARTED, f.LegStarted(steps=None))

    def be_in_leg(self) -> None:
        """An agent may go back to work with no prompt, when another hook turns down its stop."""
        if self.driven or (self.state.in_leg and not self.state.driven):
            return
        with self.house.transaction():
            self.state = self.house.views.session(self.session)
            if self.state.driven or not self.state.legs:
                self.open_invocation()
            elif not self.state.in_leg:
                self.house.ledger.append(self.session, f.LEG_STARTED, f.LegStarted(steps=None))

    def end_leg(self, reason: LegReason) -> None:
        with self.house.transaction():
            if (now := self.house.views.session(self.session)).in_leg:
                ended = f.RunTerminated(reason=reason, steps=now.leg_steps)
                self.house.ledger.append(self.session, f.RUN_TERMINATED, ended)
