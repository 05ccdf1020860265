"""A stand-in for a model, which plays a `--script` file."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from house_lsp import limits
from house_lsp.agents.builtin.model import Message, Reply, ToolCall
from house_lsp.errors import HouseError, UsageError

_SHAPE = 'a string (the answer) or a list of {"tool": NAME, "args": {…}}'


class Script:
    """Answers each request with the file's next step. A resumed session skips those that it has `played`."""

    def __init__(self, path: str, played: int = 0) -> None:
        self._path = os.path.abspath(path)
        self._steps = _load(path)
        self._first = self._next = played

    @property
    def launch(self) -> Mapping[str, Any]:
        return {"script": self._path, "played": self._first}

    def complete(self, messages: Sequence[Message], tools: Sequence[Message]) -> Reply:
        if self._next >= len(self._steps):
            raise HouseError("the script has no more steps. End it with a string, which is the answer.")
        step = self._steps[self._next]
        self._next += 1
        if isinstance(step, str):
            return Reply(step)
        return Reply("", [ToolCall("", call["tool"], json.dumps(call.get("args", {}))) for call in step])


def _load(path: str) -> list[Any]:
    try:
        with open(path, "rb") as file:
            data = file.read(limits.PAYLOAD_BYTES + 1)
        if len(data) > limits.PAYLOAD_BYTES:
            raise UsageError(f"the script {path} is over {limits.size(limits.PAYLOAD_BYTES)}. Split it.")
        steps = json.loads(data)
    except OSError as error:
        raise UsageError(f"can't read the script {path}: {error.strerror}. Check its path.") from None
    except UnicodeDecodeError:
        raise UsageError(f"the script {path} isn't Unicode text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the script {path} isn't valid JSON: {error}. Mend it there.") from None
    if not isinstance(steps, list) or not steps:
        raise UsageError(f"the script {path} must be a JSON list of steps, each {_SHAPE}.")
    for number, step in enumerate(steps, 1):
        if not (isinstance(step, str) or (isinstance(step, list) and step and all(map(_is_call, step)))):
            raise UsageError(f"step {number} of the script {path} must be {_SHAPE}.")
    return steps


def _is_call(call: object) -> bool:
    return isinstance(call, dict) and isinstance(call.get("tool"), str) and call.keys() <= {"tool", "args"}
