"""A model behind a provider's API: one call, with the waits and the second tries that it takes."""

import itertools
import threading
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from house_lsp.agents.builtin import advice, providers
from house_lsp.agents.builtin.connection import Connection
from house_lsp.agents.builtin.discovery import Discovery
from house_lsp.agents.builtin.model import Message, Reply, WindowFullError
from house_lsp.agents.builtin.refusals import RefusalCause, RefusalError
from house_lsp.agents.builtin.silent_cut import CutWatch
from house_lsp.agents.builtin.wires.chat import Chat
from house_lsp.agents.builtin.wires.messages import Messages
from house_lsp.agents.builtin.wires.ollama import Ollama
from house_lsp.agents.builtin.wires.responses import Responses
from house_lsp.agents.builtin.wires.wire import ReplyDraft, Wire
from house_lsp.errors import HouseError
from house_lsp.gate.sessions.activity import Show
from house_lsp.ledger.facts import Carried
from house_lsp.ledger.mark_kinds import Activity
from house_lsp.workspace.sandbox.timed_run import time_limit

_WIRES: dict[providers.WireName, type[Wire]] = {wire.name: wire for wire in (Chat, Responses, Messages, Ollama)}
_FAULT_WAITS = (0.25, 0.75)
_MOST_BUSY_TRIES = 20
_LOADING_SECONDS = 2
# What was carried is no good here: it was signed under another key, or this server doesn't take it back.
_STALE = r"""(?:invalid|corrupted)\W+(?:thought\ )?signature | signature\ is\ not\ valid | invalid_encrypted_content
           | reasoning(?:_content)?\W+(?:is\ unsupported|is\ not\ allowed) | extra_forbidden.*reasoning"""


class Endpoint:
    """A model on a server. `window` is the size that the person gave.

    Making one checks the options and connects to nothing.
    """

    def __init__(
        self, model: str, base_url: str | None, provider: str | None = None, window: int | None = None
    ) -> None:
        # With an address, the model's name goes as typed: `mistral:7b` is a name of Ollama's.
        provider = provider or (None if base_url else providers.named_in(model))
        self._launch = {"model": model, "base_url": base_url} | ({"provider": provider} if provider else {})
        self._target, self._wanted = providers.locate(model, base_url, provider), window
        providers.without_password(self._target.address)
        self._timeout = time_limit("HOUSE_MODEL_TIMEOUT", 600)
        self._connection = Connection(self._target, self._timeout)
        self._server = Discovery(self._connection, self._target, window)
        self._cuts = CutWatch()
        self._stale: list[Carried] = []

    @property
    def launch(self) -> Mapping[str, Any]:
        return self._launch

    def tells_window(self) -> bool:
        return self._server.loads or self._server.limits.window is not None

    def window(self, show: Show) -> int | None:
        waiting = Activity("waiting", f"{self._server.provider.title} is loading {self._target.model}.")
        slow = threading.Timer(_LOADING_SECONDS, show, [waiting])
        try:
            if self._server.loads:
                slow.start()
            return self._window
        finally:
            slow.cancel()

    def complete(self, messages: Sequence[Message], tools: Sequence[Message]) -> Reply:
        return self.stream(messages, tools, lambda _: None)

    def stream(self, messages: Sequence[Message], tools: Sequence[Message], show: Show) -> Reply:
        draft = self._call_with_retries(messages, tools, show)
        usage, window = draft.usage, self._window
        tokens = usage["input"] + usage["output"] if usage else None
        if usage and not self._server.provider.hosted and self._cuts.was_cut(messages, usage["input"]):
            raise WindowFullError(usage)
        # Most servers say "length" both for the window and for a limit on replies.
        had_room = bool(window and tokens and tokens < window * 0.9)
        if draft.ending == "window" or (draft.ending == "length" and not had_room and not draft.calls):
            raise WindowFullError(usage)
        carried = Carried(model=self._carried_by, data=draft.carried) if draft.carried else None
        return Reply(draft.text, draft.calls, tokens, usage, carried, cut=draft.ending != "whole")

    @property
    def _window(self) -> int | None:
        return min(filter(None, (self._wanted, self._server.limits.window)), default=None)

    @cached_property
    def _wire(self) -> Wire:
        provider = self._server.provider
        return _WIRES[provider.wire](self._target.model, provider.quirks, self._wanted, self._server.limits.reply)

    @property
    def _carried_by(self) -> str:
        """The name under which this model's reasoning is stored."""
        return f"{self._wire.name}:{self._target.model}"

    def _call_with_retries(self, messages: Sequence[Message], tools: Sequence[Message], show: Show) -> ReplyDraft:
        deadline = time.monotonic() + self._timeout
        waits = {
            RefusalCause.FAULT: iter(_FAULT_WAITS),
            RefusalCause.BUSY: (min(2**n, 60) for n in itertools.islice(itertools.count(1), _MOST_BUSY_TRIES)),
        }
        while True:
            show(Activity("thinking"))
            try:
                return self._call(messages, tools, show)
            except RefusalError as refusal:
                if (cause := refusal.cause) is RefusalCause.WINDOW:
                    raise WindowFullError from None
                if cause is not RefusalCause.BUSY and self._adapt(refusal, messages):
                    continue
                usual = next(waits.get(cause, iter(())), None)
                wait = usual if usual is None or refusal.wait is None else refusal.wait
                if wait is None or (wait >= 1 and time.monotonic() + wait > deadline):
                    target = self._target._replace(provider=self._server.provider)
                    raise HouseError(advice.explain(refusal, target, self._server.models)) from None
                self._wait(wait, refusal, show)

    def _call(self, messages: Sequence[Message], tools: Sequence[Message], show: Show) -> ReplyDraft:
        wire, draft = self._wire, ReplyDraft(show)
        sent = [{**message, "carried": self._carried(message)} for message in messages]
        with self._connection.post(wire.path, wire.request(sent, tools), wire.headers) as documents:
            wire.read(documents, draft, sent)
        return draft

    def _carried(self, message: Message) -> dict[str, Any]:
        """What this model left with a turn and may be sent back, such as its signed reasoning."""
        carried = message.get("carried")
        return (
            carried["data"] if carried and carried["model"] == self._carried_by and carried not in self._stale else {}
        )

    def _adapt(self, refusal: RefusalError, messages: Sequence[Message]) -> bool:
        """Whether the refusal taught something new, so that the request is worth sending again."""
        if self._wire.learn(refusal):
            return True
        if self._wire.name == "chat" and refusal.status in (400, 404) and refusal.says("v1/responses"):
            self._wire = Responses(self._target.model)
            return True
        if not refusal.says(_STALE):
            return False
        stale = [message["carried"] for message in messages if self._carried(message)]
        self._stale += stale
        return bool(stale)

    def _wait(self, seconds: float, refusal: RefusalError, show: Show) -> None:
        if seconds >= 1:
            why = "is limiting requests" if refusal.status == 429 else "can't answer just now"
            then = time.strftime("%H:%M:%S", time.localtime(time.time() + seconds))
            again = f"Trying again in {advice.duration(seconds)}, at {then}."
            show(Activity("waiting", f"{self._server.provider.title} {why}. {again}"))
        time.sleep(seconds)
