"""SIGKILL and SIGSTOP for the resident, its worker or the hook, at seeded moments of a hook's call."""

import itertools
import os
import random
import signal
import sys
import time
from collections import Counter
from contextlib import closing

import pytest

from house_lsp import __main__ as entry
from house_lsp.gate.house import House
from house_lsp.workspace.watch import resident_process
from tests.agents.payloads import Answer, Hooks
from tests.faults.test_kills import KILLS, SEED, assert_whole
from tests.resident.processes import end, send, workers_of
from tests.support.workspace import Workspace, until

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
if sys.platform == "linux":
    from house_lsp.resident import client
else:
    pytest.skip("only Linux has the resident process", allow_module_level=True)

RESIDENT_KILLS = int(os.environ.get("RESIDENT_KILLS", KILLS * 2))
# A new resident takes as long as twenty other rounds.
MISHAPS = ["kill worker"] * 11 + ["kill hook"] * 5 + ["stop worker"] * 3 + ["resident"]
OF_RESIDENT = ["kill resident", "kill all", "stop resident", "stop all"]
ROUNDS_A_HOUSE = 400


class Session(Hooks):
    """Each hook is a fork that runs the real entry point. No connection to the ledger is open across a fork."""

    def __init__(self, root, dice, tally):
        ws = Workspace(root)
        for path in ("old.py", ".env"):
            ws.write(path, "a = 1\n")
        ws.commit()
        ws.house.close()
        super().__init__(ws, None, "claude", root.name)
        self._dice, self._tally, self._latest, self._seq = dice, tally, Counter(), 0
        self._numbers, self._stopped, self._residents = itertools.count(), [], set()

    def prompt(self):
        self.run("UserPromptSubmit", {"session.requested": 1}, prompt="fix old.py")

    def count_step(self):
        self.run("PostToolBatch", {"session.step_taken": 1}, tool_calls=[])

    def edit_named_file(self):
        text = f"a = {next(self._numbers)}0\n"
        call = self.edit("old.py", self.ws.read("old.py"), text)
        if answer := self.run("PreToolUse", {"session.trial_run_recorded": 1, "session.gate_decided": 1}, **call):
            assert answer.decision == "allow"
            self.ws.write("old.py", text)
            self._land(call)

    def edit_protected_file(self):
        call = self.edit(".env", "a = 1", f"a = {next(self._numbers)}0")
        answer = self.run("PreToolUse", {"session.question_asked": 1}, **call)
        assert answer is None or answer.decision == "ask"

    def command(self):
        call = self.call("Bash", command="make")
        if (answer := self.run("PreToolUse", {}, **call)) is not None:
            assert not answer.decision
            self.ws.write("old.py", f"a = {next(self._numbers)}1\n")
            self._land(call)
        else:
            self.run("PostToolUse", {}, calm=True, **call)

    def _land(self, call):
        """Whatever became of the first hook, a second leaves the change recorded exactly once."""
        before = self._seq
        if self.run("PostToolUse", {"session.trial_landed": 1}, **call) is None:
            self.run("PostToolUse", {}, calm=True, **call)
        with House(str(self.ws.root)) as house:
            assert [fact.type for fact in house.ledger.read(after=before)].count("session.trial_landed") == 1
            assert house.history.last_standing("old.py").change.after == house.disk.version("old.py")

    def run(self, event, facts, calm=False, **fields):
        """The answer, or None if the call is blocked. An answer comes with its facts, and no fact comes twice."""
        resident_process.start(str(self.ws.root), self.ws.house.state)
        self._residents.add(resident := resident_process.process_of(self.ws.house.state))
        hook, output = self._fork(self.payload(event, **fields))
        mishap = "" if calm else self._strike(event, hook, resident)
        with output:
            printed = output.read()
        status = os.waitstatus_to_exitcode(os.waitpid(hook, 0)[1])
        self._wake_some()
        if mishap in ("kill resident", "kill all"):  # nobody would end one of its workers that the next round stops
            until(lambda: send(family := resident_process.family_of(resident), signal.SIGKILL) or not family)
        with House(str(self.ws.root)) as house:
            new = Counter(fact.type for fact in house.ledger.read(after=self._seq))
            self._seq = house.ledger.last_seq()
        assert status in ((0, -signal.SIGKILL) if mishap == "kill hook" else (0, 2) if mishap else (0,)), mishap
        assert printed if status == 0 else not printed or mishap == "kill hook"
        for kind, count in facts.items():
            assert new[kind] == count or (new[kind] == 0 and status != 0), (mishap, status, new)
        if mishap:
            self._tally[mishap, "blocked" if status else "answered"] += 1
        return None if status else Answer(printed)

    def _fork(self, payload):
        (given, giving), (output, printing) = os.pipe(), os.pipe()
        os.write(giving, payload)
        os.close(giving)
        if (hook := os.fork()) == 0:
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                for source, target in ((given, 0), (printing, 1), (os.open(os.devnull, os.O_WRONLY), 2)):
                    os.dup2(source, target)
                sys.stdin, sys.stdout, sys.stderr = (open(*stream) for stream in enumerate("rww"))  # noqa: SIM115
                sys.argv[1:] = "hook", "claude"
                client._CHECK_MILLISECONDS = 10
                entry.main()
            except SystemExit as ending:
                sys.stdout.flush()
                os._exit(ending.code)
            finally:
                os._exit(1)
        os.close(given)
        os.close(printing)
        return hook, open(output, "rb")

    def _strike(self, event, hook, resident):
        """Return what was done, unless the hook was over by then."""
        if (mishap := self._dice.choice(MISHAPS)) == "resident":
            mishap = self._dice.choice(OF_RESIDENT)
        verb, whom = mishap.split()
        time.sleep(self._dice.random() * (latest := self._latest[event] or 0.02))
        workers = workers_of(resident)
        victims = {"hook": [hook], "worker": workers, "resident": [resident], "all": [resident, *workers]}[whom]
        is_over = os.waitid(os.P_PID, hook, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        # Keep the moments spread over the call, however fast the machine is.
        self._latest[event] = latest * (0.8 if is_over else 1.03)
        if is_over or not victims or not resident:
            return ""
        send(victims, signal.SIGKILL if verb == "kill" else signal.SIGSTOP)
        self._stopped = victims if verb == "stop" else []
        return mishap

    def _wake_some(self):
        """Half of what was stopped wakes up, and must not then carry out a call that is over."""
        if self._dice.random() < 0.5:
            send(self._stopped, signal.SIGCONT)
        self._stopped = []

    def close(self):
        end(self.ws.house.state)
        for resident in filter(None, self._residents):
            send(workers_of(resident), signal.SIGKILL)


def test_a_hook_does_its_work_once_or_blocks_whatever_is_killed_or_stopped(tmp_path, monkeypatch):
    monkeypatch.delenv("HOUSE_RESIDENT")
    dice, tally = random.Random(SEED), Counter()
    for number in itertools.takewhile(lambda _: tally.total() < RESIDENT_KILLS, itertools.count()):
        with closing(session := Session(tmp_path / str(number), dice, tally)):
            monkeypatch.chdir(session.ws.root)
            session.run("UserPromptSubmit", {}, calm=True, prompt="fix old.py")
            acts = session.prompt, session.count_step, session.edit_named_file, session.edit_protected_file
            for _ in itertools.takewhile(lambda _: tally.total() < RESIDENT_KILLS, range(ROUNDS_A_HOUSE)):
                dice.choice([*acts, session.command])()
            # A command waits for any scan that a prompt left running, and so for the resident that it starts.
            session.run("PreToolUse", {}, calm=True, **session.call("Bash", command="make"))
            with House(str(session.ws.root)) as house:
                assert_whole(house)
        print(tally.total(), sorted(tally.items()), flush=True)
    assert tally["kill worker", "blocked"]
