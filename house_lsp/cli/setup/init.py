"""`house init`: a commented house.toml, and the hooks that put an outside agent behind the gate."""

import os
import sys
from typing import Annotated

from house_lsp.agents.outside.dialect import Dialect, dialect_of, dialects
from house_lsp.agents.outside.setup import health, worktrees
from house_lsp.agents.outside.setup.settings import HookFile
from house_lsp.cli.arguments import Option
from house_lsp.cli.context import Json, Root, emit, err, say, styled, workspace
from house_lsp.cli.setup import init_check
from house_lsp.cli.setup.init_settings import (
    ask_level_named,
    choose_ask_level,
    say_what_goes_through,
    trust_project,
    write_config,
)
from house_lsp.errors import UsageError
from house_lsp.gate import modes
from house_lsp.gate.house import House, user_settings
from house_lsp.platform import shells, streams
from house_lsp.rules.config.agents import AGENTS
from house_lsp.rules.config.ask_levels import ASK_LEVELS, AskLevel, settings_to_write
from house_lsp.rules.config.policy import CONFIG, TRUSTS, policy_of
from house_lsp.rules.states import Trust
from house_lsp.rules.text import listed, one_line
from house_lsp.workspace.paths import config_folder, main_root, user_config_path

_NAME_ONE = f"`house init --agent claude`, or {', '.join(list(AGENTS)[1:])}."


def init(
    agent: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Add an agent's hooks: {', '.join(AGENTS)}. May be repeated."),
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Remove the agent's hooks, or every agent's.")] = False,
    root: Root = None,
    as_json: Json = False,
    ask: Annotated[
        str | None, Option(metavar="|".join(ASK_LEVELS), help="What to be asked about. risky is recommended.")
    ] = None,
    trust: Annotated[str | None, Option(metavar="file|task", help="Set gate.trust alone.")] = None,
    only_worktrees: Annotated[
        bool, Option("--worktrees", help="Only extend the main checkout's hooks to its git worktrees.")
    ] = False,
    for_user: Annotated[
        bool, Option("--global", help="Gate all your projects, by your own and the agents' user settings.")
    ] = False,
    check: Annotated[
        str | None,
        Option(metavar="COMMAND", help="Run this when an agent finishes, and send it back once if it fails."),
    ] = None,
) -> None:
    """Put an agent behind the gate, and write a commented house.toml."""
    chosen = [dialect_of(name) for name in dict.fromkeys(agent or (AGENTS if remove else ()))]
    if trust is not None and (trust not in TRUSTS or remove):
        raise UsageError("--trust is file or task, and doesn't go with --remove.")
    if ask is not None and (trust or remove or only_worktrees):
        raise UsageError("--ask goes with none of --trust, --remove and --worktrees.")
    if check is not None and (remove or only_worktrees or for_user):
        raise UsageError("--check is for one project, and goes with none of --global, --remove and --worktrees.")
    check_words = None if check is None else init_check.words_of(check)
    level = None if ask is None else ask_level_named(ask)
    may_ask = streams.is_terminal_input() and not as_json
    if for_user:
        if root or trust or only_worktrees:
            raise UsageError("--global touches no project, so it goes with none of --root, --trust and --worktrees.")
        if remove:
            _remove_for_user(chosen, as_json)
        else:
            _init_for_user(chosen, level, may_ask, as_json)
    elif only_worktrees:
        if agent or remove or trust:
            raise UsageError("--worktrees goes with none of --agent, --remove and --trust.")
        _extend_to_worktrees(_main_checkout(workspace(root)), as_json)
    elif remove:
        _remove_from_project(_main_checkout(workspace(root)), chosen, as_json)
    else:
        _init_project(workspace(root), chosen, level, trust, check_words, may_ask=may_ask, as_json=as_json)


def _main_checkout(root: str) -> str:
    """Where a project's hooks belong, even if the person is in one of its worktrees."""
    return main_root(root) or root


def _init_project(
    here: str,
    chosen: list[Dialect],
    level: AskLevel | None,
    trust: Trust | None,
    check: list[str] | None,
    *,
    may_ask: bool,
    as_json: bool,
) -> None:
    main = _main_checkout(here)
    with House(config_folder(here) or main) as house:
        house.policy()  # a broken house.toml stops this before anything is written
        trust_project(house, may_ask)
        if may_ask and not chosen:
            on_machine = filter(health.is_on_machine, dialects())
            chosen = _offer([dialect for dialect in on_machine if not health.is_gated(main, dialect)])
        files = _checked_hook_files(chosen, main, remove=False)
        written = _configure_project(house, level, trust, may_ask)
        if may_ask and not check and not house.policy().capabilities:
            check = init_check.offer(house)
        if check:
            written |= init_check.write_check(house, check)
        policy = house.policy()._replace(mode=modes.mode_of(house))
    done = _add_or_remove_hooks(files, remove=False)
    worktrees.extend(main, chosen)
    if as_json:
        emit({"root": main, "configWritten": written, "hooks": _as_json(done, remove=False)})
        return
    say("Wrote " if written else "Kept ", (one_line(os.path.join(house.root, CONFIG)), "bold"), ".")
    _say_added(done)
    if chosen and (finding := worktrees.finding(main)):
        say(finding[1])
    say_what_goes_through(policy)
    init_check.say_what_is_checked(policy)
    if chosen:
        say("\n", "\n".join(dialect.NEXT for dialect in chosen))
    elif gated := health.gated(main):
        say(f"\nBehind the gate: {listed(gated)}. To put another agent behind the gate: {_NAME_ONE}")
    else:
        say(f"\nTo put your agent behind the gate: {_NAME_ONE}")


def _configure_project(house: House, level: AskLevel | None, trust: Trust | None, may_ask: bool) -> bool:
    """Write house.toml if it is missing or is to change, and say whether that was so."""
    path = house.disk.absolute(CONFIG)
    if may_ask and not (level or trust or os.path.lexists(path) or _user_has_chosen()):
        level = choose_ask_level()
    if trust and trust != house.policy().trust:
        return write_config(path, {("gate", "trust"): trust})
    if not level:
        return write_config(path, {})
    written = write_config(path, settings_to_write(level, house.policy()))
    modes.forget_stored_mode(house)  # it would go before this later choice
    return written


def _user_has_chosen() -> bool:
    """Whether the user's own settings say how much to ask."""
    return not user_settings().keys().isdisjoint(("mode", "trust"))


def _remove_from_project(main: str, chosen: list[Dialect], as_json: bool) -> None:
    done = _add_or_remove_hooks(_checked_hook_files(chosen, main, remove=True), remove=True)
    worktrees.extend(main, chosen)
    if as_json:
        emit({"root": main, "configWritten": False, "hooks": _as_json(done, remove=True)})
        return
    _say_removed(done)
    if left := [AGENTS[dialect.NAME].title for dialect in chosen if health.is_gated(main, dialect)]:
        say(f"The hooks for all your projects still gate {listed(left)}. `house init --global --remove` ends that.")


def _init_for_user(chosen: list[Dialect], level: AskLevel | None, may_ask: bool, as_json: bool) -> None:
    path, before = user_config_path(), policy_of(project={}, user=user_settings())
    if not chosen:
        found = list(filter(health.is_on_machine, dialects()))
        if not (found or level):
            raise UsageError(f"no agent was found on this machine. Name one with --agent: {', '.join(AGENTS)}.")
        chosen = _offer(found) if may_ask else found
    files = _checked_hook_files(chosen, None, remove=False)
    if may_ask and chosen and not (level or os.path.lexists(path)):
        level = choose_ask_level()
    written = bool(level and write_config(path, settings_to_write(level, before)))
    done = _add_or_remove_hooks(files, remove=False)
    if as_json:
        emit({"root": None, "configWritten": written, "hooks": _as_json(done, remove=False)})
        return
    if not (chosen or level):
        say("Nothing was changed.")
        return
    if level:
        say("Wrote " if written else "Kept ", (one_line(path), "bold"), ". A project's house.toml goes before it.")
    if chosen:
        _say_added(done)
        say("They gate each git repository of yours, and each folder with a house.toml, which `house init` writes.")
    say_what_goes_through(policy_of(project={}, user=user_settings()))
    if chosen:
        say("\nIn a project:\n", "\n".join(dialect.NEXT for dialect in chosen))


def _remove_for_user(chosen: list[Dialect], as_json: bool) -> None:
    done = _add_or_remove_hooks(_checked_hook_files(chosen, None, remove=True), remove=True)
    if as_json:
        emit({"root": None, "configWritten": False, "hooks": _as_json(done, remove=True)})
    else:
        _say_removed(done)


def _offer(found: list[Dialect]) -> list[Dialect]:
    """Those of the agents that the person wants behind the gate. It is one question, however many there are."""
    if not found:
        return []
    names = [dialect.NAME for dialect in found]
    titles = listed([AGENTS[name].title for name in names], most=len(names))
    whom, choices = ("it", "Y/n") if len(found) == 1 else ("them", f"Y/n, or some of: {' '.join(names)}")
    err.print(styled((f"Found {titles}. Put {whom} behind the gate?", "bold"), f" [{choices}] "), end="")
    typed = sys.stdin.readline().lower().replace(",", " ").split()
    if typed in ([], ["y"], ["yes"]):
        return found
    return [] if typed in (["n"], ["no"]) else [dialect_of(name) for name in dict.fromkeys(typed)]


def _checked_hook_files(chosen: list[Dialect], root: str | None, remove: bool) -> list[HookFile]:
    """The agents' settings files. Each is checked here, so that none is written unless all can be."""
    files = [HookFile.of(dialect, root) for dialect in chosen]
    for file in files:
        if remove:
            file.program()
        else:
            file.check_writable()
    return files


def _add_or_remove_hooks(files: list[HookFile], remove: bool) -> dict[HookFile, bool]:
    """Returns whether each file was changed."""
    return {file: file.remove() if remove else file.install(shells.own_program()) for file in files}


def _as_json(done: dict[HookFile, bool], remove: bool) -> list[dict[str, object]]:
    return [
        {"agent": file.dialect.NAME, "path": file.shown, "installed": not remove, "changed": changed}
        for file, changed in done.items()
    ]


def _say_added(done: dict[HookFile, bool]) -> None:
    for file, changed in done.items():
        verb = "Added the house's hooks to " if changed else "The house's hooks are already in "
        warning = " They hold this machine's path, so don't commit them." if changed and not file.for_user else ""
        say(verb, (one_line(file.shown), "bold"), f".{warning}")


def _say_removed(done: dict[HookFile, bool]) -> None:
    removed = [f"Removed the house's hooks from {one_line(file.shown)}." for file, changed in done.items() if changed]
    say("\n".join(removed) or "There were no hooks of the house to remove.")


def _extend_to_worktrees(main: str, as_json: bool) -> None:
    worktrees.extend(main, [dialect for dialect in dialects() if HookFile.of(dialect, main).program()])
    if as_json:
        emit({"root": main, "configWritten": False, "hooks": []})
    elif finding := worktrees.finding(main):
        say(finding[1])
    else:
        say("There are no hooks to extend. Run `house init --agent NAME` first.")
