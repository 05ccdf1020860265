"""The commands that list, show and answer questions, and undo."""

import sys
from typing import Annotated, Any

import typer

from house_lsp.cli import prompt
from house_lsp.cli.context import BY, Json, Root, emit, err, open_house, out, say, styled
from house_lsp.cli.printing import colour, how_to_answer, print_changes, print_question, row, table
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate import answer as answers
from house_lsp.gate import questions
from house_lsp.gate import undo as undoing
from house_lsp.gate.diffs import as_text, diffs
from house_lsp.gate.house import House
from house_lsp.gate.timeline import line
from house_lsp.ledger.views import Question
from house_lsp.rules.text import one_line

Id = Annotated[str, typer.Argument(metavar="ID", help="A question, from `house pending`.")]


def pending(root: Root = None, as_json: Json = False) -> None:
    """List the open questions."""
    with open_house(root) as house:
        waiting = questions.pending(house)
    if as_json:
        emit([questions.as_json(question) for question in waiting])
    elif waiting:
        rows = [(styled((q.id, "bold")), styled((q.kind, colour(q.kind))), q.session, q.message) for q in waiting]
        table(out, ("id", "kind", "session", "why"), rows)
        say(("Walk through them with ", "dim"), "house review")
    else:
        say("Nothing waits for you.")


def show(
    id: Annotated[str, typer.Argument(metavar="ID", help="A question or a trial.")],
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Show a question, or a trial, with its diff."""
    with open_house(root) as house:
        questions.reconcile(house)
        question = None if house.views.has("trials", id) else house.views.question(id)
        if as_json:
            emit(_document(house, question, question.trial if question else id))
        elif question:
            print_question(out, house, question)
            out.print(row(out, *line(house, question.closing)) if question.closing else how_to_answer(question))
        else:
            trial = house.views.trial(id)
            out.print(row(out, trial.state, f"{id}  {trial.data['operation']}, in session {trial.session}"))
            print_changes(out, house, trial.changes)


def review(root: Root = None, as_json: Json = False) -> None:
    """Walk through the open questions, and answer each."""
    console, given = err if as_json else out, []
    with open_house(root) as house:
        for question in questions.pending(house):
            print_question(console, house, question)
            while not house.views.question(question.id).closing:
                console.print(prompt.choices(house, question, ("s", "skip"), ("q", "quit")))
                if (typed := sys.stdin.readline() or "q").strip() in ("s", "q"):
                    break
                try:
                    given.append(prompt.take(house, question, typed))
                    console.print(row(console, given[-1].outcome, one_line(given[-1].message)))
                except HouseError as error:
                    console.print(row(console, "error", one_line(str(error))))
            else:
                console.print()
                continue
            if typed.strip() == "q":
                break
        left = len(questions.pending(house))
    console.print(f"{left} still open." if left else "Nothing waits for you.")
    if as_json:
        emit([answered._asdict() for answered in given])


def approve(
    id: Id,
    scope: Annotated[
        str | None, typer.Option(metavar="once|file|folder", help="What the yes covers. Default: file.")
    ] = None,
    hunk: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Land only this hunk. Repeat it for more.")
    ] = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Land a held change now, or keep an observed one."""
    with open_house(root) as house:
        _report(house, answers.approve(house, id, BY, scope, hunk or ()), as_json)


def deny(
    id: Id,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. The agent is told.")] = "",
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Say no to a held change, or revert an observed one."""
    with open_house(root) as house:
        _report(house, answers.deny(house, id, BY, reason), as_json)


def answer(
    id: Id, text: Annotated[str, typer.Argument(metavar="TEXT")], root: Root = None, as_json: Json = False
) -> None:
    """Answer the agent's own question."""
    with open_house(root) as house:
        _report(house, answers.reply(house, id, BY, text), as_json)


def undo(
    trial: Annotated[
        str | None, typer.Argument(metavar="[TRIAL]", help="A landing, from `house log` or `house why`.")
    ] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Undo all of this session's landings.")] = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Take back one landing, or all of a session's."""
    if bool(trial) == bool(session):
        raise UsageError("give a trial or --session, and not both. `house log` lists them.")
    with open_house(root) as house:
        undone = undoing.undo(house, trial, BY) if trial else undoing.undo_session(house, session or "", BY)
    if as_json:
        emit(undone._asdict() | {"message": undone.message})
    else:
        say((one_line(undone.message), "magenta"))


def _report(house: House, answered: answers.Answered, as_json: bool) -> None:
    if as_json:
        emit(answered._asdict())
        return
    say((one_line(answered.message), colour(answered.outcome)))
    if answered.trial and answered.outcome != "approved":
        say(("Take it back with ", "dim"), f"house undo {answered.trial}")
    session = house.views.session(house.views.question(answered.question).session)
    if session.reason == "confirmation_required" and not house.views.open_questions(session.id):
        say(("Resume the agent with ", "dim"), f"house run --session {session.id}")


def _document(house: House, question: Question | None, id: str | None) -> dict[str, Any]:
    trial = house.views.trial(id) if id else None
    files = diffs(house, trial.changes) if trial else []
    document = {"id": id, "session": trial.session, "state": trial.state} if trial else {}
    hunks = [
        {
            "number": number,
            "path": file.change.path,
            "line": hunk.old_start + 1,
            "removed": hunk.removed,
            "added": hunk.added,
        }
        for file in files
        for number, hunk in file.hunks.items()
    ]
    if question:
        closing = question.closing.data if question.closing else {}
        document = questions.as_json(question) | {
            "state": "answered" if "answer" in closing else closing.get("why", "open")
        }
    return document | {"diff": as_text(files), "hunks": hunks}
