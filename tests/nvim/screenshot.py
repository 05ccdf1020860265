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


def main(stack, theme="catppuccin", background="dark", folder=CHECKOUT / "docs/images"):
    ws = stack.enter_context(scene.shop())
    ws.write("tests/test_tax.py", TESTS + SMALL_AMOUNTS)
    socket = Path.home() / "nvim"
    install(more=LOOK % (background, theme))

    def start(argv, **options):
        return stack.enter_context(scene.running(argv, cwd=ws.root, **options))

    def remote(*arguments):
        argv = [CURRENT, "--headless", "--server", socket, *arguments]
        return subprocess.run(argv, capture_output=True, text=True).stdout

    def status_has(words):
        return until(lambda: words in remote("--remote-expr", "v:lua.require'house'.status()"))

    def take(name, keys):
        remote("--remote-send", keys)
        time.sleep(3)  # nothing tells when xterm has painted
        window = remote("--remote-expr", "$WINDOWID")
        subprocess.run(["import", "-window", window, "-strip", Path(folder, name)], check=True)

    first = ws.json("run", "Add discount codes to cart.py", "--script", ws.script(*DISCOUNTS, "Done."))
    request = "Add the Dutch rate to tax.py, round to cents, and fix test_tax.py"
    ws.cli("run", request, "--session", first["session"], "--script", ws.script(*ROUNDING, "Done."))
    ws.cli("comment", "shop/tax.py:13", "Use quantize, and round half up")

    screen = start(["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24"], stdout=subprocess.PIPE, text=True)
    os.environ["DISPLAY"] = f":{screen.stdout.readline().strip()}"
    start([*XTERM, "-bg", BORDERS[background], "-e", CURRENT, "-n", "--listen", socket, "shop/tax.py"])
    status_has("to review")
    take("neovim.png", ":House review<CR>:resize 8<CR><C-W>p13G^:echo<CR>")

    take("neovim-diff.png", ":cclose<CR>:House diff prompt<CR>")

    held = edit("shop/tax.py", "RATES.get(country, Decimal(0))", "RATES[country.upper()]")
    start(
        ws.run_argv("Accept country codes in any case", held, "Done."),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    status_has("1 held")
    take("neovim-question.png", "q]h")


if __name__ == "__main__":
    with ExitStack() as exits:
        main(exits, *sys.argv[1:])
