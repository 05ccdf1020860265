"""Commands that run in place: the house compares before and after, and never reverts by itself.

These take the index's lock and then the house's, so call none of them inside `House.transaction`.
Those that return lines return what the agent and the terminal should be told.
"""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from house_lsp.gate.editors import take_saves
from house_lsp.gate.house import House
from house_lsp.gate.judge import policy_or_none
from house_lsp.ledger import facts as f
from house_lsp.rules.policy import Policy

if TYPE_CHECKING:
    from house_lsp.workspace.index import Index

_KIND = "observation"
# After this long, another session's observation is taken to have lost its agent.
_ABANDONED_SECONDS = 3600


class Observation(NamedTuple):
    session: str
    command: str
    mode: str
    seq: int
    at: float


def begin(house: House, session: str, call: str, command: str, mode: str) -> None:
    """A command is about to run. What has changed until now is not its doing."""
    with _index(house) as index:
        _look(house, index, _latest(house, session))
        house.marks.set(
            _KIND, f"{session} {call}", Observation(session, command, mode, house.ledger.last_seq(), time.time())
        )


def end(house: House, session: str, call: str) -> list[str]:
    """The command has succeeded or failed."""
    return _close(house, [name for name in _open(house) if name == f"{session} {call}"])


def end_all(house: House, session: str) -> list[str]:
    """The session has moved on, so none of its commands is still to report."""
    return _close(house, [name for name, observation in _open(house).items() if observation.session == session])


def flush(house: House, session: str) -> list[str]:
    """Judge what the session's running commands have changed so far, so that an edit is judged after it."""
    if all(observation.session != session for observation in _open(house).values()):
        return []
    with _index(house) as index:
        return _look(house, index, _latest(house, session))


def refresh(house: House) -> None:
    """Sweep the whole workspace, which also makes up for anything that a watcher missed."""
    with _index(house) as index:
        _look(house, index, _latest(house, ""), sweep=True)


def earliest_start(house: House) -> float | None:
    """When the oldest command that may still be running began."""
    starts = (observation.at for observation in _open(house).values())
    return min((at for at in starts if time.time() - at < _ABANDONED_SECONDS), default=None)


def _close(house: House, names: list[str]) -> list[str]:
    if not names:
        return []
    with _index(house) as index:
        observation = _open(house).get(names[-1])
        lines = _look(house, index, observation) if observation else []
        for name in names:
            house.marks.clear(_KIND, name)
    return lines


def _open(house: House) -> dict[str, Observation]:
    return {name: Observation(*fields) for name, fields in house.marks.all(_KIND).items()}


def _latest(house: House, session: str) -> Observation | None:
    """The running command that answers for changes now: the session's own if it has one."""
    running = []
    for name, observation in _open(house).items():
        if observation.session != session and time.time() - observation.at > _ABANDONED_SECONDS:
            house.marks.clear(_KIND, name)
        else:
            running.append(observation)
    return max(running, key=lambda observation: (observation.session == session, observation.at), default=None)


@contextmanager
def _index(house: House) -> Iterator["Index"]:
    from house_lsp.workspace.index import Index  # a hook on an edit seldom needs it

    index = Index(house.disk, house.state)
    # If judging fails the index stays as it was, and the next look finds the same changes.
    with closing(index.folders.db), index.folders.db.transaction():
        yield index


def _look(house: House, index: "Index", observation: Observation | None, *, sweep: bool = False) -> list[str]:
    since, seq = index.folders.note("seq") or 0, house.ledger.last_seq()
    look = index.look(policy_or_none(house) or Policy(), sweep=sweep)
    index.folders.set_note("seq", seq)
    saves = take_saves(house)
    if observation and (commits := look.commits()):
        house.ledger.append(observation.session, f.COMMITTED, f.Committed(commits=commits))
    if observation is None or not (look.changes or look.drops_a_stash()):
        return []
    from house_lsp.gate import observed

    edits = index.edits(look)
    with house.transaction():
        changes = observed.commands_own(house, edits, since, saves)
        return observed.settle(house, observation, changes, look.made_folders, look.removed_folders)
