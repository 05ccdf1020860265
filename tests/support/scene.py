"""The small shop, and the run in it, that the screenshots show."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.workspace import HOUSE, Workspace, call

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


@contextmanager
def shop():
    """A workspace in a fresh HOME, with nothing left of the caller's environment but PATH."""
    with tempfile.TemporaryDirectory() as home:
        path = f"{Path(HOUSE).parent}{os.pathsep}{os.environ['PATH']}"
        os.environ.clear()
        os.environ.update(HOME=home, HOUSE_STATE_DIR=f"{home}/state", HOUSE_RESIDENT="off", PATH=path, LANG="C.UTF-8")
        ws = Workspace(Path(home, "shop"))
        ws.write("shop/tax.py", TAX)
        ws.write("shop/cart.py", "def checkout(prices):\n    return sum(prices)\n")
        yield ws


@contextmanager
def running(argv, **options):
    with subprocess.Popen(argv, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def history(ws):
    """Four prompts in two sessions. The first is committed, the second is kept, and the last waits for review."""

    def edit(path, find, replace):
        return call("edit", path=f"shop/{path}", pairs=[{"find": find, "replace": replace}])

    def prompt(request, *steps, session=None):
        resuming = ["--session", session] if session else []
        return ws.json("run", request, *resuming, "--script", ws.script(*steps, "Done."))["session"]

    ws.sh("git init -qb main && git config user.name test && git config user.email test@example.com")
    ws.commit()
    first = prompt("Add the Dutch rate to tax.py", edit("tax.py", '"0.20")}', '"0.20"), "NL": Decimal("0.21")}'))
    ws.commit()
    prompt("Round to cents in tax.py. The invoice was off by a fraction", edit("tax.py", **EDIT), session=first)
    ws.cli("keep", "--all")
    prompt("Why is there no rate for Austria?", session=first)
    codes = call("make", path="shop/discount.py", content='CODES = {"SPRING": 10}\n')
    prompt("Add discount codes to cart.py", codes, edit("cart.py", "(prices):", "(prices, code):"))


def run(ws):
    """A run that comes to wait, in its second leg, on an edit to shop/tax.py."""
    reading = [call("read", path="shop/tax.py"), call("read", path="shop/cart.py"), call("list", path="shop")]
    codes = [call("make", path=f"shop/codes/{number}.toml", content=f"percent = {number}\n") for number in range(9)]
    pairs = [{"find": "sum(prices)", "replace": "discounted(sum(prices))"}]
    edits = [call("edit", path="shop/cart.py", pairs=pairs), call("edit", path="shop/tax.py", pairs=[EDIT])]
    argv = ws.run_argv("Add discount codes to checkout in cart.py", *reading, *codes, *edits, "Done.")
    return running(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
