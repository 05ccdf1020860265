"""Takes docs/images/neovim.png: the real Neovim in xterm, during a real run with a stand-in for the model."""

import os
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.nvim.neovim import CURRENT, install, run_argv
from tests.support.workspace import CHECKOUT, HOUSE, Workspace, call, until

TAX = '''\
"""Sales tax, by country."""

from decimal import Decimal

RATES = {"DE": Decimal("0.19"), "FR": Decimal("0.20")}


def rate_for(country: str) -> Decimal:
    return RATES.get(country, Decimal(0))


def with_tax(amount: Decimal, country: str) -> Decimal:
    return amount * (1 + rate_for(country))


def tax_line(amount: Decimal, country: str) -> str:
    return f"Tax: {amount * rate_for(country):.2f}"
'''
EDIT = {
    "find": "    return amount * (1 + rate_for(country))",
    "replace": '    total = amount * (1 + rate_for(country))\n    return total.quantize(Decimal("0.01"))',
}
LOOK = """
vim.o.termguicolors, vim.o.number, vim.o.signcolumn, vim.o.laststatus = true, true, "yes", 3
vim.cmd.colorscheme("catppuccin")
"""
XTERM = ["xterm", "-fa", "JetBrains Mono", "-fs", "15", "-geometry", "112x35+0+0", "-b", "14", "-bg", "#1e1e2e"]


def steps():
    reading = [call("read", path="shop/tax.py"), call("read", path="shop/cart.py"), call("list", path="shop")]
    codes = [call("make", path=f"shop/codes/{number}.toml", content=f"percent = {number}\n") for number in range(9)]
    pairs = [{"find": "sum(prices)", "replace": "discounted(sum(prices))"}]
    edits = [call("edit", path="shop/cart.py", pairs=pairs), call("edit", path="shop/tax.py", pairs=[EDIT])]
    return [*reading, *codes, *edits, "Done."]


def main(stack):
    home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    path = f"{Path(HOUSE).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.clear()
    os.environ.update(HOME=str(home), HOUSE_STATE_DIR=str(home / "state"), PATH=path, LANG="C.UTF-8")
    ws = Workspace(home / "shop")
    ws.write("shop/tax.py", TAX)
    ws.write("shop/cart.py", "def checkout(prices):\n    return sum(prices)\n")
    install(more=LOOK)

    def start(argv, **options):
        process = stack.enter_context(subprocess.Popen(argv, cwd=ws.root, stdin=subprocess.DEVNULL, **options))
        stack.callback(process.terminate)
        return process

    def remote(*arguments):
        argv = [CURRENT, "--headless", "--server", home / "nvim", *arguments]
        return subprocess.run(argv, capture_output=True, text=True).stdout

    def status_has(words):
        return until(lambda: words in remote("--remote-expr", "v:lua.require'house'.status()"))

    screen = start(["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24"], stdout=subprocess.PIPE, text=True)
    os.environ["DISPLAY"] = f":{screen.stdout.readline().strip()}"
    start([*XTERM, "-e", CURRENT, "-n", "--listen", home / "nvim", "shop/tax.py"])
    status_has("house")
    start(
        run_argv(ws, "Add discount codes to checkout in cart.py", *steps()),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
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
