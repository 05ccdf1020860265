"""What blame costs for a file of 2,000 lines with 200 commits, of which agents wrote half."""

import os
import random
import subprocess
from functools import partial
from pathlib import Path

from house_lsp.gate.history.blame import BlameCache
from house_lsp.gate.review.catching_up.catch_up import catch_up
from tests.bench.subjects import medians, timed
from tests.support.workspace import HOUSE, Workspace

_COMMIT = "git add -A && git -c user.name=bench -c user.email=bench@example.invalid commit -qm work"


def history_costs(scratch):
    ws = with_history(scratch / "blame")

    def running(*argv):
        return partial(timed, partial(subprocess.run, argv, cwd=ws.root, capture_output=True, check=True))

    def first_blame():
        for file in Path(ws.house.state).glob("authorship-*"):
            os.unlink(file)
        return blame()

    blame, git, start = running(HOUSE, "blame", "one.py"), running("git", "blame", "one.py"), running(HOUSE, "mode")
    first, later, git, start = medians(9, first_blame, blame, git, start)
    against = "3 times `git blame` plus the house's start"
    yield f"`house blame` of 2,000 lines with 200 commits, against {against}", later, 3 * git + start, 1
    yield "… if it first has to read all of that history", first, 3 * git + start, 1

    cache, text = BlameCache(ws.house), ws.read("one.py")
    keystrokes = (f"{text}typed = {number}\n" for number in range(1000))
    hovers = (
        lambda: timed(lambda: BlameCache(ws.house).line("one.py", 1000, text)),
        lambda: timed(lambda: cache.line("one.py", 1000, next(keystrokes))),
        lambda: timed(lambda: cache.line("one.py", 1000, text)),
    )
    labels = "the first in that file", "after a keystroke", "on another line"
    for label, hover in zip(labels, hovers, strict=True):
        yield f"blame for a hover, {label}", *medians(21, hover), None, 50


def with_history(root):
    """Each commit changes three places."""
    ws, dice = Workspace(root), random.Random(0)
    lines = [f"value_{number} = compute({number}, 'by the person')\n" for number in range(2000)]
    ws.write("one.py", "".join(lines))
    ws.sh(f"git init -q && {_COMMIT}")
    agent = ws.session(mode="review")
    for commit in range(1, 200):
        for row in dice.sample(range(len(lines) - 3), 3):
            lines[row : row + 3] = (f"changed_{commit}_{row + at} = derive({row}, {commit})\n" for at in range(3))
        if commit % 2:
            agent.prompt(f"Change one.py, for commit {commit}")
            agent.implement("one.py", "".join(lines))
        else:
            ws.write("one.py", "".join(lines))
        ws.sh(_COMMIT)
        catch_up(ws.house)  # as the hook at the end of each turn does
    return ws
