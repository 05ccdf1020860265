"""Taking back a keep, so that its changes wait for review again. No file is written."""

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.review.keep import KeepResult
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.rules.text import listed

# How `by` begins in the keeps that the house records by itself.
_AUTOMATIC = ("your commit ", "house gc")


def last_keep(house: House) -> int | None:
    """The `seq` of the person's latest keep that hasn't been taken back."""
    return next((seq for seq, by in house.history.standing_keeps() if not by.startswith(_AUTOMATIC)), None)


def undo_keep(house: House, by: str, seq: int | None = None) -> KeepResult:
    """Take back the keep with this `seq`, or else the person's latest. It then counts as a yes no more."""
    with transaction(house) as tx:
        seq = seq or last_keep(house)
        if seq is None or not house.history.keep_stands(seq):
            raise HouseError("there is no keep to take back.")
        kept: facts.Fact[facts.Kept] = house.ledger.at(seq)
        tx.append(None, facts.KEEP_UNDONE, facts.KeepUndone(by=by, keep=seq, parts=kept.data["parts"]))
    paths = sorted({part["path"] for part in kept.data["parts"]})
    return KeepResult(paths, f"What you kept in {listed(paths)} waits for your review again.")
