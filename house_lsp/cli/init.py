"""`house init`: a commented house.toml, and the hooks that put an outside agent behind the gate."""

import os
from typing import Annotated

import typer

from house_lsp.agents.outside import settings
from house_lsp.agents.outside.dialect import AGENTS, dialect_of
from house_lsp.cli.context import Json, Root, emit, open_house, say
from house_lsp.rules.policy import CONFIG, Policy
from house_lsp.rules.text import listed, one_line

_TEMPLATE = """\
# The gate of house-lsp. Every key is optional.

# [agent]
# mode = "auto"               # "ask" asks about every change; "review" lets edits through, to look at afterwards
# continuations = 1           # how often `house run` goes on by itself after a pause
# invocationSteps = 60        # the steps in all that going on may reach

# [gate]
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
) -> None:
    """Write a commented house.toml, and put an outside agent behind the gate."""
    dialects = [dialect_of(name) for name in dict.fromkeys(agent or (AGENTS if remove else ()))]
    with open_house(root) as house:
        policy = None if remove else house.policy()
        # Nothing is written until every file is known to be readable.
        for dialect in dialects:
            settings.installed(house.root, dialect)
        if written := not remove and not os.path.lexists(house.disk.absolute(CONFIG)):
            with open(house.disk.absolute(CONFIG), "x", encoding="utf-8") as file:
                file.write(_TEMPLATE)
        program = settings.own_program()
        changed = [settings.replace(house.root, d, {} if remove else settings.wanted(d, program)) for d in dialects]
    done = list(zip(dialects, changed, strict=True))
    if as_json:
        hooks = [{"agent": d.NAME, "path": d.SETTINGS, "installed": not remove, "changed": did} for d, did in done]
        emit({"root": house.root, "configWritten": written, "hooks": hooks})
    elif policy is None:
        removed = [f"Removed the house's hooks from {dialect.SETTINGS}." for dialect, did in done if did]
        say("\n".join(removed) or "There were no hooks of the house to remove.")
    else:
        say("Wrote " if written else "Kept ", (one_line(os.path.join(house.root, CONFIG)), "bold"), ".")
        for dialect, did in done:
            verb = "Added the house's hooks to " if did else "The house's hooks are already in "
            say(verb, (dialect.SETTINGS, "bold"), ". They hold this machine's path, so don't commit them." * did or ".")
        _say_what_lands(policy)
        others = "To put your agent behind the gate: `house init --agent claude`, codex or gemini."
        say("\n", "\n".join(_NEXT[dialect.NAME] for dialect in dialects) or others)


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
        *([f"changes to {one_line(listed(list(policy.allow)))}"] if policy.allow else ()),
        *(["a whole new body for any file"] if policy.overwrite == "allow" else ()),
    ):
        say(f"  - {line}")
    say("Every other edit is asked about. What a shell command changes is shown afterwards, to keep or revert.")
    if not policy.skip_prompt:
        say("The agent still shows its own prompt, because house.toml sets gate.skipPrompt = false.")
