"""`house show`."""

from typing import Annotated, Any

from house_lsp.cli.arguments import Argument
from house_lsp.cli.context import (
    Json,
    Root,
    callers_view,
    emit,
    open_house,
    out,
)
from house_lsp.cli.printing import how_to_answer, print_changes, print_question, row
from house_lsp.cli.review.diff import print_diff
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.reports import queries, timeline
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.trials.agent_view import RecordView
from house_lsp.gate.trials.diffs import as_text, diffs
from house_lsp.ledger.records import Closed, Question


def show(
    id: Annotated[str, Argument(metavar="ID", help="A question, a change or a session.")],
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Show a question, a change or a session, with its diff."""
    with open_house(root) as house:
        view = callers_view(house, "show")
        if queries.kind_of(house, id) == "session":
            print_diff(house, view, Selection(session=id, reviewed=True), as_json)
            return
        questions.close_outdated(house)
        question = None if queries.kind_of(house, id) == "trial" else queries.question(house, id)
        if as_json:
            emit(_as_json(house, view, question, question.trial if question else id))
        elif question:
            print_question(out, house, question, view=view)
            ending = queries.ending_of(house, question)
            out.print(row(out, *timeline.line(house, ending)) if ending else how_to_answer(question))
        else:
            trial = queries.trial(house, id)
            out.print(row(out, trial.state, f"{id}  {trial.operation}, in session {trial.session}"))
            print_changes(out, house, trial.changes, view=view)


def _as_json(house: House, view: RecordView, question: Question | None, id: str | None) -> dict[str, Any]:
    """The document of `house show`, for a question or for the trial `id` alone."""
    trial = queries.trial(house, id) if id else None
    files = view.files(diffs(house, trial.changes)) if trial else []
    document = {"id": id, "session": trial.session, "state": trial.state} if trial else {}
    hunks = [
        {
            "number": int(hunk.id),
            "path": file.path,
            "line": hunk.lines.old_start + 1,
            "removed": hunk.lines.removed,
            "added": hunk.lines.added,
        }
        for file in files
        for hunk in file.hunks
    ]
    if question:
        document = questions.as_json(view.question(question)) | {"state": _state_of(question)}
    return document | {"diff": as_text(files), "hunks": hunks}


def _state_of(question: Question) -> str:
    if isinstance(question.ending, Closed):
        return question.ending.why
    return "open" if question.is_open else "answered"
