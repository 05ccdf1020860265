"""Questions, diffs and facts as they look in a terminal."""

from collections.abc import Sequence
from datetime import datetime

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from house_lsp.cli.context import styled
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.trials.diffs import diffs, shown_lines
from house_lsp.ledger.records import Question
from house_lsp.rules.change import Change
from house_lsp.rules.text import one_line

_LINES = {"+": "green", "-": "red", "@": "cyan", "\\": "dim", " ": ""}
_LABELS = {
    "green": (
        "allow",
        "landed",
        "applied",
        "kept",
        "passed",
        "done",
        "running",
        "verified",
        "ok",
        "approved",
        "answered",
    ),
    "yellow": ("ask", "held", "observed", "asked", "waiting", "paused", "rejected", "stale", "unverified", "note"),
    "red": ("refuse", "refused", "denied", "failed", "crashed", "error", "problem"),
    "magenta": ("house", "undone", "reverted"),
    "bold": ("you", "result"),
}


def colour(label: str) -> str:
    return next((style for style, labels in _LABELS.items() if label in labels), "dim")


def row(console: Console, label: str, text: str | Text, before: str = "") -> RenderableType:
    """A label, and text that wraps under itself."""
    head = styled((before, "dim"), (f"{label:>9} ", colour(label)))
    body = styled(text) if isinstance(text, str) else text
    if not console.is_terminal:
        return head + " " + body
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, min_width=len(head))
    grid.add_column(overflow="fold")
    grid.add_row(head, body)
    return grid


def table(console: Console, headings: Sequence[str], rows: Sequence[Sequence[str | Text]]) -> None:
    """Only the last column wraps."""
    grid = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        grid.add_column(heading, no_wrap=heading != headings[-1], overflow="fold")
    for cells in rows:
        grid.add_row(*(Text(one_line(cell)) if isinstance(cell, str) else cell for cell in cells))
    if console.is_terminal:
        console.print(grid)
        return
    for line in console.render_lines(grid, console.options.update(width=100_000), pad=False):
        console.print("".join(segment.text for segment in line).rstrip())


def print_changes(console: Console, house: House, changes: Sequence[Change], most: int | None = None) -> None:
    lines = []
    for change, diff in zip(changes, diffs(house, changes), strict=True):
        note = f"{change.status}{f', {diff.note}' if diff.note else ''}"
        lineless = "".join(
            f" (hunk {hunk.id})" for hunk in diff.hunks if not hunk.lines.added and not hunk.lines.removed
        )
        lines.append(styled((one_line(change.path), "bold"), (f"  {one_line(note)}{lineless}", "dim")))
        lines += [Text(sign + text, _LINES[sign]) for sign, text in shown_lines(diff)]
    if most and len(lines) > most:
        lines[most:] = [Text(f"… {len(lines) - most} more lines: `house show` has them all", "dim")]
    console.print(Text("\n").join(lines), soft_wrap=True)


def print_question(console: Console, house: House, question: Question, most: int | None = None) -> None:
    console.print(row(console, question.kind, styled((question.id, "bold"), f"  {one_line(question.message)}")))
    if question.trial:
        trial = queries.trial(house, question.trial)
        if trial.command:
            console.print(row(console, "command", one_line(trial.command)))
        print_changes(console, house, trial.changes, most)


def how_to_answer(question: Question) -> Text:
    id = question.id
    if question.kind == "asked":
        return styled(("Reply with ", "dim"), f"house answer {id} TEXT")
    yes, no = ("Keep", "revert") if question.kind == "observed" else ("Approve", "deny")
    return styled((f"{yes} with ", "dim"), f"house approve {id}", (f", or {no} with ", "dim"), f"house deny {id}")


def when(at: str) -> str:
    local = datetime.fromisoformat(at).astimezone()
    return f"{local:%H:%M:%S}" if local.date() == datetime.now().date() else f"{local:%Y-%m-%d %H:%M}"
