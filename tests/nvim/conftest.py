import shutil
import tempfile

import pytest

from tests.nvim.neovim import CURRENT, Neovim, install
from tests.support.project import TAX


@pytest.fixture
def open_nvim(ws, require):
    """`open_nvim(*files)` starts Neovim in the workspace. The test fails if Neovim shows an error."""
    require(shutil.which("tmux"), "tmux")
    ws.write("tax.py", TAX)
    ws.commit()
    started = []
    # A socket's path must be short, and pytest's own folders aren't.
    with tempfile.TemporaryDirectory() as sockets:

        def start(
            *arguments, options="{}", init="", loading=None, program=CURRENT, cwd=ws.root, ready=" house", **more
        ):
            require(program.exists(), "Neovim, from `make tools`")
            install(options, init, loading)
            started.append(Neovim(program, cwd, sockets, arguments, **more))
            started[0].shows(ready)
            return started[0]

        yield start
        for nvim in started:
            try:
                messages = nvim.value("execute('messages')")
                assert not any(sign in messages for sign in ("stack traceback", "Error", "E5108")), messages
            finally:
                nvim.close()


@pytest.fixture
def path_without_house(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    return str(tmp_path / "bin")
