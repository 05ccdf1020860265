"""Whether a file that a session made is still its own, though the bytes aren't those that it left."""

from collections.abc import Sequence

from house_lsp.gate.house import House
from house_lsp.gate.trials.reformatting import is_reformatting
from house_lsp.ledger.history import HistoryEntry
from house_lsp.rules.change import Change, Version, same_bytes
from house_lsp.rules.decision.birth import birth


def is_still_own(house: House, now: Version | None, chain: Sequence[HistoryEntry]) -> bool:
    """Whether only undos and formatting came between the session's landings on a file, and after them.

    Neither puts any of the person's work in the file.
    """
    path, session = chain[0].change.path, chain[0].session
    changes: list[Change] = []
    for entry in house.history.since(path, chain[0].position):
        is_sessions = entry.kind in ("landed", "reverted") and entry.session == session
        if is_sessions and entry.reason == "brought":  # all before it was proved then, and needn't be parsed again
            changes = [Change(path, None, entry.change.after)]
        elif is_sessions or entry.kind in ("undone", "redone"):
            changes.append(entry.change)
    unbroken = []
    for change, found_next in zip(changes, [*(later.before for later in changes[1:]), now], strict=True):
        gap = Change(path, change.after, found_next)
        if not same_bytes(gap.before, gap.after) and not is_reformatting(house, gap, at_least="likely"):
            return False
        unbroken.append(change._replace(after=found_next))
    return birth(unbroken, now).brought
