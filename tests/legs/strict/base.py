"""What the strict stand-ins share. Each answers as one provider does, and refuses what that provider refuses."""

import json
import os
from typing import NamedTuple

from tests.support.stand_in import Raw, StandIn, Stream

KEY = "made-up-key-0123456789"
FULL = object()  # a step: the provider's own answer to a request that doesn't fit


class RefusedError(Exception):
    def __init__(self, message, status=400):
        self.message, self.status = message, status


def need(condition, message, status=400):
    if not condition:
        raise RefusedError(message, status)


def only(fields, allowed, message="Unrecognized request argument supplied: {}", status=400):
    unknown = fields.keys() - set(allowed.split())
    need(not unknown, message.format(", ".join(unknown)), status)


def halves(text):
    return [half for half in (text[: len(text) // 2], text[len(text) // 2 :]) if half]


class Turn(NamedTuple):
    """What the model says. `calls` holds (id, tool, arguments), and the signature is too long to survive a clip."""

    text: str
    calls: list
    reasoning: str
    signature: str
    read: int


class Strict(StandIn):
    """`refused` holds the refusals that no step asked for, and `counts` the tokens read for each reply."""

    name = ""
    model = "m-1"
    base = "/v1"
    path = "/v1/chat/completions"
    key_variable = ""
    address_variable = ""
    window = 60_000  # None if the provider doesn't tell
    overflow = ""
    wrong_key = "Incorrect API key provided: {key}", 401
    wrong_model = "The model `{model}` does not exist.", 404

    def __init__(self, steps):
        super().__init__(steps)
        self.url = self.root + self.base
        self.refused, self.counts, self.turns = [], [], {}
        self.options = ["--model", f"{self.name}:{self.model}"]
        self.variables = {
            self.key_variable or f"{self.name.upper()}_API_KEY": KEY,
            self.address_variable or f"{self.name.upper()}_BASE_URL": self.url,
        }

    def get(self, path, headers):
        if self.key_in(path, headers) != KEY:
            return Raw(401, {"error": "no key"})
        return Raw(200, self.pages()[path]) if path in self.pages() else Raw(404, "404 page not found")

    def post(self, path, headers, request):
        if path != self.path:
            return Raw(404, "404 page not found")
        try:
            key = self.key_in(path, headers)
            need(key == KEY, self.wrong_key[0].format(key=key), self.wrong_key[1])
            need(self.serves(request["model"]), self.wrong_model[0].format(model=request["model"]), self.wrong_model[1])
            if loaded := self.load(request):
                return loaded
            self.check(request, headers)
        except RefusedError as refusal:
            self.refused.append(refusal.message)
            return Raw(refusal.status, self.error(refusal.message, refusal.status))
        step = self.take(headers, request)
        if step is FULL:
            return self.full()
        return step if isinstance(step, Raw | Stream) else self.speak(self._turn(step, request), request)

    def _turn(self, step, request):
        self.counts.append(len(json.dumps(request)) // 4)
        number = len(self.counts)
        calls = [] if isinstance(step, str) else step
        calls = [(self.call_id(number, n), call["tool"], json.dumps(call["args"])) for n, call in enumerate(calls)]
        reasoning = f"Thought {number}. " + "Hm. " * 120
        turn = Turn(f"Step {number}." if calls else step, calls, reasoning, os.urandom(250).hex(), self.counts[-1])
        self.turns[turn.text] = turn
        return turn

    def key_in(self, path, headers):
        return headers.get("Authorization", "").removeprefix("Bearer ")

    def serves(self, model):
        return model == self.model

    def load(self, request):
        return None

    def call_id(self, step, number):
        return f"call_{os.urandom(12).hex()}"

    def pages(self):
        return {f"{self.base}/models": {"data": [{"id": self.model, "owned_by": self.name}]}}

    def error(self, message, status):
        return {"error": {"message": message, "type": "invalid_request_error"}}

    def full(self):
        return Raw(400, self.error(self.overflow, 400))
