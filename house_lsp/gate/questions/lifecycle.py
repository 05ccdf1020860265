"""Questions: raising them, closing those that stopped being true, and waiting for an answer."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from house_lsp.gate.house import House
from house_lsp.gate.trials import recording
from house_lsp.gate.trials.rebase import applies
from house_lsp.gate.trials.recording import Judged
from house_lsp.ledger import facts as f
from house_lsp.ledger.marks import Mark
from house_lsp.ledger.views import Question
from house_lsp.rules.decision.table import ASK
from house_lsp.rules.states import Closed, QuestionKind, Reason

# A question's holder is the presence of a hook that waits for it, or DIALOG: the agent's own prompt.
DIALOG = "dialog"
_HOLDER = Mark[str]("holder")
_POLL_SECONDS = 0.025


def ask_about(
    house: House, session: str, trial: str, judged: Sequence[Judged], kind: QuestionKind, note: str = ""
) -> str:
    """Raise the one question of a trial, and return its id."""
    from house_lsp.gate.questions import phrasing  # most edits raise no question
    from house_lsp.rules.decision import wording

    asked = [file.decision.reason for file in judged if file.decision.outcome == ASK]
    command, happened = house.views.trial(trial).data.get("command", ""), kind == "observed"
    covered = wording.covers(phrasing.usual_scope(house, asked), len(asked), happened)
    if unsure := house.views.trial(trial).data.get("unsure"):
        covered = f"It isn't known who did this, since {unsure}. Keeping it gives the agent no say over any file"
    sentences = [*phrasing.words_for(house, session, judged, command, happened), note.rstrip("."), covered]
    data = _question(house, kind, [*asked, judged[0].decision.reason][0], ". ".join(filter(None, sentences)))
    data["flags"] = list(dict.fromkeys(flag["name"] for file in judged for flag in file.flags))
    data["trial"], data["paths"] = trial, [file.change.path for file in judged]
    return house.ledger.append(session, f.QUESTION_ASKED, data).data["question"]


def ask_person(house: House, session: str, text: str) -> str:
    """Raise the agent's own question."""
    with house.transaction():
        return house.ledger.append(session, f.QUESTION_ASKED, _question(house, "asked", "asked", text)).data["question"]


def ask_to_run(house: House, session: str, command: str) -> str:
    with house.transaction():
        said = "The agent wants to run a command, and there is no sandbox to hold what it does. A yes covers one run"
        data = _question(house, "held", "unconfined", f"{said}: {command}")
        data["command"] = command
        return house.ledger.append(session, f.QUESTION_ASKED, data).data["question"]


def close(house: House, question: Question, why: Closed) -> None:
    """Close a question that nobody answered, and drop its trial. Call it under the house's lock."""
    house.ledger.append(question.session, f.QUESTION_CLOSED, f.QuestionClosed(question=question.id, why=why))
    if question.trial:
        recording.drop(house, question.session, question.trial, why)
    set_holder(house, question.id, None)


def holder(house: House, id: str) -> str | None:
    """While a question has a holder, a yes lands nothing: it lets the agent write."""
    return _HOLDER.get(house.marks, id)


def set_holder(house: House, id: str, name: str | None) -> None:
    if name:
        _HOLDER.set(house.marks, id, name)
    else:
        _HOLDER.clear(house.marks, id)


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


def reconcile(house: House) -> None:
    """Close each question whose files have moved on, or whose hook has died."""
    for question in house.views.open_questions():
        if _ended(house, question):
            # Look again under the lock: the first look may have seen a landing half done.
            with house.transaction():
                if not house.views.question(question.id).closing and (why := _ended(house, question)):
                    close(house, question, why)


def pending(house: House) -> list[Question]:
    reconcile(house)
    return house.views.open_questions()


def current(house: House, id: str) -> Question:
    """The question, or the one that took its place when it was judged again."""
    question = house.views.question(id)
    while question.closing and "next" in question.closing.data:
        question = house.views.question(question.closing.data["next"])
    return question


def wait_for(
    house: House, id: str, seconds: float = float("inf"), idle: Callable[[float], Any] = time.sleep
) -> Question:
    """Wait until a question, or the one in its place, is closed or the time is up. `idle` passes the time."""
    started = checked = time.monotonic()
    while not (question := current(house, id)).closing and time.monotonic() - started < seconds:
        idle(_POLL_SECONDS)
        if time.monotonic() - checked > 1:
            reconcile(house)
            checked = time.monotonic()
    return question


def as_json(question: Question) -> dict[str, Any]:
    names = ("id", "session", "kind", "reason", "paths", "message", "trial", "command", "flags")
    return {name: getattr(question, name) for name in names}


def _question(house: House, kind: QuestionKind, reason: Reason, message: str) -> f.QuestionAsked:
    return {
        "question": house.ledger.new_id("questions"),
        "kind": kind,
        "reason": reason,
        "paths": [],
        "message": message,
    }


def _ended(house: House, question: Question) -> Closed | None:
    name = holder(house, question.id)
    if name == DIALOG or not question.trial:
        return None  # the agent may be writing the file right now, on the person's yes
    if name and not is_waiting(house, name):
        return "withdrawn"
    trial = house.views.trial(question.trial)
    if question.kind == "observed":
        undone = all(house.disk.version(change.path) == change.before for change in trial.changes)
        return "stale" if undone else None
    return None if applies(house, trial.changes, trial.data.get("removed_folders", ())) else "stale"
