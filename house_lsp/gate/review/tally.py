"""How much waits for review. The counts are stored, and only files that have changed since the last one are read.

A count holds while no fact has touched its paths, their files have the same bytes, and the same branch is checked out.
"""

from contextlib import suppress

from house_lsp import __version__
from house_lsp.errors import HouseError, LedgerError
from house_lsp.gate.house import House
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.gate.review.file_stamps import FileStamps
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.mark_kinds import REVIEW_TALLY, ReviewCount, ReviewTally
from house_lsp.rules.text import counted
from house_lsp.workspace.git.dot_git import enclosing_repository, fingerprint
from house_lsp.workspace.git.head import branch_of, head_of


def waiting_files(house: House) -> int:
    """How many files wait for review. The review is first brought up to date."""
    return sum(count.files for count in _counts(house, in_a_hook=False))


def refresh(house: House) -> None:
    """Count now what an undo or a redo has just changed, so that an agent doesn't wait for that as its turn ends."""
    with suppress(HouseError, OSError):  # whoever next asks for the count is told what is wrong
        waiting_files(house)


def summary(house: House, session: str) -> str:
    """The line for a terminal at the end of a session's turn, or nothing. The turn's own work comes first."""
    prompt = f"{session} {max(1, house.views.session(session).prompts)}"
    counts = [count for count in _counts(house, in_a_hook=True) if count.files]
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


def _counts(house: House, *, in_a_hook: bool) -> list[ReviewCount]:
    earlier, basis = house.marks.get(REVIEW_TALLY), _basis(house)
    if earlier is None or earlier.basis != basis:
        catch_up(house, in_a_hook=in_a_hook)
        return _recount(house, ReviewTally(basis, house.ledger.last_seq(), _git_stamp(house), []), None)
    git_stamp, stamps = _git_stamp(house), FileStamps(house.disk)
    holding, outdated = [], set()
    for count in earlier.counts:
        if (git_stamp == earlier.git_stamp or not count.rests_on_git) and (same := stamps.if_unchanged(count)):
            holding.append(same)
        else:
            outdated.update(count.paths)
    edited = {path for count in holding if count.is_edited for path in count.paths}
    catch_up(house, in_a_hook=in_a_hook, among=outdated | edited | house.views.paths_touched_since(earlier.seq))
    seq = house.ledger.last_seq()
    outdated |= house.views.paths_touched_since(earlier.seq)
    if not outdated and holding == earlier.counts:
        return holding
    outdated.update([path for count in holding if not outdated.isdisjoint(count.paths) for path in count.paths])
    holding = [count for count in holding if count.paths[0] not in outdated]
    return _recount(house, ReviewTally(basis, seq, git_stamp, holding), outdated)


def _recount(house: House, tally: ReviewTally, paths: set[str] | None) -> list[ReviewCount]:
    """Add the counts of some paths, or with None of all, and store the tally."""
    from house_lsp.gate.review.counting import count_files  # while nothing has changed, no line is traced

    tally = tally._replace(counts=[*tally.counts, *count_files(house, paths)])
    if tally.basis == _basis(house):  # or the branch was switched during the count
        with suppress(LedgerError), transaction(house) as tx:  # a full disk mustn't keep a person from reading
            tx.set_mark(REVIEW_TALLY, "", tally)
    return tally.counts


def _basis(house: House) -> str:
    return f"{__version__} {branch_of(house.root) or head_of(house.root)}"


def _git_stamp(house: House) -> list[int]:
    top = enclosing_repository(house.root)
    return fingerprint(top) if top else []
