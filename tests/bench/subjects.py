"""What the benchmark times. Each function returns seconds."""

import itertools
import json
import random
import shutil
import statistics
import subprocess
import sys
import time

from house_lsp.gate.commands.shell import Shell
from house_lsp.gate.house import House
from house_lsp.gate.questions.propose import submit
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.transaction import transaction
from house_lsp.gate.trials import drafts
from house_lsp.ledger import facts
from house_lsp.ledger.writer import LedgerWriter
from house_lsp.rules.change import Change, Version
from house_lsp.rules.edits.find_replace import Pair
from tests.bench.trees import sh, tracked

_CALLS = itertools.count()


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def medians(rounds, *subjects):
    """The subjects take turns, so that the machine's moods fall on all alike."""
    return [
        statistics.median(times) for times in zip(*([each() for each in subjects] for _ in range(rounds)), strict=True)
    ]


def bare_python():
    return timed(lambda: subprocess.run([sys.executable, "-c", "pass"], check=True))


def bare_walk(tree):
    """The least that a first scan in Python can do: start, and take the status of each file."""
    code = """
import os
def walk(folder):
    for entry in os.scandir(descriptor := os.open(folder, os.O_RDONLY)):
        if not entry.is_dir(follow_symlinks=False):
            entry.stat(follow_symlinks=False)
        elif entry.name != ".git":
            walk(f"{folder}/{entry.name}")
    os.close(descriptor)
walk(".")"""
    return timed(lambda: subprocess.run([sys.executable, "-c", code], cwd=tree, check=True))


def checkpoint(tree, shadow):
    """What other agents do: snapshot the tree into a separate git folder."""
    if not shadow.exists():
        sh(f"git init -q --bare {shadow}", tree)
    return timed(lambda: sh("git add -A && git write-tree", tree, GIT_DIR=str(shadow), GIT_WORK_TREE=str(tree)))


def first_borrowing_checkpoint(tree, shadow):
    """As opencode's: the git folder is separate, but reads the repository's objects and starts from its index."""
    shutil.rmtree(shadow, ignore_errors=True)

    def borrow():
        sh(f"git init -q --bare {shadow}", tree)
        (shadow / "objects/info/alternates").write_text(f"{tree}/.git/objects\n")
        shutil.copyfile(tree / ".git/index", shadow / "index")

    return timed(borrow) + checkpoint(tree, shadow)


def launcher(folder, imports=""):
    """The `house` script as pipx, uv and today's pip write it, whichever pip made this environment."""
    (script := folder / "house").parent.mkdir(exist_ok=True)
    script.write_text(
        f"#!{sys.executable}\nimport sys\n{imports}\nfrom house_lsp.__main__ import main\nsys.exit(main())\n"
    )
    script.chmod(0o755)
    return script


def sources(tree):
    """Committed files, nearly all of them other than the last call gave."""
    paths = [path for path in tracked(tree) if path.startswith("drivers/") and path.endswith(".c")]
    return iter(random.Random(next(_CALLS)).sample(paths, len(paths)))


class Claude:
    """The real `house hook claude`, sent what Claude Code sends."""

    def __init__(self, tree, program, conversation=None):
        self.tree, self.program, self._conversation = tree, program, conversation or f"bench-{next(_CALLS)}"
        self.sources = sources(tree)

    def hook(self, event, expect="", **fields):
        payload = {"session_id": self._conversation, "cwd": str(self.tree), "hook_event_name": event, **fields}
        argv, data = [self.program, "hook", "claude"], json.dumps(payload)
        start = time.perf_counter()
        done = subprocess.run(argv, cwd=self.tree, input=data, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        assert expect in done.stdout, done.stdout
        return seconds

    def prompt(self, text="Tidy the drivers/ folder"):
        return self.hook("UserPromptSubmit", prompt=text)

    def command(self, changes=True):
        """Both hooks. The command appends to a committed file that the house has never read."""
        call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": str(next(_CALLS))}
        seconds = self.hook("PreToolUse", **call)
        if changes:
            path = next(self.sources)
            with open(self.tree / path, "a") as file:
                file.write("\n")
        seconds += self.hook("PostToolUse", **call)
        with House(str(self.tree)) as house:
            assert not changes or house.history.last_standing(path), "the change wasn't seen"
        return seconds

    def edit(self, path):
        """The hook before an edit, and the one after it."""
        before = (self.tree / path).read_text()
        given = {
            "file_path": str(self.tree / path),
            "old_string": before[-400:],
            "new_string": f"{before[-400:]}/* {next(_CALLS)} */\n",
        }
        call = {"tool_name": "Edit", "tool_input": given, "tool_use_id": str(next(_CALLS))}
        first = self.hook("PreToolUse", '"allow"', **call)
        (self.tree / path).write_text(before.replace(given["old_string"], given["new_string"]))
        return first, self.hook("PostToolUse", **call)


def sandboxed(tree):
    path = next(sources(tree))
    with House(str(tree)) as house:
        session = sessions.start(house, "house")
        sessions.request(house, session, f"change {path}")
        start = time.perf_counter()
        ran = Shell(house, False, sys.exit).run(session, f"echo >> {path}", "auto")
        assert ran.outcome.state == "landed", ran
        return time.perf_counter() - start


def fill(root, count):
    """A ledger of sessions of 50 landings each, on a hundred files, all through the real views."""
    root.mkdir()
    (root / "0.txt").write_text("a")
    before, after = Version("0" * 64, 0o100644), Version("1" * 64, 0o100644)
    with House(str(root)) as house, transaction(house):
        for number in range(count // 3):
            if number % 50 == 0:
                session = sessions.start(house, "house")
                sessions.request(house, session, "change 0.txt")
            trial, path = f"t{number}", f"{number % 100}.txt"
            report = facts.report_of([Change(path, before, after)])
            LedgerWriter(house.ledger.db).append(
                session, facts.TRIAL_RECORDED, {"trial": trial, "operation": "edit", "report": report}
            )
            decided = {"trial": trial, "path": path, "outcome": "allow", "reason": "named", "why": "", "grave": False}
            LedgerWriter(house.ledger.db).append(session, facts.GATE_DECIDED, decided)
            LedgerWriter(house.ledger.db).append(session, facts.TRIAL_LANDED, {"trial": trial})


def decision(root):
    """Open the house, and judge and record a new session's edit to a file that many others have changed."""
    with House(str(root)) as house:
        session = sessions.start(house, "house")
        sessions.request(house, session, "change ./0.txt")

    def decide():
        with House(str(root)) as house:
            draft = drafts.edit(house, "0.txt", [Pair("a", "b")])
            assert submit(house, session, draft, house.policy(), "auto").state == "allowed"

    return timed(decide)
