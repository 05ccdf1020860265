"""A sweep of many folders is shared among processes."""

import signal
import subprocess
import sys
import time

from house_lsp.workspace import scan
from tests.agents.payloads import Hooks

DYING = """
import os, signal
from house_lsp.workspace.shares import shared

os.cpu_count, parent = lambda: 2, os.getpid()

def work(items):
    if os.getpid() != parent:
        os.kill(os.getpid(), signal.SIGKILL)
    return items

print(*shared(work, range(400)))
"""


def test_a_shared_sweep_sees_a_change_wherever_it_is(ws, children):
    for number in range(300):
        ws.write(f"{number}/deep/a.txt", "a\n")
    time.sleep(scan._TICK_NS / 1e9)  # until the files' times can be trusted
    hooks = Hooks(ws, children, "claude", "one")
    hooks.prompt("tidy up")
    call = hooks.call("Bash", command="make")

    hooks.before(call)
    ws.sh("sed -i s/a/b/ 1?/deep/a.txt; rm -r 200; chmod +x 201/deep/a.txt")
    hooks.after(call)

    (question,) = ws.pending()
    assert set(question.paths) == {f"{number}/deep/a.txt" for number in (*range(10, 20), 200, 201)}


def test_the_share_of_a_process_that_dies_is_left_out_even_where_children_are_reaped_unasked():
    def ignore_children():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    done = subprocess.run([sys.executable, "-c", DYING], capture_output=True, text=True, preexec_fn=ignore_children)
    assert (done.stdout.split(), done.stderr) == ([str(number) for number in range(0, 400, 2)], "")
