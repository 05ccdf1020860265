"""Loading VS Code costs more than most tests do, so a window is handed on to the next test of the same `xdist_group`.

That test finds the folder emptied, no tab open, and a new server with its own HOME and state.
"""

import os
import re
import shlex
import shutil
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import pytest

from house_lsp.gate.live import editors
from tests.support.project import TAX
from tests.support.workspace import HOUSE, Workspace, until
from tests.vscode.code_server import PREFIX, VSIX, CodeServer, install

# `make test` installs no Playwright, and leaves these tests out anyway.
collect_ignore_glob = [] if find_spec("playwright") or os.environ.get("HOUSE_TEST_ALL") else ["test_*.py"]

HANDS_ON = pytest.StashKey[bool]()


class Seat:
    """A folder, and the window that is open on it."""

    def __init__(self, folder):
        self.folder, self.window, self.stack = folder, None, ExitStack()
        self.server, self.read = CodeServer(folder / "code"), 0


def _own_house(folder):
    """The window's environment is that of its first test. This `house` has that of the present one."""
    own = [f"{name}={value}" for name, value in os.environ.items() if name.startswith(("HOME", "HOUSE_"))]
    program = folder / "house"
    program.write_text(f'#!/bin/sh\nexec env {shlex.join([*own, HOUSE])} "$@"\n')
    program.chmod(0o755)
    return program


def _emptied(folder):
    """The server may still be clearing away what its last write left."""
    for entry in folder.iterdir():
        shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink(missing_ok=True)
    return not any(folder.iterdir())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    if call.when == "call":
        item.stash[HANDS_ON] = call.excinfo is None
    return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item, nextitem):
    group = item.get_closest_marker("xdist_group")
    if not (group and nextitem and group == nextitem.get_closest_marker("xdist_group")):
        item.stash[HANDS_ON] = False


@pytest.fixture(scope="session")
def extensions(tmp_path_factory, require):
    require(PREFIX.exists() and VSIX.exists(), "code-server and the packaged extension, from `make tools`")
    return install(tmp_path_factory.mktemp("vscode"))


@pytest.fixture(scope="session")
def handed_on():
    seats = []
    yield seats
    for seat in seats:
        seat.stack.close()


@pytest.fixture
def seat(request, handed_on, tmp_path_factory):
    seat = handed_on.pop() if handed_on else Seat(tmp_path_factory.mktemp("seat"))
    yield seat
    with ExitStack() as closing:
        closing.push(seat.stack)
        if seat.window and request.node.stash.get(HANDS_ON, False):
            seat.window.close_all()
            until(lambda: _emptied(seat.folder / "ws"))
            closing.pop_all()
            handed_on.append(seat)


@pytest.fixture
def ws(seat):
    workspace = Workspace(seat.folder / "ws")
    yield workspace
    workspace.house.close()


@pytest.fixture
def open_code(ws, seat, tmp_path, extensions, require):
    """`open_code()` opens the workspace in VS Code, and waits for its server. The test fails if the extension throws.

    A `target`, a `path` or `trusting` needs a window of its own, so such a test has no group.
    """
    from tests.vscode.window import Window, browser_page, chromium

    require(chromium(), "Chromium")
    ws.write("tax.py", TAX)
    ws.commit()

    def load(target=ws.root, path=f"{Path(HOUSE).parent}{os.pathsep}{os.defpath}", trusting=True):
        seat.stack.close()
        seat.stack.enter_context(seat.server.serving(extensions, path, trusting))
        seat.window = Window(seat.stack.enter_context(browser_page()), seat.server, target)

    def start(settings=None, **how):
        seat.server.configure(({} if how else {"house.path": str(_own_house(tmp_path))}) | (settings or {}))
        if how or not seat.window:
            load(**how)
        if not how:
            # A new `house.path` restarts the server, so one that serves this test's house has this test's settings.
            until(lambda: editors.editor_in_use(ws.house), 120)
            seat.window.ready()
            seat.window.start_afresh()
        return seat.window

    yield start
    if seat.window:
        seat.window.page.screenshot(path=tmp_path / "last.png")  # for whoever looks into a failure
    logs = "".join(log.read_text() for log in sorted(seat.server.data.glob("logs/*/exthost*/remoteexthost.log")))
    news, seat.read = logs[seat.read :], len(logs)
    assert "house-lsp.house-lsp-" not in news, news  # the extension's folder, as a stack trace names it
    assert not re.search(r"not found, wanted to execute house(\.|-lsp\.\w+Hunk)", news), "a lens on screen was dead"
