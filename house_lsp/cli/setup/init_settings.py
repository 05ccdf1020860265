"""The part of `house init` that is about settings: its question, writing a house.toml, and saying what now holds."""

import os
import sys
from collections.abc import Mapping

from house_lsp.agents.outside.setup import settings as hook_settings
from house_lsp.cli.context import confirmed, err, say, styled
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.trust import project
from house_lsp.rules.config.ask_levels import ASK_LEVELS, RECOMMENDED, AskLevel
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.text import listed, one_line

# Every key is a comment, since one that a project sets goes before the user's own.
_TEMPLATE = """\
# The gate of house-lsp. Every key is optional. `house doctor` shows what is in force.

[agent]
# mode = "auto"               # "auto" asks about unnamed files, "review" leaves them for later, "ask" always asks
# continuations = 1           # how often, for one prompt, the house has an agent go on
# goOnAfter = ["steps", "window"] # when it does so. "check" adds a failed check, and "plan" an unfinished plan
# invocationSteps = 60        # the steps in all that going on may reach

[gate]
# trust = "file"              # "file" asks about each unnamed file, and "task" once in a prompt and about risky changes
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
_RISKY = (
    "removes or skips a test, empties a file or adds a secret",
    "deletes a file that your prompt doesn't name",
    "changes a protected file such as .env, one that you told it to leave alone, or one with unsaved text",
)
_BY_TASK = (
    "their tests and lock files, files that you agreed to, and those that you lately trusted on this branch",
    "after one yes, edits to other files until your next prompt",
)


def ask_level_named(name: str) -> AskLevel:
    if name not in ASK_LEVELS:
        raise UsageError(f"{name!r} is none of {', '.join(ASK_LEVELS)}. Give one of those.")
    return ASK_LEVELS[name]


def choose_ask_level() -> AskLevel:
    """Put the question on the terminal. The answer is a name or its number, and Enter takes the recommended one."""
    err.print(styled(("What should the house ask you about?", "bold"), " All else waits for you in `house diff`."))
    names = {str(number): name for number, name in enumerate(ASK_LEVELS, 1)}
    for number, name in names.items():
        err.print(styled(f"  {number} ", (f"{name:<7}", "bold"), ASK_LEVELS[name].about))
    err.print(styled(f"Choose, or press Enter for {RECOMMENDED}, which is recommended: "), end="")
    typed = sys.stdin.readline().strip().lower() or RECOMMENDED
    return ask_level_named(names.get(typed, typed))


def trust_project(house: House, may_ask: bool = False) -> None:
    """Put all of the project's house.toml in force, after saying what it holds if that is news."""
    if project.waits_for_trust(house):
        err.print(styled(("This project's house.toml asks for this:", "bold")))
        for line in project.what_it_asks_for(house):
            err.print(styled(f"  {one_line(line)}"), soft_wrap=True)
        if may_ask and not confirmed("Trust it?"):
            raise HouseError("nothing was changed. Edit or remove house.toml, and run `house init` again.")
        err.print("It is trusted from now on.")
    project.trust(house)


def write_config(path: str, values: Mapping[tuple[str, str], str]) -> bool:
    """Set these keys in a valid house.toml, or in a new commented one. Returns whether the file changed."""
    old = None
    if os.path.exists(path):
        with open(path, "rb") as file:
            old = file.read()
    data = _TEMPLATE.encode() if old is None else old
    for (table, key), value in values.items():
        from house_lsp.rules.config.edit import with_setting  # no other command needs tomlkit

        data = with_setting(data, table, key, value)
    if data != old:
        hook_settings.write(os.path.realpath(path), data)
    return data != old


def say_what_goes_through(policy: Policy) -> None:
    if policy.mode == "ask":
        say("\nYou are asked about every change.")
        return
    if policy.mode == "review":
        say("\n", ("Edits go through without a question. You are asked before an agent:", "bold"))
        for line in _RISKY:
            say(f"  - {line}")
    else:
        say("\n", ("These now go through without a question:", "bold"))
        for line in _allowed(policy):
            say(f"  - {line}")
        say("Every other edit is asked about.")
        if policy.trust == "task":
            say("So is a change that removes or skips a test, empties a file or adds a secret.")
    say("What a shell command changes is shown afterwards, to keep or revert.")
    say("`house diff` shows all that went through.")
    if not policy.skip_prompt:
        say("The agent still shows its own prompt, because gate.skipPrompt is false.")


def _allowed(policy: Policy) -> list[str]:
    lines = [
        "new files, and the session's later edits to them",
        "changes to files that your prompt names, or that you said yes to in the session",
    ]
    if policy.trust == "task":
        lines += _BY_TASK
    if policy.allow:
        lines.append(f"changes to {one_line(listed(list(policy.allow)))}")
    if policy.overwrite == "allow":
        lines.append("a whole new text for any file")
    return lines
