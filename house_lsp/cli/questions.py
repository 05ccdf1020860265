"""The commands that list, show and answer questions."""

from typing import Annotated, Any

import typer

from house_lsp.cli import amending
from house_lsp.cli.context import BY, Json, Root, emit, given_path, open_house, out, say, styled
from house_lsp.cli.printing import colour, how_to_answer, print_changes, print_question, row, table
from house_lsp.cli.review import print_diff
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate import answer as answers
from house_lsp.gate import questions
from house_lsp.gate.diffs import as_text, diffs
from house_lsp.gate.house import House
from house_lsp.gate.selection import Selection
from house_lsp.gate.timeline import line
from house_lsp.ledger.views import Question
from house_lsp.rules.text import one_line

Id = Annotated[str, typer.Argument(metavar="ID", help="A question, from `house pending`.")]
Paths = Annotated[
    list[str] | None,
    typer.Option("--path", metavar="PATH", help="Of a command's change, only this file. Repeat it for more."),
]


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
    id: Annotated[str, typer.Argument(metavar="ID", help="A question, a trial or a session.")],
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Show a question, a trial or a session, with its diff."""
    with open_house(root) as house:
        if house.views.has("sessions", id):
            print_diff(house, Selection(session=id, reviewed=True), as_json)
            return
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


def approve(
    id: Id,
    scope: Annotated[
        str | None, typer.Option(metavar="once|file|folder", help="What the yes covers. Default: file.")
    ] = None,
    hunk: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Land only this hunk. Repeat it for more.")
    ] = None,
    edit: Annotated[bool, typer.Option("--edit", help="Change it in your editor first.")] = False,
    version: Annotated[str | None, typer.Option("--with", metavar="FILE", help="Land this text in its place.")] = None,
    path: Paths = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Land a held change now, or keep an observed one."""
    if sum(map(bool, (hunk, edit, version))) > 1:
        raise UsageError("give one of --hunk, --edit and --with, and no more.")
    with open_house(root) as house:
        bodies = amending.from_file(house, house.views.question(id), version) if version else {}
        bodies = amending.from_editor(house, house.views.question(id)) if edit else bodies
        paths = [given_path(house, one) for one in path or ()]
        try:
            answered = answers.approve(house, id, BY, scope, hunk or (), bodies, paths)
        except HouseError as error:
            raise HouseError(f"{error} {amending.rescue(house, bodies)}") if edit else error from None
        _report(house, answered, as_json)


def deny(
    id: Id,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. The agent is told.")] = "",
    path: Paths = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Say no to a held change, or revert an observed one."""
    with open_house(root) as house:
        _report(house, answers.deny(house, id, BY, reason, [given_path(house, one) for one in path or ()]), as_json)


def answer(
    id: Id, text: Annotated[str, typer.Argument(metavar="TEXT")], root: Root = None, as_json: Json = False
) -> None:
    """Answer the agent's own question."""
    with open_house(root) as house:
        _report(house, answers.reply(house, id, BY, text), as_json)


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
