"""Tool calls that an outside agent carries out itself.

The hook before an edit judges it, and notes what to expect. The hook after it reads the disk and lands what is there.
A command is observed between its two hooks. A call whose second hook never comes is closed at a later event.
Some work outlasts its call: a command in the background, or an edit that an editor saves later. Each hook catches up
with those.

Most functions here import what they need, because a cold hook needs only one of judging, answering and observing.
"""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from house_lsp.gate.draft import Draft
from house_lsp.gate.house import House
from house_lsp.gate.live.in_flight import running_commands
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.sessions.conversations import short_digest
from house_lsp.gate.transaction import Transaction, transaction
from house_lsp.ledger.mark_kinds import EXPECTED_WRITES, LATE_SAVES, OUTSIDE_CALLS, QUESTION_HOLDER, OutsideCall
from house_lsp.ledger.records import Approved, Closed, HeldEdit, Question, Trial
from house_lsp.platform.processes import has_died
from house_lsp.rules.change import Change, is_being_written
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.states import Mode
from house_lsp.tuples import NamedTuple

if TYPE_CHECKING:
    from house_lsp.gate.questions.propose import ProposalResult


class HoldResult(NamedTuple):
    """What came of waiting for an answer. `outcome` is in words for the agent, and empty while the question is open."""

    question: Question
    outcome: str = ""
    may_write: bool = False


def offer_write(
    house: House,
    call: OutsideCall,
    draft: Draft,
    policy: Policy | None,
    mode: Mode,
    note: str,
    holder: Callable[[], str | None],
) -> "ProposalResult":
    """Judge an edit before the agent makes it. If that raises a question, `holder` says who waits for the answer."""
    from house_lsp.gate.questions.propose import submit

    with transaction(house) as tx:
        result = submit(house, call.session, draft, policy, mode, note)
        held_by = holder() if result.question else None
        if result.question and held_by:
            tx.set_mark(QUESTION_HOLDER, result.question, held_by)
        if result.trial and (result.state == "allowed" or held_by == questions.DIALOG):
            _expect_write(tx, call, result.trial, result.question)
    return result


def end_hold(house: House, call: OutsideCall, id: str) -> HoldResult:
    """Stop waiting for an answer. A later yes lands the change without the agent."""
    from house_lsp.gate.sessions import news

    with transaction(house) as tx:
        question = questions.current(house, id)
        if question.is_open:
            tx.clear_mark(QUESTION_HOLDER, question.id)
            return HoldResult(question)
        outcome = news.tell_outcome(house, question)
        match question.topic, question.ending:
            case HeldEdit(trial), Approved(was_written_by_house=False):
                _expect_write(tx, call, trial)
                return HoldResult(question, outcome, may_write=True)
    return HoldResult(question, outcome)


def begin_command(house: House, call: OutsideCall, command: str, mode: Mode, process: int) -> list[str]:
    """Observe the disk until the call ends. Returns what abandoned and background commands turned out to have done."""
    from house_lsp.gate.commands import observe

    _land_late_saves(house)
    with transaction(house) as tx:
        tx.set_mark(OUTSIDE_CALLS, _name_of(call), call)
    return observe.begin(house, call.session, _name_of(call), command, mode, process)


def catch_up(house: House, session: str = "") -> list[str]:
    """Account for late saves, and for what background commands and the session's running ones have done so far.

    While there is none of these, it only reads two marks.
    """
    _land_late_saves(house)
    if not any(command.session == session or command.in_background for command in running_commands(house).values()):
        return []
    from house_lsp.gate.commands import observe

    return observe.judge_so_far(house, session)


def finish_call(
    house: House, returned: OutsideCall, *, failed: bool, in_background: bool = False, saves_late: bool = False
) -> list[str]:
    """A tool has returned: land its edit, or judge what its command did. The lines tell of what that has left to ask.

    A command may go on `in_background`. An agent that `saves_late` may have made its edit only in an editor's buffer.
    """
    _land_late_saves(house)
    name = _name_of(returned)
    if not (call := house.marks.get(OUTSIDE_CALLS, name)):
        return []
    if not call.trial:
        return _end_command(house, name, call, None, in_background)
    with transaction(house) as tx:
        if failed:
            _withdraw(tx, name, call)
        elif house.marks.get(OUTSIDE_CALLS, name):  # another hook may have come first
            return _land_what_is_on_disk(tx, name, call, house.views.trial(call.trial), saves_late)
    return []


def close_unreported_calls(
    house: House, caller: OutsideCall, was_declined: Callable[[str], bool], *, everyone: bool
) -> tuple[list[str], list[str]]:
    """Close the caller's calls that no hook saw end. Other subagents may still be at work, unless `everyone` has ended.

    Returns lines about the caller's commands, and lines about those that other agents abandoned.
    """
    _land_late_saves(house)
    calls, own_lines = house.marks.all(OUTSIDE_CALLS), []
    for name, call in calls.items():
        is_callers = call.session == caller.session and call.conversation in ("", caller.conversation)
        is_over = is_callers and (everyone or call.actor == caller.actor)
        if is_over and not call.trial:
            own_lines += _end_command(house, name, call, was_declined)
        elif is_over or (call.question and has_died(call.process)):  # nobody can answer a killed agent's dialog
            with transaction(house) as tx:
                _withdraw(tx, name, call)
    running = running_commands(house).values()
    if all(command.session == caller.session and not command.in_background for command in running):
        return own_lines, []
    from house_lsp.gate.commands import observe

    if everyone:
        own_lines += observe.end_background(house, caller.session)
    own_lines += observe.judge_so_far(house)
    return own_lines, observe.close_abandoned(house, but=caller.session)


def close_all_calls(house: House, session: str) -> list[str]:
    """Close all of a session's calls, once its agent's process has ended."""
    from house_lsp.gate.commands import observe

    with transaction(house) as tx:
        for name, call in house.marks.all(OUTSIDE_CALLS).items():
            if call.session == session:
                _withdraw(tx, name, call)
    return observe.end_all(house, session)


def _name_of(call: OutsideCall) -> str:
    return short_digest(f"{call.session} {call.id}")


def _land_late_saves(house: House) -> None:
    if house.marks.all(LATE_SAVES):
        from house_lsp.gate.questions.late_saves import land_arrived

        land_arrived(house)


def _expect_write(tx: Transaction, call: OutsideCall, trial: str, question: str | None = None) -> None:
    """From now on, watchers and observed commands leave this trial's bytes to the hook after the call."""
    house, name = tx.house, _name_of(call)
    if earlier := house.marks.get(OUTSIDE_CALLS, name):
        _withdraw(tx, name, earlier)
    folders = _missing_folders(house, [change.path for change in house.views.trial(trial).changes if change.after])
    tx.set_mark(EXPECTED_WRITES, trial, True)
    tx.set_mark(OUTSIDE_CALLS, name, call._replace(trial=trial, question=question, folders=folders))


def _end_command(
    house: House, name: str, call: OutsideCall, was_declined: Callable[[str], bool] | None, in_background: bool = False
) -> list[str]:
    """`was_declined` is given when the agent never reported the end."""
    from house_lsp.gate.commands import observe

    ending: observe.CommandEnding = "reported"
    if was_declined:
        ending = "declined" if was_declined(call.id) else "unreported"
    lines = observe.end(house, call.session, name, ending, in_background=in_background)
    with transaction(house) as tx:
        tx.clear_mark(OUTSIDE_CALLS, name)
    return lines


def _withdraw(tx: Transaction, name: str, call: OutsideCall) -> None:
    """Forget a call that wrote nothing, with its question and its trial."""
    tx.clear_mark(OUTSIDE_CALLS, name)
    if not call.trial:
        return
    tx.clear_mark(EXPECTED_WRITES, call.trial)
    if call.question and (question := tx.house.views.question(call.question)).is_open:
        tx.close(question, Closed("withdrawn"))
    elif (trial := tx.house.views.trial(call.trial)).state == "open":
        tx.drop(trial, "withdrawn")


def _land_what_is_on_disk(tx: Transaction, name: str, call: OutsideCall, trial: Trial, saves_late: bool) -> list[str]:
    house = tx.house
    written = _as_written(house, trial)
    if not (written or saves_late) or trial.state != "open":
        _withdraw(tx, name, call)
        return []
    tx.clear_mark(OUTSIDE_CALLS, name)
    if call.question and (question := house.views.question(call.question)).is_open:
        from house_lsp.gate.questions.answer import approve_in_dialog
        from house_lsp.gate.sessions import news

        approve_in_dialog(tx, question, trial, by=house.views.session(call.session).agent)
        news.tell_outcome(house, question)
    if saves_late and not _is_saved(house, trial, written):
        from house_lsp.gate.questions.late_saves import wait_for_save

        return wait_for_save(tx, trial, call.folders)
    tx.clear_mark(EXPECTED_WRITES, trial.id)
    if written == trial.changes:
        tx.note_landed(trial, call.folders)
        return []
    from house_lsp.gate.questions.changed_meanwhile import land_apart

    return land_apart(tx, trial, written, call.folders)


def _is_saved(house: House, trial: Trial, written: list[Change]) -> bool:
    """Whether each file of an edit has reached the disk. A new one is made empty, and filled when it is saved."""
    is_empty = (is_being_written(house.disk.version(change.path), change.after) for change in written)
    return len(written) == len(trial.changes) and not any(is_empty)


def _as_written(house: House, trial: Trial) -> list[Change]:
    """What has really happened to the trial's files, with their bytes stored."""
    written = []
    for change in trial.changes:
        # A parallel call may have landed on this path since the trial began.
        last = house.history.last_standing(change.path)
        before = last.change.after if last and last.position > trial.seq else change.before
        after = house.disk.version(change.path)
        if after == before:
            continue
        if is_being_written(after, change.after):  # by a formatter, which the agent runs beside this hook
            after = change.after
        elif after != change.after:
            after = house.disk.keep(change.path)
        written.append(change._replace(before=before, after=after))
    return written


def _missing_folders(house: House, paths: list[str]) -> list[str]:
    missing = set()
    for path in paths:
        while (path := os.path.dirname(path)) and not house.disk.status(path):
            missing.add(path)
    return sorted(missing)
