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


def foreground_commands(house: House) -> dict[str, RunningCommand]:
    """The running commands whose calls have yet to return."""
    return {name: command for name, command in running_commands(house).items() if not command.in_background}


def is_abandoned(command: RunningCommand) -> bool:
    """Whether a command has lost its agent. While both are known to live, it may run for any length of time."""
    is_seen_alive = command.process and command.left_running
    return has_died(command.process) or (not is_seen_alive and time.time() - command.at > _ABANDONED_SECONDS)


def may_commit(command: RunningCommand) -> bool:
    """Whether a commit made now may be this command's. A server in the background mustn't claim the person's."""
    return not command.in_background or "commit" in command.command


def earliest_start(house: House) -> float | None:
    """When the oldest command began that may still be running, and may commit."""
    running = running_commands(house).values()
    return min((command.at for command in running if may_commit(command) and not is_abandoned(command)), default=None)


def unjudged_changes(house: House) -> list[Change]:
    """The changes that wait for their commands to end."""
    return [found.change for so_far in house.marks.all(COMMAND_CHANGES).values() for found in so_far.changes]


def is_expected(house: House, path: str, digest: str | None) -> bool:
    """Whether these bytes, or with None the file's absence, are what an agent's edit was about to leave there."""
    changes = (change for id in house.marks.all(EXPECTED_WRITES) for change in house.views.trial(id).changes)
    return any(change.path == path and _could_be(change.after, digest) for change in changes)


def _could_be(expected: Version | None, digest: str | None) -> bool:
    if expected is None or digest is None:
        return expected is None and digest is None
    return expected.digest == digest or not expected.is_hashed
