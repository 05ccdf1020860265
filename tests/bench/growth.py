"""What the review costs as its files, its undos and its lines grow. Each row is of real commands and real hooks."""

import gc
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from house_lsp.workspace.disk import TICK_NS
from tests.bench.subjects import Claude, launcher, medians, timed
from tests.support.client import PATIENCE, Client
from tests.support.workspace import Workspace

_COMMIT = "git init -q && git add -A && git -c user.name=bench -c user.email=bench@example.invalid commit -qm tree"
_FLAT, _IN_STEP = 1.5, 100


class _Project:
    """A repository of some files, in which Claude Code is at work."""

    def __init__(self, root, files):
        self.ws, self._program, self.size = Workspace(root), launcher(root.parent), len(files)
        for path, text in files.items():
            self.ws.write(path, text)
        self.ws.write("notes.txt", "notes\n")
        self.ws.sh(_COMMIT)
        self.claude = Claude(self.ws.root, self._program)

    def turn(self, command):
        """A turn of one command. Returns what its end took."""
        self.claude.prompt("Tidy the src/ folder and notes.txt")
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "tidy"}
        self.claude.hook("PreToolUse", **call)
        self.ws.sh(command)
        self.claude.hook("PostToolUse", **call)
        return self.claude.hook("Stop", "This prompt changed")

    def idle_turn(self):
        """A turn that changes nothing. Returns what its end took."""
        self.claude.prompt("Thanks")
        return self.claude.hook("Stop", "for your review")

    def house(self, *words, expect=""):
        return self.program(self._program, *words, expect=expect)

    def program(self, *argv, expect=""):
        return run_in(self.ws.root, *argv, expect=expect)

    def status(self):
        return self.house("status", expect=f"{self.size} changed files")

    def first_status(self):
        return first_status(self.ws.root, self.size)

    def redo_after_undo(self):
        self.house("undo", "--all")
        return self.house("redo")

    def slowest_hook_during(self, *words):
        times = []
        with ThreadPoolExecutor() as pool:
            command = pool.submit(self.house, *words)
            while not command.done():
                times += self.claude.edit("notes.txt")
        command.result()
        return max(times)


def run_in(root, *argv, expect=""):
    start = time.perf_counter()
    done = subprocess.run(argv, cwd=root, input="", capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    assert expect in done.stdout, done.stdout
    return seconds


def first_status(root, waiting):
    """From starting a language server until it has said how many files wait."""
    heard = threading.Event()

    def receive(method, params):
        if method == "house/status" and params["unreviewed"] == waiting:
            heard.set()

    start = time.perf_counter()
    client = Client(root, options={"plugin": True, "protocol": 2}, receive=receive)
    try:
        assert heard.wait(PATIENCE)
        return time.perf_counter() - start
    finally:
        client.server.kill()
        client.server.wait()
        client.quit()


def growth_costs(scratch):
    """Rows for the report: what, measured, baseline and target."""
    few, some, many = (_with_waiting_files(scratch / f"waiting-{count}", count) for count in (20, 200, 2000))
    plain, redone = (_with_waiting_files(scratch / name, 1000) for name in ("plain", "redone"))
    time.sleep(TICK_NS / 1e9)  # until then, a file is hashed at every look
    with_many, with_few, git = medians(11, many.status, few.status, partial(many.program, "git", "status"))
    yield "`house status` with 2,000 changed files waiting, against 20", with_many, with_few, _FLAT
    yield "… against `git status` of the 2,000", with_many, git
    yield "the language server's first status, the same", *medians(5, many.first_status, few.first_status), _FLAT
    yield from _after_reviewing(plain, redone)
    many.claude.prompt("Go on with notes.txt")
    slowest = many.slowest_hook_during("undo", "--path", "src")
    yield "the slowest hook of an edit while 2,000 files are undone", slowest, None, 1000
    yield "`house redo` of 2,000 files, against 200", many.house("redo"), *medians(3, some.redo_after_undo), 12
    yield from _long_files(scratch)


def hundredfold_costs(scratch):
    """Rows of a hundred times the files, hunks, undos and questions. Work that grows in step stays under 100."""
    projects = many, _ = [_with_waiting_files(scratch / f"files-{count}", count) for count in (2000, 20)]
    for project in projects:
        project.ws.sh(
            "git config user.name bench && git config user.email bench@example.invalid && git switch -qc work"
        )
        project.turn("sed -i 's/ = 9$/ = 99/' src/*/*.py")
    commit = "commit", "--prompt", "1", "-m", "Seventy-seven"
    yield "`house commit` of 2,000 files, against 20", *(project.house(*commit) for project in projects), _IN_STEP
    for project in projects:
        project.ws.run_in_place("git commit -qam Ninety-nine")
        project.ws.sh("git switch -q -")
    elsewhere = medians(3, *(partial(project.house, "diff") for project in projects))
    yield "`house diff` with 2,000 files waiting on another branch, against 20", *elsewhere, _IN_STEP
    many.claude.prompt("Go on with notes.txt")
    many.ws.run_in_place("sed -i 's/ = 3$/ = 33/' src/*/*.py")
    half = [word for folder in range(20) for word in ("--path", f"src/{folder}")]
    slowest = many.slowest_hook_during("deny", many.ws.pending()[0].id, *half)
    yield "the slowest hook of an edit while half of a command's 2,000 files are reverted", slowest, None, 1000
    yield from _many_hunks(scratch)
    yield from _many_undos(scratch)
    rounds = [[_approve_all(scratch / f"asked-{count}-{round}", count) for count in (300, 3)] for round in range(3)]
    yield (
        "`house approve --all` of 300 questions, against 3",
        *map(statistics.median, zip(*rounds, strict=True)),
        _IN_STEP,
    )


def _many_hunks(scratch):
    def with_hunks(count):
        source = "".join(f"def f{at}(a):\n    b = a + {at}\n    return b * 2\n\n\n" for at in range(count))
        project = _Project(scratch / f"hunks-{count}", {"src/long.py": source})
        project.turn("sed -i 's/a +/a -/' src/long.py")
        return project

    def undo_of_a_hunk(project):
        (file,) = project.ws.json("diff")["files"]
        return project.house("undo", "--hunk", file["hunks"][0]["id"])

    projects = [with_hunks(count) for count in (2000, 20)]
    diffs = medians(3, *(partial(project.house, "diff") for project in projects))
    yield "`house diff` of 2,000 hunks in one file, against 20", *diffs, _IN_STEP
    yield "`house undo` of one of them", *medians(3, *(partial(undo_of_a_hunk, it) for it in projects)), _IN_STEP


def _many_undos(scratch):
    def after_undos(count):
        project = _with_waiting_files(scratch / f"undos-{count}", count + 20)
        for number in range(20, count + 20):
            undo_selection(project.ws.house, Selection([f"src/{number // 50}/module_{number}.py"]), "bench")
        project.claude.prompt("Go on with notes.txt")
        return project

    projects = [after_undos(count) for count in (300, 3)]
    edits = medians(11, *(lambda it=it: sum(it.claude.edit("notes.txt")) for it in projects))
    yield "an edit after 300 undos, against 3", *edits, _FLAT
    yield "`house diff` of 20 files, the same", *medians(11, *(partial(it.house, "diff") for it in projects)), _FLAT


def _approve_all(root, count):
    project = _Project(root, {f"src/{number}.txt": "old\n" for number in range(count)})
    session = project.ws.session()
    for number in range(count):
        session.edit(f"src/{number}.txt", "old", "new")
    return project.house("approve", "--all", expect="src/2.txt")


def _after_reviewing(plain, redone):
    def after_undo_and_redo():
        redone.redo_after_undo()
        return redone.idle_turn()

    numbers = iter(range(50))

    def after_a_keep():
        plain.house("keep", f"src/0/module_{next(numbers)}.py", expect="Kept")
        return plain.idle_turn()

    what = "after an undo and a redo of 1,000 files, against before them"
    yield f"the end of a turn {what}", *medians(3, after_undo_and_redo, plain.idle_turn), _FLAT
    diffs = (partial(project.house, "diff", expect="= 77") for project in (redone, plain))
    after, before, git = medians(3, *diffs, partial(plain.program, "git", "diff"))
    yield f"`house diff` {what}", after, before, _FLAT
    yield "… against `git diff` of the 1,000", after, git
    yield (
        "the end of a turn after one keep among 1,000 files, against before it",
        *medians(5, after_a_keep, plain.idle_turn),
        _FLAT,
    )


def _long_files(scratch):
    def after_sed(lines, round):
        table = "begin\n  x = foo\n  x = bar\nend\n" * (lines // 4)
        project = _Project(scratch / f"sed-{lines}-{round}", {"src/table.txt": table})
        return project.turn("sed -i s/foo/bar/ src/table.txt"), project.house("diff", expect="-  x = foo")

    rounds = [(*after_sed(12_000, round), *after_sed(3000, round)) for round in range(3)]
    long_end, long_diff, short_end, short_diff = map(statistics.median, zip(*rounds, strict=True))
    yield "the end of a turn after `sed` on 12,000 lines that repeat, against 3,000", long_end, short_end, 5
    yield "`house diff` after the same", long_diff, short_diff, 5
    long, short = (_formatted(scratch / f"formatted-{functions}", functions) for functions in (2500, 250))
    usual = gc.get_threshold()
    gc.set_threshold(100_000)  # as a command and a hook have it
    times = medians(3, long, short)
    gc.set_threshold(*usual)
    yield "following `ruff format` through 10,000 lines, against 1,000", *times, 15


def _with_waiting_files(root, count):
    def module(number):
        return "".join(f"value_{number}_{row} = {row}\n" for row in range(30))

    project = _Project(root, {f"src/{number // 50}/module_{number}.py": module(number) for number in range(count)})
    project.turn("sed -i 's/ = 7$/ = 77/' src/*/*.py")
    return project


def _formatted(root, functions):
    """An agent changes every tenth function of a file, and then the person formats all of it.

    This is timed inside the process, so that the time to start one doesn't flatter the ratio.
    """

    def source(factor):
        factors = (factor if number % 10 == 0 else 2 for number in range(functions))
        return "".join(
            f"def f{at}( a,b ):\n  c=[a,\n     b*{by}]\n  return c,'f{at}'\n" for at, by in enumerate(factors)
        )

    ws = Workspace(root)
    ws.write("long.py", source(2))
    ws.session("change long.py").implement("long.py", source(3))
    subprocess.run(
        [Path(sys.executable).with_name("ruff"), "format", "-q", "--isolated", "--no-cache", root], check=True
    )

    def look():
        (file,) = unreviewed.files(ws.house)
        assert len(file.hunks) == functions // 10, len(file.hunks)

    return partial(timed, look)
