"""Calls that the house has let go and hasn't seen end: what they landed, or that they never ran."""

import os
from typing import Any

from house_lsp.agents.outside.conversations import digest
from house_lsp.agents.outside.visit import Visit
from house_lsp.gate import in_flight, news, questions, trials
from house_lsp.gate.house import House

_CALL = "call"
Call = dict[str, Any]


def name_of(visit: Visit) -> str:
    return digest(f"{visit.session} {visit.event.call}")


def expect(visit: Visit, trial: str | None = None, question: str | None = None) -> None:
    """Remember a write, by its trial, or else a command. `question` is what the agent's own dialog asks."""
    house, event = visit.house, visit.event
    call: Call = {"session": visit.session, "actor": event.actor, "process": event.process}
    call["conversation"] = event.conversation
    with house.transaction():
        if trial:
            if earlier := house.marks.get(_CALL, name_of(visit)):
                _withdraw(house, name_of(visit), earlier)
            paths = [change.path for change in house.views.trial(trial).changes if change.after]
            call |= {"trial": trial, "question": question, "folders": _missing_folders(house, paths)}
            in_flight.expect(house, trial)
        house.marks.set(_CALL, name_of(visit), call)


def finish(visit: Visit) -> None:
    """A tool has returned."""
    house, name = visit.house, name_of(visit)
    if not (call := house.marks.get(_CALL, name)):
        return
    if "trial" not in call:
        _end_command(visit, name)
        return
    with house.transaction():
        if visit.event.failed:
            _withdraw(house, name, call)
        elif house.marks.get(_CALL, name):
            _land(visit, name, call)


def settle(visit: Visit, *, everyone: bool = False) -> None:
    """Close the calls that no hook saw end. Other subagents may still be at work, so theirs stay."""
    house = visit.house
    for name, call in house.marks.all(_CALL).items():
        is_over = call["session"] == visit.session and (everyone or call["actor"] == visit.event.actor)
        is_over &= call.get("conversation", visit.event.conversation) == visit.event.conversation
        if is_over and "trial" not in call:
            _end_command(visit, name)
        elif is_over or (call.get("question") and call["process"] and _has_died(call["process"])):
            with house.transaction():
                _withdraw(house, name, call)


def observing(visit: Visit) -> bool:
    return any(
        call["session"] == visit.session and "trial" not in call for call in visit.house.marks.all(_CALL).values()
    )


def abandon(house: House, session: str) -> list[str]:
    """Close all of a session's calls, once its agent's process has ended."""
    from house_lsp.gate import observe

    with house.transaction():
        for name, call in house.marks.all(_CALL).items():
            if call["session"] == session:
                _withdraw(house, name, call)
    return observe.end_all(house, session)


def _end_command(visit: Visit, name: str) -> None:
    from house_lsp.gate import observe

    visit.report(observe.end(visit.house, visit.session, name))
    visit.house.marks.clear(_CALL, name)


def _withdraw(house: House, name: str, call: Call) -> None:
    house.marks.clear(_CALL, name)
    if "trial" in call:
        in_flight.forget(house, call["trial"])
        if call["question"] and not (question := house.views.question(call["question"])).closing:
            questions.close(house, question, "withdrawn")
        elif house.views.trial(call["trial"]).state == "open":
            trials.drop(house, call["session"], call["trial"], "withdrawn")


def _land(visit: Visit, name: str, call: Call) -> None:
    house, trial = visit.house, visit.house.views.trial(call["trial"])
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
    if call["question"] and not (question := house.views.question(call["question"])).closing:
        from house_lsp.gate.answer import approved_in_dialog

        approved_in_dialog(house, question, visit.agent)
        news.told(house, question)
    landed = trial.id if real == trial.changes else trials.replace(house, trial, real, "superseded")
    trials.landed(house, landed, call["folders"])


def _missing_folders(house: House, paths: list[str]) -> list[str]:
    missing = set()
    for path in paths:
        while (path := os.path.dirname(path)) and not house.disk.status(path):
            missing.add(path)
    return sorted(missing)


def _has_died(process: int) -> bool:
    """Nobody can answer the dialog of an agent that was killed."""
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
