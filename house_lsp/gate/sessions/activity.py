"""What a session's model is doing this instant. It changes many times a second, so it is a mark and no fact."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.ledger.marks import Mark

_WRITE_SECONDS = 0.1
_MOST_CHARACTERS = 16_000

Phase = Literal["thinking", "writing", "calling", "waiting"]


class Activity(NamedTuple):
    """`text` is the reasoning so far, the answer so far, the tool's name, or a sentence on what is waited for.

    It is the model's or the provider's text, and may hold anything.
    """

    phase: Phase
    text: str = ""


Show = Callable[[Activity], None]
_MARK = Mark("activity", Activity._make)


def of(house: House, session: str) -> Activity | None:
    """None unless a call to the model is under way. Cheap enough to poll."""
    mark = _MARK.get(house.marks, session)
    return mark if mark and house.presences.is_alive(sessions.lock_name(session)) else None


def tail(text: str) -> str:
    """As much of a growing text as is shown."""
    return text if len(text) <= _MOST_CHARACTERS else f"…{text[1 - _MOST_CHARACTERS :]}"


@contextmanager
def reporting(house: House, session: str) -> Iterator[Show]:
    """For the length of one call. Showing costs nothing: a thread writes the latest ten times a second at most."""
    latest, over = Activity("thinking"), threading.Event()

    def show(activity: Activity) -> None:
        nonlocal latest
        latest = activity

    def write() -> None:
        if over.wait(_WRITE_SECONDS):
            return
        with suppress(HouseError, OSError), House(house.root) as own:  # the run reports its own failures
            written = None
            while not over.is_set():
                if written != (written := latest):
                    _MARK.set(own.marks, session, written._replace(text=tail(written.text)))
                over.wait(_WRITE_SECONDS)

    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    try:
        yield show
    finally:
        over.set()
        writer.join()
        if _MARK.get(house.marks, session):
            _MARK.clear(house.marks, session)
