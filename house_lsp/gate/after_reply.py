"""Work that no answer depends on. A process that outlives the hook does it once the agent has gone on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_PUT_OFF = ContextVar[list[Callable[[], None]] | None]("put_off", default=None)


def can_wait() -> bool:
    return _PUT_OFF.get() is not None


def add(job: Callable[[], None]) -> None:
    """Do it now, unless it can wait."""
    if (jobs := _PUT_OFF.get()) is None:
        job()
    else:
        jobs.append(job)


@contextmanager
def put_off() -> Iterator[list[Callable[[], None]]]:
    """The jobs that are added inside are for the caller to run."""
    jobs: list[Callable[[], None]] = []
    token = _PUT_OFF.set(jobs)
    try:
        yield jobs
    finally:
        _PUT_OFF.reset(token)
