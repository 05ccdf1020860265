"""`house init`: a commented house.toml, and the hooks that put an outside agent behind the gate."""

import os
from typing import Annotated

import typer

from house_lsp.agents.outside.dialect import Dialect, dialect_of, dialects
from house_lsp.agents.outside.setup import health, settings, worktrees
from house_lsp.agents.outside.setup.settings import HookFile
from house_lsp.cli.context import Json, Root, confirmed, emit, err, say, workspace
from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.platform import shells, streams
from house_lsp.rules.config.agents import AGENTS
from house_lsp.rules.config.policy import CONFIG, TRUSTS, Policy
from house_lsp.rules.states import Trust
from house_lsp.rules.text import listed, one_line
from house_lsp.workspace.paths import config_folder, main_root

_TEMPLATE = """\
# The gate of house-lsp. Every key is optional.

[agent]
mode = "auto"                 # "ask" asks about every change; "review" lets edits through, to look at afterwards
# continuations = 1           # how often `house run` goes on by itself after a pause
# invocationSteps = 60        # the steps in all that going on may reach

[gate]
trust = "file"                # "task" asks far less, and leaves the rest for `house diff`
# allow = ["docs/**"]         # gitignore patterns: edits here go through without a question
# protect = ["migrations/**"] # always asked about, like this file, .git/ and .env
# skipPrompt = true           # false: your agent still shows its own prompt for what the gate allows
# overwrite = "ask"           # "allow" lets an agent replace a whole file without a question

# A check runs on a change before anyone is asked about it.
# [[check]]
# paths = ["*.py"]
# run = ["ruff", "check", "{file}"]

# This check runs once when an agent answers, if the session changed its paths.
# [[capability]]
# name = "billing"
# paths = ["billing/**"]
# run = ["pytest", "-q", "tests/billing"]
"""
_BY_TASK = (
    "their tests and lock files, files that you agreed to, and those that you lately trusted on this branch",
    "after one yes, edits to other files until your next prompt",
)
_RECOMMENDATION = (
    "By task, an agent asks you about once in a prompt, and before risky changes such as removing a test. You review "
    "the rest afterwards with `house diff`. Otherwise it asks about each file that your prompt doesn't name."
)
_NAME_ONE = f"`house init --agent claude`, or {', '.join(list(AGENTS)[1:])}."


def init(
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Add an agent's hooks: {', '.join(AGENTS)}. May be repeated."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the agent's hooks, or every agent's.")] = False,
    root: Root = None,
    as_json: Json = False,
    trust: Annotated[
        str | None, typer.Option(metavar="file|task", help="task: ask rarely, and review the rest afterwards.")
    ] = None,
    only_worktrees: Annotated[
        bool, typer.Option("--worktrees", help="Only extend the main checkout's hooks to its git worktrees.")
    ] = False,
    for_user: Annotated[
        bool, typer.Option("--global", help="Gate all your projects, by the agents' user settings.")
    ] = False,
) -> None:
    """Put an agent behind the gate, and write a commented house.toml."""
    chosen = [dialect_of(name) for name in dict.fromkeys(agent or (AGENTS if remove else ()))]
    if trust is not None and (trust not in TRUSTS or remove):
        raise UsageError("--trust is file or task, and doesn't go with --remove.")
    may_ask = streams.is_terminal_input() and not as_json
    if for_user:
        if root or trust or only_worktrees:
            raise UsageError("--global touches no project, so it goes with none of --root, --trust and --worktrees.")
        _init_for_user(chosen or _agents_on_machine(may_ask), remove, as_json)
    elif only_worktrees:
        if agent or remove or trust:
            raise UsageError("--worktrees goes with none of --agent, --remove and --trust.")
        _extend_to_worktrees(_main_checkout(workspace(root)), as_json)
    elif remove:
        _remove_from_project(_main_checkout(workspace(root)), chosen, as_json)
    else:
        _init_project(workspace(root), chosen, trust, may_ask, as_json)


def _main_checkout(root: str) -> str:
    """Where a project's hooks belong, even if the person is in one of its worktrees."""
    return main_root(root) or root


def _init_project(here: str, chosen: list[Dialect], trust: Trust | None, may_ask: bool, as_json: bool) -> None:
    main = _main_checkout(here)
    with House(config_folder(here) or main) as house:
        house.policy()  # a broken house.toml stops this before anything is written
        if may_ask and not chosen:
            on_machine = filter(health.is_on_machine, dialects())
            chosen = _offer([dialect for dialect in on_machine if not health.is_gated(main, dialect)])
        files = _checked_hook_files(chosen, main, remove=False)
        written = _write_config(house, trust, may_ask)
        policy = house.policy()
    done = _add_or_remove_hooks(files, remove=False)
    worktrees.extend(main, chosen)
    if as_json:
        emit({"root": main, "configWritten": written, "hooks": _as_json(done, remove=False)})
        return
    say("Wrote " if written else "Kept ", (one_line(os.path.join(house.root, CONFIG)), "bold"), ".")
    _say_added(done)
    if chosen and (finding := worktrees.finding(main)):
        say(finding[1])
    _say_what_goes_through(policy)
    if chosen:
        say("\n", "\n".join(dialect.NEXT for dialect in chosen))
    elif gated := health.gated(main):
        say(f"\nBehind the gate: {listed(gated)}. To put another agent behind the gate: {_NAME_ONE}")
    else:
        say(f"\nTo put your agent behind the gate: {_NAME_ONE}")


def _remove_from_project(main: str, chosen: list[Dialect], as_json: bool) -> None:
    done = _add_or_remove_hooks(_checked_hook_files(chosen, main, remove=True), remove=True)
    worktrees.extend(main, chosen)
    if as_json:
        emit({"root": main, "configWritten": False, "hooks": _as_json(done, remove=True)})
        return
    _say_removed(done)
    if left := [AGENTS[dialect.NAME].title for dialect in chosen if health.is_gated(main, dialect)]:
        say(f"The hooks for all your projects still gate {listed(left)}. `house init --global --remove` ends that.")


def _init_for_user(chosen: list[Dialect], remove: bool, as_json: bool) -> None:
    done = _add_or_remove_hooks(_checked_hook_files(chosen, None, remove), remove)
    if as_json:
        emit({"root": None, "configWritten": False, "hooks": _as_json(done, remove)})
    elif remove:
        _say_removed(done)
    elif not chosen:
        say("Nothing was changed.")
    else:
        _say_added(done)
        say("They gate each git repository of yours, and each folder with a house.toml, which `house init` writes.")
        _say_what_goes_through(Policy())
        say("\nIn a project:\n", "\n".join(dialect.NEXT for dialect in chosen))


def _agents_on_machine(may_ask: bool) -> list[Dialect]:
    if not (found := list(filter(health.is_on_machine, dialects()))):
        raise UsageError(f"no agent was found on this machine. Name one with --agent: {', '.join(AGENTS)}.")
    return _offer(found) if may_ask else found


def _offer(found: list[Dialect]) -> list[Dialect]:
    """Those of the agents that the person wants behind the gate."""
    question = "Found {}. Put it behind the gate?"
    return [dialect for dialect in found if confirmed(question.format(AGENTS[dialect.NAME].title), usual=True)]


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


def _write_config(house: House, trust: Trust | None, may_ask: bool) -> bool:
    """Write house.toml if it is missing or its trust is to change, and say whether that was so."""
    path = os.path.realpath(house.disk.absolute(CONFIG))
    if os.path.lexists(house.disk.absolute(CONFIG)):
        if trust in (None, house.policy().trust):
            return False
        with open(path, "rb") as file:
            data = file.read()
    else:
        data = _TEMPLATE.encode()
        if may_ask and trust is None:
            err.print(_RECOMMENDATION)
            trust = "task" if confirmed("Trust agents by task? This is recommended.", usual=True) else "file"
    if trust:
        from house_lsp.rules.config.edit import with_setting  # no other command needs tomlkit

        data = with_setting(data, "gate", "trust", trust)
    settings.write(path, data)
    return True


def _say_what_goes_through(policy: Policy) -> None:
    if policy.mode == "ask":
        say('\nYou are asked about every change, because house.toml sets agent.mode = "ask".')
        return
    if policy.mode == "review":
        say('\nEdits go through and wait in `house diff`, because house.toml sets agent.mode = "review".')
        return
    say("\n", ("These now go through without a question:", "bold"))
    for line in (
        "new files, and the session's later edits to them",
        "changes to files that your prompt names, or that you said yes to in the session",
        *(_BY_TASK if policy.trust == "task" else ()),
        *([f"changes to {one_line(listed(list(policy.allow)))}"] if policy.allow else ()),
        *(["a whole new text for any file"] if policy.overwrite == "allow" else ()),
    ):
        say(f"  - {line}")
    say("Every other edit is asked about.")
    if policy.trust == "task":
        say("So is a change that removes or skips a test, empties a file or adds a secret.")
    say("What a shell command changes is shown afterwards, to keep or revert.")
    say("`house diff` shows all that went through.")
    if not policy.skip_prompt:
        say("The agent still shows its own prompt, because house.toml sets gate.skipPrompt = false.")
