"""`house gc` and `house uninstall`."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated

from house_lsp.agents.outside.flow import conversations
from house_lsp.agents.outside.setup import installs
from house_lsp.cli.arguments import Option
from house_lsp.cli.console import Console
from house_lsp.cli.context import Json, Root, confirmed, emit, err, open_house, out, print_error, say, styled, workspace
from house_lsp.errors import HouseError, UsageError, describe
from house_lsp.gate.upkeep import all_workspaces, gc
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
    """The messages of the steps that failed. One file that can't be changed doesn't stop the rest."""

    def note(self, error: Exception) -> None:
        if (message := describe(error)) not in self:
            self.append(message)

    def attempt(self, step: Callable[[], object]) -> bool:
        try:
            step()
        except (HouseError, OSError) as error:
            self.note(error)
            return False
        return True

    def report_and_exit(self) -> None:
        for message in self:
            print_error(message)
        sys.exit(1 if self else 0)


def collect_garbage(
    days: Annotated[
        int,
        Option(least=0, metavar="N", help=f"Keep what is needed to undo the last N days, and not {gc.KEEP_DAYS}."),
    ] = gc.KEEP_DAYS,
    root: Root = None,
    as_json: Json = False,
    yes: Annotated[bool, Option("--yes", help="Drop the records of workspaces that are gone without asking.")] = False,
) -> None:
    """Drop old copies of files, and offer to drop the records of workspaces that are gone."""
    with open_house(root) as house:
        collected = gc.collect_garbage(house, days)
    gone = {record: record.size() for record in all_workspaces.workspaces() if record.is_gone}
    failures = _Failures()
    if not as_json:
        count = counted(collected.dropped, "stored file")
        say(f"Dropped {count} ({_megabytes(collected.bytes)}), and kept {collected.kept}.")
        yes = bool(gone) and _offer_to_drop(gone, yes)
    dropped = [record for record in gone if yes and failures.attempt(partial(all_workspaces.drop, record))]
    if as_json:
        emit(collected._asdict() | ({"gone": _states_as_json(gone, dropped)} if gone else {}))
    elif dropped:
        say(f"Dropped {counted(len(dropped), 'record')} ({_megabytes(sum(gone[record] for record in dropped))}).")
    failures.report_and_exit()


def uninstall(
    state: Annotated[bool, Option("--state", help="Also delete every record, and the copies of files.")] = False,
    yes: Annotated[bool, Option("--yes", help="Don't ask first.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Take the house's hooks out of all your projects and user settings.

    Run it before you remove the program.
    """
    console = err if as_json else out
    failures = _Failures()
    records = all_workspaces.workspaces()
    # None stands for the user's own settings.
    places = [workspace(root), *(record.root for record in records if record.root and os.path.isdir(record.root)), None]
    files = {file.path: file for place in places for file in installs.hook_files(place, failures.note)}
    states = {record: record.size() for record in records} if state else {}
    if files:
        console.print("The house's hooks will be removed from these files. All else in them stays.")
        _print_indented(console, [f"{path} ({AGENTS[file.dialect.NAME].title})" for path, file in files.items()])
    if states:
        console.print("These records and their copies of files will be deleted. Nothing in them can be undone then.")
        _print_indented(console, [_record_in_words(record, size) for record, size in states.items()])
    if (files or states) and not yes:
        _ask_to_go_on(console)

    removed = [path for path, file in files.items() if failures.attempt(partial(installs.remove_hooks, file))]
    all_workspaces.stop_residents(records)
    # A record is how the house finds a workspace again, so it stays for as long as hooks may be left there.
    unhooked = [record for record in states if not record.root or not installs.may_have_hooks(record.root)]
    dropped = [record for record in unhooked if failures.attempt(partial(all_workspaces.drop, record))]
    if state and not failures:
        conversations.forget_all()
        with suppress(OSError):
            os.rmdir(state_home())
    unknown = sum(record.root is None for record in records)
    if as_json:
        hooks = [{"agent": file.dialect.NAME, "path": path, "removed": path in removed} for path, file in files.items()]
        emit({"hooks": hooks, "states": _states_as_json(states, dropped), "unknown": unknown, "problems": failures})
    else:
        say(f"Removed the hooks from {counted(len(removed), 'file')}." if files else "There are no hooks to remove.")
        _say_what_is_left(len(dropped), 0 if state else len(records), unknown)
        say("Mend what follows, and run this again." if failures else _LAST_STEPS)
    failures.report_and_exit()


def _offer_to_drop(gone: dict[StoredWorkspace, int], yes: bool) -> bool:
    say("These workspaces are gone, or on a disk that isn't connected. Their records hold copies of their files.")
    say("If you have moved one, run `house status` in its new place first, and its record will follow it.")
    _print_indented(out, [_record_in_words(record, size) for record, size in gone.items()])
    if not yes and not streams.is_terminal_input():
        say("To drop these records: ", ("house gc --yes", "bold"))
        return False
    return yes or confirmed("Drop these records?")


def _ask_to_go_on(console: Console) -> None:
    if not streams.is_terminal_input():
        raise UsageError("nothing was changed, since there is no terminal to ask on. Add --yes to go ahead.")
    if not confirmed("Go ahead?"):
        console.print("Nothing was changed.")
        sys.exit(1)


def _say_what_is_left(dropped: int, kept: int, unknown: int) -> None:
    if dropped:
        say(f"Deleted {counted(dropped, 'record')}.")
    if kept:
        say(f"The records stay in {one_line(state_home())}. `house uninstall --state` deletes them.")
    if unknown:
        say(
            f"The folder of {counted(unknown, 'workspace')} isn't known. If you set up hooks in a project that wasn't "
            "listed, run `house init --remove` there."
        )


def _record_in_words(record: StoredWorkspace, size: int) -> str:
    where = record.root or f"an unknown workspace, in {record.state}"
    if count := record.unreviewed():
        return f"{where} ({_megabytes(size)}), with {counted(count, 'changed file')} that you haven't reviewed"
    return f"{where} ({_megabytes(size)})"


def _states_as_json(sizes: dict[StoredWorkspace, int], dropped: list[StoredWorkspace]) -> list[dict[str, object]]:
    return [record._asdict() | {"bytes": size, "dropped": record in dropped} for record, size in sizes.items()]


def _print_indented(console: Console, lines: list[str]) -> None:
    for line in lines:
        console.print(styled(f"  {one_line(line)}"), soft_wrap=True)


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
