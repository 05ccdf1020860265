import subprocess

import pytest

from house_lsp.gate.commands import observe
from house_lsp.gate.commands.shell import Shell


@pytest.fixture
def watch(ws):
    """`watch(agent, command)` runs a command in place, between the two halves of an observation."""

    def watched(agent, command):
        observe.begin(ws.house, agent.id, "call", command, agent.mode)
        done = subprocess.run(["bash", "-c", command], cwd=ws.root, capture_output=True, text=True)
        assert done.returncode == 0 or command.endswith("false"), done.stderr
        return observe.end(ws.house, agent.id, "call")

    return watched


@pytest.fixture
def hold(ws, sandbox):
    """`hold(agent, command)` runs a command in the sandbox."""
    return lambda agent, command: Shell(ws.house, False, pytest.fail).run(agent.id, command, agent.mode)
