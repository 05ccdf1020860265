"""Sharing work that only reads among the processor's cores. Threads gain nothing where each `stat` needs the GIL."""

import heapq
import marshal
import os
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, BinaryIO, TypeVar

from house_lsp.platform import files

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_SHARES = 4
# A fork costs about as much as listing this many folders.
_LEAST_SHARE = 100
_BUFFER_BYTES = 1 << 16


def shared(
    work: Callable[[Sequence[Item]], Iterable[Result]], items: Sequence[Item], *, busy: bool = False
) -> Generator[Result, None, None]:
    """The results of `work` on slices of the items, as they come. Those of a process that died are left out.

    `work` may run in a fork, so it must use no database, and its results must suit `marshal`. If it gives them in
    order, so does this. A caller that is `busy` with the results takes no share itself.
    """
    can_fork = sys.platform != "win32" and threading.active_count() == 1
    count = min(_MOST_SHARES, os.cpu_count() or 1, len(items) // _LEAST_SHARE + 1) if can_fork else 1
    with ExitStack() as stack:
        takes_part, pipes = not busy or count == 1, []

        def share(index: int) -> Iterable[Any]:
            results = work(items[index::count])
            return list(results) if takes_part else results  # a full pipe would stop a fork while nobody reads

        with suppress(OSError):
            for index in range(1 if takes_part else 0, count):
                pipes.append(_forked(stack, partial(share, index)))
        yield from heapq.merge(share(0) if takes_part else [], *map(_read, pipes))


def _forked(stack: ExitStack, work: Callable[[], Iterable[Any]]) -> BinaryIO:
    if sys.platform == "win32":
        raise OSError("Windows has no fork")
    reading, writing = os.pipe()
    pipe = stack.enter_context(open(reading, "rb", _BUFFER_BYTES))  # noqa: SIM115
    files.widen(pipe)
    with open(writing, "wb", _BUFFER_BYTES) as output:
        if (child := os.fork()) == 0:
            try:
                pipe.close()
                output.writelines(map(marshal.dumps, work()))
                output.flush()
            finally:
                os._exit(0)
    stack.callback(_reap, child, pipe)
    return pipe


def _read(pipe: BinaryIO) -> Iterator[Any]:
    with suppress(EOFError):
        while True:
            yield marshal.load(pipe)


def _reap(child: int, pipe: BinaryIO) -> None:
    pipe.close()  # or a child that nobody listens to any more would wait for ever
    with suppress(ChildProcessError):
        os.waitpid(child, 0)
