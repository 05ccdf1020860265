"""How much waits for review, as an agent stops. Only files that have changed since the last count are read."""

from typing import Any

from house_lsp.gate.house import House
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.commits import keep_committed_changes
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import REVIEW_COUNTS, ReviewCount
from house_lsp.rules.text import counted
from house_lsp.workspace.disk import stamp_of
from house_lsp.workspace.git.repository import Repository

_REVIEWS: tuple[facts.FactType[Any], ...] = facts.KEPT, facts.KEEP_UNDONE, facts.UNDONE, facts.REDONE


def summary(house: House) -> str:
    """The line for a terminal, or nothing."""
    keep_committed_changes(house, Repository)  # the stop hook comes here
    earlier = house.marks.get(REVIEW_COUNTS) or {}
    reviewed = [fact.seq for kind in _REVIEWS for fact in house.ledger.newest(kind, 1)]
    counts = {path: _count(house, path, reviewed, earlier.get(path)) for path in unreviewed.waiting_paths(house)}
    if counts != earlier:
        with transaction(house) as tx:
            tx.set_mark(REVIEW_COUNTS, "", counts)
    if not (files := sum(count.files for count in counts.values())):
        return ""
    unnamed, flagged = sum(count.unnamed for count in counts.values()), sum(count.flagged for count in counts.values())
    counts_said = {"not named in your prompts": unnamed, "flagged": flagged}
    details = ", ".join(f"{count} {what}" for what, count in counts_said.items() if count)
    verb = "waits" if files == 1 else "wait"
    waiting = f"{counted(files, 'changed file')} {verb} for your review"
    return f"{waiting} ({details}). Run `house diff`." if details else f"{waiting}. Run `house diff`."


def _count(house: House, path: str, reviewed: list[int], earlier: ReviewCount | None) -> ReviewCount:
    status, latest = house.disk.status(path), house.history.latest(path=path)
    state = [*reviewed, latest.seq if latest else 0, *(stamp_of(status) if status else ())]
    if earlier and earlier.stamp == state:
        return earlier
    files = unreviewed.waiting_in(house, path)
    return ReviewCount(
        state, len(files), sum(file.is_unnamed for file in files), sum(bool(file.flags) for file in files)
    )
