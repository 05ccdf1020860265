import gc
import os
import subprocess
import sys

import pytest

from house_lsp.workspace.sandbox.overlay import why_unavailable
from tests.resident.processes import end_all_with_state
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
        shared |= name in ("COPILOT_CLI", "OPENCODE", "CURSOR_AGENT")
        if (shared and name != "HOUSE_TEST_ALL") or name in ("FORCE_COLOR", "NO_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))  # Windows' own
    monkeypatch.setenv("HOUSE_STATE_DIR", str(home / "state"))
    monkeypatch.setenv("HOUSE_RESIDENT", "off")  # until `resident_setting` turns it on
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (home / ".gitconfig").write_text(
        "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
        "[maintenance]\nauto = false\n"  # or every commit starts one more process
    )
    return home


@pytest.fixture
def resident(request):
    """Whether the test has the resident process: "on", as users do, if it drives `house hook` or a real agent.

    A test that calls the gate in its own process would only pay for one. To choose, or to run both ways,
    use `pytest.mark.parametrize("resident", ["on", "off"])`.
    """
    return "off" if {"hooks", "real"}.isdisjoint(request.fixturenames) else "on"


@pytest.fixture(autouse=True)
def resident_setting(resident, private_home, monkeypatch, request):
    """Apply `resident`, and leave no process behind."""
    if resident == "off" or sys.platform != "linux":
        yield
        return
    monkeypatch.setenv("HOUSE_RESIDENT", "on")
    monkeypatch.chdir(request.getfixturevalue("ws").root)  # a hook finds the resident from its own folder
    yield
    end_all_with_state(private_home / "state")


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
