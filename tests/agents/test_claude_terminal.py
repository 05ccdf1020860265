"""Claude Code in a terminal, where the house's question becomes its own dialog."""

import os
import shlex
import shutil
import subprocess

import pytest

from tests.agents.payloads import dropped, landed, reasons
from tests.support.workspace import until

pytestmark = pytest.mark.agent


class Terminal:
    def __init__(self, agent, *arguments):
        self._tmux = ["tmux", "-f", os.devnull, "-L", f"house-test-{os.urandom(4).hex()}"]
        variables = [f"{name}={value}" for name, value in (agent.env | {"TERM": "xterm-256color"}).items()]
        command = shlex.join([*agent.enter, "env", "-i", *variables, str(agent.bin / agent.name), *arguments])
        self.tmux("new-session", "-d", "-x", "160", "-y", "50", "-c", agent.root, command)

    def tmux(self, *arguments):
        return subprocess.run([*self._tmux, *arguments], capture_output=True, text=True).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def shows(self, text):
        try:
            return until(lambda: text in (screen := self.screen()) and screen, 90)
        except AssertionError:
            pytest.fail(f"{text!r} isn't on the screen:\n{self.screen()}")

    def press(self, key, done):
        """A dialog ignores keys in its first instants."""
        until(lambda: done() or self.tmux("send-keys", key), 90)

    def type(self, words):
        self.tmux("send-keys", "-l", words)
        self.shows(words)
        self.tmux("send-keys", "Enter")


@pytest.fixture
def terminal(claude, require):
    require(shutil.which("tmux"), "tmux")
    opened = Terminal(claude, "--permission-mode", "acceptEdits")
    yield opened
    opened.tmux("kill-server")


def test_the_dialog_shows_the_houses_reason_and_a_yes_covers_the_file(claude, terminal, ws):
    ws.write("other.py", "c = 3\n")
    claude.model.steps += [
        claude.write("new.py", "x = 1\n") + claude.read("old.py") + claude.read("other.py"),
        claude.edit("old.py", "a = 1", "a = 10"),
        claude.edit("old.py", "b = 2", "b = 20"),
        "The first errand is over.",
        claude.edit("other.py", "c = 3", "c = 4"),
        "The second errand is over.",
    ]
    terminal.shows("accept edits on")
    terminal.type("tidy up")
    screen = terminal.shows("house: old.py was here before this session")
    assert "A yes covers" in screen
    assert (ws.read("new.py"), ws.read("old.py")) == ("x = 1\n", "a = 1\nb = 2\n")
    terminal.press("Enter", lambda: "a = 10" in ws.read("old.py"))
    until(lambda: ws.facts("session.closure_derived"), 90)
    assert reasons(ws) == [("new.py", "creates"), ("old.py", "target_not_named"), ("old.py", "approved")]
    assert (ws.read("old.py"), len(landed(ws))) == ("a = 10\nb = 20\n", 3)

    terminal.type("and the rest")
    terminal.shows("house: other.py was here before this session")
    terminal.tmux("send-keys", "Escape")
    terminal.shows("Rejected update")
    terminal.type("never mind")
    terminal.shows("The second errand is over.")
    assert (ws.pending(), dropped(ws), ws.read("other.py")) == ([], ["withdrawn"], "c = 3\n")
