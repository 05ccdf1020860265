"""One house on a thread of its own, so that neither its lock nor its disk can hold up the event loop."""

import asyncio
import errno
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import Any, Protocol, TypeVar

from house_lsp.errors import HouseError, describe
from house_lsp.server.buffers.unsaved import OpenBuffers
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.snapshot import HouseNews, HouseSnapshot
from house_lsp.server.protocol.traits import ClientTraits

JobResult = TypeVar("JobResult")
_Job = tuple[Callable[[ServedHouse], Any], Future[Any]]

# An agent at work records facts in quick succession. Between such spells, each look costs an idle machine.
_BUSY_POLL_SECONDS, _IDLE_POLL_SECONDS, _SPELL_SECONDS = 0.015, 0.06, 1
_RETRY_SECONDS = 2
_CLOSE_SECONDS = 5


class HouseListener(Protocol):
    def redraw(self, news: HouseNews) -> None: ...
    def error(self, message: str) -> None: ...
    def warning(self, message: str) -> None: ...


class HouseThread:
    """Made and used on the event loop, where `listener` is called too. A house that fails is tried again."""

    def __init__(self, traits: ClientTraits, listener: HouseListener, now: OpenBuffers) -> None:
        self.traits = traits
        self.snapshot = HouseSnapshot()
        self._listener, self._open = listener, now
        self._loop = asyncio.get_running_loop()
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._closing = self._warned = False
        self._problem = ""
        self._drawn = 0.0
        self._thread = threading.Thread(target=self._run, name="house", daemon=True)
        self._thread.start()

    def set_open(self, now: OpenBuffers) -> None:
        self._open = now
        self._jobs.put(None)

    def submit(self, job: Callable[[ServedHouse], JobResult]) -> Future[JobResult]:
        """The job sees the editor as it is now. What it changes is drawn before its result arrives."""
        future: Future[JobResult] = Future()
        self._jobs.put((job, future))
        return future

    async def call(self, job: Callable[[ServedHouse], JobResult]) -> JobResult:
        return await asyncio.wrap_future(self.submit(job))

    def close(self) -> None:
        self._closing = True
        self._jobs.put(None)

    def join(self) -> None:
        """Let a landing that is under way finish."""
        self._thread.join(_CLOSE_SECONDS)

    def _run(self) -> None:
        while not self._closing:
            try:
                with ExitStack() as stack:
                    self._work(ServedHouse(stack, self.traits, lambda error: self._post(self._unwatched, error)))
            except Exception as error:
                logging.debug("the house at %s failed", self.traits.addresses.root, exc_info=True)
                self._refuse(f"{self.traits.addresses.root}: {describe(error)}")
        while not self._jobs.empty():
            if job := self._next(0):
                job[1].set_exception(HouseError("its folder was closed. Open it and try again."))

    def _work(self, served: ServedHouse) -> None:
        self._catch_up(served)
        self._problem = ""
        while not self._closing:
            busy = time.monotonic() - self._drawn < _SPELL_SECONDS
            work, future = self._next(_BUSY_POLL_SECONDS if busy else _IDLE_POLL_SECONDS) or (None, None)
            if not work or not future:
                self._catch_up(served)
                continue
            try:
                self._catch_up(served)
                result = work(served)
            except Exception as error:
                future.set_exception(error)
                continue
            try:
                self._catch_up(served)
            finally:
                future.set_result(result)

    def _refuse(self, problem: str) -> None:
        if problem != self._problem:
            self._problem = problem
            self._post(self._draw, HouseSnapshot(), HouseNews())
            self._post(self._listener.error, problem)
        deadline = time.monotonic() + _RETRY_SECONDS
        while not self._closing and (left := deadline - time.monotonic()) > 0:
            if job := self._next(left):
                job[1].set_exception(HouseError(problem))

    def _next(self, seconds: float) -> _Job | None:
        try:
            job = self._jobs.get(timeout=seconds)
        except Empty:
            return None
        return job if job and job[1].set_running_or_notify_cancel() else None

    def _catch_up(self, served: ServedHouse) -> None:
        if (news := served.catch_up(self._open)) is not None:
            self._drawn = time.monotonic()
            self._post(self._draw, served.snapshot, news)

    def _post(self, callback: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(callback, *arguments)

    def _draw(self, snapshot: HouseSnapshot, news: HouseNews) -> None:
        if not self._closing:
            self.snapshot = snapshot
            self._listener.redraw(news)

    def _unwatched(self, error: OSError) -> None:
        if not self._warned:
            self._warned = True
            cause = "out of watches" if error.errno in (errno.ENOSPC, errno.EMFILE, None) else error.strerror
            self._listener.warning(
                f"can't watch all of {self.traits.addresses.root} ({cause}), so the house falls back on polling. "
                "Decisions stay right. For speed, raise fs.inotify.max_user_watches and max_user_instances."
            )
