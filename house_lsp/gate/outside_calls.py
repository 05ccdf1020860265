"""Calls that an agent carries out itself: let go or held, and then landed, or found never to have run."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.sessions import news
from house_lsp.gate.sessions.conversations import digest
from house_lsp.gate.trials import recording
from house_lsp.ledger.marks import Mark
from house_lsp.ledger.views import Question
from house_lsp.platform.processes import has_died
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.states import Mode

if TYPE_CHECKING:  # the hook after an edit judges nothing
    from house_lsp.gate.questions.propose import Outcome
    from house_lsp.gate.trials.drafts import Draft


class Call(NamedTuple):
    """`id` is the agent's own name for it, and `actor` its subagent.

    A write has a `trial`, and a command has none. `question` is what the agent's own dialog asks.
    """

    session: str
    actor: str
    process: int
    conversation: str = ""
    id: str = ""
    trial: str | None = None
    question: str | None = None
    folders: Sequence[str] = ()

    @property
    def name(self) -> str:
        return digest(f"{self.session} {self.id}")


class Verdict(NamedTuple):
    """What came of a hold. While the question is open, `outcome` is empty."""

    question: Question
    outcome: str = ""
    may_write: bool = False


_CALLS = Mark("call", lambda fields: Call(**fields), Call._asdict)


def offer(
    house: House,
    call: Call,
    draft: "Draft",
    policy: Policy | None,
    mode: Mode,
    note: str,
    holder: Callable[[], str | None],
) -> "Outcome":
    """Judge a write. If it raises a question, `holder` says who waits for the answer."""
    from house_lsp.gate.questions.propose import submit

    with house.transaction():
        outcome = submit(house, call.session, draft, policy, mode, note)
        held_by = holder() if outcome.question else None
        if outcome.question:
            questions.set_holder(house, outcome.question, held_by)
        if outcome.trial and (outcome.state == "allowed" or held_by == questions.DIALOG):
            _expect(house, call, outcome.trial, outcome.question)
    return outcome


def end_hold(house: House, call: Call, id: str) -> Verdict:
    """Stop waiting for an answer. A later yes lands the change without the agent."""
    with house.transaction():
        question = questions.current(house, id)
        if not question.closing:
            questions.set_holder(house, question.id, None)
            return Verdict(question)
        outcome, answer = news.told(house, question), question.closing.data
        if answer.get("answer") != "yes" or news.is_written(answer) or not question.trial:
            return Verdict(question, outcome)
        _expect(house, call, question.trial)
    return Verdict(question, outcome, may_write=True)


def begin_command(house: House, call: Call, command: str, mode: Mode, process: int) -> list[str]:
    """Observe the disk until the call ends. Returns what other agents' abandoned commands turned out to have done."""
    from house_lsp.gate.commands import observe

    _CALLS.set(house.marks, call.name, call)
    lines = observe.close_abandoned(house, but=call.session)
    observe.begin(house, call.session, call.name, command, mode, process)
    return lines


def flush_commands(house: House, session: str) -> list[str]:
    """Judge what the session's running commands have done so far, so that a write isn't taken for theirs."""
    if not any(call.session == session and not call.trial for call in _CALLS.all(house.marks).values()):
        return []
    from house_lsp.gate.commands import observe

    return observe.flush(house, session)


def finish(house: House, returned: Call, *, failed: bool) -> list[str]:
    """A tool has returned. The lines say what a command did."""
    name = returned.name
    if not (call := _CALLS.get(house.marks, name)):
        return []
    if not call.trial:
        return _end_command(house, name, call, None)
    with house.transaction():
        if failed:
            _withdraw(house, name, call)
        elif _CALLS.get(house.marks, name):
            _land(house, name, call, call.trial)
    return []


def settle(
    house: House, caller: Call, was_declined: Callable[[str], bool], *, everyone: bool
) -> tuple[list[str], list[str]]:
    """Close the calls that no hook saw end. Other subagents may still be at work, so theirs stay.

    Returns lines about the caller's commands, and lines about those that other agents abandoned.
    """
    calls, own = _CALLS.all(house.marks), []
    for name, call in calls.items():
        is_ours = call.session == caller.session and call.conversation in ("", caller.conversation)
        is_over = is_ours and (everyone or call.actor == caller.actor)
        if is_over and not call.trial:
            own += _end_command(house, name, call, was_declined)
        # Nobody can answer the dialog of an agent that was killed.
        elif is_over or (call.question and has_died(call.process)):
            with house.transaction():
                _withdraw(house, name, call)
    if all(call.trial or call.session == caller.session for call in calls.values()):
        return own, []
    from house_lsp.gate.commands import observe

    return own, observe.close_abandoned(house, but=caller.session)


def abandon(house: House, session: str) -> list[str]:
    """Close all of a session's calls, once its agent's process has ended."""
    from house_lsp.gate.commands import observe

    with house.transaction():
        for name, call in _CALLS.all(house.marks).items():
            if call.session == session:
                _withdraw(house, name, call)
    return observe.end_all(house, session)


def _expect(house: House, call: Call, trial: str, question: str | None = None) -> None:
    if earlier := _CALLS.get(house.marks, call.name):
        _withdraw(house, call.name, earlier)
    folders = _missing_folders(house, [change.path for change in house.views.trial(trial).changes if change.after])
    in_flight.expect(house, trial)
    _CALLS.set(house.marks, call.name, call._replace(trial=trial, question=question, folders=folders))


def _end_command(house: House, name: str, call: Call, was_declined: Callable[[str], bool] | None) -> list[str]:
    """`was_declined` is given when the agent never reported the end."""
    from house_lsp.gate.commands import observe

    ending: observe.Ending = "reported" if not was_declined else "declined" if was_declined(call.id) else "unreported"
    lines = observe.end(house, call.session, name, ending)
    _CALLS.clear(house.marks, name)
    return lines


def _withdraw(house: House, name: str, call: Call) -> None:
    _CALLS.clear(house.marks, name)
    if call.trial:
        in_flight.forget(house, call.trial)
        if call.question and not (question := house.views.question(call.question)).closing:
            questions.close(house, question, "withdrawn")
        elif house.views.trial(call.trial).state == "open":
            recording.drop(house, call.session, call.trial, "withdrawn")


def _land(house: House, name: str, call: Call, id: str) -> None:
    trial, real = house.views.trial(id), []
    for change in trial.changes:
        # A parallel call may have landed on this path since the trial began.
        last = house.views.last_touch(change.path)
        before = last.change.after if last and last.turn > trial.seq else change.before
        after = house.disk.version(change.path)
        if after != before:
            real.append(
                change._replace(before=before, after=after if after == change.after else house.disk.keep(change.path))
            )
    if not real or trial.state != "open":
        _withdraw(house, name, call)
        return
    _CALLS.clear(house.marks, name)
    in_flight.forget(house, trial.id)
    if call.question and not (question := house.views.question(call.question)).closing:
        from house_lsp.gate.questions.answer import approved_in_dialog

        approved_in_dialog(house, question, house.views.session(call.session).agent)
        news.told(house, question)
    landed = trial.id if real == trial.changes else recording.replace(house, trial, real, "superseded")
    recording.landed(house, landed, call.folders)


def _missing_folders(house: House, paths: list[str]) -> list[str]:
    missing = set()
    for path in paths:
        while (path := os.path.dirname(path)) and not house.disk.status(path):
            missing.add(path)
    return sorted(missing)
