"""Holding a tool call while the person is asked about it, whether it is an edit or a command."""

import os
import sys
import time

from house_lsp import limits
from house_lsp.agents.outside.dialect import HOOK_SECONDS
from house_lsp.agents.outside.flow.hook_call import HookCall
from house_lsp.errors import HouseError
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.ledger.records import Question
from house_lsp.platform import streams
from house_lsp.rules.text import one_line

_HOLD_SECONDS = HOOK_SECONDS - 60


def dialog_as_holder(call: HookCall) -> str | None:
    """The agent's own dialog as a question's holder, if a person would see it."""
    return questions.DIALOG if not call.driven and call.has_dialog() else None


def wait_for_person(call: HookCall, question: Question) -> None:
    """Wait until the question has ended, or the hook's time is nearly up."""
    house = call.house
    if not call.driven:
        how = f"Answer in your editor, or with `house approve {question.id}` or `house deny {question.id}`"
        call.say_waiting(one_line(f"house: {question.message.rstrip('.')}. It waits for you. {how} in {house.root}."))
    seconds = _hold_seconds()
    patience = min(seconds, limits.PATIENCE_SECONDS)
    is_open = questions.wait_for(house, question.id, patience, _sleep_while_heard).is_open
    if is_open and seconds > patience and not call.driven:  # `house run` calls the person itself
        from house_lsp.agents.outside.flow.attention import call_person  # most questions are answered sooner

        where = f"in your editor, and in `house review` in {house.root}"
        call_person(call, question.message, line=f"house: question {question.id} waits for you {where}.")
    questions.wait_for(house, question.id, seconds - patience, _sleep_while_heard)


def leave_open(call: HookCall, question: Question) -> str:
    """Tell the terminal of a question that stays open. Returns the ways to answer it, in words."""
    how = f"`house approve {question.id}` or `house deny {question.id}`, or in the editor"
    call.to_person.append(f"{question.message.rstrip('.')}. Answer with {how}.")
    return how


def _hold_seconds() -> float:
    chosen = os.environ.get("HOUSE_HOLD_SECONDS") or str(_HOLD_SECONDS)
    if not chosen.isdecimal():
        raise HouseError("HOUSE_HOLD_SECONDS must be a whole number of seconds, such as 600.")
    return min(int(chosen), _HOLD_SECONDS)


def _sleep_while_heard(seconds: float) -> None:
    """Pass the time, unless the agent was killed. That leaves its hook running, with nobody to read the answer."""
    time.sleep(seconds)
    if streams.has_lost_its_reader(sys.stdout.fileno()):
        raise HouseError("the agent stopped waiting, so its question is withdrawn.")
