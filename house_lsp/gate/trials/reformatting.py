"""Whether a change to a file is only formatting."""

from typing import TYPE_CHECKING

from house_lsp.gate.house import House
from house_lsp.rules.change import Change

if TYPE_CHECKING:
    from house_lsp.rules.diff.formatting import Certainty


def is_reformatting(house: House, change: Change, *, at_least: "Certainty" = "proved") -> bool:
    """Only a syntax tree proves it. What is merely likely may settle whose a file is, but must hide no change."""
    if not change.before or not change.after or change.before.mode != change.after.mode:
        return False
    before, after = house.text_of(change.path, change.before), house.text_of(change.path, change.after)
    if before is None or after is None:
        return False
    from house_lsp.rules.diff.formatting import only_formats  # most hooks parse nothing

    return only_formats(change.path, before, after, at_least=at_least)
