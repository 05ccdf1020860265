"""Takes docs/images/vscode-check.png: the real editor, as a stand-in for the model is sent back by a real pytest."""

import os
import sys
from pathlib import Path
from subprocess import DEVNULL
from threading import Event

from playwright.sync_api import expect

from tests.support import scene
from tests.support.stand_in import StandIn
from tests.support.workspace import HOUSE, call
from tests.vscode.code_server import CodeServer, install
from tests.vscode.screenshot import LOOK, take
from tests.vscode.window import Window, browser_page

TAX = "def with_tax(amount):\n    return amount * 119 / 100\n"
TESTS = """\
from shop.tax import with_tax


def test_whole_amounts():
    assert with_tax(100) == 119


def test_small_amounts():
    assert with_tax(1) == 1.19
"""


def edit(find, replace):
    return call("edit", path="shop/tax.py", pairs=[{"find": find, "replace": replace}])


def main():
    pictured = Event()

    def mend(_):
        pictured.wait()
        return edit("/ 100)", "/ 100, 2)")

    steps = [edit("amount * 119 / 100", "round(amount * 119 / 100)"), "All done.", mend, "It now rounds to cents."]
    with scene.shop() as ws, StandIn(steps) as model:
        ws.write("shop/tax.py", TAX)
        ws.write("tests/test_tax.py", TESTS)
        ws.cli("init", "--check", f"{sys.executable} -m pytest -q").check_returncode()
        server = CodeServer(Path.home() / "code")
        server.configure(LOOK)
        with server.serving(install(Path.home()), os.environ["PATH"]), browser_page(1180, 680, scale=1.5) as page:
            code = Window(page, server, ws.root)
            code.ready()
            code.open("tests/test_tax.py")
            code.side_view()
            argv = [HOUSE, "--root", ws.root, "run", "Round the amounts in tax.py", *model.options]
            with scene.running(argv, stdout=DEVNULL, stderr=DEVNULL):
                expect(code.status).to_contain_text("leg 2")
                code.command("Go to Next Problem (Error, Warning, Info)")
                code.notice("The house sent the agent back")
                take(page, "vscode-check.png")
                pictured.set()
                expect(code.status).to_contain_text("checks passed")


if __name__ == "__main__":
    main()
