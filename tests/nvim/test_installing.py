"""Installing the plugin from the repository's git URL."""

import shutil
from pathlib import Path

import pytest

from tests.nvim.neovim import OLDEST, documented
from tests.support.workspace import CHECKOUT, HOUSE, Workspace

pytestmark = pytest.mark.editor

# What lazy.nvim does with a spec that has `opts`: no packages, the clone's root on 'runtimepath', its plugin/ files,
# then setup() of the one module that it finds there.
AS_LAZY_DOES = """
vim.loader.enable()
vim.o.loadplugins, vim.o.packpath = false, vim.env.VIMRUNTIME
local spec, clone = %s, vim.fn.stdpath("data") .. "/lazy/house-lsp"
vim.fn.system({ "git", "clone", "--filter=blob:none", spec.url, clone })
vim.opt.runtimepath:append(clone)
vim.iter(vim.fn.glob(clone .. "/plugin/*", false, true)):each(vim.cmd.source)
local modules = vim.loader.find("*", { all = true, rtp = false, paths = { clone } })
assert(#modules == 1 and modules[1].modname == spec.main)
require(spec.main).setup(spec.opts)
"""


@pytest.fixture
def git_url(tmp_path):
    """A repository with this checkout's plugin, as it is now."""
    repository = Workspace(tmp_path / "house-lsp")
    for folder in ("editors/nvim", "lua", "plugin"):
        shutil.copytree(CHECKOUT / folder, repository.root / folder)
    repository.commit()
    repository.house.close()
    return repository.root.as_uri()


def assert_whole(nvim, found_in):
    nvim.becomes("v:lua.require'house'.status()", "house")
    nvim.command("help :House-approve")
    nvim.becomes("[&buftype, expand('%:t')]", ["help", "house.txt"])
    assert Path(nvim.value("expand('%:p')")).is_relative_to(Path.home())
    nvim.command("new | set filetype=houselog")
    nvim.becomes("[get(b:, 'current_syntax', ''), &linebreak]", ["houselog", 1])
    nvim.command("checkhealth house")
    nvim.shows(f"from {found_in}", "OK The server is running")


def test_vim_pack_installs_it_with_its_help_and_health_check(open_nvim, git_url):
    nvim = open_nvim(loading=documented("lua", "vim.pack").replace("GIT-URL", git_url), ready="will be installed")

    nvim.press("y")

    nvim.until(lambda: nvim.press("Escape") or " house " in nvim.screen())  # past a hit-enter prompt, if there is one
    assert_whole(nvim, "PATH")


def test_it_loads_as_lazy_nvim_loads_it_and_finds_the_house_that_pipx_installed(
    open_nvim, git_url, path_without_house, private_home
):
    (private_home / ".local/bin").mkdir(parents=True)
    (private_home / ".local/bin/house").symlink_to(HOUSE)
    spec = documented("lua", "lazy = false").replace("GIT-URL", git_url).strip()

    nvim = open_nvim(loading=AS_LAZY_DOES % spec, program=OLDEST, PATH=path_without_house)

    assert_whole(nvim, "~/.local/bin")
