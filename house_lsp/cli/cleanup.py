"""`house gc` and `house uninstall`."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated

import typer
from rich.console import Console

from house_lsp.cli.context import Json, Root, confirmed, emit, err, open_house, out, say, styled, workspace
from house_lsp.errors import HouseError, UsageError, describe
from house_lsp.gate.upkeep import all_workspaces
from house_lsp.gate.upkeep import gc as upkeep
from house_lsp.gate.upkeep.all_workspaces import StoredWorkspace
from house_lsp.platform import streams
from house_lsp.rules.config.agents import AGENTS
from house_lsp.rules.text import counted, one_line
from house_lsp.workspace.paths import state_home

_LAST_STEPS = (
    "Each house.toml stays where it is. Restart any agent that is running. Then remove the program, with "
    "`pipx uninstall house-lsp` or `uv tool uninstall house-lsp`, and the editor's plugin."
)


class _Failures(list[str]):
    """One file that can't be changed doesn't stop the rest."""

    def note(self, error: Exception) -> None:
        if (said := describe(error)) not in self:
            self.append(said)

    def attempt(self, step: Callable[[], object]) -> bool:
        try:
            step()
        except (HouseError, OSError) as error:
            self.note(error)
            return False
        return True

    def end(self) -> None:
        for said in self:
            err.print(styled(("house: ", "red"), one_line(said)), soft_wrap=True)
        raise typer.Exit(1 if self else 0)


def gc(
    days: Annotated[
        int, typer.Option(min=0, metavar="N", help="Keep what undoing this many days needs.")
    ] = upkeep.KEEP_DAYS,
    root: Root = None,
    as_json: Json = False,
    yes: Annotated[bool, typer.Option("--yes", help="Drop the records of workspaces that are gone, unasked.")] = False,
) -> None:
    """Drop old file contents, and offer to drop the records of workspaces that are gone."""

    with open_house(root) as house:
        collected = upkeep.collect_garbage(house, days)
    gone, failures = {one: one.size() for one in all_workspaces.workspaces() if one.is_gone}, _Failures()
    if not as_json:
        say(f"Dropped {counted(collected.dropped, 'content')} ({_mb(collected.bytes)}), and kept {collected.kept}.")
        yes = bool(gone) and _offer(gone, yes)
    dropped = [one for one in gone if yes and failures.attempt(partial(all_workspaces.drop, one))]
    if as_json:
        emit(collected._asdict() | ({"gone": _states_as_json(gone, dropped)} if gone else {}))
    elif dropped:
        say(f"Dropped {counted(len(dropped), 'record')} ({_mb(sum(gone[one] for one in dropped))}).")
    failures.end()


def uninstall(
    state: Annotated[bool, typer.Option("--state", help="Also delete every record, and the copies of files.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Take the house's hooks out of all your projects and user settings. Run it before you remove the program."""
    from house_lsp.agents.outside.flow import conversations
    from house_lsp.agents.outside.setup import installs

    console, failures, here = err if as_json else out, _Failures(), workspace(root)
    records = all_workspaces.workspaces()
    places = [here, *(one.root for one in records if one.root and os.path.isdir(one.root)), None]
    files = {file.path: file for place in places for file in installs.hook_files(place, failures.note)}
    states = {one: one.size() for one in records} if state else {}
    if files:
        console.print("The house's hooks will be removed from these files. All else in them stays.")
        _list(console, [f"{path} ({AGENTS[file.dialect.NAME].title})" for path, file in files.items()])
    if states:
        console.print("These records and their copies of files will be deleted. Nothing in them can be undone then.")
        _list(console, [_record_in_words(one, size) for one, size in states.items()])
    if (files or states) and not yes:
        _ask_to_go_on(console)

    removed = [path for path, file in files.items() if failures.attempt(partial(installs.remove_hooks, file))]
    all_workspaces.stop_residents(records)
    # A record is how the house finds a workspace again, so it stays for as long as hooks may be left there.
    clear = [one for one in states if not one.root or not installs.may_have_hooks(one.root)]
    dropped = [one for one in clear if failures.attempt(partial(all_workspaces.drop, one))]
    if state and not failures:
        conversations.forget_all()
        with suppress(OSError):
            os.rmdir(state_home())
    unknown = sum(one.root is None for one in records)
    if as_json:
        hooks = [{"agent": file.dialect.NAME, "path": path, "removed": path in removed} for path, file in files.items()]
        emit({"hooks": hooks, "states": _states_as_json(states, dropped), "unknown": unknown, "problems": failures})
    else:
        say(f"Removed the hooks from {counted(len(removed), 'file')}." if files else "There are no hooks to remove.")
        _say_what_is_left(len(dropped), 0 if state else len(records), unknown)
        say("Mend what follows, and run this again." if failures else _LAST_STEPS)
    failures.end()


def _offer(gone: dict[StoredWorkspace, int], yes: bool) -> bool:
    say("These workspaces are gone, or on a disk that isn't connected. Their records hold copies of their files.")
    _list(out, [_record_in_words(one, size) for one, size in gone.items()])
    if not yes and not streams.is_terminal_input():
        say("To drop these records: ", ("house gc --yes", "bold"))
        return False
    return yes or confirmed("Drop these records?")


def _ask_to_go_on(console: Console) -> None:
    if not streams.is_terminal_input():
        raise UsageError("nothing was changed, since there is no terminal to ask on. Add --yes to go ahead.")
    if not confirmed("Go ahead?"):
        console.print("Nothing was changed.")
        raise typer.Exit(1)


def _say_what_is_left(dropped: int, kept: int, unknown: int) -> None:
    if dropped:
        say(f"Deleted {counted(dropped, 'record')}.")
    if kept:
        say(f"The records stay in {one_line(state_home())}. `house uninstall --state` deletes them.")
    if unknown:
        say(
            f"An earlier version didn't note the folder of {counted(unknown, 'workspace')}. If you set up hooks in a "
            "project that wasn't listed, run `house init --remove` there."
        )


def _record_in_words(one: StoredWorkspace, size: int) -> str:
    waiting = (
        f", with {counted(count, 'changed file')} that you haven't reviewed" if (count := one.unreviewed()) else ""
    )
    return f"{one.root or f'an unknown workspace, in {one.state}'} ({_mb(size)}){waiting}"


def _states_as_json(sizes: dict[StoredWorkspace, int], dropped: list[StoredWorkspace]) -> list[dict[str, object]]:
    return [one._asdict() | {"bytes": size, "dropped": one in dropped} for one, size in sizes.items()]


def _list(console: Console, lines: list[str]) -> None:
    for line in lines:
        console.print(styled(f"  {one_line(line)}"), soft_wrap=True)


def _mb(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
