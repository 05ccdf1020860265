"""The agent that started this hook. No payload says how it was started, but its process does."""

import os
import subprocess
from contextlib import suppress
from typing import NamedTuple


class Process(NamedTuple):
    """`terminal` is the device's path, or empty."""

    pid: int
    terminal: str
    words: list[str]

    @property
    def is_piped(self) -> bool:
        """Whether its input or its output is no terminal. Only a system with /proc tells."""
        streams = (f"/proc/{self.pid}/fd/{number}" for number in (0, 1))
        return any(os.path.islink(one) and os.readlink(one) not in (self.terminal, "/dev/tty") for one in streams)

    def tell(self, line: str) -> None:
        """Write on its terminal, wherever its own output goes."""
        with suppress(OSError), open(os.open(self.terminal, os.O_WRONLY | os.O_NOCTTY), "w") as terminal:
            print(line, file=terminal)


def agent_process(*names: str, pid: int = 0) -> Process | None:
    """The nearest process above this one that runs a program of one of these names, or the one with `pid`."""
    parent = str(pid or os.getppid())
    for _ in range(4):
        try:
            listing = subprocess.check_output(["ps", "-ww", "-o", "ppid=,tty=,args=", "-p", parent], errors="replace")
        except (OSError, subprocess.CalledProcessError):
            return None
        own, (parent, terminal, *words) = parent, listing.split()
        if pid or ("hook" not in words[:4] and any(os.path.basename(word) in names for word in words[:4])):
            return Process(int(own), "" if "?" in terminal else f"/dev/{terminal}", words)
    return None
