"""Other processes: which started this one, and whether one still lives.

psutil answers, and is imported on demand, since that takes half as long as a whole cold hook. For the same reason
it isn't asked what every command's hook needs: whether a process has died, and on Linux, its parent and its words.
"""

import os
import re
import sys
from contextlib import suppress

from house_lsp.platform import slashed
from house_lsp.tuples import NamedTuple

_MOST_ANCESTORS = 8
_START_TIME_ERROR = 1  # seconds. Linux counts from a boot time that it rounds down
_HOUSES_OWN = r"\bhouse_lsp\.resident\b|\bhouse\S* hook\b"
_ENDINGS = ("", ".js", ".exe")
_acting_for = 0


class Process(NamedTuple):
    """A running process. `words` are its command line."""

    pid: int
    parent: int
    words: list[str]

    @property
    def terminal(self) -> str:
        """The path of its terminal, or empty if it has none."""
        if sys.platform == "win32":
            return "CONOUT$"
        import psutil

        # psutil 7 lists the terminals once, and a worker of the resident lives to see new ones.
        with suppress(KeyError, AttributeError):
            vars(psutil)["_psposix"].get_terminal_map.cache_clear()
        with suppress(psutil.Error, OSError):
            return psutil.Process(self.pid).terminal() or ""
        return ""

    @property
    def is_piped(self) -> bool:
        """Whether its input or its output is no terminal. Only /proc tells: psutil lists no pipes."""
        streams, terminals = (f"/proc/{self.pid}/fd/{number}" for number in (0, 1)), (self.terminal, "/dev/tty")
        return any(os.path.islink(stream) and os.readlink(stream) not in terminals for stream in streams)

    def tell(self, line: str, end: str = "\n") -> None:
        """Write on its terminal, wherever its own output goes."""
        with suppress(OSError):
            if sys.platform == "win32":
                device: str | int = self.terminal
            else:
                device = os.open(self.terminal, os.O_WRONLY | os.O_NOCTTY)
            with open(device, "w", encoding="utf-8", errors="replace") as terminal:
                print(line, end=end, file=terminal)


def act_for(parent: int) -> None:
    """In a process that answers hooks for others, say which process started the hook. 0 is this one's parent again."""
    global _acting_for
    _acting_for = parent


def agent_process(*names: str, pid: int = 0) -> Process | None:
    """The nearest process above this hook that runs a program of one of these names, or the one with `pid`."""
    if pid:
        return described(pid)
    programs, parent = {name + ending for name in names for ending in _ENDINGS}, _acting_for or os.getppid()
    for _ in range(_MOST_ANCESTORS):
        if not parent or not (process := described(parent)):
            break
        if "hook" not in process.words[:5] and not programs.isdisjoint(map(os.path.basename, process.words[:4])):
            return process
        parent = process.parent
    return None


def ancestor_named(program: str) -> int:
    """The id of `agent_process`, or 0."""
    return process.pid if (process := agent_process(program)) else 0


def described(pid: int) -> Process | None:
    """The process with this id, unless it has ended or can't be seen."""
    if sys.platform != "linux":
        return described_by_psutil(pid)
    with suppress(OSError, ValueError), open(f"/proc/{pid}/cmdline", errors="replace") as file:
        return Process(pid, _linux_status(pid).parent, file.read().rstrip("\0").split("\0"))
    return None


def described_by_psutil(pid: int) -> Process | None:
    import psutil

    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        return Process(pid, process.ppid(), process.cmdline())
    return None


def has_died(pid: int) -> bool:
    """Whether a process has ended. 0 stands for one that isn't known, which hasn't."""
    if not pid:
        return False
    if sys.platform == "win32":  # where `os.kill(pid, 0)` would send Ctrl-C
        from house_lsp.platform import windows

        return windows.has_died(pid)
    try:
        os.kill(pid, 0)
        return sys.platform == "linux" and _linux_status(pid).is_zombie
    except OSError as error:
        return isinstance(error, ProcessLookupError)


def kill(pid: int) -> None:
    """End a process at once, if it still runs."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        psutil.Process(pid).kill()


def in_session(session: int) -> list[int]:
    """The living processes of a session, which has its first process's id. Windows has no such thing."""
    if sys.platform == "win32":
        return []
    import psutil

    members = []
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == session and not has_died(pid):
                members.append(pid)
    return members


def with_variable(name: str, value: str) -> list[int]:
    """The processes that were started with this in their environment, of those that this user may look into."""
    import psutil

    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if psutil.Process(pid).environ().get(name) == value:
                found.append(pid)
    return found


def started_in(folder: str, since: float) -> list[int]:
    """The living processes that work in or below a folder and were started since a time, but for the house's own."""
    import psutil

    found = []
    for pid in set(psutil.pids()) - {os.getpid()}:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.create_time() < since - _START_TIME_ERROR or slashed.below(folder, process.cwd()) is None:
                continue
            if not re.search(_HOUSES_OWN, " ".join(process.cmdline())):
                found.append(pid)
    return found


class _LinuxStatus(NamedTuple):
    is_zombie: bool
    parent: int


def _linux_status(pid: int) -> _LinuxStatus:
    with open(f"/proc/{pid}/stat", errors="replace") as file:
        state, parent, *_ = file.read().rpartition(")")[2].split()
    return _LinuxStatus(state == "Z", int(parent))
