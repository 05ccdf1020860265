"""A record belongs to its workspace's folder, and not to that folder's path."""

import os
import shutil

import pytest

from house_lsp.gate.house import House
from house_lsp.gate.review import unreviewed
from house_lsp.gate.upkeep import all_workspaces
from house_lsp.platform.creation_time import created_ns
from tests.agents.payloads import Hooks
from tests.support.workspace import Workspace


@pytest.fixture(autouse=True)
def worked_in(ws, require):
    require(created_ns(str(ws.root)), "a file system that records when a folder was made")
    ws.write("old.txt", "old\n")
    ws.commit()
    ws.session().make("made.txt", "by the agent\n")
    ws.house.close()


def waiting_in(root):
    with House(str(root)) as house:
        return [file.path for file in unreviewed.files(house)]


def sessions_in(root):
    with House(str(root)) as house:
        return house.ledger.db.value("SELECT count(*) FROM sessions")


def test_a_renamed_workspace_keeps_its_record_and_a_copy_starts_afresh(ws, tmp_path):
    shutil.copytree(ws.root, tmp_path / "copy")
    moved = ws.root.rename(tmp_path / "to")

    assert waiting_in(tmp_path / "copy") == []
    assert waiting_in(moved) == ["made.txt"]
    assert sorted(os.listdir(moved)) == [".git", "made.txt", "old.txt"]
    stored = [(os.path.basename(record.root), record.is_gone) for record in all_workspaces.workspaces()]
    assert stored == [("copy", False), ("to", False)]


def test_a_new_project_in_a_deleted_ones_place_starts_afresh_and_gc_offers_the_old_record(ws):
    shutil.rmtree(ws.root)
    ws.root.mkdir()  # on ext4 it gets the same inode
    ws.write("made.txt", "by the agent\n")

    assert sessions_in(ws.root) == 0
    assert [record["dropped"] for record in ws.json("gc", "--yes")["gone"]] == [True]
    assert [record.is_gone for record in all_workspaces.workspaces()] == [False]


def test_a_moved_workspace_finds_its_record_after_a_new_project_has_taken_its_place(ws, tmp_path):
    moved = ws.root.rename(tmp_path / "to")
    ws.root.mkdir()

    assert sessions_in(ws.root) == 0
    assert waiting_in(moved) == ["made.txt"]


def test_a_record_that_an_earlier_version_made_stays_with_its_path_and_follows_from_then_on(ws, tmp_path):
    os.unlink(os.path.join(ws.house.state, "identity"))

    assert waiting_in(ws.root) == ["made.txt"]
    assert waiting_in(ws.root.rename(tmp_path / "to")) == ["made.txt"]


@pytest.mark.parametrize("resident", ["on"])
def test_a_conversation_goes_on_in_the_moved_workspace_though_its_old_place_is_taken(
    ws, tmp_path, children, monkeypatch
):
    Hooks(ws, children, "claude", "one").prompt("fix old.txt")
    os.rename(ws.root, tmp_path / "to")
    ws.root.mkdir()
    monkeypatch.chdir(tmp_path / "to")
    moved = Workspace(tmp_path / "to")
    with moved.house:
        hooks = Hooks(moved, children, "claude", "one")
        hooks.before(call := hooks.call("Bash", command="./generate"))
        moved.write("old.txt", "new\n")
        hooks.after(call)

        assert [entry.reason for entry in moved.house.history.standing("old.txt")] == ["named"]
