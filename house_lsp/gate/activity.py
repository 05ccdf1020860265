"""What a session's model is doing this instant. It changes many times a second, so it is a mark and no fact."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple

from house_lsp.errors import HouseError
from house_lsp.gate import sessions
from house_lsp.gate.house import House

_MARK = "activity"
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


def of(house: House, session: str) -> Activity | None:
    """None unless a call to the model is under way. Cheap enough to poll."""
    mark = house.marks.get(_MARK, session)
    return Activity(*mark) if mark and house.presences.is_alive(sessions.lock_name(session)) else None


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
                    own.marks.set(_MARK, session, [written.phase, tail(written.text)])
                over.wait(_WRITE_SECONDS)

    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    try:
        yield show
    finally:
        over.set()
        writer.join()
        if house.marks.get(_MARK, session):
            house.marks.clear(_MARK, session)
