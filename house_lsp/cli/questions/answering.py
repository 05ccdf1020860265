"""The commands that answer questions: `approve`, `deny` and `answer`."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Annotated

from house_lsp.cli.arguments import Argument, Option
from house_lsp.cli.context import (
    BY,
    Json,
    Root,
    confirmed,
    emit,
    err,
    given_path,
    open_house,
    out,
    say,
)
from house_lsp.cli.printing import colour, row
from house_lsp.cli.questions import amending
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.questions import answer
from house_lsp.gate.reports import queries
from house_lsp.platform import streams
from house_lsp.rules.text import counted, one_line

Id = Annotated[str, Argument(metavar="ID", help="A question, from `house pending`.")]
OptionalId = Annotated[str | None, Argument(metavar="[ID]", help="A question, from `house pending`.")]
Paths = Annotated[
    list[str] | None,
    Option("--path", metavar="PATH", help="Of a change that is already made, only this file. Repeat it for more."),
]


def approve(
    id: OptionalId = None,
    scope: Annotated[
        str | None,
        Option(metavar="once|file|folder|prompt", help="What the yes covers, if not what the question says."),
    ] = None,
    hunk: Annotated[list[int] | None, Option(metavar="N", help="Apply only this hunk. Repeat it for more.")] = None,
    root: Root = None,
    as_json: Json = False,
    edit: Annotated[bool, Option("--edit", help="Change it in your editor first.")] = False,
    version: Annotated[
        str | None, Option("--with", metavar="FILE", help="Apply this file's text in its place.")
    ] = None,
    path: Paths = None,
    everything: Annotated[bool, Option("--all", help="Every question but a deletion or a protected file.")] = False,
) -> None:
    """Say yes: apply the change, or keep what a command changed."""
    if sum(map(bool, (hunk, edit, version, path, everything))) > 1:
        raise UsageError("give one of --hunk, --edit, --with, --path and --all, and no more.")
    _require_id_or_all(id, everything)
    with open_house(root) as house:
        if id is None:
            answer.check_scope(scope)
            _answer_all(house, partial(answer.approve, house, by=BY, scope=scope, unseen=True), as_json, yes=True)
            return
        bodies: dict[str, bytes] = {}
        if version:
            bodies = amending.from_file(house, queries.question(house, id), version)
        elif edit:
            bodies = amending.from_editor(house, queries.question(house, id))
        paths = [given_path(house, typed) for typed in path or ()]
        try:
            answered = answer.approve(house, id, BY, scope, hunk or (), bodies, paths)
        except HouseError as error:
            if edit:
                raise HouseError(f"{error} {amending.store_for_rescue(house, bodies)}") from None
            raise
        _print_answer(house, answered, as_json)


def deny(
    id: OptionalId = None,
    reason: Annotated[str, Option(metavar="TEXT", help="Why. The agent is told.")] = "",
    root: Root = None,
    as_json: Json = False,
    path: Paths = None,
    everything: Annotated[bool, Option("--all", help="Every open question.")] = False,
    whole: Annotated[bool, Option("--whole", help="Also revert what the command changed unasked.")] = False,
) -> None:
    """Say no: drop the change, or revert what a command changed."""
    _require_id_or_all(id, everything)
    if path and everything:
        raise UsageError("--path picks files of one question, so give its id in place of --all.")
    with open_house(root) as house:
        if id is None:
            _answer_all(house, partial(answer.deny, house, by=BY, reason=reason, whole=whole), as_json, yes=False)
        else:
            paths = [given_path(house, typed) for typed in path or ()]
            _print_answer(house, answer.deny(house, id, BY, reason, paths, whole), as_json)


def reply(
    id: Id,
    text: Annotated[str, Argument(metavar="TEXT", help="Your answer.")],
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Answer the agent's own question."""
    with open_house(root) as house:
        _print_answer(house, answer.reply(house, id, BY, text), as_json)


def _require_id_or_all(id: str | None, everything: bool) -> None:
    if (id is not None) == everything:
        raise UsageError("give a question's id or --all, and not both. `house pending` lists the questions.")


def _answer_all(house: House, give: Callable[[str], answer.AnswerResult], as_json: bool, *, yes: bool) -> None:
    """`give` one answer to every question that may be answered unseen, and list the others."""
    together, apart = answer.split_for_answering_all(house, yes=yes)
    console, given, failed = err if as_json else out, [], False
    if together and streams.is_terminal_input():
        for question in together:
            err.print(row(err, question.kind, one_line(question.message)))
        if not confirmed(f"{'Approve' if yes else 'Deny'} {counted(len(together), 'question')}?"):
            raise HouseError("nothing was answered.")
    # Reverts go from the latest back, as each rests on those before it.
    for question in together if yes else reversed(together):
        try:
            given.append(give(question.id))
            console.print(row(console, given[-1].outcome, one_line(given[-1].message)))
        except HouseError as error:
            console.print(row(console, "error", one_line(str(error))))
            failed = True
    for question in apart:
        console.print(
            row(console, "waiting", f"{question.id} needs an answer of its own: {one_line(question.message)}")
        )
    if not together and not apart:
        console.print("No question is open.")
    if as_json:
        emit([answered._asdict() for answered in given])
    sys.exit(int(failed))


def _print_answer(house: House, answered: answer.AnswerResult, as_json: bool) -> None:
    if as_json:
        emit(answered._asdict())
        return
    say((one_line(answered.message), colour(answered.outcome)))
    if answered.trial and answered.outcome != "approved":
        say(("Take it back with ", "dim"), f"house undo {answered.trial}")
    session = queries.session(house, queries.question(house, answered.question).session)
    if session.reason == "confirmation_required" and not queries.open_questions(house, session.id):
        say(("Resume the agent with ", "dim"), f"house run --session {session.id}")
