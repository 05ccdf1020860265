"""`house init --check`, its offer on a terminal, and a project that isn't trusted yet."""

import os
import pty
import shutil
import subprocess

import pytest

from house_lsp.cli.setup.init_check import words_of
from house_lsp.errors import UsageError
from house_lsp.workspace.likely_tests import likely_test_command
from tests.support.workspace import HOUSE, Workspace


def init_on_a_terminal(ws, typed):
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    argv = [HOUSE, "init", "--root", ws.root, "--agent", "claude", "--ask", "file"]
    done = subprocess.run(argv, stdin=theirs, capture_output=True, text=True, check=True, timeout=120)
    os.close(ours)
    os.close(theirs)
    return done.stderr


def test_the_option_writes_one_check_and_keeps_the_rest(ws):
    ws.write("house.toml", '# mine\n[agent]\ngoOnAfter = ["plan"]\n')
    assert "the house runs pytest -q, and sends the agent back" in ws.cli("init", "--check", "pytest -q").stdout
    ws.cli("init", "--check", "make lint && make test").check_returncode()
    policy = ws.house.policy()
    assert policy.go_on_after == ["plan", "check"]
    assert [(check.name, check.run[-1]) for check in policy.capabilities] == [("tests", "make lint && make test")]
    assert ws.read("house.toml").startswith("# mine\n")


@pytest.mark.parametrize(
    ("recipe", "typed", "said", "runs"),
    [
        ("true", "\n", "It passes.", [["make", "test"]]),
        ("true", "n\n", "Run `make test` whenever an agent finishes", []),
        ("false", "\nn\n", 'No check was added. Once it passes, run house init --check "make test"', []),
    ],
)
def test_on_a_terminal_the_likely_command_is_offered_and_tried(ws, recipe, typed, said, runs):
    ws.write("Makefile", f"test:\n\t{recipe}\n")
    assert said in init_on_a_terminal(ws, typed)
    assert [check.run for check in ws.house.policy().capabilities] == runs
    assert ("check" in ws.house.policy().go_on_after) == bool(runs)


@pytest.mark.usefixtures("sandbox")
def test_a_command_that_passes_only_outside_the_sandbox_is_told_what_to_set(ws, tmp_path):
    (tmp_path / "cache").mkdir()
    ws.write("Makefile", f"test:\n\ttouch {tmp_path}/cache/entry\n")
    assert "HOUSE_SANDBOX=off" in init_on_a_terminal(ws, "y\ny\n")


def test_the_likely_command_is_the_projects_own_pytest_and_never_npms_placeholder(shop):
    shop.write("package.json", '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}')
    shop.write(".venv/bin/pytest", "")
    assert likely_test_command(str(shop.root)) == ".venv/bin/python -m pytest -q"
    (shop.root / "tests/test_tax.py").unlink()
    assert likely_test_command(str(shop.root)) == ""


def test_house_check_runs_nothing_of_a_project_that_is_not_trusted(tmp_path):
    clone = Workspace(tmp_path / "clone", trusted=False)
    clone.write("house.toml", '[[capability]]\nname = "tests"\npaths = ["*"]\nrun = ["true"]\n')
    refused = clone.cli("check")
    assert (refused.returncode, clone.facts("house.checked")) == (2, [])
    assert "run `house init` here to say yes" in refused.stderr
    clone.house.close()


@pytest.mark.parametrize(("command", "status"), [("false | tail -3", 1), ("true | tail -3", 0), ("false || true", 0)])
def test_a_pipe_hides_no_failure(ws, command, status):
    ws.cli("init", "--check", command).check_returncode()
    assert ws.cli("check").returncode == status


def test_a_pipe_is_refused_where_the_shell_would_hide_a_failure(tmp_path, monkeypatch):
    (tmp_path / "bash").symlink_to(shutil.which("false"))  # it takes no option, as an old sh doesn't
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="Leave the pipe out"):
        words_of("pytest -q | tail -3")
    assert words_of("pytest -k 'a|b' || make test")[1:] == ["-c", "pytest -k 'a|b' || make test"]


@pytest.mark.parametrize("command", ["~/t", "ls t?", "ls [t]1", "ls t{1,1}", "! false", "ls t1 # all is well"])
def test_what_only_a_shell_understands_is_given_to_one(ws, monkeypatch, command):
    ws.write("t1", "")
    ws.write("home/t", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setenv("HOME", str(ws.root / "home"))
    assert subprocess.run(words_of(command), cwd=ws.root, check=False).returncode == 0
