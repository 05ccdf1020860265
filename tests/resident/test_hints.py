"""What the resident tells hooks, and that it agrees with a sweep."""

import os
import random
import selectors
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from functools import partial

import pytest

from house_lsp.rules.config.policy import Policy
from house_lsp.workspace.index.changes import Index
from house_lsp.workspace.watch import resident_process
from house_lsp.workspace.watch.client import changed_since
from tests.resident.processes import end, freeze, send
from tests.support.workspace import Workspace, until

if sys.platform == "linux":
    from house_lsp.resident.hint_service import HintService, Journal
else:
    pytest.skip("hints come from inotify", allow_module_level=True)


class Hook:
    """Asks as hooks do, each time from the cursor of the last."""

    def __init__(self, state):
        self.state = state
        self.cursor = until(lambda: changed_since(state, "")[0])

    def ask(self):
        self.cursor, paths = changed_since(self.state, self.cursor)
        return paths


@pytest.fixture
def watch():
    """`watch(workspace)` runs the resident's service on a thread of this process, and returns a hook."""
    stopping = threading.Event()

    def serve(selector):
        while not stopping.is_set():
            for key, _ in selector.select(0.02):
                key.data()

    def start(workspace):
        selector = stack.enter_context(selectors.DefaultSelector())
        stack.enter_context(closing(HintService(workspace.house.root, workspace.house.state, selector))).start()
        thread = threading.Thread(target=serve, args=[selector])
        thread.start()
        stack.callback(thread.join)
        return Hook(workspace.house.state)

    with ExitStack() as stack:
        yield start
        stopping.set()


@pytest.fixture
def start_resident(ws, monkeypatch):
    """`start_resident()` starts a real path, and returns its process id once it serves."""

    def start():
        with monkeypatch.context() as patch:
            patch.delenv("HOUSE_RESIDENT")
            resident_process.start(ws.house.root, ws.house.state)
        Hook(ws.house.state)
        return resident_process.process_of(ws.house.state)

    yield start
    end(ws.house.state)


def test_with_no_resident_a_hook_is_not_sure_and_imports_nothing_heavy(ws):
    code = "import sys, house_lsp.workspace.watch.client as h; print(h.changed_since(sys.argv[1], 'x'), *sys.modules)"

    printed = subprocess.check_output([sys.executable, "-c", code, ws.house.state], text=True)

    assert printed.startswith("Hints(cursor='', paths=None)")
    assert not {"watchfiles", "asyncio", "dataclasses", "socket", "ctypes"} & set(printed.split())


@pytest.mark.parametrize("links", [None, 1, 2])
def test_a_deep_change_is_told_whatever_the_disk_says_of_a_folders_links(ws, watch, monkeypatch, links):
    def counted(real, *given, **named):
        status = real(*given, **named)
        return os.stat_result((*status[:3], links, *status[4:]))

    ws.write("a/b/c/d.txt", "a\n")
    with monkeypatch.context() as patched:
        for name in ("stat", "lstat") if links else ():
            patched.setattr(os, name, partial(counted, getattr(os, name)))
        hook = watch(ws)

    ws.write("a/b/c/d.txt", "b\n")

    assert hook.ask() == {"a/b/c/d.txt"}


def test_each_change_is_told_once_with_ignored_files_and_gits_own_settings(ws, watch):
    ws.write(".gitignore", ".env\nbuild/\n")
    for path in ("a.txt", "b.txt", "build/out.o"):
        ws.write(path, "a\n")
    ws.commit()
    (ws.root / ".git/hooks").mkdir(exist_ok=True)
    hook = watch(ws)
    odd = os.fsdecode(b"caf\xe9\n.txt")

    for path in (".env", "build/out.o", ".git/hooks/pre-commit", odd):
        ws.write(path, "x\n")
    ws.sh("chmod +x a.txt && git config user.name other && git commit -qam more && cat b.txt")

    assert hook.ask() == {".env", "build/out.o", ".git/hooks/pre-commit", odd, "a.txt", ".git/config"}
    assert hook.ask() == set()


def test_a_cursor_that_this_resident_did_not_give_is_not_sure(ws, watch):
    hook = watch(ws)
    era = hook.cursor.partition(":")[0]

    for cursor in ("", "other:1", f"{era}:999", f"{era}:x", "x" * 1000):
        assert changed_since(ws.house.state, cursor)[1] is None
    assert hook.ask() == set()


def test_a_renamed_folder_is_followed_and_a_link_is_not(ws, watch, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    ws.write("old/inner/a.txt", "a\n")
    ws.sh(f"ln -s {outside} out && ln -s . loop && ln -s old alias")
    hook = watch(ws)

    ws.sh("mv old new && mkdir -p made/deep")
    assert {"old", "new", "made"} <= hook.ask()
    ws.sh("touch new/inner/a.txt made/deep/b.txt out/c.txt")
    assert hook.ask() == {"new/inner/a.txt", "made/deep/b.txt"}
    ws.sh(f"mv new {outside} && touch {outside}/new/inner/a.txt")
    assert hook.ask() == {"new"}


def test_a_state_folder_with_a_very_long_path_works(tmp_path, monkeypatch, watch):
    monkeypatch.setenv("HOUSE_STATE_DIR", str(tmp_path / ("long" * 40)))
    ws = Workspace(tmp_path / "ws")
    with closing(ws.house):
        hook = watch(ws)

        ws.write("a.txt", "a\n")

        assert hook.ask() == {"a.txt"}


@pytest.mark.parametrize("count", [10_001, 50_001])
def test_too_many_changes_are_not_listed(count):
    journal = Journal()
    cursor, _ = journal.since("")

    journal.note(map(str, range(count)))

    cursor, paths = journal.since(cursor)
    assert paths is None
    assert journal.since(cursor)[1] == set()


def burst(root, dice):
    for _ in range(dice.randrange(1, 60)):
        folders = [root, *sorted(path for path in root.rglob("*") if path.is_dir() and not path.is_symlink())]
        path, other = (dice.choice(folders) / dice.choice("abcde") for _ in range(2))
        step = dice.choice(["write"] * 4 + ["mkdir"] * 3 + ["rename"] * 3 + ["remove", "chmod", "link"])
        try:
            if step == "write" and not path.is_symlink():
                path.write_text(str(dice.random()))
            elif step == "mkdir":
                (path / "a").mkdir(parents=True)
                (path / "a" / "b").write_text(str(dice.random()))
            elif step == "rename":
                path.rename(other)
            elif step == "remove":
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
            elif step == "chmod" and not path.is_symlink():
                path.chmod(dice.choice([0o700, 0o755]))
            elif step == "link":
                path.symlink_to(other)
        except OSError:
            continue  # such as a folder moved into itself


class Twins:
    """One index that asks the resident, and one that always sweeps."""

    def __init__(self, ws, tmp_path):
        (tmp_path / "sweeper").mkdir()
        self.asking = Index(ws.house.disk, ws.house.state)
        self.sweeping = Index(ws.house.disk, str(tmp_path / "sweeper"))

    def compare(self):
        """Return whether the first was spared its sweep."""
        spared = changed_since(self.asking._state, self.asking.folders.note("cursor") or "")[1] is not None
        asked, swept = (
            (sorted(scanned.changes), sorted(scanned.made_folders), sorted(scanned.removed_folders))
            for scanned in (self.asking.scan_for_changes(Policy()), self.sweeping.scan_for_changes(Policy()))
        )
        assert asked == swept
        return spared

    def close(self):
        for index in (self.asking, self.sweeping):
            index.folders.db.close()


@pytest.mark.parametrize("seed", range(3))
def test_hints_and_a_sweep_agree_under_bursts_of_new_and_renamed_folders(ws, watch, tmp_path, seed):
    dice = random.Random(seed)
    watch(ws)
    with closing(Twins(ws, tmp_path)) as twins:
        twins.compare()
        for _ in range(15):
            burst(ws.root, dice)
            assert twins.compare()


def test_they_agree_when_the_resident_dies_and_another_takes_over(ws, start_resident, tmp_path):
    dice = random.Random(1)
    start_resident()
    with closing(Twins(ws, tmp_path)) as twins:
        twins.compare()
        burst(ws.root, dice)
        assert twins.compare()

        burst(ws.root, dice)
        end(ws.house.state)
        burst(ws.root, dice)
        start_resident()
        assert not twins.compare()

        burst(ws.root, dice)
        assert twins.compare()


def test_a_resident_that_is_frozen_or_whose_queue_overflowed_is_not_sure(ws, start_resident):
    pid = start_resident()
    hook = Hook(ws.house.state)
    cursor = hook.cursor
    with open("/proc/sys/fs/inotify/max_queued_events") as setting:
        queue = int(setting.read())
    files = [ws.write(name, "") for name in "ab"]

    freeze(pid)
    try:
        assert changed_since(ws.house.state, cursor) == ("", None)
        for count in range(queue + 1):
            os.utime(files[count % 2])  # in turn, since the kernel merges repeats
        ws.write("lost.txt", "x\n")
    finally:
        send([pid], signal.SIGCONT)

    hook = Hook(ws.house.state)
    assert changed_since(ws.house.state, cursor)[1] is None
    ws.write("seen.txt", "x\n")
    assert hook.ask() == {"seen.txt"}
