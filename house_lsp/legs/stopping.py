"""Ctrl-C, a closed terminal, `kill` and a person's Stop all end a leg the same way."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.platform import signals


def raise_if_stopped(house: House, session: str) -> None:
    """Check for a Stop just before acting, since `interruptible` sees one only at its next look."""
    if house.views.session(session).stopping:
        raise KeyboardInterrupt


@contextmanager
def interruptible(root: str, session: str) -> Iterator[None]:
    """Raise KeyboardInterrupt in the main thread on any of them, even in the middle of a model call."""
    over = threading.Event()

    def watch() -> None:
        with suppress(HouseError), House(root) as house:
            while not over.wait(0.1):
                if house.views.session(session).stopping:
                    signals.interrupt_main_thread()
                    return

    watcher = threading.Thread(target=watch, daemon=True)
    with signals.as_interrupts():
        try:
            watcher.start()
            yield
        finally:
            over.set()
            watcher.join()
