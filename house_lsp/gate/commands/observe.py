"""Commands that run in the workspace itself: the house compares before and after, and never reverts by itself.

What changes while a command runs is attributed to it, and judged once it is known how the command ended.
A command that goes on in the background stays under observation, and is judged at each later hook.

The functions here take the index's lock and then the house's, so none of them takes a `Transaction` or runs in one.
Those that return lines return what the terminal should be told. The modules that judge and clean up are
imported on demand, because most commands change nothing and a cold hook is spared them.
"""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from typing import Literal

from house_lsp.errors import HouseError
from house_lsp.gate import after_reply
from house_lsp.gate.commands.publishing import note_publishing
from house_lsp.gate.foresight import clearance
from house_lsp.gate.house import House, open_if_recorded
from house_lsp.gate.live import sightings
from house_lsp.gate.live.in_flight import foreground_commands, is_abandoned, may_commit, running_commands
from house_lsp.gate.review.catching_up.hand_changes import note_changed_paths
from house_lsp.gate.transaction import Transaction, transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import COMMAND_CHANGES, CONTENTS_WEIGHED_AT, RUNNING_COMMANDS, RunningCommand
from house_lsp.platform import processes
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.shell.read_only import only_reads
from house_lsp.rules.shell.script import read_script
from house_lsp.rules.states import Mode
from house_lsp.rules.text import clip, listed
from house_lsp.workspace.git.head import branch_tips, head_of
from house_lsp.workspace.index.changes import Index, ScanResult
from house_lsp.workspace.index.store import Folders, UnreadableIndexError, decoding
from house_lsp.workspace.watch import resident_process

# An unreported command may have run, in whole or in part. A declined one never did.
CommandEnding = Literal["reported", "unreported", "declined"]
_WEIGHING_SECONDS = 600


def begin(house: House, session: str, call: str, command: str, mode: Mode, process: int = 0) -> list[str]:
    """A command is about to run. What has changed until now is not its doing."""
    lines = close_abandoned(house, but=session)
    finished = _finished_in_background(house)
    _look(house, session, between_commands=True)
    with _locked_index(house), transaction(house) as tx:
        lines += _judge_background(tx, finished)
        running = RunningCommand(session, command, mode, house.ledger.last_seq(), time.time(), process)
        if not only_reads(command):
            running = running._replace(head=head_of(house.root), branches=branch_tips(house.root))
        tx.set_mark(RUNNING_COMMANDS, f"{session} {call}", running)
    collect_garbage_if_due(house)
    return lines


def end(
    house: House, session: str, call: str, ending: CommandEnding = "reported", *, in_background: bool = False
) -> list[str]:
    """The command's call has returned, or the session has moved on without a word of it.

    With `in_background`, the agent says that the command goes on.
    """
    name = f"{session} {call}"
    if not (command := running_commands(house).get(name)):
        return []
    if ending == "reported":
        clearance.end_dialog(house, session, command.command, has_run=True)
    going_on = _going_on(house, command, in_background) if ending == "reported" else None
    if going_on is None:
        return _close(house, [name], ending)
    lines = judge_so_far(house, session)
    with _locked_index(house) as index, transaction(house) as tx:
        tx.set_mark(RUNNING_COMMANDS, name, going_on)
        note_publishing(tx, command, _repositories(index))
    return lines


def end_all(house: House, session: str) -> list[str]:
    """The session has moved on, so none of its commands is still to report."""
    return _close(house, _commands_of(house, session), "unreported")


def close_abandoned(house: House, but: str = "") -> list[str]:
    """Close the commands that have lost their agents, so that nothing later is attributed to them."""
    running = running_commands(house).items()
    lost = [name for name, command in running if command.session != but and is_abandoned(command)]
    return _close(house, lost, "unreported")


def judge_so_far(house: House, session: str = "") -> list[str]:
    """Judge what has been changed so far by the session's running commands, and by all those in the background."""
    running = running_commands(house).values()
    if not any(command.session == session or command.in_background for command in running):
        return []
    finished = _finished_in_background(house)
    _look(house, session, between_commands=True)
    with _locked_index(house), transaction(house) as tx:
        lines = [line for name in _commands_of(house, session) for line in _judge(tx, name, "reported")]
        return lines + _judge_background(tx, finished)


def end_background(house: House, session: str) -> list[str]:
    """The agent says that nothing of the session runs any more. That settles the commands with no known process."""
    running = running_commands(house).items()
    own = ((name, command) for name, command in running if command.session == session and command.in_background)
    return _close(house, [name for name, command in own if not command.left_running], "reported")


def refresh(house: House) -> None:
    """Catch up with the whole workspace. A sweep, now or after the reply, makes up for what a watcher missed."""
    is_swept = False
    if after_reply.can_wait() and resident_process.is_running(house.state):  # its word is enough for the first edits
        is_swept = not _look(house).hinted
    if not is_swept:
        after_reply.add(partial(_sweep, house.root))
    close_abandoned(house)
    collect_garbage_if_due(house)


def collect_garbage_if_due(house: House) -> None:
    """Now and then, see that the house's stored contents are within their limit."""
    last = house.marks.get(CONTENTS_WEIGHED_AT)
    if last is not None and time.time() - last < _WEIGHING_SECONDS:
        return
    with transaction(house) as tx:
        tx.set_mark(CONTENTS_WEIGHED_AT, "", time.time())
    if last:
        after_reply.add(partial(_collect_garbage, house.root))


def _commands_of(house: House, session: str) -> list[str]:
    return [name for name, command in running_commands(house).items() if command.session == session]


def _going_on(house: House, command: RunningCommand, agent_says_so: bool) -> RunningCommand | None:
    """The command as it goes on after its call, or None if it has ended or can write nothing."""
    if not (agent_says_so or read_script(command.command).detaches) or only_reads(command.command):
        return None
    left_running = [pid for pid in processes.started_in(house.root, command.at) if pid != command.process]
    return command._replace(in_background=True, left_running=left_running) if left_running or agent_says_so else None


def _finished_in_background(house: House) -> list[str]:
    """The background commands that one more scan settles. Ask before that scan, since they may write as they end."""
    return [
        name
        for name, command in running_commands(house).items()
        if command.in_background
        and (is_abandoned(command) or (command.left_running and all(map(processes.has_died, command.left_running))))
    ]


def _sweep(root: str) -> None:
    if house := open_if_recorded(root):
        with house:
            _look(house, sweep=True)


def _collect_garbage(root: str) -> None:
    from house_lsp.gate.upkeep.gc import shrink_to_limit

    if house := open_if_recorded(root):
        with house:
            shrink_to_limit(house)


def _look(house: House, session: str = "", *, sweep: bool = False, between_commands: bool = False) -> ScanResult:
    """Catch up under the index's lock. If the index can't be read and no command depends on it, build it afresh."""

    def attempt() -> ScanResult:
        with _locked_index(house) as index:
            return _catch_up(house, index, _suspects(house, session), sweep=sweep, between_commands=between_commands)

    try:
        return attempt()
    except UnreadableIndexError:
        return attempt()


def _close(house: House, names: list[str], ending: CommandEnding) -> list[str]:
    if not names:
        return []
    for command in (command for name, command in running_commands(house).items() if name in names):
        clearance.end_dialog(house, command.session, command.command, has_run=False)
    with _locked_index(house) as index:
        # Another process may have closed them while this one waited for the index.
        if not (names := [name for name in names if name in running_commands(house)]):
            return []
        never_ran = names if ending == "declined" else []
        _catch_up(house, index, _suspects(house, ending=names, never_ran=never_ran))
    with _locked_index(house) as index, transaction(house) as tx:
        names = [name for name in names if name in running_commands(house)]
        lines = [line for name in names for line in _judge(tx, name, ending)]
        for name in names:
            if ending != "declined":
                lines += _dropped_history(tx, running_commands(house)[name], ending)
                note_publishing(tx, running_commands(house)[name], _repositories(index))
            tx.clear_mark(RUNNING_COMMANDS, name)
        return lines + _judge_background(tx)


def _dropped_history(tx: Transaction, command: RunningCommand, ending: CommandEnding) -> list[str]:
    root = tx.house.root
    if not (command.head or command.branches):
        return []
    if command.head == head_of(root) and command.branches.items() <= branch_tips(root).items():
        return []
    from house_lsp.gate.commands.dropped_history import ask_about_dropped_history

    return ask_about_dropped_history(tx, command, is_sure=ending == "reported" and not command.in_background)


def _repositories(index: Index) -> list[str]:
    """The top of each repository that the last scan met."""
    return list(index.folders.note("positions") or ())


def _suspects(
    house: House, session: str = "", ending: Collection[str] = (), never_ran: Collection[str] = ()
) -> dict[str, RunningCommand]:
    """The running commands that may be writing, the likeliest first. One that only reads counts if no other runs."""
    running = {name: command for name, command in running_commands(house).items() if name not in never_ran}
    if len(running) < 2:
        return running
    writers = {name: command for name, command in running.items() if not only_reads(command.command)} or running

    def likelihood(name: str) -> tuple[bool, bool, float]:
        command = running[name]
        return not command.in_background, name in ending or command.session == session, command.at

    return {name: running[name] for name in sorted(writers, key=likelihood, reverse=True)}


@contextmanager
def _locked_index(house: House) -> Iterator[Index]:
    """Hold the index's lock. An index that turns out to be unreadable is dropped.

    A kill can come between the ledger's commit and the index's, and then the next scan finds the same changes. So a
    scan only notes what it found, which can be done twice. What can't be done twice takes the lock again, afterwards.
    """
    try:
        index = Index(house.disk, house.state)
        with closing(index.folders.db), index.folders.db.transaction():
            yield index
    except UnreadableIndexError as error:
        Folders.drop(house.state)
        if commands := [f"`{clip(running.command, 60)}`" for running in running_commands(house).values()]:
            raise HouseError(
                f"the house's index of the workspace couldn't be read ({error}), so what {listed(commands)} has "
                "changed so far isn't recorded. Look at `git status`. The index is built afresh, and work can go on."
            ) from error
        raise


def _catch_up(
    house: House,
    index: Index,
    suspects: Mapping[str, RunningCommand],
    *,
    sweep: bool = False,
    between_commands: bool = False,
) -> ScanResult:
    """Bring the index up to date, and attribute what has changed to the `suspects`, if there are any."""
    policy = house.policy_or_none() or Policy()
    with decoding():
        since_seq, now_seq = int(index.folders.note("seq") or 0), house.ledger.last_seq()
        is_indexed = index.folders.note("seq") is not None
        scan = index.scan_for_changes(policy, sweep=sweep)
    index.folders.set_note("seq", now_seq)
    editor_saves = sightings.take_saves(house)
    if not foreground_commands(house):
        # An index's first scan knows of no change, so then any file may have had one.
        note_changed_paths(house, [change.path for change in scan.changes] if is_indexed else house.views.known_paths())
    if committer := next(filter(may_commit, suspects.values()), None):
        _note_commits(house, committer.session, scan.commits())
    if suspects and (scan.changes or scan.drops_a_stash() or scan.may_put_away()):
        from house_lsp.gate.commands.attribution import attribute_changes

        attribute_changes(house, suspects, index, scan, since_seq, editor_saves)
    if between_commands and scan.changes and not foreground_commands(house):
        from house_lsp.gate.commands.authorship import note_unexplained_changes

        note_unexplained_changes(house, scan.changes, since_seq, editor_saves)
    return scan


def _note_commits(house: House, session: str, commits: list[str]) -> None:
    if not commits:
        return
    with transaction(house) as tx:
        noted = house.ledger.latest(session, facts.COMMITTED)
        if not noted or noted.data["commits"] != commits:
            tx.append(session, facts.COMMITTED, facts.Committed(commits=commits))


def _judge_background(tx: Transaction, finished: Collection[str] = ()) -> list[str]:
    """Judge what the commands in the background have changed, and stop observing the `finished` ones."""
    running = running_commands(tx.house).items()
    lines = [line for name, command in running if command.in_background for line in _judge(tx, name, "reported")]
    for name in finished:
        tx.clear_mark(RUNNING_COMMANDS, name)
    return lines


def _judge(tx: Transaction, name: str, ending: CommandEnding) -> list[str]:
    if not (found := tx.house.marks.get(COMMAND_CHANGES, name)):
        return []
    from house_lsp.gate.commands.settle import judge_command_changes

    tx.clear_mark(COMMAND_CHANGES, name)
    if ending == "declined" and not found.overlapped:
        return []
    return judge_command_changes(tx, running_commands(tx.house)[name], found, reported=ending == "reported")
