"""What a person waits for at the terminal, and what an agent waits for late in a long session."""

import itertools
import random
import statistics
import subprocess
from functools import partial

from house_lsp.gate.sessions import lifecycle as sessions
from tests.bench.resident import Resident, switched_off
from tests.bench.subjects import Claude, bare_python, launcher, medians, timed
from tests.support.workspace import Workspace

_FILES = [f"src/part_{number}.py" for number in range(20)]
_SOURCE = "".join(f"def step_{number}():\n    return {number}\n\n\n" for number in range(50))
_CALLS = itertools.count()


def command_costs(report, scratch):
    ws, house = _project(scratch / "twenty"), launcher(scratch)
    claude = Claude(ws.root, house)
    with switched_off():
        claude.prompt("Tidy src/")
        for path in _FILES:
            claude.edit(path)
        claude.hook("Stop")

    def run(*argv):
        return timed(lambda: subprocess.run(argv, cwd=ws.root, stdout=subprocess.DEVNULL, check=True))

    assert len(ws.json("diff")["files"]) == 20
    commands = [(house, "diff"), (house, "status"), (house, "pending"), ("git", "diff"), ("git", "status")]
    bare, *times = medians(21, bare_python, *(partial(run, *argv) for argv in commands))
    for (program, name), seconds in zip(commands, times, strict=True):
        label, target = ("git", None) if program == "git" else ("house", 8)
        report(f"`{label} {name}` with 20 changed files, against `python -c pass`", seconds, bare, target)


def long_session_costs(report, scratch):
    agents = {count: _after_prompts(scratch, count) for count in (1, 7, 70, 300)}
    roots = [claude.tree for claude in agents.values()]

    def rows(label):
        many, few = medians(9, *(partial(_change_all, agents[count]) for count in (70, 7)))
        report(f"a command that changes 20 files, after 70 prompts of 10 KB, against 7{label}", many, few, 2)
        rounds = [[sum(agents[count].edit(_FILES[0])) for count in (300, 1)] for _ in range(15)]
        many, few = map(statistics.median, zip(*rounds, strict=True))
        report(f"an edit after 300 such prompts, against 1{label}", many, few, 2)

    try:
        for claude in agents.values():
            _change_all(claude)
            Resident(claude.tree).rest()
        rows("")
        with switched_off(*roots):
            rows(", no resident")
    finally:
        for root in roots:
            Resident(root).end()


def _project(root):
    ws = Workspace(root)
    for path in _FILES:
        ws.write(path, _SOURCE)
    ws.sh("git init -q && git add -A && git -c user.name=bench -c user.email=bench@example.invalid commit -qm tree")
    return ws


def _after_prompts(scratch, count):
    """Only the first prompt names the files, so none of the others can be passed over for coming too early."""
    ws = _project(scratch / f"prompts-{count}")
    claude, chance = Claude(ws.root, launcher(scratch)), random.Random(count)
    claude.prompt(f"Tidy src/, as this log shows:\n{_log(chance)}")
    (session,) = ws.house.views.sessions()
    for _ in range(count - 1):
        sessions.request(ws.house, session.id, f"Don't guess. Why does the worker fail?\n{_log(chance)}")
    return claude


def _log(chance):
    """10 KB of paths, names of code and what look like patterns."""
    number = partial(chance.randrange, 1000)
    lines = (
        f"[INFO] src/jobs/part_{number()}.py:{number()}: Worker{number()} could not read rows[{number()}].price of "
        f"order_{number()} in the step\n"
        for _ in range(150)
    )
    return "".join(lines)[:10_000]


def _change_all(claude):
    """Both hooks around a command that appends to every file."""
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": f"all-{next(_CALLS)}"}
    seconds = claude.hook("PreToolUse", **call)
    for path in _FILES:
        with open(claude.tree / path, "a") as file:
            file.write(f"# {call['tool_use_id']}\n")
    return seconds + claude.hook("PostToolUse", **call)
