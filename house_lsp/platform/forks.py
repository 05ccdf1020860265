"""Spreading work that only reads over the processor's cores. Threads gain nothing where each `stat` needs the GIL.

The work runs in forks, so it must use no database, and its results must suit `marshal`. The results of a fork that
dies are left out, so use this only for work that the caller would otherwise do itself.
"""

import heapq
import marshal
import os
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from typing import Any, BinaryIO, TypeVar

from house_lsp.platform import streams

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROCESSES = 4
_ITEMS_PER_PROCESS = 100  # a fork costs about as much as listing this many folders
_BUFFER_BYTES = 1 << 16


def collect(work: Callable[[Sequence[Item]], Iterable[Result]], items: Sequence[Item]) -> list[Result]:
    """All the results of `work` on slices of the items, in no order. This process takes a slice too."""

    def all_results(part: Sequence[Item]) -> list[Result]:
        return list(work(part))  # before any is written, or a full pipe would stop the fork while nobody reads

    own_part, *other_parts = _slices(items)
    with ExitStack() as stack:
        from_forks = _start_forks(stack, all_results, other_parts)
        return list(chain(work(own_part), *from_forks))


def stream_in_order(
    work: Callable[[Sequence[Item]], Iterable[Any]], items: Sequence[Item]
) -> Generator[Any, None, None]:
    """The results as they come, for a caller that is kept busy by them. `work` must give its own sorted."""
    parts = _slices(items)
    if len(parts) == 1:
        yield from work(items)
        return
    with ExitStack() as stack:
        yield from heapq.merge(*_start_forks(stack, work, parts))


def _slices(items: Sequence[Item]) -> list[Sequence[Item]]:
    """One for each process that is worth using."""
    if sys.platform == "win32" or threading.active_count() > 1:  # a fork is unsafe beside other threads
        return [items]
    count = min(_MOST_PROCESSES, os.cpu_count() or 1, len(items) // _ITEMS_PER_PROCESS + 1)
    return [items[start::count] for start in range(count)]


def _start_forks(
    stack: ExitStack, work: Callable[[Sequence[Item]], Iterable[Result]], parts: list[Sequence[Item]]
) -> list[Iterator[Result]]:
    results = []
    with suppress(OSError):  # the system has no more processes to give
        for part in parts:
            results.append(_read(_fork(stack, partial(work, part))))
    return results


def _fork(stack: ExitStack, work: Callable[[], Iterable[Any]]) -> BinaryIO:
    """Start the work in a fork that ends with the stack, and return the pipe on which its results arrive."""
    if sys.platform == "win32":
        raise OSError("Windows has no fork")
    reading, writing = os.pipe()
    pipe = stack.enter_context(open(reading, "rb", _BUFFER_BYTES))  # noqa: SIM115
    streams.widen_pipe(pipe)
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
