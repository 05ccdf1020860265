import gc
import os
import subprocess

import pytest

from house_lsp.workspace.sandbox.overlay import why_unavailable
from tests.support.workspace import Workspace

# The longest tests start first, so that no worker is left with one while the others are idle.
FIRST = ("vscode", "cli", "faults", "agents", "helix", "nvim", "legs", "server")


def pytest_collection_modifyitems(items):
    def place(item):
        folder, group = item.path.parent.name, item.get_closest_marker("xdist_group")
        return FIRST.index(folder) if folder in FIRST else len(FIRST), not group, group.args if group else ()

    items.sort(key=place)
    gc.freeze()  # or each collection of garbage walks through all the tests


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a test often waits."""
    return (yield) + 1


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the state, the git configuration or the keys of whoever runs it."""
    home = tmp_path_factory.mktemp(f"home-{os.urandom(6).hex()}", numbered=False)  # numbering lists all the others
    for name in list(os.environ):
        shared = name.startswith(("OPENAI_", "ANTHROPIC_", "CLAUDE", "CODEX_", "GEMINI_", "GIT_", "XDG_", "HOUSE_"))
        if (shared and name != "HOUSE_TEST_ALL") or name in ("FORCE_COLOR", "NO_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))  # Windows' own
    monkeypatch.setenv("HOUSE_STATE_DIR", str(home / "state"))
    monkeypatch.setenv("HOUSE_RESIDENT", "off")  # or each test would leave a process behind
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (home / ".gitconfig").write_text(
        "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    return home


@pytest.fixture
def ws(tmp_path):
    """An empty workspace with its house open."""
    workspace = Workspace(tmp_path / "ws")
    yield workspace
    workspace.house.close()


@pytest.fixture(scope="session")
def require():
    """`require(found, what)` skips on a user's machine, and fails under `make test-all` and in CI."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("HOUSE_TEST_ALL") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture
def children():
    """`children(argv, **options)` starts a process that ends with the test."""
    started = []

    def start(argv, **options):
        started.append(subprocess.Popen(argv, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def start_run(ws, children):
    """`start_run(*steps)` starts a real `house run` in the background."""

    def start(*steps, request="tidy up", options=()):
        nowhere = subprocess.DEVNULL
        return children([*ws.run_argv(request, *steps), *options], stdin=nowhere, stdout=nowhere, stderr=nowhere)

    return start


@pytest.fixture
def sandbox(ws, require):
    require(not why_unavailable(ws.house.root, ws.house.state), "bubblewrap 0.11 or later, allowed to mount an overlay")
