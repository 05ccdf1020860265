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
    names = [one.NAME for one in dialects() if not is_on_machine(one) and not is_gated(root, one)]
    return names if len(names) < len(AGENTS) else names[1:]


def is_gated(root: str, dialect: Dialect) -> bool:
    with suppress(HouseError, OSError):
        return bool(_files(root, dialect))
    return False


def is_on_machine(dialect: Dialect) -> bool:
    return any(
        os.path.exists(os.path.expanduser(trace)) if "/" in trace else shutil.which(trace) for trace in dialect.TRACES
    )


def _finding(root: str, dialect: Dialect) -> tuple[bool, str]:
    agent = AGENTS[dialect.NAME]
    if not (files := _files(root, dialect)):
        init = f"`house init --agent {dialect.NAME}`"
        if lent := [AGENTS[name].title for name in agent.borrows if is_gated(root, dialect_of(name))]:
            return True, f"it has no hooks of its own, but may run those for {listed(lent)}. {init} makes sure of it."
        return True, f"its hooks are missing, so {agent.title} isn't behind the gate here. {init} adds them."
    well = [
        f"{agent.title} is behind the gate, by the hooks in {listed([file.shown for file in files])}.",
        dialect.CAVEAT,
    ]
    for file in files:
        init = f"Run `house init {'--global ' if file.for_user else ''}--agent {dialect.NAME}`."
        if not shutil.which(program := file.program()[0]):
            return False, f"its hooks run {program}, which is missing, so every edit is blocked. {init}"
        if file.is_current():
            continue
        if not file.is_of_first_release():
            return False, f"some hooks in {file.shown} are missing or changed, so edits may pass unseen. {init}"
        well += ["They are an earlier release's, which may miss a forked conversation or another agent's call.", init]
    problem = dialect.problem(root, [file.path for file in files])
    return not problem, problem or " ".join(filter(None, well))


def _files(root: str, dialect: Dialect) -> list[HookFile]:
    """Those that hold the hooks which the agent runs in `root`."""
    project = HookFile.of(dialect, root)
    if not project.program():
        project = HookFile.of(dialect, worktrees.hooks_root(root, main_root(root) or root, dialect))
    # In the home folder the two may be one.
    return [
        file for file in {one.path: one for one in (project, HookFile.of(dialect, None))}.values() if file.program()
    ]
