"""`house diff`."""

import sys
from collections.abc import Sequence
from typing import Annotated, Any

from house_lsp.cli.arguments import Option
from house_lsp.cli.context import (
    Json,
    Root,
    callers_view,
    emit,
    err,
    open_house,
    out,
    styled,
)
from house_lsp.cli.review import diffing
from house_lsp.cli.review.selecting import Paths, Prompt, Session, selection_of
from house_lsp.cli.text import Text
from house_lsp.cli.worktrees import pointers_to_other_worktrees
from house_lsp.gate.history.times import moment_from
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.reports import queries
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.git_patch import patch
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.gate.trials.agent_view import RecordView
from house_lsp.rules.diff.changed_file import ChangedFile
from house_lsp.rules.text import counted, encode, one_line


def diff(
    paths: Paths = None,
    session: Session = None,
    prompt: Prompt = None,
    since: Annotated[
        str | None, Option(metavar="WHEN", help="All that agents changed since a time, such as 2h, 12:30 or yesterday.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Also show what you have reviewed.")] = False,
    stat: Annotated[bool, Option("--stat", help="Only list the files.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Show what agents changed and you haven't reviewed."""
    with open_house(root) as house:
        selection = selection_of(house, paths, None, prompt, session)._replace(reviewed=everything, asked=True)
        if since is not None:
            selection = selection._replace(since=moment_from(since), reviewed=True)
        print_diff(house, callers_view(house, "diff"), selection, as_json, stat)


def print_diff(house: House, view: RecordView, selection: Selection, as_json: bool, stat: bool = False) -> None:
    """Print the selected changes: in colour on a terminal, and elsewhere as a patch."""
    pending = questions.pending(house)
    files = view.files(unreviewed.files(house, selection))
    if as_json:
        emit({"files": list(map(_as_json, files)), "diff": patch(house, files)})
    elif not files:
        console = out if out.is_terminal or stat else err
        console.print(_why_nothing_is_shown(selection))
        for pointer in pointers_to_other_worktrees(house):
            console.print(pointer, soft_wrap=True)
    elif stat:
        sessions = diffing.sessions_of(files)
        rows = diffing.stat_lines(files, {id: agent_title(queries.session(house, id).agent) for id in sessions})
        out.print(Text("\n").join([*rows, Text(diffing.total(files), "dim")]), soft_wrap=True)
    elif out.is_terminal:
        diffing.page(out, [*diffing.review_lines(files), _what_to_do_next(files)])
    else:
        sys.stdout.buffer.write(encode(patch(house, files)))
    shown = {hunk.question: file.path for file in files for hunk in file.hunks if hunk.question}
    if not (as_json or stat or out.is_terminal):  # a patch has no place for the mark
        for id, path in shown.items():
            err.print(one_line(f"The change to {path} is part of question {id}."))
    if not as_json and (asked := sum(question.id not in shown for question in pending)):
        err.print(styled((f"{counted(asked, 'question')} open, which this leaves out: ", "yellow"), "house pending"))


def _why_nothing_is_shown(selection: Selection) -> str:
    if selection.since:
        return "No change that an agent made since then is in the files."
    if selection.reviewed:
        return "No such change by an agent is in the files."
    return "Nothing waits for your review. `house diff --all` shows what you have reviewed."


def _what_to_do_next(files: Sequence[ChangedFile]) -> Text:
    total = f"{diffing.total(files)}. Go through them with "
    return styled((total, "dim"), "house review", (", or take them all with ", "dim"), "house keep --all")


def _as_json(file: ChangedFile) -> dict[str, Any]:
    hunks = [
        {
            "id": hunk.id,
            "line": hunk.lines.new_start + 1,
            "removed": hunk.lines.removed,
            "added": hunk.agents_lines.added,
        }
        | {"edited": hunk.edited, "formatting": hunk.formatting, "unsure": hunk.unsure, "merged": hunk.merged}
        | {"session": hunk.session, "prompt": hunk.prompt, "reason": hunk.reason}
        | {"question": hunk.question or None}
        for hunk in file.hunks
    ]
    about = {"path": file.path, "status": file.status, "note": file.note, "movedFrom": file.moved_from}
    return about | {"flags": list(dict.fromkeys(flag.name for flag in file.flags)), "hunks": hunks}
