"""Ctrl-C, a closed terminal, `kill` and a person's Stop all end a leg the same way."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from house_lsp.errors import HouseError
from house_lsp.gate.house import House


def heed(house: House, session: str) -> None:
    """Call before acting: `interruptible` sees a Stop only at its next look."""
    if house.views.session(session).stopping:
        raise KeyboardInterrupt


@contextmanager
def interruptible(root: str, session: str) -> Iterator[None]:
    """Raise KeyboardInterrupt in the main thread on any of them, even in the middle of a model call."""
    over = threading.Event()
    main = threading.get_ident()

    def watch() -> None:
        with suppress(HouseError), House(root) as house:
            while not over.wait(0.1):
                if house.views.session(session).stopping:
                    signal.pthread_kill(main, signal.SIGINT)
                    return

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    earlier = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    watcher = threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()
        yield
    finally:
        over.set()
        watcher.join()
        for number, handler in earlier.items():
            signal.signal(number, handler)
