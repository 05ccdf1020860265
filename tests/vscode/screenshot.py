"""Takes docs/images/vscode.png: the real VS Code, during a real run with a stand-in for the model."""

import os
from pathlib import Path

from playwright.sync_api import expect

from tests.support import scene
from tests.support.workspace import CHECKOUT
from tests.vscode.code_server import CodeServer, install
from tests.vscode.window import Window, browser_page

LOOK = {"workbench.colorTheme": "Default Dark Modern", "editor.fontSize": 14, "breadcrumbs.enabled": False}


def main():
    with scene.shop() as ws:
        server = CodeServer(Path.home() / "code")
        server.configure(LOOK)
        with server.serving(install(Path.home()), os.environ["PATH"]), browser_page(1180, 680, scale=1.5) as page:
            code = Window(page, server, ws.root)
            code.ready()
            code.side_view()
            with scene.run(ws):
                expect(code.status).to_contain_text("1 held")
                code.clear_notices()
                code.status.click()
                expect(code.boxes).to_contain_text("quantize")
                page.mouse.move(900, 600)
                page.wait_for_timeout(3000)  # nothing tells when the colours and the lenses have settled
                page.screenshot(path=CHECKOUT / "docs/images/vscode.png")


if __name__ == "__main__":
    main()
