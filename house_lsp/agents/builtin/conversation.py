"""The conversation, rebuilt from the ledger and folded to fit."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from house_lsp.agents.builtin.model import Message
from house_lsp.agents.builtin.prompt import SYSTEM
from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.legs.fold import summary
from house_lsp.rules.text import clip

_UNANSWERED = "This call was cut off, and may or may not have taken effect."
_SHORT = 400


class _Turn(NamedTuple):
    """A request, a notice, or a step with its results. Folding keeps or drops it whole."""

    type: str
    messages: list[Message]


def estimate(items: Sequence[Message]) -> int:
    """Tokens, where the provider hasn't counted them. Code runs to about 3.5 bytes a token."""
    return len(json.dumps(items, ensure_ascii=False).encode(errors="replace")) * 2 // 7


class Conversation:
    def __init__(self, house: House, session: str) -> None:
        self._house, self._session = house, session
        self._system = SYSTEM
        self._turns: list[_Turn] = []
        self._seq = 0

    def messages(self) -> list[Message]:
        self._catch_up()
        turns = [message for turn in self._turns for message in turn.messages]
        return _sendable([{"role": "system", "content": self._system}, *turns])

    @property
    def foldable(self) -> bool:
        return any(turn.type == f.STEP_TAKEN.name for turn in self._turns)

    def fold(self, target: int, most: int) -> None:
        """Keep the requests, what opens this leg, and the latest steps that fit in `target` tokens.

        If not one fits, the latest is kept cut short, provided that the whole stays under `most`.
        """
        self._catch_up()
        steps = [index for index, turn in enumerate(self._turns) if turn.type == f.STEP_TAKEN.name]
        if not steps:
            return
        whole = self._turns
        self._system = f"{SYSTEM}\n\nEarlier steps are folded.\n{summary(self._house, self._session)}".rstrip()
        kept = {i: turn for i, turn in enumerate(whole) if turn.type == f.REQUESTED.name or i > steps[-1]}
        self._turns = list(kept.values())
        size = estimate(self.messages())
        for index in reversed(steps):
            if size + estimate(whole[index].messages) > target:
                short = _shortened(whole[index])
                if index == steps[-1] and size + estimate(short.messages) < most:
                    kept[index] = short
                break
            kept[index] = whole[index]
            size += estimate(whole[index].messages)
        self._turns = [kept[index] for index in sorted(kept)]

    def _catch_up(self) -> None:
        kinds = f.REQUESTED, f.NOTICED, f.STEP_TAKEN, f.TOOL_RETURNED
        for fact in self._house.ledger.mixed(self._session, *kinds, after=self._seq):
            self._seq, data = fact.seq, fact.data
            if fact.type == f.TOOL_RETURNED.name:
                step = next(turn for turn in reversed(self._turns) if turn.type == f.STEP_TAKEN.name)
                next(m for m in step.messages if m.get("tool_call_id") == data["call"])["content"] = data["text"]
            elif fact.type != f.STEP_TAKEN.name:
                self._turns.append(_Turn(fact.type, [{"role": "user", "content": data["text"]}]))
            elif "text" in data or "calls" in data:
                self._turns.append(_Turn(fact.type, _step_messages(data)))


def _step_messages(step: f.StepTaken) -> list[Message]:
    calls = step.get("calls", [])
    said: Message = {"role": "assistant", "content": step.get("text", "")}
    if calls:
        said["tool_calls"] = [
            {"id": call["id"], "type": "function", "function": {"name": call["name"], "arguments": _object(call)}}
            for call in calls
        ]
    return [said, *({"role": "tool", "tool_call_id": call["id"], "content": _UNANSWERED} for call in calls)]


def _object(call: dict[str, str]) -> str:
    """Servers parse the arguments of earlier calls, and refuse the whole request over a malformed one."""
    try:
        return call["arguments"] if isinstance(json.loads(call["arguments"]), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"


def _shortened(turn: _Turn) -> _Turn:
    def short(value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: short(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [short(item) for item in value]
        if name == "arguments" and isinstance(value, str):
            return json.dumps(short(json.loads(value)))
        return clip(value, _SHORT) if isinstance(value, str) else value

    return turn._replace(messages=short(turn.messages))


def _sendable(messages: list[Message]) -> list[Message]:
    """A file name that isn't UTF-8 can't go on the wire as it is."""
    cleaned: list[Message] = json.loads(json.dumps(messages, ensure_ascii=False).encode(errors="replace"))
    return cleaned
