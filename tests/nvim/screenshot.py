"""Takes the Neovim pictures of docs/images: the real Neovim in xterm, with a stand-in for the model.

Its arguments, for looking at other themes: a colour scheme, `light` or `dark`, and the folder for the pictures.
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from tests.nvim.neovim import CURRENT, install
from tests.support import scene
from tests.support.workspace import CHECKOUT, call, until

LOOK = """
vim.o.termguicolors, vim.o.number, vim.o.signcolumn, vim.o.laststatus = true, true, "yes", 3
vim.o.background, vim.o.showtabline = "%s", 0
vim.cmd.colorscheme("%s")
"""
XTERM = ["xterm", "-fa", "JetBrains Mono", "-fs", "14", "-geometry", "124x33+0+0", "-b", "12"]
BORDERS = {"dark": "#1e1e2e", "light": "#e0e2ea"}

TESTS = """\
from decimal import Decimal

from shop.tax import with_tax


def test_germany():
    assert with_tax(Decimal(100), "DE") == 119
"""
SMALL_AMOUNTS = '\n\ndef test_small_amounts():\n    assert with_tax(Decimal("0.5"), "DE") == Decimal("0.595")\n'


def edit(path, find, replace):
    return call("edit", path=path, pairs=[{"find": find, "replace": replace}])


DISCOUNTS = [
    call(
        "make", path="shop/discount.py", content='CODES = {"SPRING": 0.1}\n\n\ndef off(code):\n    return CODES[code]\n'
    ),
    edit(
        "shop/cart.py", "(prices):\n    return sum(prices)", "(prices, code):\n    return sum(prices) * (1 - off(code))"
    ),
    edit("shop/cart.py", "def checkout", "from shop.discount import off\n\n\ndef checkout"),
]
ROUNDING = [
    edit("shop/tax.py", 'Decimal("0.20")}', 'Decimal("0.20"), "NL": Decimal("0.21")}'),
    edit(
        "shop/tax.py",
        "    return amount * (1 + rate_for(country))",
        "    return round(amount * (1 + rate_for(country)), 2)",
    ),
    edit("tests/test_tax.py", SMALL_AMOUNTS, ""),
]


class Studio:
    """The shop, and a Neovim on it whose picture can be taken. All ends with `stack`."""

    def __init__(self, stack, theme="catppuccin", background="dark", folder=CHECKOUT / "docs/images"):
        self._stack, self._background, self._folder = stack, background, folder
        self.ws = stack.enter_context(scene.shop())
        self._socket = Path.home() / "nvim"
        install(more=LOOK % (background, theme))

    def start(self, argv, **options):
        return self._stack.enter_context(scene.running(argv, cwd=self.ws.root, **options))

    def open(self, path):
        argv = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24"]
        os.environ["DISPLAY"] = f":{self.start(argv, stdout=subprocess.PIPE, text=True).stdout.readline().strip()}"
        self.start([*XTERM, "-bg", BORDERS[self._background], "-e", CURRENT, "-n", "--listen", self._socket, path])
        self.status_has("to review")

    def status_has(self, words):
        until(lambda: words in self._remote("--remote-expr", "v:lua.require'house'.status()"))

    def take(self, name, keys):
        self._remote("--remote-send", keys)
        time.sleep(3)  # nothing tells when xterm has painted
        window = self._remote("--remote-expr", "$WINDOWID")
        subprocess.run(["import", "-window", window, "-strip", Path(self._folder, name)], check=True)

    def _remote(self, *arguments):
        argv = [CURRENT, "--headless", "--server", self._socket, *arguments]
        return subprocess.run(argv, capture_output=True, text=True).stdout


def review(studio):
    ws = studio.ws
    ws.write("tests/test_tax.py", TESTS + SMALL_AMOUNTS)
    first = ws.json("run", "Add discount codes to cart.py", "--script", ws.script(*DISCOUNTS, "Done."))
    request = "Add the Dutch rate to tax.py, round to cents, and fix test_tax.py"
    ws.cli("run", request, "--session", first["session"], "--script", ws.script(*ROUNDING, "Done."))
    ws.cli("comment", "shop/tax.py:13", "Use quantize, and round half up")
    studio.open("shop/tax.py")
    studio.take("neovim.png", ":House review<CR>:resize 8<CR><C-W>p13G^:echo<CR>")

    studio.take("neovim-diff.png", ":cclose<CR>:House diff prompt<CR>")

    held = edit("shop/tax.py", "RATES.get(country, Decimal(0))", "RATES[country.upper()]")
    argv = ws.run_argv("Accept country codes in any case", held, "Done.")
    studio.start(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    studio.status_has("1 held")
    studio.take("neovim-question.png", "q]h")


def history(studio):
    scene.history(studio.ws)
    studio.open("shop/tax.py")
    studio.take("neovim-history.png", ":House blame<CR>:House prompts<CR>4j<C-W>p14G^:echo<CR>")


if __name__ == "__main__":
    for pictures in review, history:
        with ExitStack() as exits:
            pictures(Studio(exits, *sys.argv[1:]))
