"""A change that was held because of unsaved text is judged again once that text is saved."""

from collections.abc import Collection
from contextlib import suppress

from house_lsp.errors import StaleError
from house_lsp.gate import modes
from house_lsp.gate.house import House
from house_lsp.gate.live.editors import unsaved_paths
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.trials import recording
from house_lsp.gate.trials.drafts import Draft, Item
from house_lsp.gate.trials.rebase import rebased
from house_lsp.gate.trust.judge import judge
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Question, Trial
from house_lsp.rules.change import Change
from house_lsp.rules.decision.table import ALLOW, outcome_of
from house_lsp.rules.states import Operation
from house_lsp.workspace.paths import Target


def judge_again(house: House, saved: Collection[str], spared: Collection[str] = ()) -> None:
    """It lands beside the person's edits, or is asked about for its true reason. `spared` questions stay as they are.

    One that overlaps the save is stale, like any other. Whoever waits for the old question is handed the outcome.
    """
    questions.reconcile(house)
    for question in house.views.open_questions():
        if question.id not in spared and any(path in saved for path in question.paths) and _trial_of(house, question):
            with suppress(StaleError), house.transaction():
                if trial := _trial_of(house, house.views.question(question.id)):
                    _judge(house, question, trial)


def _trial_of(house: House, question: Question) -> Trial | None:
    """If the question is open, the house's own to close, and about unsaved text that is no more."""
    if question.closing or question.kind != "held" or not question.trial:
        return None
    if questions.holder(house, question.id) == questions.DIALOG or unsaved_paths(house).intersection(question.paths):
        return None
    trial = house.views.trial(question.trial)
    known = all(change.after is None or change.after.is_hashed for change in trial.changes)
    return trial if known and any(decision["reason"] == "unsaved" for decision in trial.decisions) else None


def _judge(house: House, question: Question, old: Trial) -> None:
    session, removed = house.views.session(old.session), old.data.get("removed_folders", ())
    if not (changes := rebased(house, old.changes, removed)):
        return
    items = [Item(_operation(old, change), Target(change.path, change.path), change) for change in changes]
    draft = Draft(old.data["operation"], items, old.data.get("command", ""), old.data.get("scaffold", False), removed)
    policy = house.policy_or_none()
    judged = judge(house, session.id, draft, policy, session.mode if session.driven else modes.mode_of(house, policy))
    closed = f.QuestionClosed(question=question.id, why="saved")
    # A protected path may have been reached through a link, which the record doesn't say.
    protected = any(decision["reason"] == "protected" for decision in old.decisions)
    if outcome_of([file.decision for file in judged]) == ALLOW and not protected:
        closed["landed"] = recording.record(house, session.id, draft, judged, part_of=old.id)
        recording.land(house, closed["landed"])
    else:
        # It stays the agent's own change, so that a yes merges it, and lets no waiting agent write over the save.
        made = {change.path: change for change in old.changes}
        judged = [file._replace(change=made[file.change.path]) for file in judged]
        trial = recording.record(house, session.id, draft, judged, part_of=old.id)
        closed["next"] = questions.ask_about(house, session.id, trial, judged, "held")
        questions.set_holder(house, closed["next"], questions.holder(house, question.id))
    house.ledger.append(session.id, f.QUESTION_CLOSED, closed)
    recording.drop(house, session.id, old.id, "superseded")
    questions.set_holder(house, question.id, None)


def _operation(trial: Trial, change: Change) -> Operation:
    """A patch of several kinds of change is recorded as one `edit`."""
    if trial.data["operation"] != "edit":
        return trial.data["operation"]
    if change.moved_from or any(other.moved_from == change.path for other in trial.changes):
        return "move"
    was_grave = any(decision["grave"] for decision in trial.decisions if decision["path"] == change.path)
    return "delete" if change.after is None or was_grave else "edit" if change.before else "make"
