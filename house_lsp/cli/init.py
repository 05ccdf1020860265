"""`house init`: a commented house.toml, and the hooks that put an outside agent behind the gate."""

import os
import sys
from typing import Annotated

import typer

from house_lsp.agents.outside import settings, worktrees
from house_lsp.agents.outside.dialect import AGENTS, dialect_of
from house_lsp.cli.context import Json, Root, confirmed, emit, err, say, workspace
from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.rules.config import with_trust
from house_lsp.rules.policy import CONFIG, TRUSTS, Policy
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
_NEXT = {
    "claude": "Start `claude` in this folder, or restart it.",
    "codex": "Start `codex` here, and trust the folder and the hooks (`/hooks`). Until then Codex skips them.",
    "gemini": "Start `gemini --approval-mode auto_edit` here, and trust the folder. Until then it skips the hooks.",
}


def init(
    agent: Annotated[
        list[str] | None, typer.Option(metavar="claude|codex|gemini", help="Add this agent's hooks. May be repeated.")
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
) -> None:
    """Write a commented house.toml, and put an outside agent behind the gate."""
    dialects = [dialect_of(name) for name in dict.fromkeys(agent or (AGENTS if remove else ()))]
    if trust is not None and (trust not in TRUSTS or remove):
        raise UsageError("--trust is file or task, and doesn't go with --remove.")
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
        # Nothing is written until every file is known to be readable.
        for dialect in dialects:
            settings.installed(main, dialect)
        written = not remove and _configure(house, trust, asks=sys.stdin.isatty() and not as_json)
        policy = None if remove else house.policy()
        program = settings.own_program()
        changed = [settings.replace(main, d, {} if remove else settings.wanted(d, program)) for d in dialects]
    worktrees.extend(main, dialects)
    done = list(zip(dialects, changed, strict=True))
    if as_json:
        hooks = [{"agent": d.NAME, "path": d.SETTINGS, "installed": not remove, "changed": did} for d, did in done]
        emit({"root": main, "configWritten": written, "hooks": hooks})
    elif policy is None:
        removed = [f"Removed the house's hooks from {dialect.SETTINGS}." for dialect, did in done if did]
        say("\n".join(removed) or "There were no hooks of the house to remove.")
    else:
        say("Wrote " if written else "Kept ", (one_line(os.path.join(house.root, CONFIG)), "bold"), ".")
        for dialect, did in done:
            verb = "Added the house's hooks to " if did else "The house's hooks are already in "
            say(verb, (dialect.SETTINGS, "bold"), ". They hold this machine's path, so don't commit them." * did or ".")
        if dialects and (found := worktrees.finding(main)):
            say(found[1])
        _say_what_lands(policy)
        others = "To put your agent behind the gate: `house init --agent claude`, codex or gemini."
        say("\n", "\n".join(_NEXT[dialect.NAME] for dialect in dialects) or others)


def _extend(main: str, as_json: bool) -> None:
    worktrees.extend(main, [one for one in map(dialect_of, AGENTS) if settings.installed(main, one)])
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
    say("Every other edit is asked about. What a shell command changes is shown afterwards, to keep or revert.")
    if policy.trust == "task":
        say("So is a change that removes or skips a test, empties a file or adds a secret.")
    say("`house diff` shows all that landed unasked.")
    if not policy.skip_prompt:
        say("The agent still shows its own prompt, because house.toml sets gate.skipPrompt = false.")
