"""`house pending`."""

from house_lsp.cli.context import (
    Json,
    Root,
    callers_view,
    emit,
    open_house,
    out,
    say,
    styled,
)
from house_lsp.cli.printing import colour, table
from house_lsp.cli.text import Text
from house_lsp.cli.worktrees import pointers_to_other_worktrees
from house_lsp.gate import modes
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.review import tally
from house_lsp.ledger.records import Question
from house_lsp.rules.text import counted


def list_pending(root: Root = None, as_json: Json = False) -> None:
    """List the open questions."""
    with open_house(root) as house:
        if waiting := questions.pending(house):  # with none, the command is spared finding out who runs it
            waiting = list(map(callers_view(house, "pending").question, waiting))
        if as_json:
            emit([questions.as_json(question) for question in waiting])
            return
        if waiting:
            table(out, ("id", "kind", "session", "why"), [_question_row(question) for question in waiting])
            say(("Walk through them with ", "dim"), "house review")
        else:
            say("No question is open.")
        if files := tally.waiting_files(house):
            say((f"{counted(files, 'changed file')} to review: ", "yellow"), "house diff")
        for pointer in () if waiting or files else pointers_to_other_worktrees(house):
            out.print(pointer, soft_wrap=True)
        if modes.is_paused(house):
            say((modes.PAUSE_REMINDER, "yellow"))


def _question_row(question: Question) -> list[str | Text]:
    kind = styled((question.kind, colour(question.kind)))
    return [styled((question.id, "bold")), kind, question.session, question.message]
