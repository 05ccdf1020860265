"""What agents are doing to the disk right now: the writes that they make themselves, and the commands that run."""

import time
from typing import Any, NamedTuple

from house_lsp.gate.house import House
from house_lsp.ledger.marks import Mark
from house_lsp.platform.processes import has_died
from house_lsp.rules.change import Change, Version
from house_lsp.rules.states import Mode

# After this long, another session's observation is taken to have lost its agent.
_ABANDONED_SECONDS = 3600


class Observation(NamedTuple):
    """`process` is the agent's, or 0 where it isn't known."""

    session: str
    command: str
    mode: Mode
    seq: int
    at: float
    process: int = 0

    @property
    def is_abandoned(self) -> bool:
        return time.time() - self.at > _ABANDONED_SECONDS or has_died(self.process)


OBSERVATIONS = Mark("observation", Observation._make)
_WRITES = Mark[bool]("in-flight")  # by trial


def is_observing(house: House) -> bool:
    return bool(OBSERVATIONS.all(house.marks))


def expect(house: House, trial: str) -> None:
    """From now on, watchers and observations leave this trial's paths to its hook."""
    _WRITES.set(house.marks, trial, True)


def forget(house: House, trial: str) -> None:
    _WRITES.clear(house.marks, trial)


def expected(house: House, path: str, digest: str | None) -> bool:
    """Whether these are the bytes that an agent was about to write there."""
    for id in _WRITES.all(house.marks):
        for change in house.views.trial(id).changes:
            after = change.after
            if change.path == path and (
                after is None if digest is None else after and (after.digest == digest or not after.is_hashed)
            ):
                return True
    return False


class Found(NamedTuple):
    """What has changed so far while a command is open, in order. With `shared`, another was open too."""

    changes: list[Change]
    made_folders: list[str]
    removed_folders: list[str]
    ignored: list[str]
    shared: bool


def _read_found(fields: list[Any]) -> Found:
    changes = [Change(path, old and Version(*old), new and Version(*new)) for path, old, new, *_ in fields[0]]
    return Found(changes, *fields[1:])


FOUND = Mark("observation-found", _read_found)


def earliest_start(house: House) -> float | None:
    """When the oldest command that may still be running began."""
    return min(
        (observation.at for observation in OBSERVATIONS.all(house.marks).values() if not observation.is_abandoned),
        default=None,
    )


def unjudged(house: House) -> list[Change]:
    """The changes that wait for their commands to end."""
    return [change for found in FOUND.all(house.marks).values() for change in found.changes]
