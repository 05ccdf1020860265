"""What is worth telling a person who watches a run, as it is recorded."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from house_lsp.gate.house import House
from house_lsp.gate.reports.timeline import line
from house_lsp.ledger import facts
from house_lsp.ledger.records import Question
from house_lsp.rules.text import clip, listed, one_line
from house_lsp.tuples import NamedTuple

_SHOWN = (
    facts.PLANNED,
    facts.LEG_CONTINUED,
    facts.CAPABILITY_EXERCISED,
    facts.QUESTION_ANSWERED,
    facts.QUESTION_CLOSED,
    facts.TRIAL_UNDONE,
)
_SHOWN_NOTICES = ("echo", "epilogue", "cut", "unparsed", "news")


class TerminalLine(NamedTuple):
    """One line for the terminal."""

    label: str
    text: str


class QuestionSettled(NamedTuple):
    """A question has been answered or closed."""

    question: str


def position(house: House) -> int:
    """Where a feed that begins now begins."""
    return house.ledger.last_seq()


class Feed:
    """Reads a session's new facts as lines to show and questions to put."""

    def __init__(self, house: House, position: int) -> None:
        self._house, self._seq = house, position

    def unread(self, session: str) -> Iterator[TerminalLine | Question | QuestionSettled]:
        for fact in list(self._house.ledger.read(session, self._seq)):
            self._seq = fact.seq
            if fact.type == facts.QUESTION_ASKED.name:
                yield self._house.views.question(fact.data["question"])
                continue
            yield from self._rows(fact)
            if fact.type in (facts.QUESTION_ANSWERED.name, facts.QUESTION_CLOSED.name):
                yield QuestionSettled(fact.data["question"])

    def _rows(self, fact: facts.Fact[Any]) -> Iterator[TerminalLine]:
        house, data = self._house, fact.data
        if fact.type == facts.STEP_TAKEN.name:
            yield from _step_rows(data)
        elif fact.type == facts.TOOL_RETURNED.name and data.get("failed"):
            yield TerminalLine("error", clip(data["text"].removeprefix("Error: ").partition("\n")[0], 200))
        elif fact.type == facts.TOOL_RETURNED.name and data["tool"] == "run":
            yield TerminalLine("", data["text"].partition("\n")[0])
        elif fact.type == facts.TRIAL_LANDED.name:
            trial = house.views.trial(data["trial"])
            reasons = {
                decision["path"]: decision["why"] for decision in trial.decisions if decision["outcome"] == "allow"
            }
            files = [f"{path} {reasons.get(path, 'with your yes')}" for path in trial.paths]
            yield TerminalLine("applied", listed(files, 3))
        elif fact.type in (kind.name for kind in _SHOWN) or data.get("about") in _SHOWN_NOTICES:
            yield TerminalLine(*line(house, fact))


def _step_rows(step: facts.StepTaken) -> Iterator[TerminalLine]:
    if step.get("text") and step.get("calls"):
        yield TerminalLine("agent", clip(" ".join(step["text"].split()), 300))
    for call in step.get("calls", ()):
        if call["name"] not in ("plan", "ask"):
            yield TerminalLine(clip(one_line(call["name"]), 9), clip(_subject(call["arguments"]), 200))


def _subject(arguments: str) -> str:
    """What a call is about: its pattern, paths or command."""
    with suppress(ValueError, AttributeError, RecursionError):
        given = json.loads(arguments)
        return " → ".join(str(given[name]) for name in ("pattern", "path", "to", "command") if given.get(name))
    return ""
