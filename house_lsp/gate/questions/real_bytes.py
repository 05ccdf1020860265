"""An outside agent's edit that has left other bytes than those that were judged.

The house may not have been able to predict them, or a formatter has changed them. The paths were judged beforehand,
so only the flags are left to run.
"""

from collections.abc import Sequence

from house_lsp.gate.draft import Draft, DraftFile, JudgedFile, judged_files
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.transaction import Transaction
from house_lsp.gate.trust.judge import judge
from house_lsp.ledger.records import Trial
from house_lsp.rules.change import Change
from house_lsp.rules.decision.outcome import ALLOW, ASK, Decision
from house_lsp.workspace.paths import Target

_APPROVED = Decision(ALLOW, "approved", "is covered by your earlier yes")


def land_or_ask(
    tx: Transaction, predicted: Trial, written: Sequence[Change], made_folders: Sequence[str], unsure: str = ""
) -> list[str]:
    """Record what was really written in place of a trial that has been dropped.

    If that raises a new flag which would have been asked about, the person keeps or reverts it. Returns lines for the
    agent and the terminal. `unsure` says why the bytes may be another's.
    """
    earlier = {file.change.path: file for file in judged_files(predicted)}
    judged = _judge_again(tx.house, predicted, written)
    asked = {file.change.path for file in judged if _has_new_flag_to_ask_about(file, earlier[file.change.path])}
    files = []
    for change, now in zip(written, judged, strict=True):
        before = earlier[change.path]
        was_unpredicted = bool(before.change.after and not before.change.after.is_hashed)
        decision = before.decision
        if change.path in asked:
            decision = now.decision
        elif decision.outcome == ASK and (asked or was_unpredicted):
            decision = _APPROVED  # a yes with no diff to look at leaves the change for the review
        files.append(JudgedFile(change, decision, before.grave, now.flags))
    draft = Draft(predicted.operation, (), removed_folders=predicted.removed_folders, unsure=unsure)
    if not asked:
        tx.note_landed(tx.record(predicted.session, draft, files, part_of=predicted.id), made_folders)
        return []
    draft = draft._replace(made_folders=made_folders)
    trial = tx.record(predicted.session, draft, files, observed=True, part_of=predicted.id)
    question = questions.ask_about(tx, trial, files)
    return [f"Question {question.id}: {question.message}. The edit is in place, and the person will keep or revert it."]


def _judge_again(house: House, predicted: Trial, written: Sequence[Change]) -> list[JudgedFile]:
    items = [DraftFile(predicted.operation, Target(change.path, change.path), change) for change in written]
    mode = house.views.session(predicted.session).mode
    draft = Draft(predicted.operation, items)
    return judge(house, predicted.session, draft, house.policy_or_none(), mode, just_saved=True)


def _has_new_flag_to_ask_about(now: JudgedFile, before: JudgedFile) -> bool:
    new = {flag["name"] for flag in now.flags} - {flag["name"] for flag in before.flags}
    return bool(new) and now.decision.reason == "flagged"
