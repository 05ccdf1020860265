"""What a session's model is doing this instant. It changes many times a second, so it is a mark and no fact."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.mark_kinds import ACTIVITY, Activity
from house_lsp.rules.flags.masking import masked

_WRITE_SECONDS = 0.1
_MOST_CHARACTERS = 16_000


Show = Callable[[Activity], None]


def of(house: House, session: str) -> Activity | None:
    """What the model is doing, or None unless a call to the model is under way. Cheap enough to poll."""
    mark = house.marks.get(ACTIVITY, session)
    return mark if mark and house.presences.is_alive(sessions.lock_name(session)) else None


def tail(text: str) -> str:
    """As much of a growing text as is shown."""
    return text if len(text) <= _MOST_CHARACTERS else f"…{text[1 - _MOST_CHARACTERS :]}"


@contextmanager
def reporting(house: House, session: str) -> Iterator[Show]:
    """Publish what the model is doing, for the length of one call.

    Showing costs nothing: a thread writes the latest ten times a second at most.
    """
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
                if written != latest:
                    written = latest
                    with transaction(own) as tx:
                        tx.set_mark(ACTIVITY, session, written._replace(text=tail(masked(written.text))))
                over.wait(_WRITE_SECONDS)

    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    try:
        yield show
    finally:
        over.set()
        writer.join()
        if house.marks.get(ACTIVITY, session):
            with transaction(house) as tx:
                tx.clear_mark(ACTIVITY, session)
