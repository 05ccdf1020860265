"""Starting and stopping a workspace's resident process, whose code is in `house_lsp.resident`."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from house_lsp.ledger.presence import Presence, Presences
from house_lsp.platform.processes import has_died

_PRESENCE = "resident"
_SOCKET = "resident.sock"
_START_SECONDS = 3
_STOP_SECONDS = 2
# What Python needs in order to start as it did here. Each hook brings its own environment, keys and all.
_PASSED_ON = ("PYTHON", "LANG", "LC_", "LD_", "HOME")


def is_wanted() -> bool:
    """It needs inotify, /proc and a fork that is safe without an exec, so Linux."""
    return sys.platform == "linux" and os.environ.get("HOUSE_RESIDENT") != "off"


def is_running(state: str) -> bool:
    return Presences(state).is_alive(_PRESENCE)


def start(root: str, state: str) -> None:
    with starting(root, state):
        return


@contextmanager
def starting(root: str, state: str) -> Iterator[None]:
    """Unless it is off or running. By the end it watches the tree, unless that is slow. Nothing depends on it."""
    if not is_wanted() or is_running(state):
        yield
        return
    from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

    variables = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
    variables["HOUSE_STATE_DIR"] = os.path.dirname(state)
    argv = [sys.executable, "-P", "-m", "house_lsp.resident", root, state]
    with ExitStack() as stack:
        launcher = None
        with suppress(OSError):
            launcher = Popen(argv, cwd="/", env=variables, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL)
            stack.enter_context(launcher)
            stack.callback(launcher.kill)
        yield
        if launcher:
            with suppress(TimeoutExpired):
                launcher.communicate(timeout=_START_SECONDS)


def claim(state: str) -> Presence | None:
    """The right to be the resident of a house that exists."""
    return Presences(state).claim(_PRESENCE) if os.path.isdir(state) else None


def process_of(state: str) -> int:
    """The resident's process id, or 0 if none runs here."""
    if sys.platform != "linux" or not is_running(state):
        return 0
    import socket

    from house_lsp.workspace.watch.client import connected

    with suppress(OSError), connected(state, _SOCKET, socket.SOCK_SEQPACKET) as connection:
        return memoryview(connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)).cast("I")[0]
    return 0


def stop(state: str) -> bool:
    """End the resident, and say whether there was one. A hook that it has begun runs to its end.

    The next prompt or command, or an editor that is open, starts another.
    """
    if sys.platform != "linux":
        return False
    if not (process := process_of(state)):
        return False
    import signal

    with suppress(ProcessLookupError):
        os.kill(process, signal.SIGKILL)  # it keeps nothing, and this reaches one that is stopped too
    deadline = time.monotonic() + _STOP_SECONDS
    while family_of(process) and time.monotonic() < deadline:  # its workers close the ledger as they go
        time.sleep(0.01)
    return True


def family_of(resident: int) -> list[int]:
    """The living processes in its session: itself, its workers, and the programs that they run."""
    if sys.platform != "linux":
        return []
    sessions = {}
    for process in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        with suppress(OSError):
            sessions[process] = os.getsid(process)
    return [process for process, session in sessions.items() if session == resident and not has_died(process)]
