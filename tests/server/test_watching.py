"""How a language server hears of changes to files: through watchfiles, or by sweeps where that is refused."""

import queue
import shutil
import subprocess
import sys

import pytest
from lsprotocol import types as lsp

from house_lsp.workspace.watch import file_follower
from tests.support.client import SERVER
from tests.support.workspace import until


@pytest.mark.parametrize(
    "command", ["echo mine > src/deep/a.txt", "mv src/deep/a.txt b.txt", "mv src lib", "git checkout -q HEAD~"]
)
def test_a_write_a_rename_and_a_checkout_are_heard_with_no_sweep(ws, monkeypatch, command):
    monkeypatch.setattr(file_follower, "_SWEEP_SECONDS", 3600)
    for text in ("old\n", "new\n"):
        ws.write("src/deep/a.txt", text)
        ws.commit()
    heard = queue.Queue()
    follower = file_follower.FileFollower(ws.house.root, ["src/deep/a.txt"], heard.put, heard.put)
    try:
        assert heard.get(timeout=30) == set()
        follower.follow(["later.txt"])  # it is taken up only once the watches are set
        assert heard.get(timeout=30) == {"later.txt"}

        ws.sh(command)

        assert heard.get(timeout=30) == {"src/deep/a.txt"}
    finally:
        follower.close()


@pytest.mark.skipif(sys.platform != "linux", reason="it takes away inotify's watches")
def test_out_of_watches_there_is_one_warning_and_then_sweeps(ws, held, start, require):
    # A user namespace has limits of its own, so the machine's stay as they are.
    limited = ["unshare", "-Ur", "sh", "-c", 'echo 0 > /proc/sys/user/max_inotify_watches && exec "$0" "$@"']
    require(shutil.which("unshare") and subprocess.run([*limited, "true"]).returncode == 0, "user namespaces")
    editor = start(command=[*limited, *SERVER])
    editor.diagnostics("src/tax.txt", "held")
    until(editor.messages)

    ws.write("src/tax.txt", "mine\n")

    editor.cleared("src/tax.txt")
    until(lambda: "no longer fits" in editor.messages()[-1])
    warning, dropped = editor.messages(lsp.MessageType.Warning)
    assert "out of watches" in warning
    assert "src/tax.txt has changed" in dropped
