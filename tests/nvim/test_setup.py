"""Finding `house`, starting with the workspace, and the help."""

import os
import re
import shutil
import signal

import pytest

from house_lsp.gate.live import editors
from tests.support.workspace import CHECKOUT, HOUSE, Workspace, until

pytestmark = pytest.mark.editor

SERVERS = "luaeval('#vim.lsp.get_clients()')"


def test_a_missing_house_is_explained_once_and_in_checkhealth(open_nvim, path_without_house):
    nvim = open_nvim("tax.py", PATH=path_without_house)

    nvim.says("Install it with `pipx install PATH-OR-GIT-URL-OF-THE-CHECKOUT`")
    assert nvim.screen().count("not on PATH") == 1
    assert nvim.value("v:lua.require'house'.status()") == ""
    nvim.command("checkhealth house")
    nvim.shows("ERROR", "is not on PATH")  # with or without backticks, which Neovim conceals once it has parsed


def test_the_path_option_finds_house_and_checkhealth_says_so(open_nvim, path_without_house):
    nvim = open_nvim(options=f"{{ path = '{HOUSE}' }}", PATH=path_without_house)
    nvim.becomes("v:lua.require'house'.status()", "house")

    nvim.command("checkhealth house")

    nvim.shows("from the path option", "OK The server is running, version 0", "house doctor", "OK ledger:")


def test_a_house_in_the_workspaces_venv_runs_only_once_it_is_trusted(ws, open_nvim, path_without_house, tmp_path):
    ws.write(".venv/bin/house", f'#!/bin/sh\n: > {tmp_path}/ran\nexec {HOUSE} "$@"\n').chmod(0o755)
    nvim = open_nvim(PATH=path_without_house, ready="(v)iew")

    nvim.press("v")
    nvim.says("isn't trusted")
    assert not (tmp_path / "ran").exists()
    nvim.command("silent trust")
    nvim.command("House restart")

    nvim.becomes("v:lua.require'house'.status()", "house")
    assert (tmp_path / "ran").exists()


def test_a_wrong_option_is_named(open_nvim):
    nvim = open_nvim(options="{ inlin = false }", ready="there is no option `inlin`")

    nvim.press("Enter")
    assert nvim.value(SERVERS) == 0
    nvim.command("messages clear")
    nvim.becomes("execute('messages')", "")


def test_the_home_folder_is_no_workspace_but_each_project_opened_from_it_is(ws, open_nvim, private_home, tmp_path):
    other = Workspace(tmp_path / "other")
    other.write("house.toml", "")
    other.write("LICENCE", "one\n")
    nvim = open_nvim(cwd=private_home, ready="[No Name]")
    assert nvim.value(SERVERS) == 0

    nvim.command(f"edit {ws.root}/tax.py | edit {other.root}/LICENCE")
    ws.session().edit("tax.py", "0.2", "0.3")
    other.session().edit("LICENCE", "one", "two")
    nvim.shows("2 held", "+ two")
    nvim.answer("House approve")

    nvim.holds("two\n")
    assert nvim.value(SERVERS) == 1
    other.house.close()


def test_a_server_that_dies_leaves_no_marks_and_restarts_with_the_unsaved_buffers(ws, open_nvim):
    # Neovim's own words about a dead server would wait for Enter.
    nvim = open_nvim("tax.py", init="vim.notify = function() end")
    nvim.press("Go", "# mine", "Escape")
    ws.session().edit("tax.py", "0.2", "0.3")
    nvim.shows("+ RATE = 0.3", "# mine")

    (server,) = nvim.value("nvim_get_proc_children(getpid())")
    os.kill(server, signal.SIGKILL)
    nvim.says("The server stopped.")
    nvim.begins("RATE = 0.2", "")
    assert editors.unsaved_paths(ws.house) == set()
    nvim.command("House restart")

    nvim.shows("+ RATE = 0.3")
    until(lambda: editors.unsaved_paths(ws.house) == {"tax.py"})


def test_the_help_has_every_subcommand_map_and_highlight_and_its_tags_are_current(open_nvim, tmp_path):
    nvim = open_nvim()
    doc = CHECKOUT / "editors/nvim/doc"
    tags = {line.split("\t")[0] for line in (doc / "tags").read_text().splitlines()}

    subcommands = nvim.value("getcompletion('House ', 'cmdline')")
    assert {f":House-{name}" for name in subcommands} == {tag for tag in tags if tag.startswith(":House-")}
    assert all(nvim.value(f"maparg('<Plug>(house-{name})', 'n')") for name in subcommands)
    assert set(nvim.value("getcompletion('House', 'highlight')")) == {tag[3:] for tag in tags if tag.startswith("hl-")}
    assert {link for link in re.findall(r"\|(\S+)\|", (doc / "house.txt").read_text()) if "ouse" in link} <= tags
    shutil.copy(doc / "house.txt", tmp_path)
    nvim.command(f"helptags {tmp_path} | help house")
    nvim.becomes("[&buftype, expand('%:t')]", ["help", "house.txt"])
    assert (tmp_path / "tags").read_text() == (doc / "tags").read_text()
