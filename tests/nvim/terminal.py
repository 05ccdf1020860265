"""A real terminal, in which an editor gets the keys that a person would press."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.support.workspace import until


class Terminal:
    def __init__(self, argv, cwd, sockets, size=(140, 40), **env):
        self._tmux = ["tmux", "-u", "-f", os.devnull, "-S", f"{sockets}/tmux"]
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self._env = {**os.environ, "LANG": "C.UTF-8", "LC_ALL": "C.UTF-8", "PATH": path}
        command = ["env", *(f"{name}={value}" for name, value in env.items()), *argv]
        self._run("new-session", "-d", "-x", size[0], "-y", size[1], "-c", cwd, *command)
        self._run("set-option", "escape-time", 0)

    def press(self, *keys):
        self._run("send-keys", *keys)

    def enter(self, text):
        self._run("send-keys", "-l", "--", text)
        self.press("Enter")

    def screen(self):
        return self._run("capture-pane", "-p")

    def shows(self, *texts):
        """Wait until the screen has all of the texts, and return it."""
        return self.until(lambda: all(text in (screen := self.screen()) for text in texts) and screen, texts)

    def hides(self, text):
        self.until(lambda: text not in self.screen(), f"no {text!r}")

    def until(self, condition, what="the condition"):
        try:
            return until(condition)
        except AssertionError:
            screen = re.sub(r"(?m)^~ *\n", "", self.screen())
            raise AssertionError(f"waited in vain for {what}. The screen:\n{screen}") from None

    def close(self):
        with suppress(subprocess.CalledProcessError):  # the editor may have quit already
            self._run("kill-server")

    def _run(self, *arguments):
        argv = [*self._tmux, *map(str, arguments)]
        return subprocess.run(argv, env=self._env, check=True, capture_output=True, encoding="utf-8").stdout
