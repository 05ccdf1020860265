"""How far long work has come. Loops go through `counting`, and whoever has a person to tell listens in."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

from house_lsp.tuples import NamedTuple

Item = TypeVar("Item")

_QUIET_SECONDS = 1  # work that ends sooner shows nothing
_SECONDS_BETWEEN_REPORTS = 0.1
_LONGEST_SILENCE_SECONDS = 1


class Progress(NamedTuple):
    """One stage of some work, such as "Reading the changes": how many of its files are done, and in how long."""

    stage: str
    done: int
    total: int
    seconds: int

    @property
    def counts(self) -> str:
        files = f"{self.done:,} of {self.total:,} files, " if self.total > 1 else ""
        return f"{files}{self.seconds} s"

    @property
    def percentage(self) -> int:
        return 100 * self.done // self.total


# It is called with None once a stage that it has heard of is over. It may be called from another thread.
ProgressListener = Callable[[Progress | None], None]


class _Reporter:
    """Reports as files get done. One file can take long, so a thread reports too when nothing has for a second."""

    def __init__(self, listener: ProgressListener) -> None:
        self._listener, self._started = listener, time.monotonic()
        self._stage_started = self._started
        self._reported_at: float | None = None
        self._stage = ExitStack()
        self.latest: Progress | None = None  # None between stages

    def count(self, stage: str, items: Collection[Item]) -> Iterator[Item]:
        self._stage_started = time.monotonic()
        due = max(self._started + _QUIET_SECONDS, self._stage_started + _SECONDS_BETWEEN_REPORTS)
        self.latest = Progress(stage, 0, len(items), 0)
        try:
            self._stage.enter_context(_repeating(self._report_if_silent))
            for done, item in enumerate(items):
                self.latest = Progress(stage, done, len(items), 0)
                if (now := time.monotonic()) >= due:
                    due = now + _SECONDS_BETWEEN_REPORTS
                    self._report()
                yield item
        finally:
            self.end_stage()

    def end_stage(self) -> None:
        self._stage.close()
        if self._reported_at is not None:
            self._listener(None)
        self._reported_at = self.latest = None

    def _report_if_silent(self) -> None:
        if time.monotonic() - (self._reported_at or self._started) >= _LONGEST_SILENCE_SECONDS:
            self._report()

    def _report(self) -> None:
        assert self.latest
        self._reported_at = time.monotonic()
        self._listener(self.latest._replace(seconds=int(self._reported_at - self._stage_started)))


@contextmanager
def _repeating(action: Callable[[], None]) -> Iterator[None]:
    """Have a thread take the action a few times a second, until the block ends."""
    import threading  # a hook has no listener, and is spared it

    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(_LONGEST_SILENCE_SECONDS / 4):
            action()

    thread = threading.Thread(target=repeat, name="progress", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


_REPORTER = ContextVar[_Reporter | None]("reporter", default=None)


@contextmanager
def reported_to(listener: ProgressListener) -> Iterator[None]:
    """Tell the listener how far the work inside has come, once it has taken a second."""
    reporter = _Reporter(listener)
    token = _REPORTER.set(reporter)
    try:
        yield
    finally:
        _REPORTER.reset(token)
        reporter.end_stage()


@contextmanager
def stage(name: str) -> Iterator[None]:
    """A stage of the work that has no files to count, so only its time is told."""
    for _ in counting(name, [name]):
        yield


def counting(stage: str, files: Collection[Item]) -> Iterator[Item]:
    """Go through some files as one stage of the work. A stage inside another isn't reported."""
    reporter = _REPORTER.get()
    return reporter.count(stage, files) if reporter and files and not reporter.latest else iter(files)
