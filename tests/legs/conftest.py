import json
from itertools import count

import pytest

from house_lsp.agents.builtin.providers import PROVIDERS
from tests.support.stand_in import StandIn
from tests.support.workspace import call


class Run:
    """One `house run --json` against a stand-in on loopback."""

    def __init__(self, ws, steps, options, request, usage):
        with StandIn(steps, usage) as model:
            self.done = ws.cli("run", *([request] if request else []), "--json", *model.options, *options)
        self.ws, self.status, self.result = ws, self.done.returncode, json.loads(self.done.stdout)
        self.sent = [request["messages"] for request in model.requests]

    def data(self, type):
        return [fact.data for fact in self.ws.facts(f"session.{type}")]

    @property
    def legs(self):
        return [end["steps"] for end in self.data("run_terminated")]

    def order(self, *types):
        return [name for fact in self.ws.facts() if (name := fact.type.removeprefix("session.")) in types]


@pytest.fixture
def run(ws):
    return lambda steps, *options, request="do the work", usage=None: Run(ws, steps, options, request, usage)


@pytest.fixture
def busy():
    """`busy(n)` is n steps that never repeat themselves."""
    numbers = count()
    return lambda steps=200: [call("search", pattern=f"nothing {next(numbers)}") for _ in range(steps)]


@pytest.fixture(autouse=True)
def no_provider(monkeypatch):
    """Nothing of the tester's own can send a request anywhere but to a stand-in."""
    for provider in PROVIDERS.values():
        for variable in (*provider.keys, provider.address_variable):
            monkeypatch.delenv(variable, raising=False)
