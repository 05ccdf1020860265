"""A bubblewrap overlay of the workspace, in which a command's writes go to an upper layer."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache

from house_lsp.ledger.contents import Contents
from house_lsp.platform import slashed
from house_lsp.rules.change import Change
from house_lsp.workspace.git.dot_git import enclosing_repository, shared_git_folder
from house_lsp.workspace.paths import state_home
from house_lsp.workspace.sandbox import timed_run

# Each gets an empty private folder. They are where other programs' sockets live.
_PRIVATE = ("/tmp", "/var/tmp", "/run")
_RESTRICTION = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"


class Overlay:
    """Runs commands that see the workspace, and whose writes to it go to `upper`, inside `folder`."""

    def __init__(self, root: str, folder: str) -> None:
        self._root = root
        self.upper, self._work = os.path.join(folder, "upper"), os.path.join(folder, "work")
        os.mkdir(self.upper)
        os.mkdir(self._work)

    def run(self, argv: Sequence[str], most_seconds: float = float("inf")) -> timed_run.FinishedRun:
        return timed_run.run([*self._bubblewrap(), "--", *argv], self._root, most_seconds)

    def _bubblewrap(self) -> list[str]:
        root, network = self._root, os.environ.get("HOUSE_SANDBOX_NETWORK") == "1"
        private = [folder for folder in _PRIVATE if os.path.isdir(folder) and not os.path.islink(folder)]
        argv = ["bwrap", "--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL"]
        if network:
            argv.append("--share-net")
        argv += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
        for folder in private:
            argv += ["--tmpfs", folder]
        for needed in self._needed(network):
            if any(slashed.below(folder, needed) for folder in private) and slashed.below(root, needed) is None:
                argv += ["--ro-bind-try", needed, needed]
        argv += ["--overlay-src", root, "--overlay", self.upper, self._work, root]
        argv += ["--ro-bind-try", *[os.path.join(root, ".git")] * 2]
        argv += ["--tmpfs", state_home(), "--chdir", root]
        return [*argv, "--setenv", "TMPDIR", "/tmp"]

    def _needed(self, network: bool) -> list[str]:
        """What a private folder must not hide: Python, the tools on PATH, the repository and the name server."""
        tools = [sys.prefix, sys.base_prefix]
        for given in os.get_exec_path():
            folder = os.path.realpath(given := os.path.join(self._root, given))
            if os.path.exists(f"{folder}/../pyvenv.cfg"):  # a virtual environment's scripts need the rest of it
                tools.append(os.path.dirname(folder))
            elif slashed.below(self._root, given) is None:  # a command could point a link in the workspace anywhere
                tools.append(folder)
        top = enclosing_repository(self._root)
        repository = [top, os.path.realpath(shared_git_folder(top))] if top else []
        return [*tools, *repository, *([os.path.realpath("/etc/resolv.conf")] if network else [])]


@contextmanager
def scratch(state: str) -> Iterator[str]:
    """A folder in the house's state, for as long as one trial takes."""
    home = os.path.join(state, "scratch")
    os.makedirs(home, exist_ok=True)
    folder = tempfile.mkdtemp(dir=home)
    try:
        yield folder
    finally:
        remove_tree(folder)


def remove_tree(folder: str) -> None:
    make_enterable(folder)
    shutil.rmtree(folder, ignore_errors=True)


def make_enterable(folder: str) -> None:
    """Give back the right to enter every folder below. The kernel takes it from the overlay's, and a command may."""
    for parent, names, _ in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            if not os.path.islink(path) and not os.access(path, os.R_OK | os.W_OK | os.X_OK):
                os.chmod(path, 0o700)


def lay_out(folder: str, changes: Sequence[Change], contents: Contents) -> None:
    """Write the files that the changes leave into an empty folder."""
    for change in changes:
        if change.after:
            path = os.path.join(folder, change.path)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            if change.after.is_link:
                os.symlink(os.fsdecode(contents.get(change.after.digest)), path)
                continue
            with open(path, "xb") as file:
                file.writelines(contents.chunks(change.after.digest))
            os.chmod(path, stat.S_IMODE(change.after.mode))


def why_unavailable(root: str, state: str) -> str:
    """Why there is no sandbox here, or nothing if there is one."""
    if os.environ.get("HOUSE_SANDBOX") == "off":
        return "HOUSE_SANDBOX is off"
    if not shutil.which("bwrap"):
        return "bubblewrap isn't installed (it needs Linux, and version 0.11 or later)"
    return _why_overlay_fails(root, state)


@cache
def _why_overlay_fails(root: str, state: str) -> str:
    with scratch(state) as folder:
        finished = Overlay(root, folder).run(["/bin/sh", "-c", ":"])
    complaint = finished.output.strip().partition("\n")[0]
    if finished.status == 0:
        return ""
    if "--overlay" not in complaint and _apparmor_restricts():
        profile = f"abi <abi/4.0>, profile bwrap {shutil.which('bwrap')} flags=(unconfined) {{ userns, }}"
        return (
            f"AppArmor keeps bubblewrap from making a user namespace, as Ubuntu 24.04 does by default ({complaint}). "
            f"To allow it, put `{profile}` in /etc/apparmor.d/bwrap and run `sudo apparmor_parser -r` on that file"
        )
    return f"bubblewrap 0.11 or later must be able to mount an overlay ({complaint})"


def _apparmor_restricts() -> bool:
    with suppress(OSError), open(_RESTRICTION) as setting:
        return setting.read().strip() == "1"
    return False
