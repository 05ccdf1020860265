"""The commands that show what agents changed, and keep it, undo it or comment on it."""

import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from rich.text import Text

from house_lsp.cli import diffing
from house_lsp.cli.context import (
    BY,
    Json,
    Root,
    callers_view,
    confirmed,
    emit,
    err,
    given_path,
    given_place,
    open_house,
    out,
    say,
    styled,
)
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.questions.in_review import keep_and_answer, undo_and_answer
from house_lsp.gate.reports import queries
from house_lsp.gate.review import comments, unreviewed
from house_lsp.gate.review.catching_up import commits
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.gate.review.git_patch import patch
from house_lsp.gate.review.selection import Selection, prompt_from
from house_lsp.gate.review.undo_keep import undo_keep
from house_lsp.gate.review.undoing import undo
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.gate.trials.agent_view import RecordView
from house_lsp.platform import streams
from house_lsp.rules.diff.changed_file import ChangedFile
from house_lsp.rules.text import counted, encode, one_line

Paths = Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Only these files or folders.")]
Hunks = Annotated[list[str] | None, typer.Option(metavar="ID", help="A hunk, from `house diff`. Repeat it for more.")]
Prompt = Annotated[
    list[str] | None,
    typer.Option(
        "--prompt",
        metavar="N|last",
        help="A prompt of --session, or of the session that wrote last. Repeat it for more.",
    ),
]
Session = Annotated[str | None, typer.Option(metavar="ID", help="One session, from `house status`.")]
SkipConflicts = Annotated[
    bool, typer.Option("--skip-conflicts", help="Leave out the files in which a later change overlaps.")
]


def diff(
    paths: Paths = None,
    session: Session = None,
    prompt: Prompt = None,
    everything: Annotated[bool, typer.Option("--all", help="Also show what you have reviewed.")] = False,
    stat: Annotated[bool, typer.Option("--stat", help="Only list the files.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Show what agents changed and you haven't reviewed."""
    with open_house(root) as house:
        selection = selection_of(house, paths, None, prompt, session)._replace(reviewed=everything, asked=True)
        print_diff(house, callers_view(house, "diff"), selection, as_json, stat)


def keep_changes(
    paths: Paths = None,
    hunk: Hunks = None,
    prompt: Prompt = None,
    session: Session = None,
    everything: Annotated[bool, typer.Option("--all", help="Keep all that waits.")] = False,
    formatting: Annotated[bool, typer.Option("--formatting", help="Keep what only formats the code.")] = False,
    take_back: Annotated[bool, typer.Option("--undo", help="Take back your last keep.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Mark changes as reviewed. The files stay as they are."""
    is_selected = formatting or paths or hunk or prompt or session or everything
    if take_back and is_selected:
        raise UsageError("--undo takes back your whole last keep, so give nothing else with it.")
    if not take_back and not is_selected:
        raise UsageError("say what to keep: a path, --hunk, --prompt, --session or --all. `house diff` shows it.")
    with open_house(root) as house:
        catch_up(house)
        if take_back:
            kept = undo_keep(house, BY)
        else:
            kept = keep_and_answer(
                house, selection_of(house, paths, hunk, prompt, session)._replace(formatting=formatting), BY
            )
    if as_json:
        emit({"paths": kept.paths, "message": kept.message})
    else:
        say((one_line(kept.message), "green" if kept.paths else ""))


def undo_changes(
    trial: Annotated[
        str | None, typer.Argument(metavar="[CHANGE]", help="One change, from `house log` or `house why`.")
    ] = None,
    path: Annotated[
        list[str] | None, typer.Option("--path", metavar="PATH", help="A file or a folder. Repeat it for more.")
    ] = None,
    hunk: Hunks = None,
    prompt: Prompt = None,
    session: Session = None,
    everything: Annotated[bool, typer.Option("--all", help="Undo all that `house diff` shows.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be undone, and write nothing.")] = False,
    skip_conflicts: SkipConflicts = False,
    force: Annotated[bool, typer.Option("--force", help="Undo it even if a file then no longer parses.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="On a terminal, don't ask first.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Take changes back, and leave all else in the files.

    A prompt or a session goes whole, reviewed or not.
    """
    if not (trial or path or hunk or prompt or session or everything):
        raise UsageError(
            "say what to undo: --hunk, --path, --prompt, --session, --all or a change's id. See `house diff`."
        )
    if trial and (session or prompt):
        raise UsageError("give a change's id or --session or --prompt, and not both. `house log` lists them.")
    with open_house(root) as house:
        if trial and queries.kind_of(house, trial) != "trial" and house.disk.status(given_path(house, trial)):
            raise UsageError(f"{trial} is a file, and not the id of a change. Use `house undo --path {trial}`.")
        catch_up(house)
        selection = selection_of(house, path, hunk, prompt, session)._replace(trial=trial)
        if streams.is_terminal_input() and not (yes or dry_run):
            _confirm_if_several_files(
                house, selection, undo_and_answer(house, selection, BY, True, skip_conflicts, force)
            )
        undone = undo_and_answer(house, selection, BY, dry_run, skip_conflicts, force)
    _print_undo(undone, as_json)
    if not dry_run and not as_json:
        say(("Take that back with ", "dim"), "house redo")


def redo(skip_conflicts: SkipConflicts = False, root: Root = None, as_json: Json = False) -> None:
    """Take back the last undo."""
    with open_house(root) as house:
        _print_undo(undo.redo(house, BY, skip_conflicts), as_json)


def comment(
    place: Annotated[str, typer.Argument(metavar="PATH[:LINE]", help="A file, or one of its lines.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What the agent should know.")],
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Leave words for the agent that last changed a file."""
    with open_house(root) as house:
        path, line = given_place(house, place)
        left = comments.comment(house, path, line, text, BY)
    if as_json:
        emit({"comment": left.id, "session": left.session})
    else:
        say(f"Session {left.session} gets your comment at its next step, or with your next prompt.")


def print_diff(house: House, view: RecordView, selection: Selection, as_json: bool, stat: bool = False) -> None:
    """Print the selected changes: in colour on a terminal, and elsewhere as a patch."""
    pending = questions.pending(house)
    files = view.files(unreviewed.files(house, selection))
    if as_json:
        emit({"files": list(map(_as_json, files)), "diff": patch(house, files)})
    elif not files:
        (out if out.is_terminal or stat else err).print(_why_nothing_is_shown(selection))
    elif stat:
        sessions = {hunk.session for file in files for hunk in file.hunks}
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


def selection_of(
    house: House, paths: list[str] | None, hunks: list[str] | None, prompts: list[str] | None, session: str | None
) -> Selection:
    places = [given_path(house, path) for path in paths or ()]
    return Selection(places, hunks or (), [prompt_from(prompt) for prompt in prompts or ()], session)


def _why_nothing_is_shown(selection: Selection) -> str:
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


def _confirm_if_several_files(house: House, selection: Selection, planned: undo.UndoResult) -> None:
    if len(planned.paths) < 2:
        return
    committed = commits.committed_paths(house, selection, planned.paths)
    for path in planned.paths:
        remarks = {"will be deleted": path in planned.deleted, "already committed": path in committed}
        err.print(
            styled(f"  {one_line(path)}", *((f"  {remark}", "yellow") for remark, holds in remarks.items() if holds))
        )
    if committed:
        err.print("The commits stay as they are: the undo will show in git as a new change.")
    if not confirmed(f"Undo the changes to these {len(planned.paths)} files?"):
        raise HouseError("nothing was undone.")


def _print_undo(undone: undo.UndoResult, as_json: bool) -> None:
    if as_json:
        emit({"trials": undone.trials, "paths": undone.paths, "message": undone.message, "conflicts": undone.conflicts})
    else:
        say((one_line(undone.message), "magenta"))
