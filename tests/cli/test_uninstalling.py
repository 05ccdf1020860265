import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from house_lsp.workspace.watch import resident_process
from tests.support.workspace import HOUSE, Workspace, call, until

THEIRS = '{\n  "permissions": {"allow": ["Bash(ls)"]}\n}\n'


@pytest.fixture
def other(tmp_path):
    """A second workspace, with a committed file and Codex behind the gate."""
    workspace = Workspace(tmp_path / "other")
    workspace.write("notes.txt", "mine\n")
    workspace.commit()
    workspace.session("change notes.txt").edit("notes.txt", "mine", "theirs")
    workspace.house.close()
    assert workspace.cli("init", "--agent", "codex").returncode == 0
    return workspace


@pytest.fixture
def house(tmp_path):
    """Run `house` in a folder that is no workspace. With `typed`, its input is a terminal."""
    (tmp_path / "elsewhere").mkdir()

    def run(*arguments, typed=None):
        options = {"cwd": tmp_path / "elsewhere", "capture_output": True, "text": True}
        if typed is None:
            return subprocess.run([HOUSE, *arguments], input="", **options)
        keyboard, terminal = pty.openpty()
        with open(keyboard, "w") as keys, open(terminal) as stdin:
            print(typed, file=keys, flush=True)
            return subprocess.run([HOUSE, *arguments], stdin=stdin, **options)

    return run


def test_uninstall_takes_the_hooks_out_of_every_workspace_and_the_user_s_settings_and_nothing_else(
    ws, other, house, private_home
):
    ws.write(".claude/settings.local.json", THEIRS)
    ws.cli("init", "--agent", "claude", "--agent", "gemini")
    house("init", "--global", "--agent", "claude")
    files = [ws.root / ".claude/settings.local.json", ws.root / ".gemini/settings.json"]
    files += [other.root / ".codex/hooks.json", private_home / ".claude/settings.json"]

    declined = house("uninstall", typed="n")
    assert all(str(file) in declined.stdout and "hook" in file.read_text() for file in files)
    assert (declined.returncode, "Nothing was changed" in declined.stdout) == (1, True)

    done = house("uninstall", typed="y")
    assert (done.returncode, "pipx uninstall house-lsp" in done.stdout) == (0, True)
    assert ws.read(".claude/settings.local.json") == THEIRS
    assert [file for file in files[1:] if file.exists()] == []
    assert (ws.root / "house.toml").exists()
    assert "notes.txt" in other.cli("diff").stdout
    assert "no hooks" in house("uninstall").stdout


def test_uninstall_changes_nothing_unasked_when_nobody_can_answer(other, house):
    refused = house("uninstall", "--state")
    assert (refused.returncode, "--yes" in refused.stderr) == (2, True)
    assert "1 changed file that you haven't reviewed" in refused.stdout
    assert (other.root / ".codex/hooks.json").exists()
    assert os.path.isdir(other.house.state)


def test_uninstall_with_state_leaves_only_what_isn_t_the_house_s(other, house, private_home):
    (private_home / "state/mine.txt").write_text("kept")
    before = other.read("notes.txt")
    done = json.loads(house("uninstall", "--state", "--yes", "--json").stdout)
    assert [(hook["agent"], hook["removed"]) for hook in done["hooks"]] == [("codex", True)]
    assert [(entry["root"], entry["dropped"]) for entry in done["states"]] == [(other.root.as_posix(), True)]
    assert (os.listdir(private_home / "state"), other.read("notes.txt")) == (["mine.txt"], before)


def test_settings_that_can_t_be_read_stay_with_their_workspace_s_state_and_the_rest_goes(ws, other, house):
    ws.cli("init", "--agent", "claude")
    broken = ws.write(".claude/settings.local.json", ws.read(".claude/settings.local.json")[:-5])
    done = house("uninstall", "--state", "--yes")
    assert (done.returncode, f"{broken} isn't valid JSON" in done.stderr) == (1, True)
    assert "pipx uninstall" not in done.stdout
    assert (os.path.isdir(ws.house.state), os.path.isdir(other.house.state)) == (True, False)


def test_the_state_of_a_workspace_in_which_a_run_waits_isn_t_taken_from_under_it(ws, house, start_run):
    ws.write("tax.py", "old\n")
    start_run(call("edit", path="tax.py", pairs=[{"find": "old", "replace": "new"}]))
    (question,) = until(ws.pending)
    done = house("uninstall", "--state", "--yes")
    assert (done.returncode, f"still at work in {ws.root.as_posix()}" in done.stderr) == (1, True)
    assert ws.cli("approve", question.id).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a resident process")
@pytest.mark.parametrize("flags", [[], ["--state"]])
def test_uninstall_ends_the_resident_process(other, house, monkeypatch, flags):
    monkeypatch.delenv("HOUSE_RESIDENT")
    resident_process.start(str(other.root), other.house.state)
    until(lambda: resident_process.process_of(other.house.state))
    try:
        assert house("uninstall", "--yes", *flags).returncode == 0
        assert (resident_process.is_running(other.house.state), os.path.isdir(other.house.state)) == (False, not flags)
    finally:
        resident_process.stop(other.house.state)


def test_uninstall_says_so_when_it_can_t_tell_where_a_workspace_is(other, house):
    os.unlink(Path(other.house.state, "workspace"))
    assert "`house init --remove`" in house("uninstall", "--yes").stdout


def test_gc_offers_to_drop_the_state_of_a_workspace_that_is_gone_and_of_no_other(ws, other, house, tmp_path):
    unknown = Workspace(tmp_path / "unknown")
    unknown.house.close()
    os.unlink(Path(unknown.house.state, "workspace"))
    for gone in (other, unknown):
        shutil.rmtree(gone.root)

    told = house("gc")
    assert (told.returncode, other.root.as_posix() in told.stdout, "house gc --yes" in told.stdout) == (0, True, True)
    assert [(entry["root"], entry["dropped"]) for entry in ws.json("gc")["gone"]] == [(other.root.as_posix(), False)]
    house("gc", typed="")
    assert os.path.isdir(other.house.state)

    house("gc", typed="y")
    assert [os.path.isdir(entry.house.state) for entry in (ws, other, unknown)] == [True, False, True]
