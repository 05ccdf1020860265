"""Handing a line to a living process, through the kernel's memory and no file. Windows has no such pipes."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def listening(path: str) -> Iterator[Callable[[], list[bytes]]]:
    """Gives a function that returns the whole lines which have arrived. Where no pipe can be made, none ever does."""
    descriptor, unfinished = None, b""

    def arrived() -> list[bytes]:
        nonlocal unfinished
        with suppress(BlockingIOError):
            while descriptor is not None and (chunk := os.read(descriptor, 65536)):
                unfinished += chunk
        *lines, unfinished = unfinished.split(b"\n")
        return lines

    with ExitStack() as cleanup:
        if sys.platform != "win32":
            with suppress(OSError):
                _remove(path)  # a killed listener leaves its pipe behind
                os.mkfifo(path, 0o600)
                cleanup.callback(_remove, path)
                descriptor = os.open(path, os.O_RDWR | os.O_NONBLOCK)
                cleanup.callback(os.close, descriptor)
        yield arrived


def send(path: str, line: bytes) -> None:
    """Never waits. With nobody listening, or no room in the pipe, the line is lost."""
    if sys.platform != "win32":
        with suppress(OSError), open(os.open(path, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as pipe:
            pipe.write(b"\n" + line + b"\n")


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
