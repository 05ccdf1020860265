"""Calls that the house has let go and hasn't seen end: what they landed, or that they never ran."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from house_lsp import limits
from house_lsp.agents.outside.conversations import digest
from house_lsp.agents.outside.visit import Visit
from house_lsp.gate import in_flight, news, questions, trials
from house_lsp.gate.house import House
from house_lsp.workspace.processes import has_died

_CALL = "call"


class _Call(NamedTuple):
    """A write has a `trial`, and a command has none. `id` is the agent's own name for it."""

    session: str
    actor: str
    process: int
    conversation: str = ""
    id: str = ""
    trial: str | None = None
    question: str | None = None
    folders: Sequence[str] = ()


def name_of(visit: Visit) -> str:
    return digest(f"{visit.session} {visit.event.call}")


def expect(visit: Visit, trial: str | None = None, question: str | None = None) -> None:
    """Remember a write, by its trial, or else a command. `question` is what the agent's own dialog asks."""
    house, event = visit.house, visit.event
    call = _Call(visit.session, event.actor, event.process, event.conversation, event.call)
    with house.transaction():
        if trial:
            if earlier := _call(house, name_of(visit)):
                _withdraw(house, name_of(visit), earlier)
            paths = [change.path for change in house.views.trial(trial).changes if change.after]
            call = call._replace(trial=trial, question=question, folders=_missing_folders(house, paths))
            in_flight.expect(house, trial)
        house.marks.set(_CALL, name_of(visit), call._asdict())


def finish(visit: Visit) -> None:
    """A tool has returned."""
    house, name = visit.house, name_of(visit)
    if not (call := _call(house, name)):
        return
    if not call.trial:
        _end_command(visit, name, call, reported=True)
        return
    with house.transaction():
        if visit.event.failed:
            _withdraw(house, name, call)
        elif _call(house, name):
            _land(visit, name, call, call.trial)


def settle(visit: Visit, *, everyone: bool = False) -> None:
    """Close the calls that no hook saw end. Other subagents may still be at work, so theirs stay."""
    house, event = visit.house, visit.event
    calls = _calls(house)
    for name, call in calls.items():
        is_ours = call.session == visit.session and call.conversation in ("", event.conversation)
        is_over = is_ours and (everyone or call.actor == event.actor)
        if is_over and not call.trial:
            _end_command(visit, name, call, reported=False)
        # Nobody can answer the dialog of an agent that was killed.
        elif is_over or (call.question and has_died(call.process)):
            with house.transaction():
                _withdraw(house, name, call)
    if any(not call.trial and call.session != visit.session for call in calls.values()):
        from house_lsp.gate import observe

        visit.shown += observe.close_abandoned(house, but=visit.session)


def observing(visit: Visit) -> bool:
    return any(call.session == visit.session and not call.trial for call in _calls(visit.house).values())


def abandon(house: House, session: str) -> list[str]:
    """Close all of a session's calls, once its agent's process has ended."""
    from house_lsp.gate import observe

    with house.transaction():
        for name, call in _calls(house).items():
            if call.session == session:
                _withdraw(house, name, call)
    return observe.end_all(house, session)


def _call(house: House, name: str) -> _Call | None:
    return _Call(**fields) if (fields := house.marks.get(_CALL, name)) else None


def _calls(house: House) -> dict[str, _Call]:
    return {name: _Call(**fields) for name, fields in house.marks.all(_CALL).items()}


def _end_command(visit: Visit, name: str, call: _Call, *, reported: bool) -> None:
    from house_lsp.gate import observe

    ending: observe.Ending = "reported" if reported else "declined" if _was_declined(visit, call) else "unreported"
    visit.report(observe.end(visit.house, visit.session, name, ending))
    visit.house.marks.clear(_CALL, name)


def _was_declined(visit: Visit, call: _Call) -> bool:
    """No hook tells a no in Claude Code's dialog from a command that was interrupted, but its transcript does."""
    if call.id and os.path.isfile(visit.event.transcript):
        with suppress(OSError), open(visit.event.transcript, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - 4 * limits.MIB))
            # Quotes inside a JSON string are escaped, so no tool's output can pass for these.
            signs = f'"tool_use_id":"{call.id}"'.encode(errors="replace"), b'"toolDenialBeforeRun":true'
            return any(all(sign in line for sign in signs) for line in file)
    return False


def _withdraw(house: House, name: str, call: _Call) -> None:
    house.marks.clear(_CALL, name)
    if call.trial:
        in_flight.forget(house, call.trial)
        if call.question and not (question := house.views.question(call.question)).closing:
            questions.close(house, question, "withdrawn")
        elif house.views.trial(call.trial).state == "open":
            trials.drop(house, call.session, call.trial, "withdrawn")


def _land(visit: Visit, name: str, call: _Call, id: str) -> None:
    house, trial = visit.house, visit.house.views.trial(id)
    real = []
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
    house.marks.clear(_CALL, name)
    in_flight.forget(house, trial.id)
    if call.question and not (question := house.views.question(call.question)).closing:
        from house_lsp.gate.answer import approved_in_dialog

        approved_in_dialog(house, question, visit.agent)
        news.told(house, question)
    landed = trial.id if real == trial.changes else trials.replace(house, trial, real, "superseded")
    trials.landed(house, landed, call.folders)


def _missing_folders(house: House, paths: list[str]) -> list[str]:
    missing = set()
    for path in paths:
        while (path := os.path.dirname(path)) and not house.disk.status(path):
            missing.add(path)
    return sorted(missing)
