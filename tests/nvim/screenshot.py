"""Takes docs/images/neovim.png: the real Neovim in xterm, during a real run with a stand-in for the model."""

import os
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from tests.nvim.neovim import CURRENT, install
from tests.support import scene
from tests.support.workspace import CHECKOUT, until

LOOK = """
vim.o.termguicolors, vim.o.number, vim.o.signcolumn, vim.o.laststatus = true, true, "yes", 3
vim.cmd.colorscheme("catppuccin")
"""
XTERM = ["xterm", "-fa", "JetBrains Mono", "-fs", "15", "-geometry", "112x35+0+0", "-b", "14", "-bg", "#1e1e2e"]


def main(stack):
    ws = stack.enter_context(scene.shop())
    home = Path.home()
    install(more=LOOK)

    def start(argv, **options):
        return stack.enter_context(scene.running(argv, cwd=ws.root, **options))

    def remote(*arguments):
        argv = [CURRENT, "--headless", "--server", home / "nvim", *arguments]
        return subprocess.run(argv, capture_output=True, text=True).stdout

    def status_has(words):
        return until(lambda: words in remote("--remote-expr", "v:lua.require'house'.status()"))

    screen = start(["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24"], stdout=subprocess.PIPE, text=True)
    os.environ["DISPLAY"] = f":{screen.stdout.readline().strip()}"
    start([*XTERM, "-e", CURRENT, "-n", "--listen", home / "nvim", "shop/tax.py"])
    status_has("house")
    stack.enter_context(scene.run(ws))
    status_has("1 held")
    remote("--remote-send", ":House log<CR>")
    until(lambda: remote("--remote-expr", "&filetype") == "houselog")
    remote("--remote-send", ":resize 10<CR>Gzb]h")
    time.sleep(1)  # nothing tells when xterm has painted
    window = remote("--remote-expr", "$WINDOWID")
    subprocess.run(["import", "-window", window, "-strip", CHECKOUT / "docs/images/neovim.png"], check=True)


if __name__ == "__main__":
    with ExitStack() as exits:
        main(exits)
