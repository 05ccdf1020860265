"""The landings that still stand."""

from house_lsp.gate.house import House
from house_lsp.ledger.views import Trial


def latest(house: House, most: int) -> tuple[list[Trial], int]:
    """The newest first, with how many there are in all."""
    db, standing = house.ledger.db, "FROM trials WHERE state = 'landed'"
    ids = db.rows(f"SELECT id {standing} ORDER BY settled_seq DESC LIMIT ?", most)
    return [house.views.trial(id) for (id,) in ids], db.value(f"SELECT count(*) {standing}")
