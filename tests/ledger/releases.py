"""Earlier releases, taken from git's history and run as they were."""

import io
import os
import subprocess
import sys
import tarfile

from tests.agents.payloads import Hooks
from tests.support.workspace import CHECKOUT

COMMITS = {"0.1": "dca7261", "0.2": "5f3b3b9"}


def unpack(version, folder):
    """Put a release's package in the folder. False if this clone lacks the commit."""
    archive = subprocess.run(["git", "archive", COMMITS[version], "house_lsp"], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        return False
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)
    return True


class Release:
    """The `house` of the package in `folder`, at work in one workspace."""

    def __init__(self, folder, ws):
        self._folder, self._ws = folder, ws

    def run(self, *arguments, input=b""):
        environment = os.environ | {"PYTHONPATH": str(self._folder), "PYTHONDONTWRITEBYTECODE": ""}
        argv = [sys.executable, "-m", "house_lsp", *map(str, arguments)]
        return subprocess.run(argv, cwd=self._ws.root, env=environment, input=input, capture_output=True, timeout=120)

    def claude(self, conversation):
        """Claude Code's hooks as this release answers them."""
        hooks = unattended_claude(self._ws, conversation)
        hooks.raw = lambda data: self.run("hook", "claude", input=data)
        return hooks


def unattended_claude(ws, conversation):
    """Claude Code with no dialog to ask in, so that a question stays open."""
    hooks = Hooks(ws, None, "claude", conversation)
    hooks.common["permission_mode"] = "dontAsk"
    return hooks
