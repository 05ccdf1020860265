"""What a command does to ignored files that can't be rebuilt. Only a deletion is judged."""

from collections.abc import Collection, Sequence

from house_lsp.gate.draft import JudgedFile
from house_lsp.gate.house import House
from house_lsp.gate.transaction import Transaction
from house_lsp.ledger.mark_kinds import MADE_BY_COMMANDS
from house_lsp.ledger.records import Observed
from house_lsp.rules.change import Change
from house_lsp.rules.decision.outcome import ALLOW, Decision
from house_lsp.rules.paths.irreplaceable import database_of

_UNASKED = Decision(ALLOW, "ignored", "is ignored by git, and its earlier bytes are kept")


def set_aside(
    tx: Transaction, changes: Sequence[Change], ignored: Collection[str], *, sure: bool = True
) -> tuple[list[Change], list[JudgedFile]]:
    """Split a command's changes: those for the table, and those that are only recorded so that they can be undone.

    An ignored file that only commands have written, such as a test's database, may be deleted unasked. A database's
    journal goes wherever the database does.
    """
    to_judge, to_record, journals = [], [], []
    for change in changes:
        if change.path not in ignored:
            to_judge.append(change)
            continue
        if database_of(change.path):
            journals.append(change)
            continue
        is_commands_own = not change.before or tx.house.marks.get(MADE_BY_COMMANDS, change.path) == change.before.digest
        if is_commands_own and change.after and sure:
            tx.set_mark(MADE_BY_COMMANDS, change.path, change.after.digest)
        else:
            tx.clear_mark(MADE_BY_COMMANDS, change.path)
        if change.after is None and not is_commands_own:
            to_judge.append(change)
        elif change.before and change.before.is_hashed:
            to_record.append(JudgedFile(change, _UNASKED, grave=change.after is None))
    judged, recorded = {change.path for change in to_judge}, {file.change.path for file in to_record}
    for journal in journals:
        database = database_of(journal.path) or ""
        if database in judged or _is_deletion_in_question(tx.house, database):
            to_judge.append(journal)
        elif database in recorded or (journal.before and journal.before.is_hashed):
            to_record.append(JudgedFile(journal, _UNASKED, grave=journal.after is None))
    return to_judge, to_record


def _is_deletion_in_question(house: House, path: str) -> bool:
    questions = house.views.open_questions()
    is_asked = any(isinstance(question.topic, Observed) and path in question.paths for question in questions)
    return is_asked and not house.disk.status(path)
