"""Telling an outside agent's edit from what else happened to its file between the edit's two hooks.

The person may have saved the file, or one of the agent's own hooks may have rewritten it. Nothing says which.
"""

from collections.abc import Sequence

from house_lsp.gate.draft import Draft, judged_files
from house_lsp.gate.house import House
from house_lsp.gate.questions.real_bytes import land_or_ask
from house_lsp.gate.transaction import Transaction
from house_lsp.gate.trials.rebase import carried_onto
from house_lsp.ledger.mark_kinds import EXPECTED_WRITES
from house_lsp.ledger.records import Trial
from house_lsp.rules.change import Change, Version
from house_lsp.rules.diff.following import follow_persons_change
from house_lsp.rules.diff.hunks import apply_hunks, differences, split_lines
from house_lsp.rules.text import encode

_CHANGED_MEANWHILE = "the file changed in other lines too while the agent was editing it"


def land_apart(tx: Transaction, trial: Trial, written: list[Change], made_folders: Sequence[str]) -> list[str]:
    """Record an open trial whose files aren't as predicted: first the agent's edit, and then the rest as unsure.

    Returns lines for the agent and the terminal.
    """
    predicted = {file.change.path: file for file in judged_files(trial)}
    own, others = [], []
    for change in written:
        edited = _as_the_agent_left_it(tx.house, predicted[change.path].change, change)
        if edited != change.before:
            own.append(change._replace(after=edited))
        if edited != change.after:
            others.append(Change(change.path, edited, change.after))
    lines = []
    if own == trial.changes:
        tx.note_landed(trial, made_folders)
    else:
        tx.drop(trial, "superseded")
        if own:
            lines += land_or_ask(tx, trial, own, made_folders)
    if others:
        # A part dates from its whole, so the rest needs a whole that comes after the edit.
        files = [predicted[change.path]._replace(change=change) for change in others]
        rest = tx.record(trial.session, Draft(trial.operation, ()), files)
        tx.drop(rest, "superseded")
        lines += land_or_ask(tx, rest, others, (), _CHANGED_MEANWHILE)
    return lines


def _as_the_agent_left_it(house: House, meant: Change, written: Change) -> Version | None:
    """The file with the edit, any formatting, and whatever became of the edit's own lines.

    Where another change runs through those lines, none of it is surely the agent's, and this is the file as it was.
    """
    if written.after is None or not (expected := _expected(house, meant, written)) or expected == written.after:
        return written.after
    before_text, expected_text, text = (
        house.text_of(meant.path, version) for version in (written.before, expected, written.after)
    )
    if before_text is None or expected_text is None or text is None:
        return written.after
    lines = split_lines(expected_text)
    edit = differences(split_lines(before_text), lines)
    own_rows = {row for hunk in edit for row in range(hunk.new_start, hunk.new_end)}
    rewrite = follow_persons_change(meant.path, lines, split_lines(text))
    formatting = [link for link in rewrite.links if link.kind != "edit"]
    formatted_old = {row for link in formatting for row in link.old}
    formatted_new = {row for link in formatting for row in link.new}
    own_hunks = []
    for hunk in rewrite.hunks:
        changed = set(range(hunk.old_start, hunk.old_end)) - formatted_old
        only_formats = not changed and formatted_new.issuperset(range(hunk.new_start, hunk.new_end))
        if only_formats or own_rows >= (changed or {hunk.old_start - 1, hunk.old_end}):
            own_hunks.append(hunk)
        elif changed & own_rows:
            return written.before
    return written.after._replace(digest=house.contents.put(encode(apply_hunks(expected_text, own_hunks))))


def _expected(house: House, meant: Change, written: Change) -> Version | None:
    """What the edit should have left, with any others that were made beside it. None if that can't be worked out."""
    if not meant.after or not meant.after.is_hashed:
        return None
    expected = meant.after if written.before == meant.before else carried_onto(house, meant, written.before)
    in_flight = (change for id in house.marks.all(EXPECTED_WRITES) for change in house.views.trial(id).changes)
    for other in (change for change in in_flight if change.path == meant.path):
        # One that is yet to be written leaves the file as it was there. A conflict means it has been formatted since.
        if carried_onto(house, other, written.after) in (written.after, None):
            expected = carried_onto(house, other, expected)
    return expected
