"""Edits that an agent has made in an editor's buffer, and that reach the disk only after its call has returned.

Such an edit's trial stays open, and lands when its bytes arrive.
"""

import time
from collections.abc import Sequence

from house_lsp.gate.draft import Draft, JudgedFile, judged_files
from house_lsp.gate.house import House
from house_lsp.gate.questions.real_bytes import land_or_ask
from house_lsp.gate.transaction import Transaction, transaction
from house_lsp.gate.trials.rebase import carried_onto
from house_lsp.gate.trials.reformatting import is_reformatting
from house_lsp.ledger.mark_kinds import EXPECTED_WRITES, LATE_SAVES, FoundChange, LateSave
from house_lsp.ledger.records import Trial
from house_lsp.rules.change import Change, is_being_written, same_bytes

_WAIT_SECONDS = 24 * 3600
_UNPREDICTED = "the file was saved later, and the agent hadn't said what its edit would leave"
_SAVED_OTHERWISE = "the file was saved later, with other text than the agent gave"


def wait_for_save(tx: Transaction, trial: Trial, made_folders: Sequence[str]) -> list[str]:
    """Land what has arrived of an open trial, and wait for the rest. The lines tell of a question about it."""
    late = LateSave(time.time(), trial.seq, made_folders)
    tx.set_mark(LATE_SAVES, trial.id, late)
    return _land_arrived_files(tx, trial, late)


def land_arrived(house: House) -> None:
    """Land the edits whose files have been saved, the earliest first."""
    if not house.marks.all(LATE_SAVES):
        return
    with transaction(house) as tx:
        for id, late in sorted(house.marks.all(LATE_SAVES).items(), key=lambda item: item[1].seq):
            _land_arrived_files(tx, house.views.trial(id), late)


def _land_arrived_files(tx: Transaction, trial: Trial, late: LateSave) -> list[str]:
    groups: dict[str, list[JudgedFile]] = {}  # by why their writer is unsure
    waiting = []
    for file in judged_files(trial):
        if not (arrival := _arrival(tx.house, file.change, late.seq)):
            waiting.append(file)
        elif arrival.change.before != arrival.change.after:  # or else another edit has made the same change
            groups.setdefault(arrival.unsure, []).append(file._replace(change=arrival.change))
    has_expired = time.time() - late.at > _WAIT_SECONDS
    if len(waiting) == len(trial.changes) and not has_expired:
        return []
    tx.clear_mark(LATE_SAVES, trial.id)
    tx.clear_mark(EXPECTED_WRITES, trial.id)
    if [file.change for file in groups.get("", ())] == trial.changes:
        tx.note_landed(trial, late.made_folders)
        return []
    tx.drop(trial, "superseded" if groups else "withdrawn")
    lines = []
    for unsure, files in groups.items():
        lines += land_or_ask(tx, trial, [file.change for file in files], late.made_folders, unsure)
    if waiting and not has_expired:
        rest = tx.record(trial.session, Draft(trial.operation, ()), waiting, part_of=trial.id)
        tx.set_mark(LATE_SAVES, rest.id, late)
        tx.set_mark(EXPECTED_WRITES, rest.id, True)
    return lines


def _arrival(house: House, meant: Change, since_seq: int) -> FoundChange | None:
    """What a save has done to one file of an edit, or None until it is saved."""
    later = house.history.since(meant.path, since_seq)
    start = later[-1].change.after if later else meant.before
    now = house.disk.version(meant.path)
    if now == start or is_being_written(now, meant.after):
        return None
    saved = meant._replace(before=start, after=house.disk.keep(meant.path))
    if meant.after and not meant.after.is_hashed:
        return FoundChange(saved, _UNPREDICTED)
    if meant.after is None or saved.after is None:
        return FoundChange(saved, "" if meant.after == saved.after else _SAVED_OTHERWISE)
    expected = meant.after if start == meant.before else carried_onto(house, meant, start)
    if same_bytes(saved.after, expected) or is_reformatting(house, saved._replace(before=expected)):
        return FoundChange(saved)
    edit = saved._replace(after=expected)
    if expected and carried_onto(house, edit, saved.after) == saved.after:
        return FoundChange(edit)  # the save has other edits in it too
    return FoundChange(saved, _SAVED_OTHERWISE)
