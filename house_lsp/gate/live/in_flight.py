"""What agents are doing to the disk right now: the edits that they make themselves, and the commands that run."""

import time

from house_lsp.gate.house import House
from house_lsp.ledger.mark_kinds import COMMAND_CHANGES, EXPECTED_WRITES, RUNNING_COMMANDS, RunningCommand
from house_lsp.platform.processes import has_died
from house_lsp.rules.change import Change, Version

# After this long, another session's command is taken to have lost its agent.
_ABANDONED_SECONDS = 3600


def running_commands(house: House) -> dict[str, RunningCommand]:
    """The commands that are being observed, by their session and their call."""
    return house.marks.all(RUNNING_COMMANDS)


def is_abandoned(command: RunningCommand) -> bool:
    return time.time() - command.at > _ABANDONED_SECONDS or has_died(command.process)


def earliest_start(house: House) -> float | None:
    """When the oldest command that may still be running began."""
    return min((command.at for command in running_commands(house).values() if not is_abandoned(command)), default=None)


def unjudged_changes(house: House) -> list[Change]:
    """The changes that wait for their commands to end."""
    return [change for found in house.marks.all(COMMAND_CHANGES).values() for change in found.changes]


def is_expected(house: House, path: str, digest: str | None) -> bool:
    """Whether these bytes, or with None the file's absence, are what an agent's edit was about to leave there."""
    changes = (change for id in house.marks.all(EXPECTED_WRITES) for change in house.views.trial(id).changes)
    return any(change.path == path and _could_be(change.after, digest) for change in changes)


def _could_be(expected: Version | None, digest: str | None) -> bool:
    if expected is None or digest is None:
        return expected is None and digest is None
    return expected.digest == digest or not expected.is_hashed
