"""`house review`: the open questions, and then the unreviewed hunks, with one key each."""

import sys

from rich.console import Console
from rich.text import Text

from house_lsp.cli import diffing, prompt
from house_lsp.cli.context import BY, Json, Root, emit, err, open_house, out
from house_lsp.cli.printing import print_question, row
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.questions.answer import AnswerResult
from house_lsp.gate.reports import queries
from house_lsp.gate.review import comments, keep, undo, unreviewed
from house_lsp.gate.review.selection import Selection
from house_lsp.rules.diff.changed_file import ChangedFile, ChangedHunk
from house_lsp.rules.text import counted, one_line

_KEYS = (("y", "keep"), ("n", "undo"), ("a", "keep the file"), ("c TEXT", "comment"), ("s", "skip"), ("q", "quit"))


class _QuitError(Exception):
    pass


def review(root: Root = None, as_json: Json = False) -> None:
    """Walk through the open questions, and then through what agents changed."""
    console = err if as_json else out
    given: list[AnswerResult] = []
    with open_house(root) as house:
        try:
            _questions(console, house, given)
            _hunks(console, house)
        except _QuitError:
            pass
        left, files = len(questions.pending(house)), len(unreviewed.files(house))
    said = [f"{left} still open." if left else "", f"{counted(files, 'file')} left to review." if files else ""]
    console.print(" ".join(filter(None, said)) or "Nothing waits for you.")
    if as_json:
        emit([answered._asdict() for answered in given])


def _questions(console: Console, house: House, given: list[AnswerResult]) -> None:
    for question in questions.pending(house):
        print_question(console, house, question)
        while queries.question(house, question.id).is_open:
            if (typed := _read(console, prompt.choices(house, question, ("s", "skip"), ("q", "quit")))) == "s":
                break
            try:
                given.append(prompt.take(house, question, typed))
                console.print(row(console, given[-1].outcome, one_line(given[-1].message)))
            except HouseError as error:
                console.print(row(console, "error", one_line(str(error))))
        console.print()


def _hunks(console: Console, house: House) -> None:
    files = unreviewed.files(house)
    count, number = sum(len(file.hunks) for file in files), 0
    for listed in files:
        for id in (hunk.id for hunk in listed.hunks):
            number += 1
            # An undo above it has moved its lines, and keeping the file has taken it away.
            now = ((file, hunk) for file in unreviewed.waiting_in(house, listed.path) for hunk in file.hunks)
            if found := next((pair for pair in now if pair[1].id == id), None):
                console.print(Text("\n").join(diffing.file_lines(*found)), soft_wrap=True)
                _decide(console, house, *found, f"({number}/{count}) ")
                console.print()


def _decide(console: Console, house: House, file: ChangedFile, hunk: ChangedHunk, place: str) -> None:
    while (typed := _read(console, Text(place, "cyan") + prompt.keys(_KEYS))) != "s":
        key, _, words = typed.partition(" ")
        try:
            if key == "c":
                line = min(hunk.lines.new_start + 1, len(file.new.lines)) if file.new else 0
                comments.comment(house, file.path, line or None, words.strip(), BY)
                console.print(
                    row(console, "you", "The agent gets your comment at its next step, or with your next prompt.")
                )
                continue
            if typed in ("y", "k", "a"):
                selection = Selection(paths=[file.path]) if typed == "a" else Selection(hunks=[hunk.id])
                console.print(row(console, "kept", one_line(keep.keep(house, selection, BY).message)))
            elif typed in ("n", "u"):
                undone = undo.undo_selection(house, Selection(hunks=[hunk.id]), BY)
                console.print(row(console, "undone", one_line(f"{undone.message} `house redo` takes that back.")))
            else:
                raise UsageError("that is none of the choices. Type one, then Enter.")
            return
        except HouseError as error:
            console.print(row(console, "error", one_line(str(error))))


def _read(console: Console, choices: Text) -> str:
    console.print(choices)
    if (typed := (sys.stdin.readline() or "q").strip()) == "q":
        raise _QuitError
    return typed
