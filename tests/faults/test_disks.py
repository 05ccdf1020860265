"""A full disk and a read-only folder, on real mounts that bubblewrap makes."""

import os
import shlex
import subprocess

import pytest

from house_lsp.gate.trials import drafts
from house_lsp.rules.change import Change, Version
from tests.support.workspace import HOUSE

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture
def question(ws):
    """A held change to two files in two folders."""
    ws.write("a/f.txt", "old")
    ws.write("b/f.txt", "old")
    new = Version(ws.house.contents.put(b"new" * 100_000), 0o100644)
    changes = [Change(path, ws.house.disk.keep(path), new) for path in ("a/f.txt", "b/f.txt")]
    return ws.session().propose(drafts.of_command("x", changes)).question


def mounted(ws, mounts, script):
    argv = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        *map(str, mounts),
        "sh",
        "-c",
        script.replace("HOUSE", f"{HOUSE} --root ."),
    ]
    return subprocess.run(argv, cwd=ws.root, capture_output=True, text=True, timeout=60)


def test_a_full_workspace_disk_lands_nothing_and_the_question_stays(ws, question):
    before = ws.tree()
    small = ["--size", 100_000, "--tmpfs", ws.root / "b"]
    done = mounted(ws, small, f"printf old > b/f.txt; HOUSE approve {question}; echo $?; ls -A b; cat b/f.txt")
    assert done.stdout == "1\nf.txt\nold"
    assert done.stderr == "house: can't write b/f.txt: No space left on device. Nothing was changed.\n"
    assert ws.tree() == before
    assert ws.approve(question).outcome == "landed"


def test_a_read_only_folder_lands_nothing_and_the_question_stays(ws, question):
    before = ws.tree()
    done = mounted(ws, ["--ro-bind", ws.root / "b", ws.root / "b"], f"HOUSE approve {question}")
    assert (done.returncode, done.stderr.count("\n"), ws.tree()) == (1, 1, before)
    assert "b/f.txt: Read-only" in done.stderr
    assert ws.approve(question).outcome == "landed"


@pytest.mark.parametrize("free", [0, 8, 36, 44, 56])
def test_a_full_state_disk_lands_nothing_and_the_next_command_needs_no_help(ws, question, tmp_path, free):
    ws.house.close()
    state = shlex.quote(os.environ["HOUSE_STATE_DIR"])
    ws.sh(f"cp -a {state} ../saved")
    script = f"""cp -a ../saved/. {state}; head -c {free}k /dev/zero > {state}/spare
        cat /dev/zero > {state}/filler 2>/dev/null; rm {state}/spare
        HOUSE approve {question}; echo $? $(cat a/f.txt b/f.txt | cut -c1-6) $(ls -A a b)
        rm {state}/filler; HOUSE approve {question} > /dev/null; echo $? $(cut -c1-3 a/f.txt b/f.txt)"""
    done = mounted(ws, ["--size", 2_000_000, "--tmpfs", os.environ["HOUSE_STATE_DIR"]], script)
    assert done.stdout == "1 oldold a: f.txt b: f.txt\n0 new new\n"
    assert done.stderr.count("\n") == 1
    assert "space" in done.stderr
