"""Takes the VS Code pictures in docs/images: the real editor, during a real run with a stand-in for the model.

With a folder as its argument, it takes only those of the history, in both themes, and puts them there.
"""

import os
import re
import sys
from pathlib import Path
from subprocess import DEVNULL

from playwright.sync_api import expect

from tests.support import scene
from tests.support.workspace import CHECKOUT, call
from tests.vscode.code_server import CodeServer, install
from tests.vscode.window import Window, browser_page

IMAGES = CHECKOUT / "docs/images"
LOOK = {"workbench.colorTheme": "Default Dark Modern", "editor.fontSize": 14, "breadcrumbs.enabled": False}
CART = """\
from shop.tax import with_tax

FREE_SHIPPING_FROM = 50


def checkout(prices, country):
    total = sum(prices)
    print("checkout", total)
    if total < FREE_SHIPPING_FROM:
        total += 5
    return with_tax(total, country)
"""
PAIRS = [
    {"find": "from shop.tax", "replace": "from shop.codes import discounted\nfrom shop.tax"},
    {"find": "FROM = 50", "replace": "FROM = 40"},
    {"find": "(prices, country):", "replace": "(prices, country, code=None):"},
    {"find": "= sum(prices)", "replace": "= discounted(sum(prices), code)"},
    {"find": "        total += 5\n", "replace": "        total += 5\n    total = max(total, 0)\n"},
]
CODES = (
    'CODES = {"SPRING": 10}\n\n\ndef discounted(total, code):\n    return total * (100 - CODES.get(code, 0)) / 100\n'
)
STEPS = [
    call("make", path="shop/codes.py", content=CODES),
    call("edit", path="shop/cart.py", pairs=PAIRS),
    call("make", path="tests/test_codes.py", content="from shop.codes import CODES\n\nassert CODES\n"),
    call("edit", path="shop/tax.py", pairs=[scene.EDIT]),
    "Done.",
]


def main():
    with scene.shop() as ws:
        ws.write("shop/cart.py", CART)
        server = CodeServer(Path.home() / "code")
        server.configure(LOOK)
        argv = ws.run_argv("Add discount codes to cart.py", *STEPS)
        with (
            server.serving(install(Path.home()), os.environ["PATH"]),
            browser_page(1180, 680, scale=1.5) as page,
            scene.running(argv, stdout=DEVNULL, stderr=DEVNULL),
        ):
            code = Window(page, server, ws.root)
            expect(code.status).to_contain_text("1 held")
            code.side_view()
            code.row(re.compile("^cart.py"), "Review").click()
            expect(code.lenses("Keep")).to_have_count(4)
            take(page, "vscode.png")

            code.command("Preferences: Toggle between Light/Dark Themes")
            code.status.click()
            expect(code.boxes).to_contain_text("quantize")
            expect(code.lens("Deny")).to_be_visible()
            take(page, "vscode-question.png")


def history(folder=IMAGES):
    """With a `folder`, it has both pictures in both themes."""
    with scene.shop() as ws:
        scene.history(ws)
        server = CodeServer(Path.home() / "code")
        server.configure(LOOK)
        with server.serving(install(Path.home()), os.environ["PATH"]), browser_page(1180, 560, scale=1.5) as page:
            code = Window(page, server, ws.root)
            code.ready()
            code.open("shop/tax.py")
            code.command("View: Close Primary Side Bar")
            for blame, prompts in ("vscode-blame.png", "dark-prompts.png"), ("light-blame.png", "vscode-prompts.png"):
                code.line("quantize").click()
                code.hover()
                take(page, blame, folder)
                code.press("Escape", "Control+Alt+p")
                code.quick.get_by_text("Dutch").wait_for()
                code.press("ArrowDown", "ArrowDown")
                take(page, prompts, folder)
                code.press("Escape")
                code.command("Preferences: Toggle between Light/Dark Themes")


def take(page, name, folder=IMAGES):
    if folder == IMAGES and not name.startswith("vscode"):
        return
    page.mouse.move(900, 520)
    page.wait_for_timeout(5000)  # nothing tells when the colours and the lenses have settled
    page.screenshot(path=Path(folder, name))


if __name__ == "__main__":
    if not sys.argv[1:]:
        main()
    history(*sys.argv[1:])
