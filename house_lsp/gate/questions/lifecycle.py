"""Questions: raising them, closing those that have stopped being true, and waiting for an answer."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from house_lsp.gate.draft import JudgedFile
from house_lsp.gate.house import House
from house_lsp.gate.transaction import Transaction, transaction
from house_lsp.ledger.mark_kinds import QUESTION_HOLDER
from house_lsp.ledger.records import Asked, Closed, DroppedHistory, HeldCommand, HeldEdit, Observed, Question, Trial
from house_lsp.rules.decision.outcome import ASK
from house_lsp.rules.states import CloseReason

# A question's holder is the presence of a hook that waits for it, or DIALOG: the agent's own prompt.
DIALOG = "dialog"
_POLL_SECONDS = 0.025
_RECHECK_SECONDS = 1


def ask_about(tx: Transaction, trial: Trial, judged: Sequence[JudgedFile], note: str = "") -> Question:
    """Raise the one question of an open trial. `note` is a further sentence for it."""
    from house_lsp.gate.questions import phrasing  # most edits raise no question, and a cold hook is spared the diff

    asked = [file for file in judged if file.decision.outcome == ASK] or judged
    return tx.ask(
        trial.session,
        Observed(trial.id) if trial.is_observed else HeldEdit(trial.id),
        asked[0].decision.reason,
        phrasing.message_for(tx.house, trial, judged, note),
        paths=[file.change.path for file in judged],
        flags=list(dict.fromkeys(flag["name"] for file in judged for flag in file.flags)),
    )


def ask_person(house: House, session: str, text: str) -> str:
    """Raise the agent's own question, and return its id."""
    with transaction(house) as tx:
        return tx.ask(session, Asked(), "asked", text).id


def ask_to_run(house: House, session: str, command: str) -> str:
    """Raise a question about a command that would run with no sandbox, and return its id."""
    said = "The agent wants to run a command, and there is no sandbox to hold what it does. A yes covers one run"
    with transaction(house) as tx:
        return tx.ask(session, HeldCommand(command), "unconfined", f"{said}: {command}").id


def holder(house: House, id: str) -> str | None:
    """Who waits for a question's answer. While somebody does, a yes lands nothing: it lets the agent write."""
    return house.marks.get(QUESTION_HOLDER, id)


@contextmanager
def holding(house: House) -> Iterator[str]:
    """A holder that lasts no longer than this process, so that a hook which dies withdraws its question."""
    presence = house.presences.announce("hook")
    try:
        yield presence.name
    finally:
        presence.release()


def is_waiting(house: House, hook: str) -> bool:
    return house.presences.is_alive(hook)


def close_outdated(house: House) -> None:
    """Close each question whose files have moved on, or whose hook has died."""
    for question in house.views.open_questions():
        close_if_outdated(house, question)


def close_if_outdated(house: House, question: Question) -> None:
    if not question.is_open or not _why_outdated(house, question):
        return
    with transaction(house) as tx:  # the look without the lock may have seen a landing half done
        if not house.views.question(question.id).is_open or not (why := _why_outdated(house, question)):
            return
        if isinstance(question.topic, Observed):
            # The change may come back from a stash, or with an undo of the edit that took it back.
            tx.close_into_review(question, why)
        else:
            tx.close(question, Closed(why))


def pending(house: House) -> list[Question]:
    """The questions that are open and still true, the oldest first."""
    if any(isinstance(question.topic, Observed) for question in house.views.open_questions()):
        from house_lsp.gate.review.catching_up.catch_up import (
            catch_up_with_git,  # an edit's hook imports this file, and needs no git
        )

        catch_up_with_git(house)
    close_outdated(house)
    return house.views.open_questions()


def current(house: House, id: str) -> Question:
    """The question, or the one that took its place when it was judged again."""
    question = house.views.question(id)
    while isinstance(question.ending, Closed) and question.ending.next:
        question = house.views.question(question.ending.next)
    return question


def wait_for(
    house: House, id: str, seconds: float = float("inf"), idle: Callable[[float], Any] = time.sleep
) -> Question:
    """Wait until a question, or the one in its place, has ended or the time is up. `idle` passes the time."""
    started = checked = time.monotonic()
    while (question := current(house, id)).is_open and time.monotonic() - started < seconds:
        idle(_POLL_SECONDS)
        if time.monotonic() - checked > _RECHECK_SECONDS:
            close_outdated(house)
            checked = time.monotonic()
    return question


def as_json(question: Question) -> dict[str, Any]:
    """A question as `house pending --json` prints it."""
    names = ("id", "session", "kind", "reason", "paths", "message", "trial", "command", "flags")
    return {name: getattr(question, name) for name in names}


def _why_outdated(house: House, question: Question) -> CloseReason | None:
    waiter = holder(house, question.id)
    if waiter == DIALOG:
        return None  # the agent may be writing the file right now, on the person's yes
    if waiter and not is_waiting(house, waiter):
        return "withdrawn"
    match question.topic:
        case Observed(id):
            is_gone = all(house.disk.version(change.path) == change.before for change in house.views.trial(id).changes)
            return "stale" if is_gone else None
        case HeldEdit(id):
            from house_lsp.gate.trials.rebase import still_applies  # most hooks meet no question

            trial = house.views.trial(id)
            return None if still_applies(house, trial.changes, trial.removed_folders) else "stale"
        case DroppedHistory(tips):
            return "stale" if _are_back(house, tips) else None
        case HeldCommand() | Asked():
            return None


def _are_back(house: House, commits: Sequence[str]) -> bool:
    from house_lsp.workspace.git.dot_git import enclosing_repository  # an edit's hook imports this file
    from house_lsp.workspace.git.repository import Repository
    from house_lsp.workspace.git.uncommitted import are_all_kept

    top = enclosing_repository(house.root)
    return top is not None and are_all_kept(Repository(top), commits)
