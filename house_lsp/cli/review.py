"""The commands that show what agents changed, and keep it, undo it or comment on it."""

import re
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from rich.text import Text

from house_lsp.cli import diffing
from house_lsp.cli.context import BY, Json, Root, confirmed, emit, err, given_path, open_house, out, say, styled
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate import modes
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.reports import queries
from house_lsp.gate.review import comments, commits, unreviewed
from house_lsp.gate.review import keep as keeping
from house_lsp.gate.review import undo as undoing
from house_lsp.gate.review.git_patch import patch
from house_lsp.gate.review.selection import Selection, prompt_from
from house_lsp.platform import streams
from house_lsp.rules.diff.changed_file import ChangedFile
from house_lsp.rules.text import counted, encode, one_line

Paths = Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Only these files or folders.")]
Hunks = Annotated[list[str] | None, typer.Option(metavar="ID", help="A hunk, from `house diff`. Repeat it for more.")]
Prompt = Annotated[
    str | None, typer.Option(metavar="N|last", help="One prompt of --session, or of the session that wrote last.")
]
Session = Annotated[str | None, typer.Option(metavar="ID", help="One session, from `house status`.")]
SkipConflicts = Annotated[
    bool, typer.Option("--skip-conflicts", help="Leave out the files in which a later change overlaps.")
]

_MODES = {
    "auto": "What you named and what the agent made goes through, and you are asked about the rest.",
    "ask": "You are asked about every change.",
    "review": "Changes go through and wait in `house diff`. You are asked only about risky ones, such as a deletion.",
}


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
        print_diff(house, _selection(house, paths, None, prompt, session)._replace(reviewed=everything), as_json, stat)


def keep(
    paths: Paths = None,
    hunk: Hunks = None,
    prompt: Prompt = None,
    session: Session = None,
    everything: Annotated[bool, typer.Option("--all", help="Keep all that waits.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Mark changes as reviewed. The files stay as they are."""
    if not (paths or hunk or prompt or session or everything):
        raise UsageError("say what to keep: a path, --hunk, --prompt, --session or --all. `house diff` shows it.")
    with open_house(root) as house:
        commits.keep_committed_changes(house)
        kept = keeping.keep(house, _selection(house, paths, hunk, prompt, session), BY)
    if as_json:
        emit(kept._asdict())
    else:
        say((one_line(kept.message), "green" if kept.paths else ""))


def undo(
    trial: Annotated[
        str | None, typer.Argument(metavar="[TRIAL]", help="One change, from `house log` or `house why`.")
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
    yes: Annotated[bool, typer.Option("--yes", help="On a terminal, don't ask first.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Take changes back, and leave all else in the files. A prompt or a session goes whole, reviewed or not."""
    if not (trial or path or hunk or prompt or session or everything):
        raise UsageError("say what to undo: --hunk, --path, --prompt, --session, --all or a trial. See `house diff`.")
    if trial and (session or prompt):
        raise UsageError("give a trial or --session or --prompt, and not both. `house log` lists them.")
    with open_house(root) as house:
        if trial and queries.kind_of(house, trial) != "trial" and house.disk.status(given_path(house, trial)):
            raise UsageError(f"{trial} is a file, and not the id of a change. Use `house undo --path {trial}`.")
        commits.keep_committed_changes(house)
        selection = _selection(house, path, hunk, prompt, session)._replace(trial=trial)
        if streams.is_terminal_input() and not (yes or dry_run):
            _ask_first(house, selection, undoing.undo_selection(house, selection, BY, True, skip_conflicts))
        _report(
            undoing.undo_selection(house, selection, BY, dry_run, skip_conflicts), as_json, "" if dry_run else "redo"
        )


def redo(skip_conflicts: SkipConflicts = False, root: Root = None, as_json: Json = False) -> None:
    """Take back the last undo."""
    with open_house(root) as house:
        _report(undoing.redo(house, BY, skip_conflicts), as_json, "")


def comment(
    place: Annotated[str, typer.Argument(metavar="PATH[:LINE]")],
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Leave words for the agent that last changed a file."""
    with open_house(root) as house:
        numbered = re.fullmatch(r"(?s)(.+):(-?[0-9]{1,9})", place)
        whole = not numbered or house.disk.status(given_path(house, place))
        path, line = (numbered[1], int(numbered[2])) if numbered and not whole else (place, None)
        left = comments.comment(house, given_path(house, path), line, text, BY)
    if as_json:
        emit({"comment": left.id, "session": left.session})
    else:
        say(f"Session {left.session} gets your comment at its next step, or with your next prompt.")


def mode(
    name: Annotated[str | None, typer.Argument(metavar="[auto|ask|review]")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Let house.toml decide again.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Show or set how often this workspace asks."""
    if name is not None and reset:
        raise UsageError("give a mode or --reset, and not both.")
    with open_house(root) as house:
        if name is not None or reset:
            modes.set_mode(house, name)
        now = modes.mode_of(house, None if name else house.policy())
    if name and now != name:
        err.print(f"{name} is stored, but {modes.VARIABLE} overrides it here. Unset that to use it.")
    if as_json:
        emit({"mode": now})
    else:
        say((now, "bold"), f": {_MODES[now]}")


def print_diff(house: House, selection: Selection, as_json: bool, stat: bool = False) -> None:
    files = unreviewed.files(house, selection)
    if as_json:
        emit({"files": list(map(_as_json, files)), "diff": patch(house, files)})
    elif not files:
        (out if out.is_terminal or stat else err).print(_nothing(selection))
    elif stat:
        out.print(Text("\n").join([*diffing.stat_lines(files), Text(diffing.total(files), "dim")]), soft_wrap=True)
    elif out.is_terminal:
        diffing.page(out, [*(line for file in files for line in (*diffing.file_lines(file), Text())), _next(files)])
    else:
        sys.stdout.buffer.write(encode(patch(house, files)))
    if not as_json and (asked := len(questions.pending(house))):
        err.print(styled((f"{counted(asked, 'question')} open, which this leaves out: ", "yellow"), "house pending"))


def _selection(
    house: House, paths: list[str] | None, hunks: list[str] | None, prompt: str | None, session: str | None
) -> Selection:
    places = [given_path(house, path) for path in paths or ()]
    return Selection(places, hunks or (), None if prompt is None else prompt_from(prompt), session)


def _nothing(selection: Selection) -> str:
    if selection.reviewed:
        return "No such change by an agent is in the files."
    return "Nothing waits for your review. `house diff --all` shows what you have reviewed."


def _next(files: Sequence[ChangedFile]) -> Text:
    parts = f"{diffing.total(files)}. Go through them with ", ", or take them all with "
    return styled((parts[0], "dim"), "house review", (parts[1], "dim"), "house keep --all")


def _as_json(file: ChangedFile) -> dict[str, Any]:
    hunks = [
        {"id": hunk.id, "line": hunk.lines.new_start + 1, "removed": hunk.lines.removed, "added": hunk.lines.added}
        | {"session": hunk.session, "prompt": hunk.prompt, "reason": hunk.reason}
        for hunk in file.hunks
    ]
    about = {"path": file.path, "status": file.status, "note": file.note, "movedFrom": file.moved_from}
    return about | {"flags": list(dict.fromkeys(flag.name for flag in file.flags)), "hunks": hunks}


def _ask_first(house: House, selection: Selection, planned: undoing.UndoResult) -> None:
    if len(planned.paths) < 2:
        return
    committed = commits.committed_paths(house, selection, planned.paths)
    for path in planned.paths:
        remarks = {"will be deleted": path in planned.deleted, "already committed": path in committed}
        err.print(styled(f"  {one_line(path)}", *((f"  {said}", "yellow") for said, so in remarks.items() if so)))
    if committed:
        err.print("The commits stay as they are: the undo will show in git as a new change.")
    if not confirmed(f"Undo the changes to these {len(planned.paths)} files?"):
        raise HouseError("nothing was undone.")


def _report(undone: undoing.UndoResult, as_json: bool, way_back: str) -> None:
    if as_json:
        emit({"trials": undone.trials, "paths": undone.paths, "message": undone.message, "conflicts": undone.conflicts})
        return
    say((one_line(undone.message), "magenta"))
    if way_back:
        say(("Take that back with ", "dim"), f"house {way_back}")
