import contextlib
import os
import shutil
import signal

import pytest

from tests.agents.editor import Editor
from tests.agents.network import private_network
from tests.agents.payloads import Hooks
from tests.agents.real import ALL, Claude
from tests.agents.stand_in import StandIn
from tests.agents.terminal import Terminal


@pytest.fixture
def real(ws, tmp_path, require):
    """`real(kind)` is one of the five agents, behind the gate in a workspace that has old.py."""
    with contextlib.ExitStack() as stack:

        def new_model():
            listener, enter = stack.enter_context(private_network())
            return stack.enter_context(StandIn(listener)), enter

        def start(kind, *, init=True):
            require(kind.program(), f"{kind.name}, which `make tools` installs")
            agent = kind(ws.root, tmp_path / "home" / kind.name, new_model)
            stack.callback(_end, agent)
            ws.write("old.py", "a = 1\nb = 2\n")
            if init:
                assert agent.house("init", "--agent", kind.name).returncode == 0
            ws.commit()
            return agent

        yield start


@pytest.fixture(params=ALL, ids=lambda kind: kind.name)
def agent(request, real):
    return real(request.param)


@pytest.fixture
def claude(real):
    return real(Claude)


@pytest.fixture
def in_terminal(real, require):
    require(shutil.which("tmux"), "tmux")
    opened = []
    yield lambda agent, *arguments, **how: opened.append(Terminal(agent, *arguments, **how)) or opened[-1]
    for terminal in opened:
        terminal.tmux("kill-server")


@pytest.fixture
def editor(ws, children):
    return lambda: Editor(ws.root, start=children, bare=True)


@pytest.fixture
def hooks(ws, children):
    """`hooks(name)` sends one conversation's payloads to `house hook NAME`, with no agent."""
    ws.write("old.py", "a = 1\nb = 2\n")
    return lambda name="claude", conversation="one": Hooks(ws, children, name, conversation)


def _end(agent):
    for other in agent.others:
        _end_one(other)
    _end_one(agent)


def _end_one(agent):
    if (process := getattr(agent, "process", None)) and process.poll() is None:
        with process:
            os.killpg(process.pid, signal.SIGKILL)
