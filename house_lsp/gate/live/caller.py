"""Whether this `house` command was started by an agent's shell or by a person. In doubt, it was an agent's."""

import os
import re
from collections.abc import Sequence

from house_lsp.gate.house import House
from house_lsp.gate.live.in_flight import is_abandoned, running_commands
from house_lsp.ledger.mark_kinds import RunningCommand
from house_lsp.platform import processes

# The house sets the first for the commands and checks that it runs, and the agents set the others for theirs.
_SIGNS = ("HOUSE_AGENT", "CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "COPILOT_CLI", "OPENCODE", "CURSOR_AGENT")
_MOST_ANCESTORS = 64


def is_agent(house: House, verb: str) -> bool:
    """`verb` is the command that this process runs, such as `diff`.

    A terminal doesn't prove a person, since some agents give their commands one. And a variable doesn't prove an
    agent, since an editor's extension may set it in the person's own terminal.
    """
    if not any(map(os.isatty, (0, 1, 2))):
        return bool(_running(house)) or any(os.environ.get(name) for name in _SIGNS)
    return bool(calling_sessions(house, verb))


def calling_sessions(house: House, verb: str) -> set[str]:
    """The sessions with a running command that spells `house VERB`, or that this process descends from."""
    return {
        command.session
        for command in _running(house)
        if re.search(rf"(?s)\bhouse.*\b{verb}\b", command.command)
        or _descends_from([pid for pid in (command.process, *command.left_running) if pid])
    }


def _running(house: House) -> list[RunningCommand]:
    return [command for command in running_commands(house).values() if not is_abandoned(command)]


def _descends_from(ancestors: Sequence[int]) -> bool:
    pid = os.getppid()
    for _ in range(_MOST_ANCESTORS if ancestors else 0):
        if pid in ancestors:
            return True
        if not pid or not (process := processes.described(pid)):
            break
        pid = process.parent
    return False
