"""`house review`: the open questions, and then the unreviewed hunks, with one key each."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, assert_never

from house_lsp.cli.arguments import Option
from house_lsp.cli.console import Console
from house_lsp.cli.context import BY, Json, Root, emit, err, open_house, out, styled
from house_lsp.cli.printing import print_question, row
from house_lsp.cli.questions import prompt
from house_lsp.cli.questions.prompt import Key
from house_lsp.cli.review import diffing
from house_lsp.cli.review.selecting import Paths, Prompt, Session, selection_of
from house_lsp.cli.text import Text
from house_lsp.cli.worktrees import pointers_to_other_worktrees
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.questions import answer
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.reports import queries
from house_lsp.gate.review import comments, keep, tally, undo_keep, unreviewed
from house_lsp.gate.review.selection import Selection, place_of
from house_lsp.gate.review.undoing import undo
from house_lsp.ledger.records import Asked, HeldEdit, Question
from house_lsp.platform import streams
from house_lsp.rules.diff.changed_file import ChangedFile, ChangedHunk
from house_lsp.rules.text import counted, one_line
from house_lsp.tuples import NamedTuple

_HUNK_KEYS = (
    Key("y", "keep", "keep this hunk: it stays in the file, and leaves the review"),
    Key("n", "undo", "take this hunk out of the file"),
    Key("a", "keep the file", "keep all the hunks of this file"),
    Key("c", "comment", "tell the agent something about this hunk"),
)
_FORMATTING_KEYS = (Key("y", "keep", "keep all the formatting: it stays in the files, and leaves the review"),)
_MOVING_KEYS = (
    Key("s", "skip", "leave this for later"),
    Key("b", "back", "go back one step, and take back what you kept or undid there"),
    Key("q", "quit", "stop here. What you have decided stands"),
    Key("?", "help", "show this"),
)


def review(
    paths: Paths = None,
    session: Session = None,
    prompt_number: Prompt = None,
    everything: Annotated[bool, Option("--all", help="Also go through what you have reviewed.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Go through the open questions and the agents' changes, with one key each.

    Press ? for the keys. With --prompt, the questions are left out.
    """
    console = err if as_json else out
    with open_house(root) as house:
        selection = selection_of(house, paths, None, prompt_number, session)._replace(reviewed=everything)
        walk = _Walk(console, house, selection)
        walk.run()
        left = _what_is_left(house)
        console.print(left or "Nothing waits for you.")
        for pointer in () if left else pointers_to_other_worktrees(house):
            console.print(pointer, soft_wrap=True)
    if as_json:
        emit([given._asdict() for given in walk.answers])


def _what_is_left(house: House) -> str:
    sentences = []
    if still_open := len(questions.pending(house)):
        sentences.append(f"{counted(still_open, 'question')} still open.")
    if files := tally.waiting_files(house):
        sentences.append(f"{counted(files, 'file')} left to review.")
    return " ".join(sentences)


class _QuestionStop(NamedTuple):
    id: str


class _HunkStop(NamedTuple):
    path: str
    id: str


class _FormattingStop(NamedTuple):
    """All the hunks that only format."""


class _Step(NamedTuple):
    """A stop that the person has left, with the way to take back what they did there."""

    stop: int
    take_back: Callable[[], str] | None = None


class _QuitError(Exception):
    """The person has pressed q, or the input has ended."""


class _GoBackError(Exception):
    """The person has pressed b."""


class _Walk:
    """One pass over the selected questions and hunks. Each is read anew when its turn comes."""

    def __init__(self, console: Console, house: House, selection: Selection) -> None:
        self._console, self._house, self._selection = console, house, selection
        self._keyboard = _SingleKeys(console) if streams.is_terminal_input() else _Lines()
        self._stops: list[_QuestionStop | _HunkStop | _FormattingStop] = []
        self._steps: list[_Step] = []
        self._at = 0
        self.answers: list[answer.AnswerResult] = []

    def run(self) -> None:
        try:
            self._stops += [_QuestionStop(question.id) for question in self._selected_questions()]
            self._visit_remaining_stops()
            # An answer may apply or revert a change, so the hunks are listed only now.
            files = unreviewed.files(self._house, self._selection)
            self._stops += [
                _HunkStop(file.path, hunk.id) for file in files for hunk in file.hunks if not hunk.formatting
            ]
            if diffing.formatting_entry(files):
                self._stops.append(_FormattingStop())
            self._visit_remaining_stops()
        except _QuitError:
            return

    def _selected_questions(self) -> list[Question]:
        house, selection = self._house, self._selection
        if selection.prompts:
            return []
        selected = [question for question in questions.pending(house) if selection.session in (None, question.session)]
        places = [place_of(house, path) for path in selection.paths]
        if not places or "" in places:
            return selected
        starts = tuple(f"{place}/" for place in places)
        return [question for question in selected if any(f"{path}/".startswith(starts) for path in question.paths)]

    def _visit_remaining_stops(self) -> None:
        while self._at < len(self._stops):
            try:
                match stop := self._stops[self._at]:
                    case _QuestionStop():
                        self._visit_question(stop)
                    case _HunkStop():
                        self._visit_hunk(stop)
                    case _FormattingStop():
                        self._visit_formatting()
                    case _:
                        assert_never(stop)
                self._at += 1
            except _GoBackError:
                self._go_back()

    def _go_back(self) -> None:
        step = self._steps.pop()
        try:
            if step.take_back:
                self._say("back", step.take_back())
        except HouseError as error:
            self._say("error", str(error))
        self._at = step.stop
        self._console.print()

    def _visit_question(self, stop: _QuestionStop) -> None:
        if not (question := queries.question(self._house, stop.id)).is_open:
            return
        print_question(self._console, self._house, question)
        while queries.question(self._house, stop.id).is_open:
            try:
                typed = self._read(self._keyboard.keys_for(self._house, question))
                if typed == "s":
                    self._steps.append(_Step(self._at))
                    break
                given = self._keyboard.answer(self._house, question, typed)
                self.answers.append(given)
                self._say(given.outcome, given.message)
            except HouseError as error:
                self._say("error", str(error))
        self._console.print()

    def _visit_hunk(self, stop: _HunkStop) -> None:
        # An undo above it has moved its lines, and keeping the file has taken it away.
        files = unreviewed.files(self._house, self._selection._replace(paths=[stop.path]))
        if not (found := [(file, hunk) for file in files for hunk in file.hunks if hunk.id == stop.id]):
            return
        self._console.print(Text("\n").join(diffing.file_lines(*found[0])), soft_wrap=True)
        step = None
        while not step:
            try:
                step = self._act_on_hunk(*found[0], self._read(_HUNK_KEYS))
            except HouseError as error:
                self._say("error", str(error))
        self._steps.append(step)
        self._console.print()

    def _visit_formatting(self) -> None:
        selection = self._selection._replace(formatting=True)
        if not (entry := diffing.formatting_entry(unreviewed.files(self._house, selection))):
            return
        self._console.print(entry)
        while (typed := self._read(_FORMATTING_KEYS)) not in ("y", "k", "s"):
            self._say("error", "that is none of the choices. ? explains them.")
        self._steps.append(_Step(self._at) if typed == "s" else self._keep(selection))
        self._console.print()

    def _act_on_hunk(self, file: ChangedFile, hunk: ChangedHunk, typed: str) -> _Step | None:
        """Do what a key says. After a comment there is no step, since the hunk still waits."""
        house = self._house
        only_hunk = self._selection._replace(paths=(), hunks=[hunk.id])
        if typed == "s":
            return _Step(self._at)
        if typed in ("y", "k"):
            return self._keep(only_hunk)
        if typed == "a":
            return self._keep(self._selection._replace(paths=[file.path]))
        if typed in ("n", "u"):
            self._say("undone", undo.undo_selection(house, only_hunk, BY).message)
            return _Step(self._at, partial(_redo, house, queries.last_undo(house)))
        if typed.partition(" ")[0] != "c":
            raise UsageError("that is none of the choices. ? explains them.")
        words = self._keyboard.words_after(typed, "Your comment")
        line = min(hunk.lines.new_start + 1, len(file.new.lines)) if file.new else 0
        comments.comment(house, file.path, line or None, words, BY)
        self._say("you", "The agent gets your comment at its next step, or with your next prompt.")
        return None

    def _keep(self, selection: Selection) -> _Step:
        house = self._house
        kept = keep.keep(house, selection, BY)
        self._say("kept", kept.message)
        if not kept.paths:
            return _Step(self._at)
        seq = undo_keep.last_keep(house)
        return _Step(self._at, lambda: undo_keep.undo_keep(house, BY, seq).message)

    def _read(self, keys: Sequence[Key]) -> str:
        """Offer these keys and those that move, and return what is typed. Help, back and quit are handled here."""
        offered = [*keys, *_MOVING_KEYS]
        position = Text(self._position(), "cyan")
        choices = position + prompt.in_one_line(offered)
        if len(choices) > self._console.width:
            choices = (
                position + prompt.in_one_line(keys) + "\n" + " " * len(position) + prompt.in_one_line(_MOVING_KEYS)
            )
        while True:
            self._console.print(choices)
            typed = self._keyboard.read()
            if typed == "q":
                raise _QuitError
            if typed == "b" and self._steps:
                raise _GoBackError
            if typed == "b":
                self._say("note", "There is nothing to go back to. An answer to a question can't be taken back here.")
            elif typed == "?":
                for key in offered:
                    self._console.print(row(self._console, key.typed, key.explained or key.does))
            else:
                return typed

    def _position(self) -> str:
        """Which question this is of the questions, or which hunk of the hunks."""
        alike = [index for index, stop in enumerate(self._stops) if type(stop) is type(self._stops[self._at])]
        return f"({alike.index(self._at) + 1}/{len(alike)}) "

    def _say(self, label: str, text: str) -> None:
        self._console.print(row(self._console, label, one_line(text)))


def _redo(house: House, undo_seq: int | None) -> str:
    if queries.last_undo(house) != undo_seq:
        raise HouseError("something else was undone or redone meanwhile, so that undo stays.")
    return undo.redo(house, BY).message


class _Lines:
    """Input that is no terminal: each choice is a line, with any words after its key."""

    def read(self) -> str:
        return (sys.stdin.readline() or "q").strip()

    def words_after(self, typed: str, _label: str) -> str:
        return typed.partition(" ")[2].strip()

    def keys_for(self, house: House, question: Question) -> list[Key]:
        return prompt.line_keys(house, question)

    def answer(self, house: House, question: Question, typed: str) -> answer.AnswerResult:
        return prompt.answer_with_line(house, question, typed)


class _SingleKeys:
    """A terminal: a key acts at once, and one that needs words asks for them. What was typed ahead is dropped."""

    def __init__(self, console: Console) -> None:
        self._console = console

    def read(self) -> str:
        return streams.read_key() or "q"

    def words_after(self, _typed: str, label: str) -> str:
        self._console.print(styled((f"{label}: ", "bold")), end="")
        if not (words := sys.stdin.readline().strip()):
            raise UsageError("you typed nothing, so nothing was done.")
        return words

    def keys_for(self, house: House, question: Question) -> list[Key]:
        if isinstance(question.topic, Asked):
            return [Key("a", "answer", "type your answer")]
        keys = prompt.ways_to_say_yes(house, question)
        if isinstance(question.topic, HeldEdit):
            keys.append(Key("h", "some hunks", "apply only the hunks whose numbers you type"))
        return [
            *keys,
            prompt.way_to_say_no(question),
            Key("r", "no, because…", "the same as n, and tell the agent why"),
        ]

    def answer(self, house: House, question: Question, typed: str) -> answer.AnswerResult:
        if typed not in [key.typed for key in self.keys_for(house, question)]:
            raise UsageError("that is none of the choices. ? explains them.")
        if typed == "a":
            return answer.reply(house, question.id, BY, self.words_after(typed, "Your answer"))
        if typed == "r":
            return answer.deny(house, question.id, BY, self.words_after(typed, "Your reason"))
        if typed != "h":
            return prompt.answer_with_line(house, question, typed)
        if not (hunks := prompt.hunk_numbers(self.words_after(typed, "Their numbers"))):
            raise UsageError("give the numbers from the hunks' headings, such as 1 3.")
        return answer.approve(house, question.id, BY, hunks=hunks)
