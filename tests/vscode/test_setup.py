"""When the server starts, finding `house`, and a workspace of two folders.

This window can't be shared with other tests, so it is several scenes in one.
"""

import json
import os
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.workspace import HOUSE, Workspace, until
from tests.vscode.code_server import command_line

pytestmark = pytest.mark.editor


def test_the_server_starts_once_it_is_trusted_and_found_and_serves_each_folder(ws, tmp_path, open_code, private_home):
    other = Workspace(tmp_path / "other")
    both = tmp_path / "both.code-workspace"
    both.write_text(json.dumps({"folders": [{"path": str(ws.root)}, {"path": str(other.root)}]}))
    with closing(other.house):
        code = open_code(target=both, path=os.defpath, trusting=False)

        nothing_starts_until_the_workspace_is_trusted(ws, code)
        a_missing_house_is_explained_and_then_found_in_the_venv(ws, code)
        a_server_that_crashed_is_started_again(ws, code)
        house_is_found_where_pipx_puts_it(ws, code, private_home)
        each_folder_has_its_own_questions(ws, code, other)


def nothing_starts_until_the_workspace_is_trusted(ws, code):
    restricted = code.page.locator('[id="status.workspaceTrust"]')
    expect(restricted).to_be_visible()
    code.open(ws.root / "tax.py")
    assert (code.status.count(), code.server.language_servers()) == (0, [])

    code.click(restricted)
    dialog = code.page.locator(".workspace-trust-editor")
    code.click(dialog.get_by_role("button", name="Trust").first)
    expect(restricted).to_be_hidden()
    code.click(code.page.locator(".monaco-modal-editor-block .codicon-close:visible").first)
    expect(dialog).to_be_hidden()


def a_missing_house_is_explained_and_then_found_in_the_venv(ws, code):
    code.says("house: not found")
    code.notice("Install it with `pipx install")

    (ws.root / ".venv/bin").mkdir(parents=True)
    (ws.root / ".venv/bin/house").symlink_to(HOUSE)
    code.answer_notice("Install it with `pipx install", "Try again")
    code.ready()


def a_server_that_crashed_is_started_again(ws, code):
    code.server.kill_language_server()
    ws.session().edit("tax.py", "0.2", "0.3")
    expect(code.status).to_contain_text("1 held")


def house_is_found_where_pipx_puts_it(ws, code, home):
    (home / ".local").mkdir(exist_ok=True)
    (ws.root / ".venv/bin").rename(home / ".local/bin")
    code.command("House: Restart the Server")
    until(lambda: any(".local/bin/house" in command_line(pid) for pid in code.server.language_servers()))
    expect(code.status).to_contain_text("1 held")


def each_folder_has_its_own_questions(ws, code, other):
    other.write("tax.py", "OTHER = 1\n")
    other.session().edit("tax.py", "1", "2")
    expect(code.status).to_contain_text("2 held")
    code.side_view()
    code.follow(code.row("other · held", "Questions"), "tax.py")
    code.shows("OTHER = 1")
    code.answer_on_row(code.row("other · held", "Questions"), "Approve")

    expect(code.status).to_contain_text("1 held")
    assert (other.read("tax.py"), len(ws.pending())) == ("OTHER = 2\n", 1)
