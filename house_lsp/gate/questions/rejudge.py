"""An edit that was held because of unsaved text is judged again once that text is saved."""

from collections.abc import Collection
from contextlib import suppress

from house_lsp.errors import StaleError
from house_lsp.gate import modes
from house_lsp.gate.draft import Draft, DraftFile
from house_lsp.gate.house import House
from house_lsp.gate.live.editors import unsaved_paths
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.transaction import Transaction, transaction
from house_lsp.gate.trials.rebase import rebased
from house_lsp.gate.trust.judge import judge
from house_lsp.ledger.mark_kinds import QUESTION_HOLDER
from house_lsp.ledger.records import Closed, HeldEdit, Question, Trial
from house_lsp.rules.change import Change
from house_lsp.rules.decision.outcome import ALLOW, outcome_of
from house_lsp.rules.states import Operation
from house_lsp.workspace.paths import Target


def judge_again(house: House, saved: Collection[str], spared: Collection[str] = ()) -> None:
    """Land each edit to the `saved` files beside the person's own, or ask about it for its true reason.

    One that overlaps the save is stale, like any other. Whoever waits for the old question is handed the outcome.
    The `spared` questions stay as they are.
    """
    questions.close_outdated(house)
    for question in house.views.open_questions():
        is_concerned = question.id not in spared and any(path in saved for path in question.paths)
        if is_concerned and _trial_to_judge(house, question):
            with suppress(StaleError), transaction(house) as tx:
                if trial := _trial_to_judge(house, house.views.question(question.id)):
                    _judge(tx, question, trial)


def _trial_to_judge(house: House, question: Question) -> Trial | None:
    """The question's trial, if it is open, the house's own to close, and held for unsaved text that is no more."""
    if not question.is_open or not isinstance(question.topic, HeldEdit):
        return None
    if questions.holder(house, question.id) == questions.DIALOG or unsaved_paths(house).intersection(question.paths):
        return None
    trial = house.views.trial(question.topic.trial)
    has_known_bytes = all(change.after is None or change.after.is_hashed for change in trial.changes)
    return trial if has_known_bytes and any(decision["reason"] == "unsaved" for decision in trial.decisions) else None


def _judge(tx: Transaction, question: Question, held: Trial) -> None:
    house = tx.house
    if not (changes := rebased(house, held.changes, held.removed_folders)):
        return
    items = [DraftFile(_operation(held, change), Target(change.path, change.path), change) for change in changes]
    draft = Draft(held.operation, items, held.command, held.is_scaffold, held.removed_folders)
    session, policy = house.views.session(held.session), house.policy_or_none()
    judged = judge(house, session.id, draft, policy, session.mode if session.driven else modes.mode_of(house, policy))
    # A protected path may have been reached through a link, which the record doesn't say.
    was_protected = any(decision["reason"] == "protected" for decision in held.decisions)
    if outcome_of([file.decision for file in judged]) == ALLOW and not was_protected:
        trial = tx.record(session.id, draft, judged, part_of=held.id)
        tx.land(trial)
        tx.close(question, Closed("saved", landed=trial.id))
        return
    # It stays the agent's own change, so that a yes merges it, and lets no waiting agent write over the save.
    proposed = {change.path: change for change in held.changes}
    judged = [file._replace(change=proposed[file.change.path]) for file in judged]
    following = questions.ask_about(tx, tx.record(session.id, draft, judged, part_of=held.id), judged)
    if waiter := questions.holder(house, question.id):
        tx.set_mark(QUESTION_HOLDER, following.id, waiter)
    tx.close(question, Closed("saved", next=following.id))


def _operation(trial: Trial, change: Change) -> Operation:
    """What was done to one file. A patch of several kinds of change is recorded as one `edit`."""
    if trial.operation != "edit":
        return trial.operation
    if change.moved_from or any(other.moved_from == change.path for other in trial.changes):
        return "move"
    was_grave = any(decision["grave"] for decision in trial.decisions if decision["path"] == change.path)
    if change.after is None or was_grave:
        return "delete"
    return "edit" if change.before else "make"
