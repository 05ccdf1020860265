"""Edits that left the files before their own command ended, in a stash or in a commit on another branch.

Such an edit is recorded at once, so the review shows it whoever brings it back. There is nothing to keep or revert
while it is away, so a question about it waits until an agent's command brings it into the files.
"""

from collections.abc import Sequence

from house_lsp.gate.commands.terminal_lines import what_a_command_did
from house_lsp.gate.draft import Draft, JudgedFile
from house_lsp.gate.house import House
from house_lsp.gate.transaction import Transaction
from house_lsp.gate.trials.rebase import carried_onto
from house_lsp.ledger.history import AGENTS_KINDS
from house_lsp.ledger.mark_kinds import UNASKED_EDITS
from house_lsp.rules.change import Change, Version, same_bytes
from house_lsp.rules.decision.outcome import ALLOW
from house_lsp.workspace.index.changes import Index, ScanResult


def land_put_away(
    tx: Transaction, session: str, draft: Draft, judged: Sequence[JudgedFile], checkout: Sequence[str]
) -> list[str]:
    """Record edits as made on a branch and at a commit. Returns a line about those that need a yes."""
    trial = tx.record(session, draft, judged, observed=True)
    tx.note_landed(trial, unseen=True, checkout=checkout)
    if not (doubted := [file for file in judged if file.decision.outcome != ALLOW]):
        return []
    tx.set_mark(UNASKED_EDITS, trial.id, [file.change.path for file in doubted])
    return [
        f"{what_a_command_did(doubted[0], len(doubted), draft.unsure)}. That is now in "
        "a stash or on another branch, and not in the files. It will be in the review if it comes back."
    ]


def unasked_arrivals(house: House, index: Index, scan: ScanResult, edits: Sequence[Change]) -> list[Change]:
    """The edits that were put away without the yes that they need, and that git has now brought into the files."""
    changed = {change.path for change in scan.changes}
    unasked = [
        edit
        for trial, paths in house.marks.all(UNASKED_EDITS).items()
        for path in changed.intersection(paths)
        if (edit := _if_unanswered(house, trial, path))
    ]
    if not unasked or scan.before == scan.after:
        return []
    whole = {change.path: change for change in index.as_if_git_had_not_moved(scan, {edit.path for edit in unasked})}
    brought = {change.path: change.after for change in whole.values()}
    brought |= {edit.path: edit.before for edit in reversed(edits)}
    arrivals: list[Change] = []
    for edit in unasked:
        now = brought.get(edit.path)
        if edit.path in whole and _brings(house, whole[edit.path]._replace(after=now), edit):
            without = edit.before if same_bytes(now, edit.after) else carried_onto(house, edit.reversed(), now)
            if without or not edit.before:
                arrivals.insert(0, Change(edit.path, without, now))
                brought[edit.path] = without
    return arrivals


def _if_unanswered(house: House, trial: str, path: str) -> Change | None:
    """One file of a trial, unless the person has dealt with it, or has been asked about it as it came back."""
    entry = house.history.entry(trial, path)
    later = (other for other in house.history.since(path, entry.position + 1) if not other.undone)
    has_come_back = any(other.kind in AGENTS_KINDS and _brings(house, other.change, entry.change) for other in later)
    return entry.change if entry.unreviewed and not entry.undone and not has_come_back else None


def _brings(house: House, change: Change, edit: Change) -> bool:
    def has_it(version: Version | None) -> bool:
        return same_bytes(version, edit.after) or bool(version and carried_onto(house, edit, version) == version)

    return has_it(change.after) and not has_it(change.before)
