"""Other processes: which started this one, and whether one still lives."""

import os
import sys
from contextlib import suppress
from typing import NamedTuple

_MOST_ANCESTORS = 8
_ENDINGS = ("", ".js", ".exe")
_acting_for = 0


class Process(NamedTuple):
    pid: int
    parent: int
    words: list[str]

    @property
    def terminal(self) -> str:
        """The device's path, or empty."""
        if sys.platform == "win32":
            return "CONOUT$"
        name = _ps(self.pid, "tty=").strip()
        return f"/dev/{name}" if name.strip("?") else ""

    @property
    def is_piped(self) -> bool:
        """Whether its input or its output is no terminal. Only a system with /proc tells."""
        streams, terminals = (f"/proc/{self.pid}/fd/{number}" for number in (0, 1)), (self.terminal, "/dev/tty")
        return any(os.path.islink(one) and os.readlink(one) not in terminals for one in streams)

    def tell(self, line: str) -> None:
        """Write on its terminal, wherever its own output goes."""
        with suppress(OSError):
            if sys.platform == "win32":
                device: str | int = self.terminal
            else:
                device = os.open(self.terminal, os.O_WRONLY | os.O_NOCTTY)
            with open(device, "w", encoding="utf-8", errors="replace") as terminal:
                print(line, file=terminal)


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
    with suppress(OSError, ValueError):
        if sys.platform == "win32":
            from house_lsp.platform import windows

            return Process(pid, *windows.parent_and_words(pid))
        if sys.platform == "linux":
            with open(f"/proc/{pid}/cmdline", errors="replace") as file:
                return Process(pid, int(_status(pid)[1]), file.read().rstrip("\0").split("\0"))
        else:
            return described_by_ps(pid)
    return None


def described_by_ps(pid: int) -> Process | None:
    """A word that holds a space comes as several."""
    words = _ps(pid, "ppid=", "args=").split()
    return Process(pid, int(words[0]), words[1:]) if words else None


def has_died(pid: int) -> bool:
    """0 stands for a process that isn't known."""
    if not pid:
        return False
    if sys.platform == "win32":  # where `os.kill(pid, 0)` would send Ctrl-C
        from house_lsp.platform import windows

        return windows.has_died(pid)
    try:
        os.kill(pid, 0)
        return _status(pid)[0] == "Z"
    except OSError as error:
        return isinstance(error, ProcessLookupError)


def _status(pid: int) -> list[str]:
    """Its state, its parent and so on."""
    with open(f"/proc/{pid}/stat", errors="replace") as file:
        return file.read().rpartition(")")[2].split()


def _ps(pid: int, *columns: str) -> str:
    """Each column has its own `-o`, since BSD's `ps` may take all that follows a `=` for a heading."""
    import subprocess

    argv = ["ps", "-ww", *(word for column in columns for word in ("-o", column)), "-p", str(pid)]
    with suppress(OSError):
        return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, errors="replace").stdout
    return ""
