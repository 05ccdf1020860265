"""Sharing work that only reads among the processor's cores. Threads gain nothing where each `stat` needs the GIL."""

import marshal
import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import BinaryIO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_SHARES = 4
# A fork costs about as much as listing this many folders.
_LEAST_SHARE = 100


def shared(work: Callable[[Sequence[Item]], Iterable[Result]], items: Sequence[Item]) -> list[Result]:
    """The results of `work` on slices of the items, in no order. Those of a process that died are left out.

    `work` may run in a fork, so it must use no database, and its results must suit `marshal`.
    """
    can_fork = sys.platform != "win32" and threading.active_count() == 1
    count = min(_MOST_SHARES, os.cpu_count() or 1, len(items) // _LEAST_SHARE + 1) if can_fork else 1
    with ExitStack() as stack:
        pipes = []
        with suppress(OSError):
            for index in range(1, count):
                pipes.append(_forked(stack, work, items[index::count]))
        results = list(work(items[::count]))
        for pipe in pipes:
            with suppress(EOFError):
                results += marshal.loads(pipe.read())
    return results


def _forked(stack: ExitStack, work: Callable[[Sequence[Item]], Iterable[Result]], items: Sequence[Item]) -> BinaryIO:
    if sys.platform == "win32":
        raise OSError("Windows has no fork")
    reading, writing = os.pipe()
    pipe = stack.enter_context(os.fdopen(reading, "rb"))
    with open(writing, "wb", buffering=0) as output:
        if (child := os.fork()) == 0:
            try:
                pipe.close()
                output.write(marshal.dumps(list(work(items))))
            finally:
                os._exit(0)
    stack.callback(_reap, child, pipe)
    return pipe


def _reap(child: int, pipe: BinaryIO) -> None:
    pipe.close()  # or a child that nobody listens to any more would wait for ever
    with suppress(ChildProcessError):
        os.waitpid(child, 0)
