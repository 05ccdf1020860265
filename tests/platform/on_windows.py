"""A pytest plugin for Windows: which tests can't hold there, and why. Every other test must pass."""

import os
import pathlib
import sys
import types
from fnmatch import fnmatchcase

import pytest

from tests.support.workspace import Workspace

# By the test's id, less `tests/`. A whole file or folder isn't even imported.
LEFT_OUT = {
    "it drives an editor or an agent that is installed for Linux": [
        "helix",
        "nvim",
        "vscode",
        "agents/test_real_agents.py",
        "agents/test_claude_run.py",
        "agents/test_terminals.py",
        "legs/test_real_servers.py",
        "cli/test_installing.py",
    ],
    "it is about what only Linux has": ["bench", "resident", "shell/test_sandbox.py", "server/test_hints.py"],
    "it forks, or mounts a disk": ["faults/test_kills.py", "faults/test_disks.py"],
}
_TESTS = pathlib.Path(__file__).parents[1]


def _skipping(why):
    return lambda *_, **__: pytest.skip(why)


def _stand_in(module, why, *names):
    """Test files import these at their top, for the sake of a few of their tests."""
    sys.modules[module] = types.ModuleType(module)
    vars(sys.modules[module]).update(dict.fromkeys(names, _skipping(why)))


_stand_in("pty", "it needs a pseudo-terminal", "openpty")
_stand_in("resource", "it measures or limits a process with `resource`", "getrusage", "setrlimit")
_stand_in("tests.agents.network", "it drives an agent that is installed for Linux", "private_network")


def _why(id):
    return next((why for why, patterns in LEFT_OUT.items() if any(fnmatchcase(id, one) for one in patterns)), None)


def pytest_ignore_collect(collection_path):
    return True if _why(os.path.relpath(collection_path, _TESTS).replace("\\", "/")) else None


def pytest_collection_modifyitems(items):
    for item in items:
        if why := _why(item.nodeid.removeprefix("tests/")):
            item.add_marker(pytest.mark.skip(why))


@pytest.fixture(autouse=True)
def _skips_at_what_windows_lacks(monkeypatch, private_home):
    """A test that sets its scene with one of these is skipped when it gets there."""
    monkeypatch.setenv("USERPROFILE", str(private_home))
    for owner, name, why in (
        (Workspace, "sh", "it runs a POSIX shell's commands, or git"),
        (pathlib.Path, "symlink_to", "it makes a symbolic link"),
        (os, "mkfifo", "it makes a FIFO"),
    ):
        monkeypatch.setattr(owner, name, _skipping(why), raising=False)
