"""A small model may send one edit again and again. If its replacement holds what it looks for, each would apply."""

from collections.abc import Sequence

from house_lsp.errors import CallError
from house_lsp.gate.house import House
from house_lsp.ledger import facts
from house_lsp.rules.edits.find_replace import Pair, apply_pairs


def is_already_applied(house: House, session: str, path: str, pairs: Sequence[Pair]) -> bool:
    """Whether the file's latest change is this very edit, made by the session since the person last spoke."""
    target = house.locate(path)
    last = None if target.outside else house.history.last_standing(target.path)
    request = house.ledger.latest(session, facts.REQUESTED)
    if not last or last.session != session or (request and request.seq > last.seq):
        return False
    change = last.change
    before = house.text_of(change.path, change.before)
    if before is None or house.disk.version(change.path) != change.after:
        return False
    try:
        return apply_pairs(before, pairs) == house.text_of(change.path, change.after)
    except CallError:
        return False
