"""Questions, diffs and facts as they look in a terminal."""

from collections.abc import Sequence
from datetime import datetime

from house_lsp.cli.console import Console
from house_lsp.cli.context import styled
from house_lsp.cli.text import Text
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.trials.agent_view import RecordView
from house_lsp.gate.trials.diffs import diffs, shown_lines
from house_lsp.ledger.records import Asked, DroppedHistory, Observed, Question
from house_lsp.rules.change import Change
from house_lsp.rules.text import one_line

LEGS_AND_STEPS = "A step is one call to the model. A leg is the steps that the agent takes without a pause."

_NARROWEST_COLUMN = 10
_PERSONS_VIEW = RecordView()
_COLOUR_OF_SIGN = {"+": "green", "-": "red", "@": "cyan", "\\": "dim", " ": ""}
_LABELS_BY_COLOUR = {
    "green": "allow applied kept passed done running verified ok approved answered resumed",
    "yellow": "ask held observed asked waiting paused rejected stale unverified note",
    "red": "refuse refused denied failed crashed error problem",
    "magenta": "house undone reverted",
    "bold": "you result",
}
_COLOUR_OF_LABEL = {label: name for name, labels in _LABELS_BY_COLOUR.items() for label in labels.split()}


def colour(label: str) -> str:
    return _COLOUR_OF_LABEL.get(_for_people(label), "dim")


def _for_people(label: str) -> str:
    """A label may be a state as JSON has it."""
    return "applied" if label == "landed" else label


def row(console: Console, label: str, text: str | Text, before: str = "") -> Text:
    """A label, and text that wraps under itself."""
    head = styled((before, "dim"), (f"{_for_people(label):>9} ", colour(label)))
    body = styled(text) if isinstance(text, str) else text
    return _beside(console, head + " ", body)


def table(console: Console, headings: Sequence[str], rows: Sequence[Sequence[str | Text]]) -> None:
    """Print rows under their headings. Only the last column wraps."""
    grid = [[Text(heading, "dim") for heading in headings]]
    grid += [[Text(one_line(cell)) if isinstance(cell, str) else cell for cell in cells] for cells in rows]
    widths = [max(cell.width for cell in column) + 2 for column in zip(*grid, strict=True)]
    lines = []
    for *first, last in grid:
        padded = (cell + " " * (width - cell.width) for cell, width in zip(first, widths, strict=False))
        line = _beside(console, Text().join(padded), last)
        lines.append(line.between(0, len(line.plain.rstrip())))
    console.print(Text("\n").join(lines))


def _beside(console: Console, head: Text, body: Text) -> Text:
    """On a terminal, the body wraps under itself, unless the head leaves it too little room."""
    if not console.is_terminal or (room := console.width - head.width) < _NARROWEST_COLUMN:
        return head + body
    return head + Text("\n" + " " * head.width).join(body.wrapped(room))


def print_changes(
    console: Console, house: House, changes: Sequence[Change], most: int | None = None, view: RecordView = _PERSONS_VIEW
) -> None:
    """Print the diff of a held or an observed change, or its first `most` lines."""
    lines = []
    for change, diff in zip(changes, view.files(diffs(house, changes)), strict=True):
        note = f"{change.status}, {diff.note}" if diff.note else change.status
        for hunk in diff.hunks:
            if not hunk.lines.added and not hunk.lines.removed:  # so it gets no heading of its own
                note += f" (hunk {hunk.id})"
        lines.append(styled((one_line(change.path), "bold"), (f"  {one_line(note)}", "dim")))
        lines += [Text(sign + text, _COLOUR_OF_SIGN[sign]) for sign, text in shown_lines(diff)]
    if most and len(lines) > most:
        lines[most:] = [Text(f"… {len(lines) - most} more lines: `house show` has them all", "dim")]
    console.print(Text("\n").join(lines), soft_wrap=True)


def print_question(
    console: Console, house: House, question: Question, most: int | None = None, view: RecordView = _PERSONS_VIEW
) -> None:
    question = view.question(question)
    console.print(row(console, question.kind, styled((question.id, "bold"), f"  {one_line(question.message)}")))
    if question.command and question.command not in question.message:
        console.print(row(console, "command", one_line(question.command)))
    if question.trial:
        trial = queries.trial(house, question.trial)
        if trial.command:
            command = view.command(trial.command, (change.path for change in trial.changes))
            console.print(row(console, "command", one_line(command)))
        print_changes(console, house, trial.changes, most, view)


def how_to_answer(question: Question) -> Text:
    id = question.id
    if isinstance(question.topic, Asked):
        return styled(("Reply with ", "dim"), f"house answer {id} TEXT")
    yes, no = ("Keep", "revert") if isinstance(question.topic, Observed) else ("Approve", "deny")
    if isinstance(question.topic, DroppedHistory):
        yes, no = "Accept the loss", "have the agent restore it"
    return styled((f"{yes} with ", "dim"), f"house approve {id}", (f", or {no} with ", "dim"), f"house deny {id}")


def progress(legs: int, steps: int, cap: int | None) -> str:
    """How far a session has come. LEGS_AND_STEPS explains it."""
    return f"leg {legs} · step {steps} of {cap}" if cap else f"leg {legs} · step {steps}"


def when(at: str) -> str:
    """A fact's time by the local clock, with its date unless that is today."""
    local = datetime.fromisoformat(at).astimezone()
    return f"{local:%H:%M:%S}" if local.date() == datetime.now().date() else f"{local:%Y-%m-%d %H:%M}"
