"""A person's answer, from whichever editor or terminal. The first one counts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal, assert_never

from house_lsp.errors import HouseError, StaleError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.live.editors import require_saved
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.questions import partial_answer, phrasing, reverting
from house_lsp.gate.questions.reverting import RevertPlan
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.transaction import Prepared, Transaction, prepared_transaction
from house_lsp.gate.trials.rebase import rebased
from house_lsp.ledger.records import (
    Approved,
    Asked,
    Closed,
    Denied,
    DroppedHistory,
    HeldCommand,
    HeldEdit,
    Question,
    Replied,
    Trial,
)
from house_lsp.rules.decision.outcome import ASK
from house_lsp.rules.decision.standing import SCOPES, folder_of
from house_lsp.rules.requests.go_ahead import is_go_ahead
from house_lsp.rules.states import Scope
from house_lsp.rules.text import listed
from house_lsp.tuples import NamedTuple

# These ask about someone's lines. Neither a yes nor a no to them says whether the agent may change the file.
_ABOUT_LINES = ("collides", "discards")


class AnswerResult(NamedTuple):
    """What an answer did. A change that is only `approved` is left for the agent to make."""

    question: str
    outcome: Literal["landed", "kept", "approved", "denied", "reverted", "answered"]
    message: str
    paths: Sequence[str] = ()
    trial: str | None = None  # what `house undo` takes to reverse it


def scopes_for(house: House, question: Question) -> tuple[Scope, ...]:
    """The scopes that a yes to this question may have."""
    files = _files_spoken_of(house.views.trial(question.trial), yes=True) if question.trial else {}
    if not files:
        return ("once",)
    return tuple(scope for scope in SCOPES if scope != "folder" or all(map(folder_of, files)))


def check_scope(scope: str | None) -> Scope | None:
    if scope is not None and scope not in SCOPES:
        raise UsageError(f"there is no scope {scope}. Use once, file, folder or prompt.")
    return scope


def default_scope(house: House, question: Question) -> Scope:
    """What a plain yes covers."""
    if not question.trial or len(scopes_for(house, question)) == 1:
        return "once"
    return phrasing.usual_scope(house, phrasing.asked_reasons(house.views.trial(question.trial)))


def approve(
    house: House,
    id: str,
    by: str,
    scope: str | None = None,
    hunks: Sequence[int] = (),
    bodies: Mapping[str, bytes] | None = None,
    paths: Sequence[str] = (),
    unseen: bool = False,
) -> AnswerResult:
    """Say yes.

    A held edit lands whole, or only its `hunks`, or with the person's own `bodies` for its files. A command's change is
    kept whole, or only in `paths`. With `unseen`, the person had no diff in view, so a held edit waits for review.
    """
    chosen = check_scope(scope)
    with _answering(house, id, paths) as (tx, question, _):
        if isinstance(question.topic, Asked):
            raise UsageError(f"{id} is the agent's own question. Reply with `house answer {id} TEXT`.")
        yes = Approved(by, _scope_of_yes(house, question, chosen, picks_hunks=bool(hunks)), unseen=unseen)
        if (hunks or bodies) and not isinstance(question.topic, HeldEdit):
            raise UsageError(f"{id} isn't a held edit, so it has no hunks to pick or text to change. Answer it whole.")
        if hunks and bodies:
            raise UsageError("either pick hunks or give your own version, and not both.")
        if isinstance(question.topic, HeldCommand):
            tx.answer(question, yes)
            return AnswerResult(id, "approved", "Approved: the agent may run that command once.")
        if isinstance(question.topic, DroppedHistory):
            tx.answer(question, yes)
            return AnswerResult(id, "kept", "You have accepted the loss of that history.")
        trial = house.views.trial(question.topic.trial)
        yes = yes._replace(files=_files_spoken_of(trial, yes=True))
        if isinstance(question.topic, HeldEdit):
            return _approve_edit(tx, question, trial, yes, hunks, bodies or {})
        tx.answer(question, yes._replace(unseen=False))  # it is kept, so it mustn't wait again
        tx.note_landed(trial)
        return AnswerResult(question.id, "kept", f"Kept {listed(question.paths)}.", question.paths, trial.id)


def deny(
    house: House, id: str, by: str, reason: str = "", paths: Sequence[str] = (), whole: bool = False
) -> AnswerResult:
    """Say no. A command's change is reverted: in the question's files, or only in `paths`, or the `whole` of it."""
    sessions.check_request(reason)
    if whole and paths:
        raise UsageError("either pick files with --path or revert the whole command with --whole, and not both.")
    if not whole and not paths:
        paths = partial_answer.files_left_to_revert(house, house.views.question(id))

    def prepare() -> Prepared[RevertPlan]:
        return reverting.prepare(house, house.views.question(id), by, paths, whole=whole)

    with _answering(house, id, paths, prepare) as (tx, question, plan):
        trial = house.views.trial(question.trial) if question.trial else None
        tx.answer(question, Denied(by, reason, _files_spoken_of(trial, yes=False) if trial else {}))
        if trial and trial.is_observed:
            revert, undone = reverting.carry_out(tx, trial, plan, by)
            reverted = [*question.paths, *undone]
            return AnswerResult(question.id, "reverted", f"Reverted {listed(reverted)}.", reverted, revert.id)
        if isinstance(question.topic, DroppedHistory):
            return AnswerResult(
                id, "denied", "The agent is told to bring that history back. The house has changed nothing."
            )
        if trial:
            tx.drop(trial, "denied")
        return AnswerResult(id, "denied", "Denied: nothing changed, and the agent is told.", question.paths)


def reply(house: House, id: str, by: str, text: str) -> AnswerResult:
    """Answer the agent's own question. The words name files as a request's do."""
    sessions.check_request(text)
    with _answering(house, id) as (tx, question, _):
        if not isinstance(question.topic, Asked):
            raise UsageError(f"{id} is about a change. Use `house approve {id}` or `house deny {id}`.")
        if not text.strip():
            raise UsageError("the answer is empty. Give some words, or deny the question.")
        agrees_to = question.message if is_go_ahead(text) else ""
        tx.answer(question, Replied(by, text, sessions.links_in(house, text), agrees_to))
        return AnswerResult(id, "answered", "Answered.")


def approve_in_dialog(tx: Transaction, question: Question, trial: Trial, by: str) -> None:
    """The tool ran after the agent's own dialog had asked, and that is the yes."""
    scope = phrasing.usual_scope(tx.house, phrasing.asked_reasons(trial), in_dialog=True)
    tx.answer(question, Approved(by, scope, _files_spoken_of(trial, yes=True)))


def split_for_answering_all(house: House, *, yes: bool) -> tuple[list[Question], list[Question]]:
    """The open questions that one answer to all of them settles, and those that each need their own."""
    together, apart = [], []
    for question in questions.pending(house):
        if questions.holder(house, question.id) == questions.DIALOG or (yes and needs_its_own_yes(house, question)):
            apart.append(question)
        else:
            together.append(question)
    return together, apart


def needs_its_own_yes(house: House, question: Question) -> bool:
    """Whether a yes to everything leaves the question open."""
    if not question.trial:
        return question.reason != "unconfined"
    asked = (decision for decision in house.views.trial(question.trial).decisions if decision["outcome"] == ASK)
    return any(decision["grave"] or decision["reason"] in ("protected", *_ABOUT_LINES) for decision in asked)


@contextmanager
def _answering(
    house: House,
    id: str,
    paths: Sequence[str] = (),
    prepare: Callable[[], Prepared[RevertPlan]] = lambda: Prepared(RevertPlan()),
) -> Iterator[tuple[Transaction, Question, RevertPlan]]:
    """Hold the lock over an open question, or over the part of it that is about `paths`.

    If the answer fails, it is as if it had not been given.
    """
    questions.close_if_outdated(house, house.views.question(id))
    try:
        with prepared_transaction(house, prepare) as (tx, plan):
            question = house.views.question(id)
            _require_open(question)
            if questions.holder(house, id) == questions.DIALOG:
                raise HouseError(f"{id} is being asked in the agent's own terminal. Answer it there.")
            yield tx, partial_answer.split_off(tx, question, paths) if paths else question, plan
    except StaleError:
        questions.close_if_outdated(house, house.views.question(id))
        _require_open(house.views.question(id))
        raise


def _require_open(question: Question) -> None:
    id = question.id
    match question.ending:
        case None:
            return
        case Approved(by=by) | Denied(by=by) | Replied(by=by):
            raise HouseError(f"{id} was already answered by {by}. `house show {id}` says how.")
        case Closed(why="stale") if isinstance(question.topic, DroppedHistory):
            raise StaleError(f"{id} needs no answer any more: those commits are back.")
        case Closed(why="stale"):
            raise StaleError(f"{id} is stale: {listed(question.paths)} changed since, so nothing was written.")
        case Closed(why=why):
            raise HouseError(f"{id} was {why}. `house pending` lists the open questions.")
        case _:
            assert_never(question.ending)


def _scope_of_yes(house: House, question: Question, chosen: Scope | None, *, picks_hunks: bool) -> Scope:
    offered = scopes_for(house, question)
    if chosen == "folder" and "file" in offered and chosen not in offered:
        raise UsageError("a yes can't cover the workspace's root folder. Use the scope file.")
    if len(offered) == 1:
        return "once"
    # Someone who picks hunks has just turned others down, and hasn't trusted the agent with the file.
    return chosen or ("once" if picks_hunks else default_scope(house, question))


def _approve_edit(
    tx: Transaction, question: Question, trial: Trial, yes: Approved, hunks: Sequence[int], bodies: Mapping[str, bytes]
) -> AnswerResult:
    house, id, paths = tx.house, question.id, question.paths
    require_saved(house, paths)
    meant = (
        partial_answer.with_hunks(house, trial, hunks) if hunks else partial_answer.with_bodies(house, trial, bodies)
    )
    if meant != trial.changes and hunks:
        yes = yes._replace(hunks=sorted(set(hunks)))
    elif meant != trial.changes:
        yes = yes._replace(amendment=partial_answer.amendment(house, trial.changes, meant))
    meant = [change for change in meant if change.before != change.after]
    changes = rebased(house, meant, trial.removed_folders)
    yes = yes._replace(merged=changes != meant)
    agent_waits = questions.holder(house, id)
    tx.answer(question, yes)
    if changes != trial.changes:
        written = tx.supersede(trial, changes, partial=bool(yes.hunks))
        tx.land(written)
        message = f"Applied {_what_was_applied(yes)}{listed(written.paths) or 'nothing'}."
        return AnswerResult(id, "landed", message, written.paths, written.id)
    if agent_waits:
        return AnswerResult(id, "approved", f"Approved: the agent now writes {listed(paths)}.", paths, trial.id)
    if any(change.after and not change.after.is_hashed for change in trial.changes):
        tx.drop(trial, "withdrawn")
        return AnswerResult(id, "approved", f"Approved. Ask the agent to write {listed(paths)} again.", paths)
    tx.land(trial)
    return AnswerResult(id, "landed", f"Applied the change to {listed(paths)}.", paths, trial.id)


def _what_was_applied(yes: Approved) -> str:
    if yes.hunks:
        return f"hunk {', '.join(map(str, yes.hunks))} of "
    return "your version of " if yes.amendment else "the change beside the later ones in "


def _files_spoken_of(trial: Trial, *, yes: bool) -> dict[str, bool]:
    """The files that an answer speaks about, each with whether its change is grave.

    A yes to a protected or a flagged file covers that one change, and says nothing about the file.
    """
    if yes and trial.unsure:  # it may be the person's own work that they keep
        return {}
    asked = (decision for decision in trial.decisions if decision["outcome"] == ASK)
    silent = phrasing.ONCE_ONLY if yes else _ABOUT_LINES
    return {file["path"]: file["grave"] for file in asked if file["reason"] not in silent}
