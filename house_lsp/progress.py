"""How far long work has come. Loops go through `counting`, and whoever has a person to tell listens in."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from house_lsp.tuples import NamedTuple

Item = TypeVar("Item")

_QUIET_SECONDS = 1  # work that ends sooner shows nothing
_SECONDS_BETWEEN_REPORTS = 0.1


class Progress(NamedTuple):
    """One stage of some work, such as "Reading the changes", and how many of its files are done."""

    stage: str
    done: int
    total: int

    @property
    def counts(self) -> str:
        return f"{self.done:,} of {self.total:,} files"

    @property
    def percentage(self) -> int:
        return 100 * self.done // self.total


# It is called with None once a stage that it has heard of is over.
ProgressListener = Callable[[Progress | None], None]


class _Reporter:
    def __init__(self, listener: ProgressListener) -> None:
        self._listener = listener
        self._quiet_until = time.monotonic() + _QUIET_SECONDS
        self._is_shown = False
        self.is_counting = False

    def count(self, stage: str, items: Collection[Item]) -> Iterator[Item]:
        self.is_counting = True
        due = max(self._quiet_until, time.monotonic() + _SECONDS_BETWEEN_REPORTS)
        try:
            for done, item in enumerate(items):
                if (now := time.monotonic()) >= due:
                    due, self._is_shown = now + _SECONDS_BETWEEN_REPORTS, True
                    self._listener(Progress(stage, done, len(items)))
                yield item
        finally:
            self.end_stage()

    def end_stage(self) -> None:
        if self._is_shown:
            self._listener(None)
        self._is_shown = self.is_counting = False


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


def counting(stage: str, files: Collection[Item]) -> Iterator[Item]:
    """Go through some files as one stage of the work. A stage inside another isn't reported."""
    reporter = _REPORTER.get()
    return reporter.count(stage, files) if reporter and not reporter.is_counting else iter(files)
