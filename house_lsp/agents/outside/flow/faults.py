"""Why a hook has blocked a call for a fault of its own, kept for `house doctor`.

The agent may show the cause only to its model, or not at all. The log is one file for all workspaces, because the
fault may be that the workspace can't be opened. `resident/client.py` adds to it too, so a line is a Python tuple,
which takes no import to write.
"""

import os
import time
from contextlib import suppress

from house_lsp.platform import names, slashed
from house_lsp.rules.text import clip, counted
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.paths import state_home

_MOST_BYTES = 64 * 1024
_SHOWN_DAYS = 7


class HookFault(NamedTuple):
    at: float
    folder: str
    cause: str


def record_fault(folder: str, cause: str) -> None:
    """Add a fault to the log, if that can be written."""
    with suppress(OSError):
        os.makedirs(state_home(), mode=0o700, exist_ok=True)
        with open(_log_path(), "a+b") as log:
            if log.tell() > _MOST_BYTES:
                log.seek(-_MOST_BYTES // 2, os.SEEK_END)
                latest = log.read()
                log.truncate(0)
                log.write(latest)
            log.write(f"{(time.time(), folder, clip(cause, 1000))!a}\n".encode())


def summary(root: str) -> str:
    """A workspace's recent faults in a sentence, or nothing."""
    since = time.time() - _SHOWN_DAYS * 24 * 3600
    recent = [
        fault for fault in _read() if fault.at > since and slashed.below(root, names.real(fault.folder)) is not None
    ]
    if not recent:
        return ""
    when = time.strftime("%Y-%m-%d at %H:%M", time.localtime(recent[-1].at))
    how_many = f"in the last {_SHOWN_DAYS} days, a fault in the house blocked {counted(len(recent), 'call')}"
    return f"{how_many}. The latest was on {when}: {recent[-1].cause}"


def forget_all() -> None:
    with suppress(FileNotFoundError):
        os.unlink(_log_path())


def _read() -> list[HookFault]:
    import ast  # only `house doctor` reads

    faults = []
    with suppress(OSError), open(_log_path(), encoding="ascii", errors="replace") as log:
        for line in log:
            with suppress(SyntaxError, TypeError, ValueError):  # the first line may have been cut
                at, folder, cause = ast.literal_eval(line)
                faults.append(HookFault(float(at), str(folder), str(cause)))
    return faults


def _log_path() -> str:
    return os.path.join(state_home(), "hook-faults.log")
