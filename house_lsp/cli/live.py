"""A run as it happens. Like an editor, this only reads the ledger and answers through the gate."""

import json
import os
import select
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner

from house_lsp.cli import prompt
from house_lsp.cli.context import styled
from house_lsp.cli.printing import how_to_answer, print_question, row
from house_lsp.cli.record import progress
from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.timeline import line
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Question
from house_lsp.rules.text import clip, listed, one_line

_POLL_SECONDS = 0.04
_MOST_DIFF_LINES = 60
_SHOWN = (f.PLANNED, f.LEG_CONTINUED, f.CAPABILITY_EXERCISED, f.QUESTION_ANSWERED, f.QUESTION_CLOSED, f.TRIAL_UNDONE)


@contextmanager
def following(console: Console, house: House, session: Callable[[], str], wait: bool) -> Iterator[None]:
    """Print the session's facts from now on. If the run waits, answers may be typed on a terminal."""
    over, after = threading.Event(), house.ledger.last_seq()

    def follow() -> None:
        with suppress(HouseError, OSError), House(house.root) as own:  # the run reports its own failures
            view = _View(console, own, after, wait)
            try:
                while not over.wait(_POLL_SECONDS):
                    view.update(session())
                view.update(session(), last=True)
            finally:
                view.spinner.stop()

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


class _View:
    def __init__(self, console: Console, house: House, after: int, wait: bool) -> None:
        self._console, self._house, self._seq, self._wait = console, house, after, wait
        self._typing = wait and sys.stdin.isatty()
        self._asking: Question | None = None
        self.spinner = Live(console=console, transient=True, redirect_stdout=False, redirect_stderr=False)

    def update(self, session: str, last: bool = False) -> None:
        if not session:
            return
        facts = list(self._house.ledger.read(session, self._seq))
        for fact in facts:
            self._seq = fact.seq
            self._print(fact)
        if self._asking and not last:
            self._take_typed(self._asking)
        elif facts and not last and self._console.is_terminal:
            now = self._house.views.session(session)
            self.spinner.update(Spinner("dots", styled((progress(now.legs, now.steps, now.steps_cap), "cyan"))))
            self.spinner.start()

    def _print(self, fact: f.Fact[Any]) -> None:
        house, data = self._house, fact.data
        if fact.type == f.QUESTION_ASKED.name:
            self._ask(house.views.question(data["question"]))
        elif fact.type == f.STEP_TAKEN.name:
            self._print_step(data)
        elif fact.type == f.TOOL_RETURNED.name and data["text"].startswith(("Error: ", "Rejected")):
            self._row("error", clip(data["text"].removeprefix("Error: ").partition("\n")[0], 200))
        elif fact.type == f.TOOL_RETURNED.name and data["tool"] == "run":
            self._row("", data["text"].partition("\n")[0])
        elif fact.type == f.TRIAL_LANDED.name:
            trial = house.views.trial(data["trial"])
            reasons = {each["path"]: each["why"] for each in trial.decisions if each["outcome"] == "allow"}
            self._row(
                "landed", listed([f"{path} {reasons.get(path, 'with your yes')}" for path in trial.data["report"]], 3)
            )
        elif fact.type in (kind.name for kind in _SHOWN) or data.get("about") in ("echo", "epilogue"):
            self._row(*line(house, fact))
        if self._asking and data.get("question") == self._asking.id and fact.type != f.QUESTION_ASKED.name:
            self._asking = None

    def _print_step(self, step: f.StepTaken) -> None:
        if step.get("text") and step.get("calls"):
            self._row("agent", clip(" ".join(step["text"].split()), 300))
        for call in step.get("calls", ()):
            if call["name"] not in ("plan", "ask"):
                self._row(clip(one_line(call["name"]), 9), clip(_subject(call["arguments"]), 200))

    def _ask(self, question: Question) -> None:
        self.spinner.stop()
        print_question(self._console, self._house, question, _MOST_DIFF_LINES)
        if self._wait and question.kind != "observed" and not question.closing:
            self._asking = question
            if self._typing:
                import termios

                termios.tcflush(sys.stdin, termios.TCIFLUSH)  # nothing typed earlier may answer this
            self._console.print(prompt.choices(self._house, question) if self._typing else how_to_answer(question))

    def _take_typed(self, question: Question) -> None:
        if self._typing and select.select([sys.stdin], [], [], 0)[0]:
            typed = os.read(sys.stdin.fileno(), 1 << 16).decode(errors="replace")
            self._typing = bool(typed)
            try:
                prompt.take(self._house, question, typed)
            except HouseError as error:
                self._row("error", str(error))

    def _row(self, label: str, text: str) -> None:
        self._console.print(row(self._console, label, one_line(text)))


def _subject(arguments: str) -> str:
    with suppress(ValueError, AttributeError, RecursionError):
        given = json.loads(arguments)
        return " → ".join(str(given[name]) for name in ("pattern", "path", "to", "command") if given.get(name))
    return ""
