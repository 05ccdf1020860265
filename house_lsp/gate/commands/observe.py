"""Commands that run in place: the house compares before and after, and never reverts by itself.

What changes while a command is open is put down to it, and judged once it is known how the command ended.
These take the index's lock and then the house's, so call none of them inside `House.transaction`.
Those that return lines return what the agent and the terminal should be told.
"""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Literal

from house_lsp.gate import after_reply
from house_lsp.gate.house import House
from house_lsp.gate.live import sightings
from house_lsp.gate.live.in_flight import FOUND, OBSERVATIONS, Found, Observation
from house_lsp.gate.upkeep.gc import collect_garbage_if_due
from house_lsp.ledger import facts as f
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.states import Mode
from house_lsp.workspace.watch import resident_process

if TYPE_CHECKING:
    from house_lsp.workspace.index.look import Index, Look

# An unreported command may have run, in whole or in part. A declined one never did.
Ending = Literal["reported", "unreported", "declined"]


def begin(house: House, session: str, call: str, command: str, mode: Mode, process: int = 0) -> None:
    """A command is about to run. What has changed until now is not its doing."""
    close_abandoned(house, but=session)
    with _index(house) as index:
        _look(house, index, _latest(house, session), between=True)
    with _index(house):
        observation = Observation(session, command, mode, house.ledger.last_seq(), time.time(), process)
        OBSERVATIONS.set(house.marks, f"{session} {call}", observation)
    collect_garbage_if_due(house)


def end(house: House, session: str, call: str, ending: Ending = "reported") -> list[str]:
    """The command has succeeded or failed, or the session has moved on without a word of it."""
    return _close(house, [name for name in _open(house) if name == f"{session} {call}"], ending)


def end_all(house: House, session: str) -> list[str]:
    """The session has moved on, so none of its commands is still to report."""
    return _close(house, [name for name, one in _open(house).items() if one.session == session], "unreported")


def close_abandoned(house: House, but: str = "") -> list[str]:
    """Close the commands that have lost their agents, so that nothing later is put down to them."""
    lost = [name for name, one in _open(house).items() if one.session != but and one.is_abandoned]
    return _close(house, lost, "unreported")


def flush(house: House, session: str) -> list[str]:
    """Judge what the session's running commands have changed so far, so that an edit is judged after it."""
    if all(observation.session != session for observation in _open(house).values()):
        return []
    with _index(house) as index:
        _look(house, index, _latest(house, session))
    with _index(house):
        own = [name for name, observation in _open(house).items() if observation.session == session]
        return [line for name in own for line in _settle(house, name, "reported")]


def refresh(house: House) -> None:
    """Catch up with the whole workspace. A sweep, now or as an errand, makes up for anything that a watcher missed."""
    is_swept = False
    if after_reply.can_wait() and resident_process.is_running(house.state):  # its word is enough for the first edits
        with _index(house) as index:
            is_swept = not _look(house, index, _latest(house, ""))
    if not is_swept:
        after_reply.add(partial(_sweep, house.root, house.state))
    close_abandoned(house)
    collect_garbage_if_due(house)


def _sweep(root: str, state: str) -> None:
    if os.path.isdir(state):
        with House(root) as house, _index(house) as index:
            _look(house, index, _latest(house, ""), sweep=True)


def _close(house: House, names: list[str], ending: Ending) -> list[str]:
    if not names:
        return []
    with _index(house) as index:
        # Another process may have closed them while this one waited for the index.
        if not (names := [name for name in names if name in _open(house)]):
            return []
        others = [name for name in _open(house) if name not in names]
        _look(house, index, _latest(house, "", others if ending == "declined" else [*names, *others], names))
    with _index(house), house.transaction():
        names = [name for name in names if name in _open(house)]
        lines = [line for name in names for line in _settle(house, name, ending)]
        for name in names:
            OBSERVATIONS.clear(house.marks, name)
    return lines


def _open(house: House) -> dict[str, Observation]:
    return OBSERVATIONS.all(house.marks)


def _latest(house: House, session: str, among: list[str] | None = None, ending: list[str] | None = None) -> str | None:
    """The open command that answers for changes now: one that may write, and then the caller's own."""
    running = {name: one for name, one in _open(house).items() if among is None or name in among}
    if len(running) < 2:
        return next(iter(running), None)
    from house_lsp.rules.shell.read_only import only_reads

    def claim(name: str) -> tuple[bool, bool, float]:
        one = running[name]
        return not only_reads(one.command), name in (ending or ()) or one.session == session, one.at

    return max(running, key=claim)


@contextmanager
def _index(house: House) -> Iterator["Index"]:
    """A kill can come between the ledger's commit and the index's, and then the next look finds the same changes.

    So a look only notes what it found, which can be done twice. What can't be takes the lock again, afterwards.
    """
    from house_lsp.workspace.index.look import Index  # a hook on an edit seldom needs it

    index = Index(house.disk, house.state)
    with closing(index.folders.db), index.folders.db.transaction():
        yield index


def _look(house: House, index: "Index", name: str | None, *, sweep: bool = False, between: bool = False) -> bool:
    """Put what has changed since the last look down to the open command of this name, if there is one.

    Return whether the look went by the watcher's word.
    """
    since, seq = index.folders.note("seq") or 0, house.ledger.last_seq()
    look = index.look(house.policy_or_none() or Policy(), sweep=sweep)
    index.folders.set_note("seq", seq)
    seen = sightings.take(house)
    if name is not None:
        _put_down_to(house, name, index, look, since, seen)
    elif between and look.changes:
        from house_lsp.gate.commands.authorship import note_strangers

        note_strangers(house, look.changes, since, seen)
    return look.hinted


def _put_down_to(
    house: House, name: str, index: "Index", look: "Look", since: int, seen: dict[str, list[sightings.Sighting]]
) -> None:
    running = _open(house)
    if commits := look.commits():
        noted = house.ledger.latest(running[name].session, f.COMMITTED)
        if not noted or noted.data["commits"] != commits:
            house.ledger.append(running[name].session, f.COMMITTED, f.Committed(commits=commits))
    if look.drops_a_stash() and "stash" not in running[name].command and look.shares_stashes():
        look = look.blind_to_stashes()
    if not look.changes and not look.drops_a_stash():
        return
    from house_lsp.gate.commands.authorship import commands_own

    edits = index.edits(look)
    with house.transaction():
        earlier = _found(house, name)
        # A look is made again if what came after it failed.
        last = {change.path: change for change in earlier.changes}
        if changes := [one for one in commands_own(house, edits, since, seen) if one != last.get(one.path)]:
            found = Found(
                [*earlier.changes, *changes],
                [*earlier.made_folders, *look.made_folders],
                [*earlier.removed_folders, *look.removed_folders],
                [*earlier.ignored, *look.ignored],
                earlier.shared or len(running) > 1,
            )
            FOUND.set(house.marks, name, found)


def _found(house: House, name: str) -> Found:
    return FOUND.get(house.marks, name) or Found([], [], [], [], False)


def _settle(house: House, name: str, ending: Ending) -> list[str]:
    if not (found := _found(house, name)).changes:
        return []
    from house_lsp.gate.commands import settle

    with house.transaction():
        FOUND.clear(house.marks, name)
        if ending == "declined" and not found.shared:
            return []
        return settle.settle(house, _open(house)[name], found, reported=ending == "reported")
