"""Workspace folders, and the houses that they belong to."""

from pathlib import Path

import pytest
from lsprotocol import types as lsp

from house_lsp.workspace.paths import state_folder, user_config_path
from tests.support.workspace import Workspace, until

TAX = "src/tax.txt"


@pytest.fixture
def second(tmp_path):
    workspace = Workspace(tmp_path / "second")
    workspace.write("b.txt", "a\n")
    yield workspace
    workspace.house.close()


def test_a_mistake_in_house_toml_is_an_error_on_its_line_until_it_is_mended(ws, editor):
    ws.write("house.toml", '[agent]\nmode = "auto"\ncontinuatoins = 2\n')

    (found,) = editor.diagnostics("house.toml", "config")

    assert (found.severity, found.range.start.line) == (lsp.DiagnosticSeverity.Error, 2)
    assert "continuatoins" in found.message
    assert editor.actions("house.toml", 2) == {}
    ws.write("house.toml", "\ufeff[agent]\r\ncontinuations = 2\r\n")
    editor.cleared("house.toml")


def test_a_mistake_in_the_persons_own_settings_is_an_error_in_that_file_until_it_is_mended(ws, plugin):
    plugin.latest("status", lambda status: status["houses"])
    settings = Path(user_config_path())
    settings.parent.mkdir(parents=True, exist_ok=True)

    settings.write_text('[agent]\nmode = "auto"\ncontinuatoins = 2\n')

    (found,) = plugin.diagnostics(settings.as_uri(), "config")
    assert (found.severity, found.range.start.line) == (lsp.DiagnosticSeverity.Error, 2)
    assert "continuatoins" in found.message
    assert plugin.heard["status"][-1]["problem"]["uri"] == settings.as_uri()
    assert plugin.shown("house.toml") == []
    settings.write_text("[agent]\ncontinuations = 2\n")
    plugin.cleared(settings.as_uri())


def test_the_server_leaves_with_success_when_it_is_told_to(start, capfd):
    editor = start()

    editor.quit()

    assert editor.process.returncode == 0, capfd.readouterr().err


def test_opening_a_folder_runs_nothing_from_its_house_toml(ws, held, start, tmp_path):
    touch = f'paths = ["*"]\nrun = ["touch", "{tmp_path / "ran"}"]\n'
    ws.write("house.toml", f'[[check]]\n{touch}[[capability]]\nname = "c"\n{touch}')
    editor = start()

    editor.open(TAX)
    editor.save(TAX)
    editor.settle()

    assert editor.shown(TAX, "held")
    assert editor.shown("house.toml") == []
    assert not (tmp_path / "ran").exists()


def test_each_folder_has_its_own_house_and_folders_come_and_go(ws, held, second, start):
    question, uri = second.session().edit("b.txt", "a", "b").question, (second.root / "b.txt").as_uri()
    plugin = start(plugin=True)
    folders = [{"uri": second.root.as_uri(), "name": "second"}]

    def change(added=(), removed=()):
        plugin.notify("workspace/didChangeWorkspaceFolders", event={"added": added, "removed": removed})

    change(added=folders)
    plugin.latest("status", lambda status: status["questions"] == 2)
    assert plugin.shown(uri, "held")
    change(removed=folders)
    plugin.cleared(uri)
    change(added=folders)

    assert plugin.execute("house.approve", id=question)["ok"]
    assert second.read("b.txt") == "b\n"
    assert plugin.shown(TAX, "held")


def test_a_damaged_ledger_is_reported_once_and_the_other_folders_work(ws, held, start, tmp_path):
    (broken := tmp_path / "broken").mkdir()
    ledger = Path(state_folder(str(broken.resolve()))) / "ledger.sqlite3"
    ledger.parent.mkdir(parents=True)
    ledger.write_bytes(b"not a database" * 100)
    editor = start(broken, ws.root, tmp_path / "missing")
    uri = (ws.root / TAX).as_uri()

    editor.diagnostics(uri, "held")
    assert editor.pick(uri, "Approve", 1)["ok"]

    until(lambda: len(editor.errors()) == 2)
    assert sorted("is damaged" in error for error in editor.errors()) == [False, True]
    assert ledger.read_bytes() == b"not a database" * 100
    ledger.unlink()
    (broken / "house.toml").write_text("wrong = 1\n")
    editor.diagnostics("house.toml", "config")
    assert len(editor.errors()) == 2


def test_a_workspace_reached_through_a_link_is_shown_under_the_links_name(ws, held, start, tmp_path):
    (link := tmp_path / "link").symlink_to(ws.root)
    editor = start(link)

    editor.diagnostics(TAX, "held")
    assert list(editor.published) == [(link / TAX).as_uri()]
    editor.open(TAX, "typed\n")
    assert "unsaved" in editor.execute("house.approve", id=held.question)["message"]

    editor.close(TAX)
    assert editor.pick(TAX, "Approve", 1)["ok"]


def test_folders_inside_one_repository_share_its_house(ws, held, start):
    ws.write("docs/a.md", "")
    ws.commit()

    plugin = start(ws.root / "src", ws.root / "docs", plugin=True)

    assert len(plugin.diagnostics("tax.txt", "held")) == 2
    assert plugin.request("house/status")["questions"] == 1
