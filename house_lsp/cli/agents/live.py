"""A run as it happens. Like an editor, this only watches it and answers through the gate."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import assert_never

from house_lsp import limits
from house_lsp.cli.console import Console
from house_lsp.cli.context import styled
from house_lsp.cli.printing import how_to_answer, print_question, progress, row
from house_lsp.cli.questions import prompt
from house_lsp.cli.text import Text
from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.live import alerts
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions import activity
from house_lsp.ledger.mark_kinds import Activity
from house_lsp.ledger.records import Question
from house_lsp.legs import feed
from house_lsp.platform import streams
from house_lsp.rules.text import clip, one_line

_POLL_SECONDS = 0.04
_MOST_DIFF_LINES = 60
_THINKING_LINES = 3
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_FRAMES_PER_SECOND = 10


@contextmanager
def following(console: Console, house: House, session: Callable[[], str], wait: bool) -> Iterator[None]:
    """Print the session's events from now on. If the run waits, answers may be typed on a terminal."""
    has_ended, after = threading.Event(), feed.position(house)

    def follow() -> None:
        with suppress(HouseError, OSError), House(house.root) as own_house:  # the run reports its own failures
            view = _RunView(console, own_house, after, wait)
            try:
                while not has_ended.wait(_POLL_SECONDS):
                    view.update(session())
                view.update(session(), last=True)
            finally:
                console.show_footer([])

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()


def call_person(console: Console, message: str) -> None:
    """Ring this terminal, and run the user's `notify`."""
    if console.is_terminal:
        print(alerts.terminal_signal(message), end="", file=console.file, flush=True)
    if problem := alerts.run_notify(message):
        console.print(row(console, "note", one_line(problem)))


class _RunView:
    """What the terminal shows of a run: its events, the question that it waits on, and a spinner below them."""

    def __init__(self, console: Console, house: House, after: int, wait: bool) -> None:
        self._console, self._house, self._feed, self._wait = console, house, feed.Feed(house, after), wait
        self._takes_typing = wait and streams.is_terminal_input()
        self._keyboard = streams.Keyboard()
        self._asking: Question | None = None
        self._call_at = float("inf")  # when the person is called, if that question is still open
        self._activity: Activity | None = None
        self._drawn: tuple[str, str, Activity | None] | None = None

    def update(self, session: str, last: bool = False) -> None:
        """Print what is new. `session` is empty until the run has started one."""
        if not session:
            return
        earlier, self._activity = self._activity, activity.of(self._house, session)
        for event in self._feed.unread(session):
            match event:
                case feed.TerminalLine():
                    self._row(*event)
                case feed.QuestionSettled():
                    if self._asking and self._asking.id == event.question:
                        self._asking = None
                case Question():
                    self._ask(event)
                    self._call_at = time.monotonic() + limits.PATIENCE_SECONDS
                case _:
                    assert_never(event)
        if self._activity and self._activity != earlier and self._activity.phase == "waiting":
            self._row("waiting", self._activity.text)
        if self._asking and time.monotonic() > self._call_at:
            self._call_at = float("inf")
            call_person(self._console, self._asking.message)
        if self._asking and not last:
            self._take_typed_answer(self._asking)
        elif not last and self._console.is_terminal:
            self._draw_spinner(session)

    def _draw_spinner(self, session: str) -> None:
        now = queries.session(self._house, session)
        frame = _SPINNER[int(time.monotonic() * _FRAMES_PER_SECOND) % len(_SPINNER)]
        steps = progress(now.legs, now.steps, now.steps_cap)
        if now.legs and (drawn := (frame, steps, self._activity)) != self._drawn:
            self._drawn = drawn
            doing, above = self._describe_activity()
            spinner = styled(f"{frame} ", (steps, "cyan"), (f" · {doing}" if doing else "", "dim"))
            self._console.show_footer([*above, spinner])

    def _describe_activity(self) -> tuple[str, list[Text]]:
        """A word for beside the spinner, and the end of the model's text for above it."""
        if not self._activity:
            return "", []
        phase, text = self._activity
        if phase == "calling":
            return f"calling {clip(one_line(text), 30)}", []
        if phase == "waiting" or not text.strip():
            return phase, []
        console, thinking = self._console, phase == "thinking"
        most = _THINKING_LINES if thinking else max(console.height - 3, 1)
        width = max(console.width - 12, 10)
        lines = styled((text.strip()[-most * width :], "dim" if thinking else "")).wrapped(width)
        return phase, [row(console, "" if thinking else "agent", Text("\n").join(lines[-most:]))]

    def _ask(self, question: Question) -> None:
        self._console.show_footer([])
        print_question(self._console, self._house, question, _MOST_DIFF_LINES)
        if self._wait and question.kind != "observed" and question.is_open:
            self._asking = question
            if self._takes_typing:
                self._keyboard.discard()  # nothing typed earlier may answer this
                self._console.print(prompt.in_one_line(prompt.line_keys(self._house, question)))
            else:
                self._console.print(how_to_answer(question))

    def _take_typed_answer(self, question: Question) -> None:
        if self._takes_typing and (typed := self._keyboard.line()) is not None:
            self._takes_typing = bool(typed)  # it is empty once the input has ended
            try:
                prompt.answer_with_line(self._house, question, typed)
            except HouseError as error:
                self._row("error", str(error))

    def _row(self, label: str, text: str) -> None:
        self._console.print(row(self._console, label, one_line(text)))
