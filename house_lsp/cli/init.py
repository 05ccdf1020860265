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
from house_lsp.platform import streams
from house_lsp.rules.config.agents import AGENTS
from house_lsp.rules.config.parse import with_trust
from house_lsp.rules.config.policy import CONFIG, TRUSTS, Policy
from house_lsp.rules.states import Trust
from house_lsp.rules.text import listed, one_line
from house_lsp.workspace.paths import config_folder, main_root

_TEMPLATE = """\
# The gate of house-lsp. Every key is optional.

# [agent]
# mode = "auto"               # "ask" asks about every change; "review" lets edits through, to look at afterwards
# continuations = 1           # how often `house run` goes on by itself after a pause
# invocationSteps = 60        # the steps in all that going on may reach

# [gate]
# trust = "file"              # "task" asks far less, and leaves the rest for `house diff`
# allow = ["docs/**"]         # gitignore patterns: changes here land unasked, but deletions don't
# protect = ["migrations/**"] # always asked about, like this file, .git/ and .env
# skipPrompt = true           # false: an outside agent still shows its own prompt for what the gate allows
# overwrite = "ask"           # "allow" lets a whole body land on an existing file unasked

# A check runs on a change before anyone is asked about it.
# [[check]]
# paths = ["*.py"]
# run = ["ruff", "check", "{file}"]

# A capability runs once when an agent answers, if the session changed its paths.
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
    """Write a commented house.toml, and put an outside agent behind the gate."""
    chosen = [dialect_of(name) for name in dict.fromkeys(agent or (AGENTS if remove else ()))]
    if trust is not None and (trust not in TRUSTS or remove):
        raise UsageError("--trust is file or task, and doesn't go with --remove.")
    asks = streams.is_terminal_input() and not as_json
    if for_user:
        if root or trust or only_worktrees:
            raise UsageError("--global touches no project, so it goes with none of --root, --trust and --worktrees.")
        _init_user(chosen or _found(asks), remove, as_json)
        return
    here = workspace(root)
    main = main_root(here) or here
    if only_worktrees:
        if agent or remove or trust:
            raise UsageError("--worktrees goes with none of --agent, --remove and --trust.")
        _extend(main, as_json)
        return
    with House(config_folder(here) or main) as house:
        if not remove:
            house.policy()
        if asks and not chosen:
            chosen = _offer([one for one in dialects() if health.is_on_machine(one) and not health.is_gated(main, one)])
        files = _readable(chosen, main, remove)
        written = not remove and _configure(house, trust, asks)
        policy = None if remove else house.policy()
        done = _change(files, remove)
    worktrees.extend(main, chosen)
    if as_json:
        emit({"root": main, "configWritten": written, "hooks": _as_json(done, remove)})
    elif policy is None:
        _say_removed(done)
        if left := [AGENTS[one.NAME].title for one in chosen if health.is_gated(main, one)]:
            say(f"The hooks for all your projects still gate {listed(left)}. `house init --global --remove` ends that.")
    else:
        say("Wrote " if written else "Kept ", (one_line(os.path.join(house.root, CONFIG)), "bold"), ".")
        _say_added(done)
        if chosen and (found := worktrees.finding(main)):
            say(found[1])
        _say_what_lands(policy)
        gated = f"Behind the gate: {listed(titles)}. " if (titles := health.gated(main)) else ""
        others = f"{gated}To put {'another' if gated else 'your'} agent behind the gate: {_NAME_ONE}"
        say("\n", "\n".join(dialect.NEXT for dialect in chosen) or others)


def _init_user(chosen: list[Dialect], remove: bool, as_json: bool) -> None:
    done = _change(_readable(chosen, None, remove), remove)
    if as_json:
        emit({"root": None, "configWritten": False, "hooks": _as_json(done, remove)})
    elif remove:
        _say_removed(done)
    elif not chosen:
        say("Nothing was changed.")
    else:
        _say_added(done)
        say("They gate each git repository of yours, and each folder with a house.toml, which `house init` writes.")
        _say_what_lands(Policy())
        say("\nIn a project:\n", "\n".join(dialect.NEXT for dialect in chosen))


def _found(asks: bool) -> list[Dialect]:
    if not (found := list(filter(health.is_on_machine, dialects()))):
        raise UsageError(f"no agent was found on this machine. Name one with --agent: {', '.join(AGENTS)}.")
    return _offer(found) if asks else found


def _offer(found: list[Dialect]) -> list[Dialect]:
    return [one for one in found if confirmed(f"Found {AGENTS[one.NAME].title}. Put it behind the gate?", usual=True)]


def _readable(chosen: list[Dialect], root: str | None, remove: bool) -> list[HookFile]:
    """Nothing is written until every file is known to be readable."""
    files = [HookFile.of(dialect, root) for dialect in chosen]
    for file in files:
        if remove:
            file.program()
        else:
            file.check_writable()
    return files


def _change(files: list[HookFile], remove: bool) -> dict[HookFile, bool]:
    return {file: file.remove() if remove else file.install(settings.own_program()) for file in files}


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


def _extend(main: str, as_json: bool) -> None:
    worktrees.extend(main, [dialect for dialect in dialects() if HookFile.of(dialect, main).program()])
    _, said = worktrees.finding(main) or ("", "There are no hooks to extend. Run `house init --agent NAME` first.")
    if as_json:
        emit({"root": main, "configWritten": False, "hooks": []})
    else:
        say(said)


def _configure(house: House, trust: Trust | None, asks: bool) -> bool:
    """Write house.toml if it is missing or its trust is to change, and say whether that was so."""
    path = os.path.realpath(house.disk.absolute(CONFIG))
    if os.path.lexists(house.disk.absolute(CONFIG)):
        if trust in (None, house.policy().trust):
            return False
        with open(path, "rb") as file:
            data = file.read()
    else:
        data = _TEMPLATE.encode()
        if asks and trust is None:
            err.print(_RECOMMENDATION)
            trust = "task" if confirmed("Trust agents by task? This is recommended.", usual=True) else "file"
    settings.write(path, with_trust(data, trust) if trust else data)
    return True


def _say_what_lands(policy: Policy) -> None:
    if policy.mode == "ask":
        say('\nNothing lands unasked, because house.toml sets agent.mode = "ask".')
        return
    if policy.mode == "review":
        say('\nEdits land unasked and wait in `house diff`, because house.toml sets agent.mode = "review".')
        return
    say("\n", ("These now land unasked:", "bold"))
    for line in (
        "new files, and the session's later edits to them",
        "changes to files that your prompt names, or that you said yes to in the session",
        *(_BY_TASK if policy.trust == "task" else ()),
        *([f"changes to {one_line(listed(list(policy.allow)))}"] if policy.allow else ()),
        *(["a whole new body for any file"] if policy.overwrite == "allow" else ()),
    ):
        say(f"  - {line}")
    say("Every other edit is asked about.")
    if policy.trust == "task":
        say("So is a change that removes or skips a test, empties a file or adds a secret.")
    say("What a shell command changes is shown afterwards, to keep or revert.")
    say("`house diff` shows all that landed unasked.")
    if not policy.skip_prompt:
        say("The agent still shows its own prompt, because house.toml sets gate.skipPrompt = false.")
