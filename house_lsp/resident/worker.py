"""A fork of the resident that runs hooks, one at a time, each as the hook's own process would have."""

import gc
import marshal
import os
import select
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

assert sys.platform == "linux" or not TYPE_CHECKING  # elsewhere it may be imported, but is never used
# ruff: noqa: E402

from house_lsp.agents.outside import hook
from house_lsp.agents.outside.dialect import HOOK_SECONDS
from house_lsp.gate import after_reply
from house_lsp.gate.house import keeping_databases_open
from house_lsp.platform import processes
from house_lsp.resident.client import INSTALL, REQUEST_BYTES

# A hook ends itself 20 s before the agent's time limit. This is for a worker that can't even do that.
_GIVE_UP_SECONDS = HOOK_SECONDS - 10
_MOST_KIB = 45_000  # Python seldom gives memory back, so a worker that has grown makes way for a new one


def work(channel: socket.socket, root: str) -> None:
    """Serve the connections that come down the channel, and answer each with a byte once it is over."""
    import resource  # Windows lacks it, and every module must be importable there

    with keeping_databases_open(root):
        while descriptors := socket.recv_fds(channel, 1, 1, socket.MSG_CMSG_CLOEXEC)[1]:
            with socket.socket(fileno=descriptors[0]) as connection:
                failed = _serve(connection)
            if failed or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > _MOST_KIB:
                return
            gc.collect()
            with suppress(OSError):
                channel.send(b"!")


def _serve(connection: socket.socket) -> int:
    """Run one hook as its own process would have, and return its exit status."""
    try:
        connection.send(marshal.dumps((INSTALL, os.getpid(), _GIVE_UP_SECONDS)))
        request, descriptors, *_ = socket.recv_fds(connection, REQUEST_BYTES, 4, socket.MSG_CMSG_CLOEXEC)
    except OSError:
        return 0
    if not descriptors:  # the hook got tired of waiting, and does the work itself
        return 0
    *streams, folder = descriptors
    agent, for_run, sys.argv, environment, umask, parent, encodings = marshal.loads(request)
    os.fchdir(folder)
    os.close(folder)
    _take_environment(environment)
    os.umask(umask)
    processes.act_for(parent)
    with after_reply.put_off() as put_off, _dying_with(connection), _with_streams_of_hook(streams, encodings):
        status = hook.main(agent, for_run=for_run)
    with suppress(OSError):
        connection.send(bytes([status]))
    for job in put_off:
        job()
    signal.alarm(0)
    os.chdir("/")
    return status


def _take_environment(environment: dict[bytes, bytes]) -> None:
    if environment != (present := dict(os.environb)):
        for name in present.keys() - environment.keys():
            del os.environb[name]
        os.environb.update(environment)
        time.tzset()
        tempfile.tempdir = None


@contextmanager
def _dying_with(connection: socket.socket) -> Iterator[None]:
    """Killing a hook kills its work. The kernel sends SIGIO, which is fatal, when the other end closes."""
    import fcntl  # Windows lacks it

    flags = fcntl.fcntl(connection, fcntl.F_GETFL)
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETFL, flags | os.O_ASYNC)
    if select.select([connection], [], [], 0)[0]:
        signal.raise_signal(signal.SIGIO)
    yield
    fcntl.fcntl(connection, fcntl.F_SETFL, flags)


@contextmanager
def _with_streams_of_hook(descriptors: list[int], encodings: list[tuple[str, str]]) -> Iterator[None]:
    """Put the hook's descriptors in the places of the standard streams, until its answer is written."""
    for number, descriptor in enumerate(descriptors):
        os.dup2(descriptor, number)
        os.close(descriptor)
    with ExitStack() as stack:
        sys.stdin, sys.stdout, sys.stderr = (
            stack.enter_context(open(number, mode, encoding=encoding, errors=errors, closefd=False))
            for number, (mode, (encoding, errors)) in enumerate(zip("rww", encodings, strict=True))
        )
        yield
    sys.stdin, sys.stdout, sys.stderr = sys.__stdin__, sys.__stdout__, sys.__stderr__
    with open(os.devnull, "r+b", buffering=0) as nothing:
        for number in range(3):
            os.dup2(nothing.fileno(), number)
