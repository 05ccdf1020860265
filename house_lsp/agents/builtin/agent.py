"""One leg of the built-in agent, step by step."""

import os
from collections.abc import Mapping
from typing import Any

from house_lsp.agents.builtin import tools
from house_lsp.agents.builtin.conversation import Conversation, estimate
from house_lsp.agents.builtin.model import Call, Message, Model, Reply, WindowFullError
from house_lsp.agents.builtin.toolbox import Returned, Toolbox
from house_lsp.agents.builtin.window import Window
from house_lsp.gate import activity
from house_lsp.gate.house import House
from house_lsp.gate.sessions import BUILT_IN
from house_lsp.gate.shell import Shell
from house_lsp.ledger import facts as f
from house_lsp.legs import closing, epilogue, stopping
from house_lsp.legs.protocol import Leg, LegEnd
from house_lsp.rules.going_on import STALL_STEPS, is_house_voice

_WINDOW_PAUSE = "context_budget_exhausted"
_CANNOT_FIT = "the request doesn't fit the model's window, even folded{}. Shorten it, or use a larger window."


class BuiltInAgent:
    name = BUILT_IN

    def __init__(self, house: House, model: Model, window: int | None, shell: Shell) -> None:
        self._house, self._model, self._window, self._shell = house, model, window, shell

    @property
    def window_known(self) -> bool:
        return self._window is not None

    @property
    def launch(self) -> Mapping[str, Any]:
        return {**self._model.launch, "window": self._window}

    def run_leg(self, leg: Leg) -> LegEnd:
        return _Run(self._house, self._model, self._window, self._shell, leg).to_its_end()


class _Run:
    def __init__(self, house: House, model: Model, window: int | None, shell: Shell, leg: Leg) -> None:
        self._house, self._model, self._leg = house, model, leg
        self._tools = tools.definitions()
        self._window = Window(window, self._tools)
        self._toolbox = Toolbox(house, leg, shell, self._window.result_room)
        self._conversation = Conversation(house, leg.session)
        earlier = [fact.data for fact in house.ledger.of(leg.session, f.RUN_TERMINATED)]
        self._just_paused = bool(earlier) and earlier[-1]["reason"] == _WINDOW_PAUSE
        overflowed = next((end["tokens"] for end in reversed(earlier) if "tokens" in end), None)
        self._window.open_leg(self._conversation, overflowed, self._just_paused)
        self._last_sent = 0
        self._seen: set[tuple[str, str, str]] = set()
        self._repeats = 0

    def to_its_end(self) -> LegEnd:
        for step in range(1, self._leg.steps + 1):
            if end := self._step(step):
                return end
        return LegEnd("steps_exhausted", self._leg.steps)

    def _step(self, step: int) -> LegEnd | None:
        messages = self._messages()
        if not self._window.fits(messages):
            if step > 1:
                return LegEnd(_WINDOW_PAUSE, step, tokens=self._last_sent)
            sizes = f" (about {self._window.needs(messages):,} tokens and a reply, in {self._window.tokens:,})"
            return LegEnd("failed", step, detail=_CANNOT_FIT.format(sizes))
        self._last_sent = estimate(messages)
        try:
            with activity.reporting(self._house, self._leg.session):
                reply = self._model.complete(messages, self._tools)
        except WindowFullError:
            if step == 1 and self._just_paused and not self._conversation.foldable:
                return LegEnd("failed", step, detail=_CANNOT_FIT.format(""))
            return LegEnd(_WINDOW_PAUSE, step, tokens=self._last_sent)
        calls = self._record(reply)
        self._window.measure([*messages, {"content": reply.text, "tool_calls": calls}], reply.tokens)
        if not calls:
            return LegEnd("final_answer", step, reply.text)
        if ended := self._carry_out(calls):
            return LegEnd(ended.ends, step, detail=ended.detail)
        if epilogue.ran_out(self._house, self._leg.session):
            return LegEnd("epilogue_exhausted", step)
        return LegEnd("progress_stalled", step) if self._repeats >= STALL_STEPS else None

    def _messages(self) -> list[Message]:
        half_done = closing.half_done(self._house, self._leg.session)
        return self._conversation.messages() + [{"role": "user", "content": half_done}] * bool(half_done)

    def _record(self, reply: Reply) -> list[Call]:
        calls: dict[str, Call] = {}
        for call in reply.calls:
            # A result is paired with its call by id, and some servers give none, or the same one twice.
            id = call.id if call.id and call.id not in calls else f"call_{os.urandom(4).hex()}"
            calls[id] = call._replace(id=id)
        step = f.StepTaken()
        if reply.text and not is_house_voice(reply.text):
            step["text"] = reply.text
        if calls:
            step["calls"] = [call._asdict() for call in calls.values()]
        if reply.usage:
            step["usage"] = reply.usage
        self._house.ledger.append(self._leg.session, f.STEP_TAKEN, step)
        return list(calls.values())

    def _carry_out(self, calls: list[Call]) -> Returned | None:
        """Make the calls in order. Returns the result that ends the leg, if one does."""
        ended, known = None, len(self._seen)
        for call in calls:
            stopping.heed(self._house, self._leg.session)
            returned = (
                Returned("Not run: an earlier call of this step ended the leg.") if ended else self._toolbox.call(call)
            )
            result = f.ToolReturned(call=call.id, tool=call.name, text=str(returned))
            self._house.ledger.append(self._leg.session, f.TOOL_RETURNED, result)
            self._seen.add((call.name, call.arguments, returned.text))
            if returned.ends:
                ended = returned
        self._repeats = self._repeats + 1 if len(self._seen) == known else 0
        return ended
