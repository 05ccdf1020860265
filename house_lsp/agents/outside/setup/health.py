"""For `house doctor` and `house init`: which agents are here, and whether their hooks are whole, trusted and on."""

import os
import shutil
from contextlib import suppress

from house_lsp.agents.outside.dialect import Dialect, dialect_of, dialects
from house_lsp.agents.outside.setup import worktrees
from house_lsp.agents.outside.setup.settings import HookFile
from house_lsp.errors import HouseError, describe
from house_lsp.rules.config.agents import AGENTS
from house_lsp.rules.text import listed
from house_lsp.workspace.paths import main_root


def findings(root: str) -> list[tuple[str, bool, str]]:
    """For each agent: its name, whether all is well, and a sentence with the mend."""
    found = []
    for dialect in dialects():
        try:
            found.append((dialect.NAME, *_finding(root, dialect)))
        except (HouseError, OSError) as error:
            found.append((dialect.NAME, False, describe(error)))
    return found


def gated(root: str) -> list[str]:
    """The title of each agent that has the house's hooks here."""
    return [AGENTS[dialect.NAME].title for dialect in dialects() if is_gated(root, dialect)]


def absent(root: str) -> list[str]:
    """The agents that aren't worth a line. With none on this machine, the first stands for them all."""
    names = [dialect.NAME for dialect in dialects() if not is_on_machine(dialect) and not is_gated(root, dialect)]
    return names if len(names) < len(AGENTS) else names[1:]


def is_gated(root: str, dialect: Dialect) -> bool:
    with suppress(HouseError, OSError):
        return bool(_hook_files(root, dialect))
    return False


def is_on_machine(dialect: Dialect) -> bool:
    return any(
        os.path.exists(os.path.expanduser(trace)) if "/" in trace else shutil.which(trace) for trace in dialect.TRACES
    )


def _finding(root: str, dialect: Dialect) -> tuple[bool, str]:
    agent = AGENTS[dialect.NAME]
    if not (files := _hook_files(root, dialect)):
        init = f"`house init --agent {dialect.NAME}`"
        if borrowed := _borrowed_hooks(root, dialect):
            return True, f"it has no hooks of its own, {borrowed}"
        return True, f"its hooks are missing, so {agent.title} isn't behind the gate here. {init} adds them."
    for file in files:
        init = f"Run `house init {'--global ' if file.for_user else ''}--agent {dialect.NAME}`."
        if not shutil.which(program := file.program()[0]):
            return False, f"its hooks run {program}, which is missing, so every edit is blocked. {init}"
        if not file.is_current():
            return (
                False,
                f"some hooks in {file.shown} are outdated, missing or changed, so edits may pass unseen. {init}",
            )
    if problem := dialect.problem(root, [file.path for file in files]):
        return False, problem
    where = listed([file.shown for file in files])
    return True, f"{agent.title} is behind the gate, by the hooks in {where}. {dialect.CAVEAT}".rstrip()


def _borrowed_hooks(root: str, dialect: Dialect) -> str:
    """What to say of the other agents' hooks that an agent would run. Empty if there are none."""
    owners = [owner for owner in map(dialect_of, AGENTS[dialect.NAME].borrows) if is_gated(root, owner)]
    if not owners:
        return ""
    whose = listed([AGENTS[owner.NAME].title for owner in owners])
    with suppress(HouseError):  # the person may never use this agent, so its unreadable settings are no problem
        if problem := dialect.problem(root, [file.path for owner in owners for file in _hook_files(root, owner)]):
            return f"and won't run those for {whose}: {problem}"
    return f"but may run those for {whose}. `house init --agent {dialect.NAME}` makes sure of it."


def _hook_files(root: str, dialect: Dialect) -> list[HookFile]:
    """The files that hold the hooks which the agent runs in `root`."""
    project = HookFile.of(dialect, root)
    if not project.program():
        project = HookFile.of(dialect, worktrees.hooks_root(root, main_root(root) or root, dialect))
    # In the home folder the two may be one.
    by_path = {file.path: file for file in (project, HookFile.of(dialect, None))}
    return [file for file in by_path.values() if file.program()]
