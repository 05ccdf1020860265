"""Deadlines and interruptions, which must reach a main thread that is busy or blocked."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

Result = TypeVar("Result")


class DeadlineError(Exception):
    """The time that `deadline` allowed has run out."""


def die_after(seconds: int) -> None:
    """End this process then, with a status that isn't 0, whatever it is doing."""
    if sys.platform == "win32":
        import faulthandler

        faulthandler.dump_traceback_later(seconds, exit=True, file=os.open(os.devnull, os.O_WRONLY))
    else:
        import _signal  # type: ignore[import-not-found]  # every hook calls this, and `signal` builds enums

        _signal.alarm(seconds)


@contextmanager
def deadline(seconds: int) -> Iterator[None]:
    """Raise DeadlineError in the main thread, even inside a regular expression, where no other thread gets to run."""
    import signal

    def stop(*_: object) -> None:
        raise DeadlineError

    with ExitStack() as stack:
        if sys.platform == "win32":
            from house_lsp.platform import windows

            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, stop))
            stack.enter_context(windows.alarm(seconds, signal.SIGTERM))
        else:
            stack.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, stop))
            stack.callback(signal.alarm, 0)
            signal.alarm(seconds)
        yield


@contextmanager
def as_interrupts() -> Iterator[None]:
    """Make `kill` and a closed terminal raise KeyboardInterrupt, as Ctrl-C does."""
    import signal

    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform == "win32":
        numbers.append(signal.SIGBREAK)
    elif signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    with ExitStack() as stack:
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        yield


def interrupt_main_thread() -> None:
    import signal
    import threading

    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def interruptibly(wait: Callable[[], Result]) -> Result:
    """Call something that waits on a socket, which on Windows no signal interrupts. It may run in another thread."""
    if sys.platform == "win32":
        import threading
        from concurrent.futures import Future

        future = Future[Result]()

        def work() -> None:
            try:
                future.set_result(wait())
            except BaseException as error:
                future.set_exception(error)

        (thread := threading.Thread(target=work, daemon=True)).start()
        while not future.done():
            thread.join(0.05)
        return future.result()
    return wait()
