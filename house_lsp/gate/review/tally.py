"""How much waits for review, as an agent stops. Only files that have changed since the last count are read."""

from typing import Any

from house_lsp.gate.house import House
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import REVIEW_COUNTS, ReviewCount
from house_lsp.rules.text import counted
from house_lsp.workspace.disk import stamp_of

# After one of these facts, any file may show something else although its bytes are the same.
_REVIEW_FACTS: tuple[facts.FactType[Any], ...] = (
    facts.KEPT,
    facts.KEEP_UNDONE,
    facts.MERGED,
    facts.MOVED,
    facts.UNDONE,
    facts.REDONE,
)


def summary(house: House, session: str) -> str:
    """The line for a terminal at the end of a session's turn, or nothing. The turn's own work comes first."""
    catch_up(house, in_a_hook=True)
    prompt = f"{session} {max(1, house.views.session(session).prompts)}"
    counts = [count for count in _counts(house).values() if count.files]
    own = [count for count in counts if prompt in count.prompts]
    earlier = [count for count in counts if prompt not in count.prompts]
    own_files, earlier_files = (sum(count.files for count in some) for some in (own, earlier))
    wait = "waits" if earlier_files == 1 else "wait"
    sentences = []
    if own:
        sentences.append(f"This prompt changed {counted(own_files, 'file')}{_remarks(own)}.")
    if own and earlier:
        sentences.append(f"{counted(earlier_files, 'earlier one')} still {wait}{_remarks(earlier)}.")
    elif earlier:
        sentences.append(f"{counted(earlier_files, 'changed file')} still {wait} for your review{_remarks(earlier)}.")
    return " ".join([*sentences, "Run `house diff`."]) if sentences else ""


def _remarks(counts: list[ReviewCount]) -> str:
    totals = {
        "not named in your prompts": sum(count.unnamed for count in counts),
        "flagged": sum(count.flagged for count in counts),
    }
    remarks = ", ".join(f"{total} {what}" for what, total in totals.items() if total)
    return f" ({remarks})" if remarks else ""


def _counts(house: House) -> dict[str, ReviewCount]:
    earlier = house.marks.get(REVIEW_COUNTS) or {}
    latest_reviews = [fact.seq for fact_type in _REVIEW_FACTS for fact in house.ledger.newest(fact_type, 1)]
    counts = {path: _count(house, path, latest_reviews, earlier.get(path)) for path in unreviewed.waiting_paths(house)}
    if counts != earlier:
        with transaction(house) as tx:
            tx.set_mark(REVIEW_COUNTS, "", counts)
    return counts


def _count(house: House, path: str, latest_reviews: list[int], earlier: ReviewCount | None) -> ReviewCount:
    status, latest = house.disk.status(path), house.history.latest(path=path)
    stamp = [*latest_reviews, latest.seq if latest else 0, *(stamp_of(status) if status else ())]
    if earlier and earlier.stamp == stamp:
        return earlier
    files = unreviewed.waiting_in(house, path)
    return ReviewCount(
        stamp,
        files=len(files),
        unnamed=sum(file.is_unnamed for file in files),
        flagged=sum(bool(file.flags) for file in files),
        prompts=sorted({f"{hunk.session} {hunk.prompt}" for file in files for hunk in file.hunks}),
    )
