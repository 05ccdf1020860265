"""Finding `house`, and when the server starts."""

import json
import os
import signal

import pytest
from playwright.sync_api import expect

from tests.support.workspace import HOUSE, Workspace, until
from tests.vscode.code_server import command_line

pytestmark = pytest.mark.editor


def test_a_missing_house_is_explained_then_found_off_the_path_and_restarted_after_a_crash(ws, open_code, private_home):
    code = open_code(path=os.defpath)
    code.says("house: not found")
    code.notice("Install it with `pipx install")

    (ws.root / ".venv/bin").mkdir(parents=True)
    (ws.root / ".venv/bin/house").symlink_to(HOUSE)
    code.answer_notice("Install it with `pipx install", "Try again")
    code.ready()

    (first,) = code.server.language_servers()
    os.kill(first, signal.SIGKILL)
    until(lambda: set(code.server.language_servers()) - {first})
    ws.session().edit("tax.py", "0.2", "0.3")
    expect(code.status).to_contain_text("1 held")

    (private_home / ".local").mkdir(exist_ok=True)
    (ws.root / ".venv/bin").rename(private_home / ".local/bin")
    code.command("House: Restart the Server")
    until(lambda: any(".local/bin/house" in command_line(pid) for pid in code.server.language_servers()))
    expect(code.status).to_contain_text("1 held")


def test_nothing_starts_until_the_workspace_is_trusted_and_then_the_setting_is_used(open_code):
    code = open_code(settings={"house.path": HOUSE}, path=os.defpath, trusting=False)
    restricted = code.page.locator('[id="status.workspaceTrust"]')
    expect(restricted).to_be_visible()
    code.open("tax.py")
    assert (code.status.count(), code.server.language_servers()) == (0, [])

    restricted.click()
    code.page.locator(".workspace-trust-editor").get_by_role("button", name="Trust").first.click()

    code.ready()
    assert len(code.server.language_servers()) == 1


def test_each_folder_of_a_workspace_has_its_own_questions(ws, tmp_path, open_code):
    other = Workspace(tmp_path / "other")
    other.write("tax.py", "OTHER = 1\n")
    both = tmp_path / "both.code-workspace"
    both.write_text(json.dumps({"folders": [{"path": str(ws.root)}, {"path": str(other.root)}]}))
    ws.session().edit("tax.py", "0.2", "0.3")
    other.session().edit("tax.py", "1", "2")
    code = open_code(target=both)

    expect(code.status).to_contain_text("2 held")
    code.side_view()
    code.act_on_row(code.row("other · held", "Questions"), "Approve")

    expect(code.status).to_contain_text("1 held")
    assert (other.read("tax.py"), len(ws.pending())) == ("OTHER = 2\n", 1)
    other.house.close()
