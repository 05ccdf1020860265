"""Agents in a terminal, where the house's question becomes their own dialog."""

import contextlib
import os
import shlex
import shutil
import subprocess

import pytest

from tests.agents.payloads import dropped, landed, reasons
from tests.agents.real import Gemini
from tests.support.workspace import until

pytestmark = pytest.mark.agent


class Terminal:
    def __init__(self, agent, *arguments):
        self._model = agent.model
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
        """A dialog ignores keys in its first instants, so the key is pressed again if nothing comes of it."""
        for _ in range(20):
            self.tmux("send-keys", key)
            with contextlib.suppress(AssertionError):
                return until(done, 3)
        return pytest.fail(f"{key} did nothing:\n{self.screen()}")

    def type(self, words):
        self.tmux("send-keys", "-l", words)
        self.shows(words)
        asked = len(self._model.requests)
        self.press("Enter", lambda: len(self._model.requests) > asked)


@pytest.fixture
def in_terminal(real, require):
    require(shutil.which("tmux"), "tmux")
    opened = []
    yield lambda agent, *arguments: opened.append(Terminal(agent, *arguments)) or opened[-1]
    for terminal in opened:
        terminal.tmux("kill-server")


def test_claude_codes_dialog_shows_the_houses_reason_and_a_yes_covers_the_file(claude, in_terminal, ws):
    ws.write("other.py", "c = 3\n")
    claude.model.steps += [
        claude.write("new.py", "x = 1\n") + claude.read("old.py") + claude.read("other.py"),
        claude.edit("old.py", "a = 1", "a = 10"),
        claude.edit("old.py", "b = 2", "b = 20"),
        "The first errand is over.",
        claude.edit("other.py", "c = 3", "c = 4"),
        "The second errand is over.",
    ]
    terminal = in_terminal(claude, "--permission-mode", "acceptEdits")
    terminal.shows("accept edits on")
    terminal.type("tidy up")
    screen = terminal.shows("house: Claude Code wants to edit old.py")
    assert "A yes covers" in " ".join(screen.replace("│", "").split())
    assert (ws.read("new.py"), ws.read("old.py")) == ("x = 1\n", "a = 1\nb = 2\n")
    terminal.press("Enter", lambda: "a = 10" in ws.read("old.py"))
    until(lambda: ws.facts("session.closure_derived"), 90)
    assert reasons(ws) == [("new.py", "creates"), ("old.py", "target_not_named"), ("old.py", "approved")]
    assert (ws.read("old.py"), len(landed(ws))) == ("a = 10\nb = 20\n", 3)

    terminal.type("and the rest")
    terminal.shows("house: Claude Code wants to edit other.py")
    terminal.press("Escape", lambda: "Rejected update" in terminal.screen())
    terminal.type("never mind")
    terminal.shows("The second errand is over.")
    assert (ws.pending(), dropped(ws), ws.read("other.py")) == ([], ["withdrawn"], "c = 3\n")


def test_gemini_clis_dialog_comes_back_for_what_the_gate_asks_about(real, in_terminal, ws):
    gemini = real(Gemini)
    gemini.model.steps += [gemini.write("new.py", "x = 1\n"), gemini.edit("old.py", "a = 1", "a = 10"), "done"]
    terminal = in_terminal(gemini, "-m", "gemini-2.5-flash", "--approval-mode", "auto_edit")
    terminal.shows("Type your message")
    terminal.type("tidy up")
    assert "house: Gemini CLI wants to edit old.py" in terminal.shows("Apply this change?")
    assert (ws.read("new.py"), ws.read("old.py")) == ("x = 1\n", "a = 1\nb = 2\n")
    terminal.press("Enter", lambda: len(landed(ws)) == 2)
    assert [fact.data["by"] for fact in ws.facts("session.question_answered")] == ["gemini"]
