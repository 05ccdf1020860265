"""How many real commands the gate asks about: `python -m tests.commands.rate REPOSITORY COMMANDS`.

COMMANDS has one JSON string on each line. Each is shown to the gate in a fresh clone of REPOSITORY, and none is run.
The clone is first clean, and then has the person's work in it: a line in each file of the latest commit, a new file, a
stash and a `.env`.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from house_lsp.gate.foresight.clearance import hazards_of
from house_lsp.gate.foresight.own_settings import would_change_own_settings
from house_lsp.rules.shell.own_commands import forbidden
from house_lsp.rules.shell.script import read_script
from tests.support.workspace import Workspace


def add_persons_work(ws):
    latest = ws.sh("git log -1 --no-merges -z --name-only --diff-filter=d --format= HEAD~").split("\0")[:-1]
    for line in (b"stashed\n", b"uncommitted\n"):
        ws.sh("git stash -q")
        for path in latest[:20]:
            if (ws.root / path).is_file():
                ws.write(path, (ws.root / path).read_bytes() + line)
    ws.write("idea.txt", "untracked\n")
    ws.write(".env", "A=1\n")


def measure(ws, commands, label):
    session, reasons = ws.session(), Counter()
    for command in commands:
        if hazards := hazards_of(ws.house, session.id, command, str(ws.root)):
            reasons[hazards[0].reason] += 1
            print(f"  {hazards[0].reason}: {hazards[0].deed}: {command[:100]!r}")
    print(f"{label}: {reasons.total()} of {len(commands)} asked about {dict(reasons)}")


def main(repository, listing):
    commands = [json.loads(line) for line in Path(listing).read_text().splitlines()]
    unread = sum(not read_script(command).is_whole for command in commands)
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"HOUSE_STATE_DIR": f"{folder}/state", "HOUSE_RESIDENT": "off"}
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", repository, f"{folder}/clone"], check=True)
        ws = Workspace(Path(folder, "clone"))
        # A partial clone lacks its largest files.
        ws.sh("git config user.name a; git config user.email a@example.com; git read-tree HEAD")
        ws.sh("git checkout-index -a; git commit -qam partial --allow-empty")
        blocked = [
            line for line in commands if forbidden(line) or would_change_own_settings(ws.house, line, str(ws.root))
        ]
        print(f"{unread} not read whole, {len(blocked)} blocked")
        measure(ws, commands, "clean")
        add_persons_work(ws)
        measure(ws, commands, "with the person's work")


if __name__ == "__main__":
    main(*sys.argv[1:])
