"""Work that no answer depends on. A process that outlives the hook does it once the agent has gone on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ERRANDS = ContextVar[list[Callable[[], None]] | None]("errands", default=None)


def can_wait() -> bool:
    return _ERRANDS.get() is not None


def add(errand: Callable[[], None]) -> None:
    """Do it now, unless it can wait."""
    if (errands := _ERRANDS.get()) is None:
        errand()
    else:
        errands.append(errand)


@contextmanager
def put_off() -> Iterator[list[Callable[[], None]]]:
    """The errands that are added inside are for the caller to run."""
    errands: list[Callable[[], None]] = []
    token = _ERRANDS.set(errands)
    try:
        yield errands
    finally:
        _ERRANDS.reset(token)
