"""Compares undo with `git revert` on a clone's commits: `make reverted-commits CLONE=../some-project`.

A commit's change to a file is played as an agent's edit, and the next few changes to it as other prompts and as the
person's. Where git's three-way merge takes the first out cleanly, an undo must give the same bytes.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from house_lsp.errors import HouseError, WouldNotParseError
from house_lsp.gate.review.undoing.undo import undo_trial
from house_lsp.gate.trials import drafts
from house_lsp.rules.text import decode, is_binary
from house_lsp.workspace.git.merge_file import merge
from tests.support.workspace import Workspace

MOST_BYTES = 150_000


def stories(clone, dice):
    """Runs of one file's versions: before a commit, after it, and after each of the next few."""

    def git(*arguments):
        return subprocess.run(["git", "-C", clone, *arguments], capture_output=True).stdout

    blobs = {}
    for line in git("log", "-3000", "--first-parent", "-m", "--raw", "--no-abbrev", "--format=").decode().splitlines():
        if line.startswith(":100644 100644") and " M\t" in line:
            blobs.setdefault(line.partition("\t")[2], []).insert(0, line.split()[2:4])
    starts = [(path, at) for path, changes in blobs.items() for at in range(len(changes) - 1)]
    for path, at in dice.sample(starts, len(starts)):
        ids = [blobs[path][at][0], *(after for _, after in blobs[path][at : at + dice.randint(2, 4)])]
        versions = [git("cat-file", "blob", id) for id in ids]
        if all(0 < len(data) < MOST_BYTES and not is_binary(data) for data in versions):
            yield path, ids, versions


def play(ws, name, versions, dice):
    """`same`, `different`, `refused`, or `would not parse`. None where git has a conflict, or nothing to do."""
    by_git = merge(versions[1], versions[-1], versions[0])
    if not by_git.clean or by_git.data == versions[-1]:
        return None
    ws.write(name, versions[0])
    agent, trials = ws.session(f"change {name}"), []
    for data in versions[1:]:
        if trials and dice.random() < 0.5:
            ws.write(name, data)
            continue
        item = drafts.rewrite(ws.house, "edit", name, lambda _, data=data: decode(data))
        result = agent.propose(drafts.Draft("edit", [item]))
        if result.state != "landed":
            return None
        trials.append(result.trial)
    try:
        undo_trial(ws.house, trials[0], "test")
    except HouseError as error:
        return "would not parse" if isinstance(error, WouldNotParseError) else "refused"
    return "same" if (ws.root / name).read_bytes() == by_git.data else "different"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone")
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    dice, counts = random.Random(options.seed), Counter()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOUSE_STATE_DIR"] = f"{folder}/state"
        ws = Workspace(Path(folder, "ws"))
        for number, (path, ids, versions) in enumerate(stories(options.clone, dice)):
            result = play(ws, f"{number}/{Path(path).name}", versions, random.Random(ids[0]))
            counts.update([result] if result else [])
            if result not in (None, "same"):
                print(f"{result}: {path}, blobs {' '.join(id[:8] for id in ids)}", flush=True)
            if counts.total() == options.cases:
                break
    print(f"{counts.total()} clean reverts:", ", ".join(f"{count} {name}" for name, count in counts.most_common()))
    sys.exit(bool(counts["different"] or counts["refused"]))


if __name__ == "__main__":
    main()
