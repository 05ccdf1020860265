"""Whether a session brought a file into being, proved by an unbroken chain of digests."""

from collections.abc import Sequence
from typing import NamedTuple

from house_lsp.rules.change import Change, Version, same_bytes

WAS_HERE = "was here before this session"
CHANGED = "changed since this session left it"
ANOTHER = "was created by another session"
LINK = "is a link"
NO_DIGEST = "is too large to prove unchanged"
NOT_MADE = "was not created by this session"


class Birth(NamedTuple):
    """`doubt` says why the file is neither new nor brought, and is empty when it is one of them."""

    new: bool = False
    brought: bool = False
    doubt: str = ""


def birth(
    chain: Sequence[Change], now: Version | None, *, through_link: bool = False, by_another: bool = False
) -> Birth:
    """Judge a path by the session's standing landings on it, in the order in which they landed."""
    doubt = _break_in(chain, ANOTHER if by_another else WAS_HERE)
    if now is None:
        deleted_anothers = doubt and chain and chain[-1].after is None
        return Birth(doubt=doubt) if deleted_anothers else Birth(new=True)
    if through_link or now.is_link:
        return Birth(doubt=LINK)
    if doubt:
        return Birth(doubt=doubt)
    if not now.is_hashed:
        return Birth(doubt=NO_DIGEST)
    return Birth(brought=True) if same_bytes(chain[-1].after, now) else Birth(doubt=CHANGED)


def _break_in(chain: Sequence[Change], stranger: str) -> str:
    """Why the chain doesn't prove that the session made the file, or nothing if it does."""
    if not chain:
        return stranger
    doubt = "" if chain[0].before is None else stranger
    left: Version | None = None
    for change in chain:
        if not doubt and not same_bytes(left, change.before):
            doubt = CHANGED
        if change.moved_from and not change.moved_brought:
            doubt = WAS_HERE
        left = change.after
    return doubt
