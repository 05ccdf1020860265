"""A workspace's resident process and its workers, as Linux's /proc shows them."""

import os
import signal
from contextlib import suppress

from house_lsp.platform.processes import with_variable
from house_lsp.workspace.watch import resident_process
from tests.support.workspace import until


def workers_of(resident):
    return [process for process in resident_process.family_of(resident) if process != resident] if resident else []


def state_of(process):
    try:
        with open(f"/proc/{process}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].split()[0].decode()
    except OSError:
        return "X"


def has_ended(process):
    return state_of(process) in "ZX"


def send(processes, number):
    for process in processes:
        with suppress(ProcessLookupError):
            os.kill(process, number)


def freeze(*processes):
    send(processes, signal.SIGSTOP)
    until(lambda: all(state_of(process) == "T" for process in processes))


def end(state):
    """Leave no process of this house behind."""
    if resident := resident_process.process_of(state):
        until(lambda: send(family := resident_process.family_of(resident), signal.SIGKILL) or not family)


def end_all_with_state(state_home):
    """End all that was started with a test's own state folder, even a hook's fork that is about to start a resident."""
    until(lambda: send(left := with_variable("HOUSE_STATE_DIR", str(state_home)), signal.SIGKILL) or not left)
