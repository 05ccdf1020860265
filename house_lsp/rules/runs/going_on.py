"""Whether the house gives an agent another leg by itself, and what it tells the agent then.

It is one rule, for the built-in agent and for an outside one, under `house run` or in its own terminal.
"""

from collections.abc import Sequence

from house_lsp.rules.runs.caps import ENDS
from house_lsp.rules.states import GoOnAfter, GoOnCause, LegReason
from house_lsp.rules.text import clip
from house_lsp.tuples import NamedTuple

_KEY_OF_CAUSE: dict[GoOnCause, GoOnAfter] = {
    "steps_exhausted": "steps",
    "context_budget_exhausted": "window",
    "check": "check",
    "plan": "plan",
}
_QUESTION_MARKS = ("?", "\uff1f", "\u061f")
_CLOSING_SIGNS = " \t\r*_`\"')"
_MOST_ITEMS = 20
_ITEM_CHARACTERS = 200


class EndOfLeg(NamedTuple):
    """How a leg ended, and what stands as it does."""

    reason: LegReason
    answer: str = ""
    has_check_just_failed: bool = False
    has_open_plan: bool = False
    has_open_question: bool = False
    is_stopping: bool = False  # the person has asked the session to stop


def cause_to_go_on(end: EndOfLeg, wanted: Sequence[GoOnAfter], times_left: int) -> GoOnCause | None:
    """Why the agent gets another leg, or None if it gets none. `wanted` is `agent.goOnAfter`."""
    if times_left <= 0 or end.has_open_question or end.is_stopping:
        return None
    return next((cause for cause in _causes(end) if _KEY_OF_CAUSE[cause] in wanted), None)


def asks_the_person(answer: str) -> bool:
    """Whether an answer ends in a question, which a list of choices or one more paragraph may follow."""
    paragraphs = answer.strip().split("\n\n")
    lines = "\n".join(paragraphs[-2:]).split("\n")
    return any(line.rstrip(_CLOSING_SIGNS).endswith(_QUESTION_MARKS) for line in lines) or "? " in lines[-1]


def notice_of_open_plan(items: Sequence[str]) -> str:
    """What an agent is told as it is sent back to its plan."""
    lines = [f"- {clip(item, _ITEM_CHARACTERS)}" for item in items[:_MOST_ITEMS]]
    advice = "Finish them, or take them off the plan and tell the person why."
    return "\n".join(["You answered, but these items of your plan are still open.", *lines, advice])


def _causes(end: EndOfLeg) -> list[GoOnCause]:
    """What there is to go on after, the most pressing first."""
    if end.reason == "steps_exhausted" or end.reason == "context_budget_exhausted":
        return [end.reason]
    causes: list[GoOnCause] = []
    if end.reason in ENDS and end.has_check_just_failed:
        causes.append("check")
    if end.reason in ENDS and end.has_open_plan and not asks_the_person(end.answer):
        causes.append("plan")
    return causes
