"""Whether a session brought a file into being, proved by an unbroken chain of digests."""

from collections.abc import Sequence

from house_lsp.rules.change import Change, Version, same_bytes
from house_lsp.rules.decision.outcome import Doubt
from house_lsp.tuples import NamedTuple


class FileOrigin(NamedTuple):
    """Where a file came from: it is `new`, or the session `brought` it, or else `doubt` says why neither holds."""

    new: bool = False
    brought: bool = False
    doubt: Doubt | None = None


def birth(
    chain: Sequence[Change], now: Version | None, *, through_link: bool = False, by_another: bool = False
) -> FileOrigin:
    """Judge a path by the session's standing landings on it, in the order in which they landed."""
    doubt = _break_in_chain(chain, "another_session" if by_another else "was_here")
    if now is None:
        deleted_anothers_file = doubt and chain and chain[-1].after is None
        return FileOrigin(doubt=doubt) if deleted_anothers_file else FileOrigin(new=True)
    if through_link or now.is_link:
        return FileOrigin(doubt="link")
    if doubt:
        return FileOrigin(doubt=doubt)
    if not now.is_hashed:
        return FileOrigin(doubt="too_large")
    return FileOrigin(brought=True) if same_bytes(chain[-1].after, now) else FileOrigin(doubt="changed_since")


def _break_in_chain(chain: Sequence[Change], if_older: Doubt) -> Doubt | None:
    """Why the chain doesn't prove that the session made the file, or None if it does."""
    if not chain:
        return if_older
    doubt = None if chain[0].before is None else if_older
    left: Version | None = None
    for change in chain:
        if not doubt and not same_bytes(left, change.before):
            doubt = "changed_since"
        if change.moved_from and not change.moved_brought:
            doubt = "was_here"
        left = change.after
    return doubt
