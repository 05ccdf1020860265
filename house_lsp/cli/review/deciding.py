"""The commands that keep what agents changed, undo it or comment on it."""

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
    given_place,
    open_house,
    say,
    styled,
)
from house_lsp.cli.review.selecting import Hunks, Paths, Prompt, Session, selection_of
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.history.prompts import since_prompt
from house_lsp.gate.house import House
from house_lsp.gate.questions.in_review import keep_and_answer, undo_and_answer
from house_lsp.gate.reports import queries
from house_lsp.gate.review import comments, tally
from house_lsp.gate.review.catching_up import commits
from house_lsp.gate.review.catching_up.catch_up import catch_up, is_last_undo_reversed
from house_lsp.gate.review.selection import Selection, prompt_from
from house_lsp.gate.review.undo_keep import undo_keep
from house_lsp.gate.review.undoing import undo
from house_lsp.platform import streams
from house_lsp.rules.text import one_line

SkipConflicts = Annotated[
    bool, Option("--skip-conflicts", help="Leave out the files in which a later change overlaps.")
]


def keep_changes(
    paths: Paths = None,
    hunk: Hunks = None,
    prompt: Prompt = None,
    session: Session = None,
    everything: Annotated[bool, Option("--all", help="Keep all that waits.")] = False,
    formatting: Annotated[bool, Option("--formatting", help="Keep what only formats the code.")] = False,
    take_back: Annotated[bool, Option("--undo", help="Take back your last keep.")] = False,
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
        str | None, Argument(metavar="[CHANGE]", help="One change, from `house log` or `house why`.")
    ] = None,
    path: Annotated[
        list[str] | None, Option("--path", metavar="PATH", help="A file or a folder. Repeat it for more.")
    ] = None,
    hunk: Hunks = None,
    prompt: Prompt = None,
    session: Session = None,
    since: Annotated[
        str | None, Option(metavar="N|last", help="A prompt, from `house prompts`, and all after it in its session.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Undo all that `house diff` shows.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be undone, and write nothing.")] = False,
    skip_conflicts: SkipConflicts = False,
    force: Annotated[bool, Option("--force", help="Undo it even if a file then no longer parses.")] = False,
    yes: Annotated[bool, Option("--yes", help="On a terminal, don't ask first.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Take changes back, and leave all else in the files.

    A prompt or a session goes whole, reviewed or not.
    """
    if not (trial or path or hunk or prompt or session or everything or since is not None):
        raise UsageError(
            "say what to undo: --hunk, --path, --prompt, --since, --session, --all or a change's id. See `house diff`."
        )
    if trial and (session or prompt):
        raise UsageError("give a change's id or --session or --prompt, and not both. `house log` lists them.")
    if since is not None and (trial or prompt or hunk):
        raise UsageError("--since picks the prompts by itself, so give no --prompt, --hunk or change's id with it.")
    with open_house(root) as house:
        if trial and queries.kind_of(house, trial) != "trial" and house.disk.status(given_path(house, trial)):
            raise UsageError(f"{trial} is a file, and not the id of a change. Use `house undo --path {trial}`.")
        catch_up(house)
        selection = selection_of(house, path, hunk, prompt, session)._replace(trial=trial)
        if since is not None:
            selection = since_prompt(house, session, prompt_from(since))._replace(paths=selection.paths)
        if streams.is_terminal_input() and not (yes or dry_run):
            _confirm_if_several_files(
                house, selection, undo_and_answer(house, selection, BY, True, skip_conflicts, force)
            )
        undone = undo_and_answer(house, selection, BY, dry_run, skip_conflicts, force)
        if not dry_run:
            tally.refresh(house)
    _print_undo(undone, as_json)
    if not dry_run and not as_json:
        say(("Take that back with ", "dim"), "house redo")


def redo(skip_conflicts: SkipConflicts = False, root: Root = None, as_json: Json = False) -> None:
    """Take back the last undo."""
    with open_house(root) as house:
        if is_last_undo_reversed(house):
            raise HouseError("what you last undid is back in the files already, so nothing was redone.")
        _print_undo(undo.redo(house, BY, skip_conflicts), as_json)
        tally.refresh(house)


def comment(
    place: Annotated[str, Argument(metavar="PATH[:LINE]", help="A file, or one of its lines.")],
    text: Annotated[str, Argument(metavar="TEXT", help="What the agent should know.")],
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Leave words for the agent that wrote a line, or last changed a file."""
    with open_house(root) as house:
        path, line = given_place(house, place)
        left = comments.comment(house, path, line, text, BY)
    if as_json:
        emit({"comment": left.id, "session": left.session})
    else:
        say(f"Session {left.session} gets your comment at its next step, or with your next prompt.")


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
