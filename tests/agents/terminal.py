"""An agent in tmux."""

import contextlib
import os
import shlex
import subprocess

import pytest

from tests.support.workspace import until


class Terminal:
    def __init__(self, agent, *arguments, script='exec "$@"'):
        """`script` is the shell line around the agent."""
        self._model = agent.model
        self._tmux = ["tmux", "-f", os.devnull, "-L", f"house-test-{os.urandom(4).hex()}"]
        variables = [f"{name}={value}" for name, value in (agent.env | {"TERM": "xterm-256color"}).items()]
        started = ["sh", "-c", script, "sh", str(agent.bin / agent.name), *arguments]
        command = shlex.join([*agent.enter, "env", "-i", *variables, *started])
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
