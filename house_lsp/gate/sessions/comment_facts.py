"""Reading the facts of comments. A comment is edited or withdrawn by a later fact with the same id."""

from collections.abc import Sequence
from typing import Any

from house_lsp.errors import CallError
from house_lsp.gate.house import House
from house_lsp.ledger import facts
from house_lsp.ledger.facts import Fact


def without_replaced(in_order: Sequence[Fact[Any]]) -> list[Fact[Any]]:
    """Facts of any types, less the comments that were withdrawn and the earlier versions of the others."""
    latest = {fact.data["comment"]: fact for fact in in_order if facts.COMMENTED.is_type_of(fact)}
    standing = {fact.seq for fact in latest.values() if not fact.data.get("withdrawn")}
    return [fact for fact in in_order if fact.seq in standing or not facts.COMMENTED.is_type_of(fact)]


def lines_of(house: House, path: str) -> list[str]:
    """The lines that a file has on disk, or none if it isn't text."""
    from house_lsp.rules.diff.hunks import split_lines  # most hooks meet no comment, and are spared the diff

    try:
        return split_lines((house.disk.text_bytes(path) or b"").decode("utf-8-sig", "replace"))
    except (CallError, OSError):
        return []


def line_in(lines: Sequence[str], comment: facts.Commented) -> int | None:
    """Where a comment's line is now, counted from 1."""
    if comment["line"] is None or "anchor" not in comment:
        return comment["line"]
    from house_lsp.rules.diff.anchor import find_line  # as above

    return find_line(lines, comment["anchor"], comment["line"] - 1) + 1
