"""One leg of the built-in agent, step by step."""

import os
from collections.abc import Mapping
from typing import Any

from house_lsp.agents.builtin import tools, unparsed_calls
from house_lsp.agents.builtin.conversation import ModelConversation, estimate_tokens, step_messages
from house_lsp.agents.builtin.model import Message, Model, Reply, ServedModel, ToolCall, WindowFullError
from house_lsp.agents.builtin.toolbox import Toolbox, ToolResult
from house_lsp.agents.builtin.window import Window
from house_lsp.gate.commands.shell import Shell
from house_lsp.gate.house import House
from house_lsp.gate.review.catching_up.hand_changes import has_urgent_news, take_news
from house_lsp.gate.sessions import activity
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.legs import ending, epilogue, stopping
from house_lsp.legs.protocol import Leg, LegEnd
from house_lsp.legs.transcript import RecordedResult, RecordedStep, Transcript
from house_lsp.rules.runs.caps import STALL_STEPS
from house_lsp.rules.states import LegReason

_WINDOW_PAUSE: LegReason = "context_budget_exhausted"
_CANNOT_FIT = "the request doesn't fit the model's window, even folded{}. Shorten it, or use a larger window."
_CUT_ANSWER = "Your reply was cut off at the limit on its length. Give it again, shorter."
_CUT_CALL = "Your reply was cut off at the limit on its length, so this call wasn't run. Send less at a time."
_UNPARSED_CALL = (
    "Your tool call wasn't understood, and nothing was run: it arrived as plain text. "
    "Make it again in the exact form for tool calls, or answer with no call."
)
_NOT_RUN = "Not run: an earlier call of this step ended the leg."


class BuiltInAgent:
    """The agent that `house run` uses unless it is given another. `window` is the size that the person gave."""

    name = sessions.BUILT_IN

    def __init__(self, house: House, model: Model, window: int | None, shell: Shell) -> None:
        self._house, self._model, self._window, self._shell = house, model, window, shell

    @property
    def window_known(self) -> bool:
        return self._window is not None or (isinstance(self._model, ServedModel) and self._model.tells_window())

    @property
    def launch(self) -> Mapping[str, Any]:
        return {**self._model.launch, "window": self._window}

    def run_leg(self, leg: Leg) -> LegEnd:
        servers_window = None
        if isinstance(self._model, ServedModel):
            with activity.reporting(self._house, leg.session) as show:
                servers_window = self._model.window(show)
        window = min(filter(None, (self._window, servers_window)), default=None)
        return _LegRun(self._house, self._model, window, self._shell, leg).run()


class _LegRun:
    """The state of one leg while it runs."""

    def __init__(self, house: House, model: Model, window: int | None, shell: Shell, leg: Leg) -> None:
        self._house, self._model, self._leg = house, model, leg
        self._tools = tools.definitions()
        self._window = Window(window, self._tools)
        self._toolbox = Toolbox(house, leg, shell, self._window.result_room)
        self._conversation = ModelConversation(house, leg.session)
        self._transcript = Transcript(house, leg.session)
        self._just_paused, overflowed = self._transcript.window_pauses()
        self._window.open_leg(self._conversation, overflowed, self._just_paused)
        self._last_request_tokens = 0
        self._distinct_results: set[tuple[str, str, str]] = set()
        self._repeats = 0

    def run(self) -> LegEnd:
        for step in range(1, self._leg.steps + 1):
            if end := self._step(step):
                return end
        return LegEnd("steps_exhausted", self._leg.steps)

    def _step(self, step: int) -> LegEnd | None:
        """Ask the model once and run its calls. Returns the leg's end, if this step is its last."""
        house, session = self._house, self._leg.session
        if has_urgent_news(house, session):
            sessions.notice(house, session, "\n".join(take_news(house, session)), "news")
        messages = self._messages()
        if not self._window.fits(messages):
            if step > 1:
                return LegEnd(_WINDOW_PAUSE, step, tokens=self._last_request_tokens)
            sizes = f" (about {self._window.needs(messages):,} tokens and a reply, in {self._window.tokens:,})"
            return LegEnd("failed", step, detail=_CANNOT_FIT.format(sizes))
        self._last_request_tokens = estimate_tokens(messages)
        try:
            reply = self._ask_model(messages)
        except WindowFullError as full:
            if step == 1 and self._just_paused and not self._conversation.foldable:
                return LegEnd("failed", step, detail=_CANNOT_FIT.format(""), usage=full.usage)
            return LegEnd(_WINDOW_PAUSE, step, tokens=self._last_request_tokens, usage=full.usage)
        calls = _with_unique_ids(reply)
        taken = RecordedStep(reply.text, [call._asdict() for call in calls], reply.carried)
        self._transcript.add_step(taken, reply.usage)
        self._window.measure([*messages, step_messages(taken)[0]], reply.tokens)
        if not calls:
            if reply.cut:
                sessions.notice(house, session, _CUT_ANSWER, "cut")
            elif unparsed_calls.holds_call(reply.text):
                sessions.notice(house, session, _UNPARSED_CALL, "unparsed")
            else:
                return None if self._has_news_to_hear(step) else LegEnd("final_answer", step, reply.text)
        if (ended := self._run_calls(calls, reply.cut)) and ended.ends:
            return LegEnd(ended.ends, step, detail=ended.detail)
        if epilogue.ran_out(house, session) and not self._has_news_to_hear(step):
            return LegEnd("epilogue_exhausted", step)
        return LegEnd("progress_stalled", step) if self._repeats >= STALL_STEPS else None

    def _has_news_to_hear(self, step: int) -> bool:
        """Whether the person has undone or said something meanwhile, and a step is left in which to tell the agent."""
        return step < self._leg.steps and has_urgent_news(self._house, self._leg.session)

    def _messages(self) -> list[Message]:
        messages = self._conversation.messages()
        if half_done := ending.half_done(self._house, self._leg.session):
            messages.append({"role": "user", "content": half_done, "passing": True})
        return messages

    def _ask_model(self, messages: list[Message]) -> Reply:
        if not isinstance(self._model, ServedModel):
            return self._model.complete(messages, self._tools)
        with activity.reporting(self._house, self._leg.session) as show:
            return self._model.stream(messages, self._tools, show)

    def _run_calls(self, calls: list[ToolCall], cut: bool) -> ToolResult | None:
        """Make the calls in order. Returns the result that ends the leg, if one does."""
        ended, known = None, len(self._distinct_results)
        for call in calls:
            stopping.raise_if_stopped(self._house, self._leg.session)
            if ended:
                result = ToolResult(_NOT_RUN)
            elif cut and call is calls[-1]:  # a server may have closed its brackets, so that half a file looks whole
                result = ToolResult.error(_CUT_CALL)
            else:
                result = self._toolbox.call(call)
            self._transcript.add_result(RecordedResult(call.id, call.name, str(result), result.failed))
            self._distinct_results.add((call.name, call.arguments, result.text))
            if result.ends:
                ended = result
        self._repeats = self._repeats + 1 if len(self._distinct_results) == known else 0
        return ended


def _with_unique_ids(reply: Reply) -> list[ToolCall]:
    """The reply's calls, each with an id to pair its result with. Some servers give none, or the same one twice."""
    calls: dict[str, ToolCall] = {}
    for call in reply.calls:
        id = call.id if call.id and call.id not in calls else f"call_{os.urandom(4).hex()}"
        calls[id] = call._replace(id=id)
    return list(calls.values())
