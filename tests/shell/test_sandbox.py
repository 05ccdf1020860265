import os
import sys
import tempfile
import threading

import pytest

from house_lsp.gate.commands.shell import Shell
from tests.support.stand_in import StandIn
from tests.support.workspace import HOUSE, call, until


def test_a_command_sees_the_workspace_at_its_usual_path_with_its_history(ws, hold):
    ws.write("a.txt", "text")
    ws.commit()
    ran = hold(ws.session(), "pwd; cat a.txt; git log --format=%s; git status --short >&2; exit 7")
    assert ran.finished[:2] == (7, f"{ws.root}\ntextwork\n")
    assert ran.outcome is None


def test_a_command_cannot_write_outside_the_workspace_or_to_git(ws, hold, tmp_path):
    ws.commit()
    beside = os.path.join(sys.prefix, f"escape-{os.getpid()}")
    ran = hold(
        ws.session(), f"touch {beside}; touch ../beside; touch .git/hooks/pre-commit; echo private > /tmp/f; cat /tmp/f"
    )
    assert ran.finished.output.endswith("private\n")
    assert not any(map(os.path.exists, (beside, tmp_path / "beside", ws.root / ".git/hooks/pre-commit")))


def test_a_command_cannot_read_the_ledger_or_the_key(ws, hold, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    # On PATH, the folder around the state is in view even though /tmp is private.
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{os.environ['HOME']}")
    ran = hold(ws.session(), f"ls -A ~ {ws.house.state}; env; cat /proc/*/environ")
    assert ".gitconfig" in ran.finished.output
    assert "ledger.sqlite3" not in ran.finished.output
    assert "made-up-key" not in ran.finished.output


def test_the_python_behind_the_houses_own_environment_is_in_view_although_it_is_in_tmp(ws, hold, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as python:
        ws.write(f"{python}/lib/os.py", "library")
        monkeypatch.setattr(sys, "base_prefix", python)
        assert hold(ws.session(), f"cat {python}/lib/os.py").finished[:2] == (0, "library")


@pytest.mark.parametrize("is_environment", [False, True])
def test_a_link_in_the_workspace_brings_only_an_environment_into_view(ws, hold, monkeypatch, is_environment):
    with tempfile.TemporaryDirectory(dir="/tmp") as elsewhere:
        ws.write(f"{elsewhere}/bin/tool", "")
        if is_environment:
            ws.write(f"{elsewhere}/pyvenv.cfg", "")
        (ws.root / ".venv").symlink_to(elsewhere)
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{ws.root}/.venv/bin")
        assert (hold(ws.session(), "ls .venv/bin/tool").finished.status == 0) == is_environment


@pytest.mark.parametrize(("network", "reached"), [("", 0), ("1", 1)])
def test_a_command_cannot_reach_a_server_on_loopback_unless_the_user_allows_it(ws, hold, monkeypatch, network, reached):
    monkeypatch.setenv("HOUSE_SANDBOX_NETWORK", network)
    with StandIn(["hello"]) as server:
        code = f"import urllib.request as u; u.build_opener(u.ProxyHandler({{}})).open('{server.url}', b'{{}}')"
        hold(ws.session(), f'{sys.executable} -c "{code}"')
    assert len(server.requests) == reached


def test_a_persons_save_while_the_command_runs_is_not_overwritten(ws, hold, nap):
    ws.write("a.txt", "old")
    signal = ws.write("signal", "")

    def save():
        until(lambda: running("sleep", nap[1:]))
        ws.write("a.txt", "mine")
        signal.write_text("saved")

    saving = threading.Thread(target=save)
    saving.start()
    ran = hold(ws.session("fix a.txt"), f"echo theirs > a.txt; until grep -q saved signal; do sleep {nap[1:]}; done")
    saving.join()
    assert "changed while the command ran" in ran.remarks[0]
    assert ws.read("a.txt") == "mine"


def test_a_file_too_large_to_hold_lands_nothing(ws, hold):
    ran = hold(ws.session(), "echo x > small; truncate -s 5G huge")
    assert "huge, which is over 100 MiB" in ran.remarks[0]
    assert not ws.tree()


def test_a_tracked_file_is_judged_even_if_the_ignore_rules_match_it(ws, hold, watch):
    ws.write("build/kept.txt", "1")
    ws.commit()
    ws.write(".gitignore", "build/")
    hold(ws.session(), "echo 2 > build/kept.txt")
    assert ws.pending()[0].paths == ["build/kept.txt"]
    watch(ws.session(), "echo 2 > build/kept.txt; echo 3 > build/out.o")
    assert [(question.kind, question.paths) for question in ws.pending()] == [("observed", ["build/kept.txt"])]


def running(*argv):
    wanted = "\0".join(argv) + "\0"
    return [pid for pid in filter(str.isdigit, os.listdir("/proc")) if _command_line(pid) == wanted]


def _command_line(pid):
    try:
        with open(f"/proc/{pid}/cmdline") as file:
            return file.read()
    except (OSError, ValueError):
        return ""


@pytest.fixture(params=["held", "observed"])
def shell(request, ws, monkeypatch, require):
    require(os.path.isdir("/proc"), "/proc")
    if request.param == "held":
        request.getfixturevalue("sandbox")
    else:
        monkeypatch.setenv("HOUSE_SANDBOX", "off")
    return lambda command: Shell(ws.house, True, print).run(ws.session().id, command, "auto").finished


@pytest.fixture
def nap():
    """A length of sleep that tells this test's processes from any other's."""
    return f"60.{int.from_bytes(os.urandom(3))}"


@pytest.mark.parametrize("ending", ["true", "sleep {nap}"])
def test_no_process_is_left_behind_whether_the_command_ends_or_runs_out_of_time(shell, monkeypatch, nap, ending):
    monkeypatch.setenv("HOUSE_COMMAND_TIMEOUT", "30" if ending == "true" else "2")
    finished = shell(f"sleep {nap} & setsid sleep {nap} & read line; echo started; {ending.format(nap=nap)}")
    assert (finished.status, finished.output) == (0 if ending == "true" else None, "started\n")
    until(lambda: not running("sleep", nap), 5)


def test_no_process_outlives_a_killed_run(ws, shell, children, nap):
    script = ws.script(call("run", command=f"sleep {nap}; true"))
    process = children([HOUSE, "run", "x", "--unconfined", "--script", script, "--root", ws.root])
    until(lambda: running("sleep", nap))
    process.kill()
    until(lambda: not running("sleep", nap), 5)


def test_long_output_keeps_its_start_and_its_end(shell):
    output = shell("echo first; head -c 50000000 /dev/zero | tr '\\0' x; echo last").output
    assert (output[:6], output[-5:]) == ("first\n", "last\n")
    assert len(output) < 33_000


@pytest.mark.parametrize("bubblewrap", [None, "echo 'bwrap: No permissions to create new namespace' >&2; exit 1"])
def test_with_no_sandbox_the_house_says_so_once_and_asks_before_each_command(ws, tmp_path, bubblewrap):
    (tmp_path / "bin").mkdir()
    if bubblewrap:
        ws.write(tmp_path / "bin/bwrap", f"#!/bin/sh\n{bubblewrap}").chmod(0o755)
    bare = {"env": os.environ | {"PATH": str(tmp_path / "bin")}}
    append = call("run", command="echo x >> log.txt")
    first = ws.cli("run", "work", "--script", ws.script(append, append, append), **bare)
    (question,) = ws.pending()
    assert (first.returncode, question.reason, ws.tree()) == (3, "unconfined", {})
    ws.approve(question.id)
    second = ws.cli("run", "--session", question.session, **bare)
    assert (second.returncode, second.stderr.count("There is no sandbox"), ws.read("log.txt")) == (3, 1, "x\n")
    ws.cli("run", "work in log.txt", "--unconfined", "--script", ws.script(append, append, "done"), **bare)
    assert ws.read("log.txt") == "x\nx\nx\n"
