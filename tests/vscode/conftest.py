import os
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.project import TAX
from tests.support.workspace import HOUSE
from tests.vscode.code_server import PREFIX, VSIX, CodeServer, install

# `make test` installs no Playwright, and leaves these tests out anyway.
collect_ignore_glob = [] if find_spec("playwright") or os.environ.get("HOUSE_TEST_ALL") else ["test_*.py"]


@pytest.fixture(scope="session")
def extensions(tmp_path_factory, require):
    require(PREFIX.exists() and VSIX.exists(), "code-server and the packaged extension, from `make tools`")
    return install(tmp_path_factory.mktemp("vscode"))


@pytest.fixture
def open_code(ws, tmp_path, extensions, require):
    """`open_code()` opens the workspace in VS Code. The test fails if the extension throws."""
    from tests.vscode.window import Window, browser_page, chromium

    require(chromium(), "Chromium")
    ws.write("tax.py", TAX)
    ws.commit()
    server = CodeServer(tmp_path / "code")
    with ExitStack() as stack:

        def start(target=ws.root, settings=None, path=f"{Path(HOUSE).parent}{os.pathsep}{os.defpath}", trusting=True):
            server.configure(settings or {})
            page = stack.enter_context(browser_page())
            stack.enter_context(server.serving(extensions, path, trusting))
            stack.callback(page.screenshot, path=tmp_path / "last.png")  # for whoever looks into a failure
            return Window(page, server, target)

        yield start
    logs = "".join(log.read_text() for log in server.data.glob("logs/*/exthost*/remoteexthost.log"))
    assert "house-lsp.house-lsp-" not in logs, logs  # the extension's folder, as a stack trace names it
