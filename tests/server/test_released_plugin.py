"""The Neovim plugin of the first release, taken from git's history, with today's server."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.nvim.neovim import CURRENT, Neovim
from tests.support.project import TAX, TWO_HUNKS
from tests.support.workspace import CHECKOUT, call

pytestmark = pytest.mark.editor

RELEASE = "dca7261"


@pytest.fixture
def nvim(ws, require, tmp_path):
    require(CURRENT.exists() and shutil.which("tmux"), "tmux, and Neovim from `make tools`")
    archive = subprocess.run(["git", "archive", RELEASE, "editors/nvim"], cwd=CHECKOUT, capture_output=True)
    require(archive.returncode == 0, f"a checkout whose history has the commit {RELEASE}")
    subprocess.run(["tar", "-x", "-C", tmp_path], input=archive.stdout, check=True)
    (init := Path.home() / ".config/nvim/init.lua").parent.mkdir(parents=True)
    init.write_text(
        f"vim.opt.runtimepath:prepend('{tmp_path}/editors/nvim')\nrequire('house').setup()\n"
        "vim.o.statusline = '%f %{v:lua.require(\"house\").statusline()}'\n"
    )
    ws.write("tax.py", TAX)
    ws.commit()
    with tempfile.TemporaryDirectory() as sockets:
        editor = Neovim(CURRENT, ws.root, sockets, ["tax.py"])
        try:
            editor.shows(" house")
            yield editor
        finally:
            editor.close()


def test_the_released_plugin_shows_a_question_approves_a_hunk_and_undoes_an_unasked_change(ws, nvim, start_run):
    run = start_run(TWO_HUNKS, call("make", path="made.py", content="x = 1\n"), "Done.")
    nvim.shows("house: leg 1 · 1/60 · 1 held")
    nvim.begins("- RATE = 0.2", "+ RATE = 0.25")

    nvim.command("House diff")
    nvim.shows("tax.py: modified", "a approve")
    nvim.press("G", "s")
    nvim.holds(TAX.replace("{amount} EUR", "{amount:.2f} EUR"))
    assert run.wait(60) == 0

    nvim.command("edit made.py")
    nvim.becomes("luaeval('vim.tbl_map(function(one) return one.code end, vim.diagnostic.get(0))')", ["allowed"])
    nvim.command("House undo")
    nvim.until(lambda: not (ws.root / "made.py").exists(), "the undo")
    assert "Error" not in nvim.value("execute('messages')")
