"""What `house diff` costs as the ledger, the tree and one file's history grow."""

import subprocess

from tests.bench.subjects import fill, medians, timed
from tests.support.workspace import HOUSE, Workspace

_TEXT = "".join(f"line {number}\n" for number in range(2000))


def review_costs(report, scratch):
    plain = _changed(scratch / "plain", 2000)
    fill(scratch / "long", 100_000)
    long, large = _changed(scratch / "long", 2000), _changed(scratch / "large", 20_000)
    few, many = _edited(scratch / "hundred", 100), _edited(scratch / "thousand-edits", 1000)
    plain, long, large, few, many = medians(9, *map(_diff, (plain, long, large, few, many)))
    report("`house diff` of 20 files with 100,000 earlier facts, against none", long, plain, 1.5)
    report("the same in a repository of 20,000 files, against 2,000", large, plain, 1.5)
    report("`house diff` of 1,000 edits to one file, against 100", many, few, 15)


def _changed(root, size):
    ws = Workspace(root)
    for number in range(size):
        ws.write(f"src/{number // 100}/{number}.txt", _TEXT if number < 20 else f"{number}\n")
    ws.sh("git init -q && git add -A && git -c user.name=bench -c user.email=bench@example.invalid commit -qm tree")
    agent = ws.session(mode="review")
    for number in range(20):
        agent.edit(f"src/0/{number}.txt", "line 1000\n", "changed\n")
    return ws


def _edited(root, edits):
    ws = Workspace(root)
    ws.write("one.txt", _TEXT)
    agent = ws.session(mode="review")
    for number in range(edits):
        agent.edit("one.txt", f"line {number * 7 % 1999}\n", f"edit {number}\nand more\n")
    return ws


def _diff(ws):
    def run():
        assert subprocess.run([HOUSE, "diff"], cwd=ws.root, capture_output=True, check=True).stdout

    return lambda: timed(run)
