"""One house on a thread of its own, so that neither its lock nor its disk can hold up the event loop."""

import asyncio
import errno
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Protocol, TypeVar

from house_lsp.errors import HouseError, describe
from house_lsp.progress import Progress, reported_to
from house_lsp.server.buffers.unsaved import OpenBuffers
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.snapshot import HouseNews, HouseSnapshot
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.tuples import NamedTuple

JobResult = TypeVar("JobResult")

# An agent at work records facts in quick succession. Between such spells, each poll costs an idle machine.
_BUSY_POLL_SECONDS, _IDLE_POLL_SECONDS, _SPELL_SECONDS = 0.015, 0.06, 1
_RETRY_SECONDS = 2
_CLOSE_SECONDS = 5
_MOST_IDLE_JOBS = 20


class _QueuedJob(NamedTuple):
    work: Callable[[ServedHouse], Any]
    result: Future[Any]


class HouseListener(Protocol):
    """Whoever shows a house to the person. It is called on the event loop."""

    def redraw(self, news: HouseNews) -> None: ...
    def show_progress(self, root: str, progress: Progress | None) -> None: ...
    def error(self, message: str) -> None: ...
    def warning(self, message: str) -> None: ...


class HouseThread:
    """Runs a house's jobs one at a time, and keeps its `snapshot` fresh in between.

    It is made and used on the event loop. A house that fails is reported once, and opened again every few seconds.
    """

    def __init__(self, traits: ClientTraits, listener: HouseListener, open_buffers: OpenBuffers) -> None:
        self.traits = traits
        self.snapshot = HouseSnapshot()
        self._listener = listener
        self._open = open_buffers
        self._loop = asyncio.get_running_loop()
        self._jobs: SimpleQueue[_QueuedJob | None] = SimpleQueue()  # None only wakes the thread
        self._idle_jobs: deque[Callable[[ServedHouse], object]] = deque(maxlen=_MOST_IDLE_JOBS)
        self._closing = self._warned = False
        self._problem = ""
        self._drawn_at = 0.0
        self._thread = threading.Thread(target=self._run, name="house", daemon=True)
        self._thread.start()

    def set_open(self, open_buffers: OpenBuffers) -> None:
        self._open = open_buffers
        self._jobs.put(None)

    def submit(self, job: Callable[[ServedHouse], JobResult]) -> Future[JobResult]:
        """Queue a job. It sees the editor as it is now, and what it changes is drawn before its result arrives."""
        future: Future[JobResult] = Future()
        self._jobs.put(_QueuedJob(job, future))
        return future

    def submit_when_idle(self, job: Callable[[ServedHouse], object]) -> None:
        """Queue a job that nobody waits for, and that may fail. Of too many, the oldest are dropped."""
        self._idle_jobs.append(job)

    async def call(self, job: Callable[[ServedHouse], JobResult]) -> JobResult:
        return await asyncio.wrap_future(self.submit(job))

    def close(self) -> None:
        self._closing = True
        self._jobs.put(None)

    def join(self) -> None:
        """Wait for the thread to end, so that a write which is under way can finish."""
        self._thread.join(_CLOSE_SECONDS)

    def _run(self) -> None:
        while not self._closing:
            try:
                with ExitStack() as stack:
                    on_unwatched = partial(self._call_on_loop, self._warn_unwatched)
                    self._serve(ServedHouse(stack, self.traits, on_unwatched))
            except Exception as error:
                logging.debug("the house at %s failed", self.traits.addresses.root, exc_info=True)
                self._refuse_jobs(f"{self.traits.addresses.root}: {describe(error)}")
        while not self._jobs.empty():
            if job := self._next_job(0):
                job.result.set_exception(HouseError("its folder was closed. Open it and try again."))

    def _serve(self, served: ServedHouse) -> None:
        if outline := served.outline(self._open):
            self._call_on_loop(self._draw, outline, HouseNews())
        self._catch_up(served)
        self._problem = ""
        while not self._closing:
            is_busy = time.monotonic() - self._drawn_at < _SPELL_SECONDS
            if job := self._next_job(_BUSY_POLL_SECONDS if is_busy else _IDLE_POLL_SECONDS):
                self._run_job(job, served)
            else:
                self._catch_up(served)
                self._use_idle_time(served)

    def _use_idle_time(self, served: ServedHouse) -> None:
        if self._idle_jobs:
            with suppress(HouseError, OSError):
                self._idle_jobs.pop()(served)
        else:
            served.blame.read_ahead()

    def _run_job(self, job: _QueuedJob, served: ServedHouse) -> None:
        try:
            self._catch_up(served)
            with reported_to(self._report_progress):
                result = job.work(served)
        except Exception as error:
            job.result.set_exception(error)
            return
        try:
            self._catch_up(served)
        finally:
            job.result.set_result(result)

    def _refuse_jobs(self, problem: str) -> None:
        """Report a problem if it is new, and fail every job with it until it is time to try again."""
        if problem != self._problem:
            self._problem = problem
            self._call_on_loop(self._draw, HouseSnapshot(), HouseNews())
            self._call_on_loop(self._listener.error, problem)
        deadline = time.monotonic() + _RETRY_SECONDS
        while not self._closing and (left := deadline - time.monotonic()) > 0:
            if job := self._next_job(left):
                job.result.set_exception(HouseError(problem))

    def _next_job(self, seconds: float) -> _QueuedJob | None:
        try:
            job = self._jobs.get(timeout=seconds)
        except Empty:
            return None
        return job if job and job.result.set_running_or_notify_cancel() else None

    def _catch_up(self, served: ServedHouse) -> None:
        with reported_to(self._report_progress):
            news = served.catch_up(self._open)
        if news is not None:
            self._drawn_at = time.monotonic()
            self._call_on_loop(self._draw, served.snapshot, news)

    def _report_progress(self, progress: Progress | None) -> None:
        self._call_on_loop(self._listener.show_progress, self.traits.addresses.root, progress)

    def _call_on_loop(self, callback: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(callback, *arguments)

    def _draw(self, snapshot: HouseSnapshot, news: HouseNews) -> None:
        if not self._closing:
            self.snapshot = snapshot
            self._listener.redraw(news)

    def _warn_unwatched(self, error: OSError) -> None:
        if not self._warned:
            self._warned = True
            cause = "out of watches" if error.errno in (errno.ENOSPC, errno.EMFILE, None) else error.strerror
            self._listener.warning(
                f"can't watch all of {self.traits.addresses.root} ({cause}), so the house falls back on polling. "
                "Decisions stay right. For speed, raise fs.inotify.max_user_watches and max_user_instances."
            )
