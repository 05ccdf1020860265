"""A sweep of many folders is shared among processes."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from os.path import basename, dirname

import pytest

from house_lsp.workspace.index import scan
from house_lsp.workspace.index.store import Folders
from tests.agents.payloads import Hooks

DYING = """
import os, signal
from house_lsp.platform.forks import collect

os.cpu_count, parent = lambda: 2, os.getpid()

def work(items):
    if os.getpid() != parent:
        os.kill(os.getpid(), signal.SIGKILL)
    return items

print(*collect(work, range(400)))
"""


def test_a_shared_sweep_sees_a_change_wherever_it_is(ws, children):
    for number in range(300):
        ws.write(f"{number}/deep/a.txt", "a\n")
    time.sleep(scan.TICK_NS / 1e9)  # until the files' times can be trusted
    hooks = Hooks(ws, children, "claude", "one")
    hooks.prompt("tidy up")
    call = hooks.call("Bash", command="make")

    hooks.before(call)
    ws.sh("sed -i s/a/b/ 1?/deep/a.txt; rm -r 200; chmod +x 201/deep/a.txt")
    hooks.after(call)

    (question,) = ws.pending()
    assert set(question.paths) == {f"{number}/deep/a.txt" for number in (*range(10, 20), 200, 201)}


@pytest.mark.parametrize("resident", ["on", "off"])
def test_a_shared_first_scan_copies_only_what_git_lacks_and_can_bring_every_file_back(ws, children):
    odd = ["1/100644 0 0\tx", "1/  size: 2\tflags: 0\n", "1/z", "1.txt", "1-b/a", "new\nline/a"]
    for path in (*(f"{number}/deep/a.txt" for number in range(300)), *(odd if os.name == "posix" else ())):
        ws.write(path, f"{path}\n")
    ws.write("7/.gitignore", "*.o\n")
    time.sleep(0.05)  # git vouches only for files that are older than its index
    ws.commit()
    own = {"5/deep/a.txt": "changed\n", "6/deep/new.txt": "new\n", "6/untracked/b.txt": "b\n"}
    for path, text in {**own, "7/deep/a.o": "built\n"}.items():
        ws.write(path, text)
    before, hooks = ws.tree(), Hooks(ws, children, "claude", "one")
    hooks.prompt("tidy up")
    call = hooks.call("Bash", command="make")

    hooks.before(call)
    with closing((folders := Folders(ws.house.state)).db):
        copied = {
            path for path in before if not folders.kept(dirname(path)).get(basename(path), "git:").startswith("git:")
        }
    ws.sh("rm -r [1-7]* new*" if os.name == "posix" else "rm -r [1-7]*")
    hooks.after(call)
    ws.deny(ws.pending()[0].id)

    assert copied == set(own)
    assert ws.tree() == {path: file for path, file in before.items() if path != "7/deep/a.o"}


def test_a_first_scan_alone_copies_a_file_that_git_lacks_in_a_folder_that_git_knows(ws):
    ws.write("src/committed.txt", "old\n")
    ws.commit()
    ws.write("src/new.txt", "new\n")

    ws.run_in_place("rm src/new.txt")
    ws.deny(ws.pending()[0].id)

    assert ws.read("src/new.txt") == "new\n"


def test_the_share_of_a_process_that_dies_is_left_out_even_where_children_are_reaped_unasked():
    def ignore_children():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    done = subprocess.run([sys.executable, "-c", DYING], capture_output=True, text=True, preexec_fn=ignore_children)
    assert (done.stdout.split(), done.stderr) == ([str(number) for number in range(0, 400, 2)], "")
