"""Finding the agent that started a hook, and telling later whether it still lives."""

import os
from contextlib import suppress

_MOST_ANCESTORS = 6


def ancestor_named(program: str) -> int:
    """The nearest process above this one that runs the program, or 0 where `/proc` doesn't say."""
    process = os.getppid()
    with suppress(OSError):
        for _ in range(_MOST_ANCESTORS):
            with open(f"/proc/{process}/cmdline", errors="replace") as file:
                words = file.read().split("\0")[:4]
            if "hook" not in words and any(os.path.basename(word) in (program, f"{program}.js") for word in words):
                return process
            process = int(_status(process)[1])
    return 0


def has_died(process: int) -> bool:
    """0 stands for a process that isn't known."""
    if not process:
        return False
    try:
        os.kill(process, 0)
        return _status(process)[0] == "Z"
    except OSError as error:
        return isinstance(error, ProcessLookupError)


def _status(process: int) -> list[str]:
    """Its state, its parent and so on."""
    with open(f"/proc/{process}/stat", errors="replace") as file:
        return file.read().rpartition(")")[2].split()
