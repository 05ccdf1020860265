"""The resident process, through the real `house hook`: that it serves, whom it serves, and when it leaves."""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import house_lsp
from house_lsp.agents.outside.flow import faults
from house_lsp.gate.commands.shell import Shell
from house_lsp.gate.live.editors import editor_in_use
from house_lsp.gate.live.in_flight import running_commands
from house_lsp.workspace.index.store import Folders
from house_lsp.workspace.paths import state_home
from house_lsp.workspace.watch import resident_process
from house_lsp.workspace.watch.client import changed_since
from tests.agents.editor import Editor
from tests.agents.payloads import Answer, Hooks, landed
from tests.resident.processes import freeze, has_ended, send, state_of, workers_of
from tests.support.workspace import HOUSE, until

if sys.platform == "linux":
    from house_lsp.resident import client
else:
    pytest.skip("only Linux has the resident process", allow_module_level=True)


class Agent(Hooks):
    @property
    def resident(self):
        return resident_process.process_of(self.ws.house.state)

    def is_served(self, *wrapper, program=(HOUSE,), **variables):
        """Whether a worker counts a step for it. A hook that does the work itself imports the gate."""
        argv, environment = [*wrapper, *program, "hook", "claude"], os.environ | variables
        steps, data = len(self.ws.facts("session.step_taken")), self.payload("PostToolBatch", tool_calls=[])
        done = subprocess.run(argv, input=data, capture_output=True, env=environment | {"PYTHONPROFILEIMPORTTIME": "1"})
        assert (done.returncode, len(self.ws.facts("session.step_taken"))) == (0, steps + 1), done.stderr[-500:]
        return b"house_lsp.gate" not in done.stderr

    def warm_up(self):
        self.prompt("fix old.py")
        until(self.is_served)
        return self

    def start_altered(self, change):
        """A resident in which a statement has changed something first."""
        code = f"import sys, time; from house_lsp.resident import __main__ as main, pool, worker; {change}"
        argv = [sys.executable, "-c", f"{code}; main.main(*sys.argv[1:])", self.ws.root, self.ws.house.state]
        subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True)
        return until(lambda: self.resident)

    def waiting(self):
        """A hook that waits for an answer from the editor, and its question."""
        hook = self.hold(self.edit("other.py"))
        return hook, until(self.ws.pending)[0].id


@pytest.fixture
def resident():
    return "on"


@pytest.fixture
def agent(ws, children):
    for path in ("old.py", "other.py"):
        ws.write(path, "a = 1\nb = 2\n")
    ws.commit()
    return Agent(ws, children, "claude", "one")


@pytest.fixture
def editor(agent, ws, children):
    editor = Editor(ws.root, start=children, bare=True)
    editor.work_on("old.py")

    until(lambda: editor_in_use(ws.house))
    yield editor
    editor.kill()


def test_the_first_prompt_starts_it_and_its_workers_gate_edits_and_commands(agent, ws):
    agent.warm_up()
    resident = agent.resident

    assert agent.carry_out(agent.edit(), "old.py", "a = 10\nb = 2\n").decision == "allow"
    assert agent.before(agent.edit("other.py")).decision == "ask"
    agent.before(call := agent.call("Bash", command="make"))
    ws.write("made.py", "")
    agent.after(call)

    assert landed(ws) == [{"old.py": "modified"}, {"made.py": "added"}]
    assert agent.resident == resident
    unreadable = agent.raw(b"{")
    assert (unreadable.returncode, unreadable.stdout, unreadable.stderr[:18]) == (2, b"", b"house: the payload")


def test_a_prompt_does_not_wait_for_the_first_scan_and_a_command_does(agent, ws):
    with closing(Folders(ws.house.state).db) as index, index.transaction():  # no scan can begin
        agent.prompt("tidy up")
        hook = agent.hold(call := agent.call("Bash", command="make"))
        with pytest.raises(subprocess.TimeoutExpired):
            hook.wait(1)
    assert hook.wait() == 0
    (ws.root / "other.py").unlink()
    agent.after(call)
    assert [question.paths for question in ws.pending()] == [["other.py"]]


def test_switched_off_none_is_started_and_none_is_used(agent, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("HOUSE_RESIDENT", "off")
        agent.prompt("fix old.py")
    assert not agent.resident
    assert not agent.warm_up().is_served(HOUSE_RESIDENT="off")


def test_a_python_built_for_older_systems_is_served(agent):
    """As conda's is. The newest Python that we try is one of those."""
    lacking = "import os; vars(os).pop('memfd_create', None); from house_lsp.__main__ import main; main()"
    assert agent.warm_up().is_served(program=(sys.executable, "-c", lacking))


def test_a_hook_that_cannot_ask_it_does_its_own_work(agent):
    """A Python can be built without its own hashes, and an environment can be too large for one message."""
    lacking = "import sys; sys.modules.update(_sha2=None, _sha256=None); from house_lsp.__main__ import main; main()"
    assert not agent.warm_up().is_served(program=(sys.executable, "-c", lacking))
    assert not agent.is_served(**{f"LARGE_{number}": "x" * 100_000 for number in range(3)})
    assert agent.is_served(LARGE="x" * 100_000)


def test_a_worker_takes_each_hooks_own_environment_folder_and_parent(agent, ws, monkeypatch, tmp_path):
    monkeypatch.setenv("SOME_API_KEY", "hush")
    agent.warm_up()
    assert b"hush" not in Path(f"/proc/{agent.resident}/environ").read_bytes()

    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
        assert agent.before(agent.edit("other.py")).decision == "deny"
    assert agent.before(agent.edit("other.py", "b = 2", "b = 3")).decision == "ask"
    assert agent.before(agent.edit(), cwd=".", session_id="two").decision == "ask"

    (program := tmp_path / "claude").write_text(f"#!/bin/sh\necho $$ >&2\n{HOUSE} hook claude\n:\n")
    data = agent.payload("PreToolUse", **agent.call("Bash", command="make"))
    parent = subprocess.run(["sh", program], input=data, capture_output=True).stderr
    assert [command.process for command in running_commands(ws.house).values()] == [int(parent)]


@pytest.mark.parametrize("variables", [{}, {"XDG_STATE_HOME": "/x"}, {"HOUSE_STATE_DIR": "~/y"}])
def test_a_hook_looks_for_it_where_the_state_is(monkeypatch, variables):
    monkeypatch.delenv("HOUSE_STATE_DIR")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert os.path.realpath(client.state_home()) == state_home()


def test_a_hook_that_waits_holds_up_no_other_and_outlives_the_resident(agent, ws, editor):
    hook, question = agent.warm_up().waiting()

    assert agent.is_served()
    assert resident_process.stop(ws.house.state)
    ws.approve(question)

    assert (Answer(hook.stdout.read()).decision, hook.wait()) == ("allow", 0)


def test_a_waiting_hook_that_is_killed_unheard_or_loses_its_worker_withdraws_its_question(agent, ws, editor):
    agent.warm_up()
    for mishap, status in (
        (lambda hook: hook.kill(), -signal.SIGKILL),
        (lambda hook: hook.stdout.close(), 2),
        (lambda hook: send(workers_of(agent.resident), signal.SIGKILL), 2),
        (lambda hook: send([agent.resident, *workers_of(agent.resident)], signal.SIGSTOP), 2),
    ):
        hook, _ = agent.waiting()
        pipe = os.readlink(f"/proc/{hook.pid}/fd/1")
        held = [os.path.realpath(link) for worker in workers_of(agent.resident) for link in descriptors(worker)]
        assert not [target for target in held if target.endswith(pipe)]
        mishap(hook)
        assert hook.wait() == status
        until(lambda: not ws.pending())
    assert "the background process was stopped before it answered" in faults.summary(str(ws.root))


def descriptors(process):
    return list(Path(f"/proc/{process}/fd").iterdir())


def test_one_that_is_stopped_is_passed_over_and_replaced(agent):
    resident = agent.warm_up().resident
    freeze(*(stopped := [resident, *workers_of(resident)]))

    assert not agent.is_served()

    until(lambda: all(map(has_ended, stopped)))
    assert agent.warm_up().resident != resident


def test_a_write_that_the_watcher_missed_is_found_after_the_next_prompt(agent, ws, tmp_path):
    os.link(ws.root / "other.py", link := tmp_path / "link")
    agent.warm_up()
    cursor, _ = changed_since(ws.house.state, "")
    link.write_text("mine\n")
    assert changed_since(ws.house.state, cursor)[1] == set()

    agent.prompt("go on")
    until(lambda: ws.house.contents.has(hashlib.sha256(b"mine\n").hexdigest()))

    agent.before(call := agent.call("Bash", command="make"))
    (ws.root / "other.py").unlink()
    agent.after(call)
    ws.deny(ws.pending()[0].id)
    assert ws.read("other.py") == "mine\n"


@pytest.mark.parametrize("what", ["workspace", "state"])
def test_it_leaves_with_its_workspace_or_its_state(agent, ws, what):
    resident = agent.warm_up().resident
    gone = ws.root if what == "workspace" else ws.house.state
    # A worker goes on after its reply, and might be just about to open the record.
    until(lambda: all(psutil.Process(worker).status() == psutil.STATUS_SLEEPING for worker in workers_of(resident)))

    shutil.rmtree(gone)

    until(lambda: has_ended(resident) and not workers_of(resident))
    assert not os.path.exists(gone)


def test_it_leaves_after_a_quiet_while(agent, ws):
    resident = agent.start_altered("main._QUIET_SECONDS = 1")
    until(lambda: has_ended(resident))


def test_one_that_hangs_is_passed_over_and_ends_itself(agent, ws):
    resident = agent.start_altered("main._HUNG_SECONDS = 4; pool.Pool.give = lambda *_: time.sleep(600)")
    assert not agent.is_served()
    until(lambda: has_ended(resident))


def test_a_worker_that_hangs_blocks_the_call_in_time(agent, ws):
    agent.start_altered("worker._GIVE_UP_SECONDS = 1; worker.hook.main = lambda *_, **__: time.sleep(600)")
    data = agent.payload("PreToolUse", **agent.write("new.py", ""))

    blocked = until(lambda: (done := agent.raw(data)).returncode and done)

    assert (blocked.returncode, blocked.stdout, blocked.stderr.count(b"\n")) == (2, b"", 1)


def test_a_worker_that_is_stopped_as_it_starts_a_program_blocks_the_call_at_once(agent, tmp_path):
    """Until its child has become the program, the kernel keeps a process waiting, and not even stopped."""
    os.mkfifo(fifo := tmp_path / "fifo")
    spawn = f"os.posix_spawn('/bin/true', ['true'], {{}}, file_actions=[(os.POSIX_SPAWN_OPEN, 0, '{fifo}', 0, 0)])"
    resident = agent.start_altered(f"import os; worker.hook.main = lambda *_, **__: {spawn}")
    until(lambda: workers_of(resident))
    hook = agent.hold(agent.write("new.py", ""))

    send(
        until(lambda: len(found := workers_of(resident)) > 1 and [pid for pid in found if state_of(pid) == "D"]),
        signal.SIGSTOP,
    )

    assert hook.wait(10) == 2


def test_a_worker_that_is_stopped_as_it_leaves_is_killed_since_it_may_hold_a_lock(agent):
    stop_at_the_end = (
        "worker.work = lambda *given, work=worker.work: (work(*given), signal.raise_signal(signal.SIGSTOP))"
    )
    resident = agent.start_altered(f"import signal; pool._IDLE_SECONDS = 0; {stop_at_the_end}")
    leaving = until(lambda: workers_of(resident))
    until(lambda: all(map(has_ended, leaving)), 15)


def test_it_never_serves_another_install_or_an_upgraded_one(agent, tmp_path, monkeypatch):
    first = agent.warm_up().resident
    copy = shutil.copytree(house_lsp.__path__[0], tmp_path / "install/house_lsp")
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))

    assert not agent.is_served()
    until(lambda: has_ended(first))

    second = agent.warm_up().resident
    with open(copy / "gate/house.py", "a") as source:
        source.write("# newer\n")
    assert not agent.is_served()
    until(lambda: has_ended(second))


def test_only_its_own_user_and_no_sandbox_can_reach_it(agent, ws, sandbox):
    agent.warm_up()
    sockets = list(Path(ws.house.state).glob("*.sock"))
    assert [path.stat().st_mode & 0o077 for path in (Path(ws.house.state), *sockets)] == [0, 0, 0]

    ran = Shell(ws.house, False, sys.exit).run(ws.session().id, f"ls {sockets[0]} > seen.txt 2>&1", "auto")
    assert ran.outcome.state == "landed"
    assert "No such file" in ws.read("seen.txt")
    # An agent's own sandbox may leave the state folder in sight.
    assert not agent.is_served("bwrap", "--dev-bind", "/", "/")
    assert agent.is_served()
