"""Starting and stopping a workspace's resident process, whose code is in `house_lsp.resident`."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from house_lsp.ledger.presence import Presence, Presences
from house_lsp.platform import processes, sockets

_PRESENCE = "resident"
_SOCKET = "resident.sock"
_START_SECONDS = 3
_STOP_SECONDS = 2
# What Python needs in order to start as it did here. Each hook brings its own environment, keys and all.
_PASSED_ON = ("PYTHON", "LANG", "LC_", "LD_", "HOME")


def is_wanted() -> bool:
    """Whether to use one. It needs inotify, /proc and a fork that is safe without an exec, so only Linux has it."""
    return sockets.ARE_AVAILABLE and os.environ.get("HOUSE_RESIDENT") != "off"


def is_running(state: str) -> bool:
    return Presences(state).is_alive(_PRESENCE)


def start(root: str, state: str) -> None:
    with starting(root, state):
        return


@contextmanager
def starting(root: str, state: str) -> Iterator[None]:
    """Start the resident while the block runs, unless it is off or running.

    By the block's end it watches the tree, unless that is slow. Nothing depends on it, so a failure is ignored.
    """
    if not is_wanted() or is_running(state):
        yield
        return
    from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired  # most hooks start no process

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
    return sockets.listening_process(state, _SOCKET) if is_running(state) else 0


def stop(state: str) -> bool:
    """End the resident, and say whether there was one. A hook that it has begun runs to its end.

    The next prompt or command starts another.
    """
    if not (resident := process_of(state)):
        return False
    processes.kill(resident)  # it keeps nothing, and this reaches one that is stopped too
    deadline = time.monotonic() + _STOP_SECONDS
    while family_of(resident) and time.monotonic() < deadline:  # its workers close the ledger as they go
        time.sleep(0.01)
    return True


def family_of(resident: int) -> list[int]:
    """The living processes in its session: itself, its workers, and the programs that they run."""
    return processes.in_session(resident)
