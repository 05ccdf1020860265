"""What a command does to ignored files that can't be rebuilt. Only a deletion is judged."""

from collections.abc import Collection, Sequence

from house_lsp.gate.house import House
from house_lsp.gate.trials.recording import Judged
from house_lsp.ledger.marks import Mark
from house_lsp.rules.change import Change
from house_lsp.rules.decision.table import ALLOW, Decision

# By path, the digest of a file that only commands have written, such as a test's database.
_MADE = Mark[str]("made-ignored")
_UNASKED = Decision(ALLOW, "ignored", "is ignored by git, and its earlier bytes are kept")


def set_aside(
    house: House, changes: Sequence[Change], ignored: Collection[str], *, sure: bool = True
) -> tuple[list[Change], list[Judged]]:
    """The changes for the table, and those that are only recorded so that they can be undone."""
    judged, recorded = [], []
    for change in changes:
        if change.path not in ignored:
            judged.append(change)
            continue
        made = change.before is None or _MADE.get(house.marks, change.path) == change.before.digest
        if made and change.after and sure:
            _MADE.set(house.marks, change.path, change.after.digest)
        else:
            _MADE.clear(house.marks, change.path)
        if change.after is None and not made:
            judged.append(change)
        elif change.before and change.before.is_hashed:
            recorded.append(Judged(change, _UNASKED, grave=change.after is None))
    return judged, recorded
