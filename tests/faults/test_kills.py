"""SIGKILL at every stage of a landing, an undo, a redo, a recovery and a ledger write."""

import itertools
import os
import random
import shutil
import signal
import sys
from functools import partial

import pytest

from house_lsp.gate.commands import observe
from house_lsp.gate.house import House
from house_lsp.gate.questions import answer
from house_lsp.gate.review.undoing.undo import redo, undo_trial
from house_lsp.gate.transaction import transaction
from house_lsp.gate.trials import drafts
from house_lsp.gate.upkeep import gc
from house_lsp.ledger import facts
from house_lsp.ledger.schema import VIEWS
from house_lsp.rules.change import Change
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.landing import journals
from tests.support.workspace import Workspace

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

KILLS = int(os.environ.get("KILLS", 45))
SEED = os.environ.get("SEED") or "0"
_WRITING = {"open", "write", "writelines", "flush", "fsync", "fchmod", "replace", "unlink", "mkdir", "rmdir", "symlink"}


def killed(action, stage=None, microseconds=None):
    """Run the action in a child that dies after its nth write, or on a timer. Returns whether it died."""
    if pid := os.fork():
        status = os.waitpid(pid, 0)[1]
        assert os.WIFSIGNALED(status) or os.WEXITSTATUS(status) == 0
        return os.WIFSIGNALED(status)
    stages = itertools.count(1)

    def trace(frame, event, function):
        name = getattr(function, "__name__", "")
        writes = name in _WRITING or (name == "execute" and not frame.f_locals.get("sql", "").startswith("SELECT"))
        if event == "c_return" and writes and next(stages) == stage:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        if microseconds:  # with no handler the alarm kills at once, even inside SQLite
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, microseconds / 1e6)
        else:
            sys.setprofile(trace)
        action()
        os._exit(0)
    finally:
        os._exit(1)


class Scene:
    """A held trial that modifies, adds, deletes, and turns a folder into a file and a file into a folder."""

    def __init__(self, root, before="approve"):
        ws, self.root = Workspace(root), root
        for path in ("changed", "gone", "folder/inner", "file"):
            ws.write(path, f"old {path}")
        self.before = self.state(ws)
        plain = Workspace(root.with_name(f"{root.name}-after"))
        plain.sh("mkdir -p file new/deep && for f in changed folder file/inner new/deep/f; do echo $f > $f; done")
        plain.sh("chmod 755 changed && ln -s changed link")
        self.after = self.state(plain)
        kept = Disk(plain.house.root, ws.house.contents)
        changes = [
            Change(
                path,
                ws.house.disk.keep(path) if path in ws.tree() else None,
                kept.keep(path) if path in plain.tree() else None,
            )
            for path in sorted(ws.tree() | plain.tree())
        ]
        held = ws.session().propose(drafts.of_command("x", changes)._replace(removed_folders=["folder"]))
        self.question, self.trial = held.question, held.trial
        if before != "approve":
            ws.approve(held.question)
            # With a line of the person's in it, the file can't simply be put back: it is merged.
            ws.write("changed", "changed\nmine\n")
            self.before[0]["changed"] = b"old changed\nmine\n", self.before[0]["changed"][1]
            self.after[0]["changed"] = b"changed\nmine\n", self.after[0]["changed"][1]
        if before == "redo":
            undo_trial(ws.house, held.trial, "test")
        # A connection must not cross a fork.
        ws.house.close()
        plain.house.close()
        self._copies = {root: f"{root}-first", ws.house.state: f"{root}-first-state"}
        for folder, copy in self._copies.items():
            # Without its note of the folder, a record is taken over by the copy that takes that folder's place.
            shutil.copytree(folder, copy, symlinks=True, ignore=shutil.ignore_patterns("identity"))

    def afresh(self):
        """As it was made, which takes far less than making another."""
        for folder, copy in self._copies.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder, symlinks=True)
        return self

    def approve(self):
        answer.approve(House(str(self.root)), self.question, "test")

    def undo(self):
        undo_trial(House(str(self.root)), self.trial, "test")

    def redo(self):
        redo(House(str(self.root)), "test")

    def state(self, ws):
        return ws.tree(), sorted(str(path.relative_to(ws.root)) for path in ws.root.rglob("*"))

    def check(self):
        """Open the house as the next command would, and return the trial's state."""
        ws = Workspace(self.root)
        with ws.house as house:
            state = house.views.trial(self.trial).state
            assert self.state(ws) == (self.after if state == "landed" else self.before)
            assert bool(ws.pending()) == (state == "open")
            assert not journals(house.state)
            assert_whole(house)
        return state


def assert_whole(house):
    gc.check_ledger(house)
    views = [house.ledger.db.rows(f"SELECT * FROM {view} ORDER BY 1, 2") for view in VIEWS]
    house.ledger.rebuild_views()
    assert views == [house.ledger.db.rows(f"SELECT * FROM {view} ORDER BY 1, 2") for view in VIEWS]


@pytest.mark.parametrize(
    ("action", "states"),
    [("approve", ["open", "landed"]), ("undo", ["landed", "undone"]), ("redo", ["undone", "landed"])],
)
def test_a_kill_at_every_stage_leaves_all_or_nothing_and_the_ledger_agrees(tmp_path, action, states):
    seen, scene = [], Scene(tmp_path / "ws", action)
    for stage in itertools.count(1):
        died = killed(getattr(scene.afresh(), action), stage)
        seen.append(scene.check())
        if not died:
            break
    assert len(seen) > 30
    assert [state for state, _ in itertools.groupby(seen)] == states


def test_a_kill_at_every_stage_of_a_recovery_is_recovered_from_too(tmp_path):
    scene = Scene(tmp_path / "ws")

    def half_landed(stage):
        killed(scene.afresh().approve, stage)
        return scene

    # The last stage before the commit leaves the most to roll back.
    last = next(stage for stage in itertools.count(40) if half_landed(stage + 1).check() == "landed")
    for stage in itertools.count(1):
        half_landed(last)
        died = killed(partial(House, str(scene.root)), stage)
        assert scene.check() == "open"
        if not died:
            break
    assert stage > 15


def test_what_a_person_wrote_after_the_kill_survives_the_recovery(tmp_path):
    scene = Scene(tmp_path / "ws")
    for stage in itertools.count(20):
        killed(scene.afresh().approve, stage)
        if (scene.root / "changed").read_text() == "changed\n":
            break
    (scene.root / "changed").write_text("mine")
    assert Workspace(scene.root).tree() == scene.before[0] | {"changed": (b"mine", 0o100755)}


def test_a_kill_at_every_stage_of_a_first_ledger_write_leaves_a_whole_ledger(tmp_path, monkeypatch):
    for stage in itertools.count(1):
        # A new workspace opens a file of each other record, and each opening would be one more stage.
        monkeypatch.setenv("HOUSE_STATE_DIR", str(tmp_path / f"state{stage}"))
        root = tmp_path / str(stage)
        root.mkdir()
        died = killed(partial(write_facts, root, 2), stage)
        check_facts(root)
        if not died:
            break
    assert stage > 10


def write_facts(root, batches):
    house = House(str(root))
    for _ in range(batches):
        with transaction(house) as tx:
            tx.append("s1", facts.LEG_STARTED, {"steps": 1})
            tx.append("s1", facts.NOTICED, {"text": "x" * 20_000})


def check_facts(root):
    with House(str(root)) as house:
        assert house.ledger.last_seq() % 2 == 0
        assert_whole(house)


@pytest.mark.parametrize("action", ["approve", "undo", "redo", "write"])
def test_kills_at_seeded_moments_lose_nothing(tmp_path, action):
    moments, names = random.Random(f"{SEED} {action}"), itertools.count()
    kills, latest = 0, 20_000
    while kills < KILLS / 4:
        root = tmp_path / str(next(names))
        if action == "write":
            root.mkdir()
            died = killed(partial(write_facts, root, 100), microseconds=moments.randint(1, latest))
            check_facts(root)
        else:
            scene = Scene(root, action)
            died = killed(getattr(scene, action), microseconds=moments.randint(1, latest))
            scene.check()
        kills += died
        # Keep the moments spread over the action, however fast the machine is.
        latest = int(latest * (1.05 if died else 0.7)) + 1


@pytest.mark.parametrize("step", ["begin", "end"])
def test_a_kill_at_every_stage_of_watching_a_command_records_its_change_once_and_no_other(tmp_path, step):
    """The index and the ledger are two databases, and a kill can come between their commits."""
    ws = Workspace(tmp_path / "ws")
    session = ws.session("change theirs.txt and mine.txt").id
    observe.refresh(ws.house)
    ws.house.close()

    def begin():
        with House(str(ws.root)) as house:
            observe.begin(house, session, "call", "make", "auto")

    def end():
        with House(str(ws.root)) as house:
            observe.end(house, session, "call")

    for stage in itertools.count(1):
        ws.write("mine.txt", f"{stage}\n")
        if step == "begin":
            died = killed(begin, stage)
            end()
        begin()
        ws.write("theirs.txt", f"{stage}\n")
        if step == "end":
            died = killed(end, stage)
        end()
        with House(str(ws.root)) as house:
            reports = [fact.data["report"] for fact in house.ledger.every(facts.TRIAL_RECORDED)]
        assert [list(report) for report in reports] == [["theirs.txt"]] * stage
        if not died:
            break
    assert stage > 10
