"""What a command turns out to have thrown away, where that couldn't be foreseen, and what the person agreed to."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import chain

from house_lsp.gate.foresight.clearance import is_about
from house_lsp.gate.house import House
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import RunningCommand
from house_lsp.ledger.records import Question
from house_lsp.platform import slashed
from house_lsp.rules.change import Change, Version, same_bytes
from house_lsp.rules.decision.hazards import Hindsight, work_in_words
from house_lsp.rules.paths.irreplaceable import is_scratch
from house_lsp.rules.shell.deeds import GatherChanges
from house_lsp.rules.shell.programs import deeds_of
from house_lsp.rules.shell.script import read_script
from house_lsp.workspace.git import uncommitted
from house_lsp.workspace.git.dot_git import enclosing_repository
from house_lsp.workspace.git.head import head_of
from house_lsp.workspace.git.repository import Repository

_MOST_FILES = 2000


def hindsight_on(house: House, command: RunningCommand, changes: Sequence[Change]) -> dict[str, Hindsight]:
    """By path, for changes that are surely the command's."""
    yes = yes_to(house, command)
    own = {change.path for change in changes if _takes_back_own_work(house, command.session, change)}
    lost = _discarded(house, command, [change for change in changes if change.path not in own])
    in_question = set(yes.paths if yes else ())
    return {
        path: Hindsight(lost.get(path, ""), path in own, bool(yes), path in in_question)
        for path in (change.path for change in changes)
    }


def yes_to(house: House, command: RunningCommand) -> Question | None:
    """The question about what a command would do, if the person said yes to it before it ran."""
    used = house.ledger.of(command.session, facts.APPROVAL_USED, after=command.seq)
    yeses = (house.views.question(fact.data["question"]) for fact in used)
    return next((asked for asked in yeses if is_about(asked, command.command) and asked.reason != "unconfined"), None)


def paths_of_dropped_commits(house: House, earlier_head: str) -> dict[str, str]:
    """The files of the commits that HEAD had and no branch has now, each with the oldest of those commits."""
    if not earlier_head or not (top := enclosing_repository(house.root)) or head_of(top) == earlier_head:
        return {}
    repository = Repository(top)
    if not (dropped := uncommitted.left_behind(repository, earlier_head)):
        return {}
    absolutes = (slashed.join(top, path) for path in uncommitted.files_changed_by(repository, dropped))
    return {path: dropped[-1] for absolute in absolutes if (path := slashed.below(house.root, absolute))}


def _takes_back_own_work(house: House, session: str, change: Change) -> bool:
    """Whether the file is as it was before some of the session's latest changes, between which nobody else wrote."""
    reached = change.before
    for entry in reversed(house.history.standing(change.path, session)):
        if not same_bytes(entry.change.after, reached) or (entry.change.moved_from and not entry.change.moved_brought):
            return False
        reached = entry.change.before
        if same_bytes(reached, change.after):
            return not same_bytes(change.before, change.after)
    return False


def _discarded(house: House, command: RunningCommand, changes: Sequence[Change]) -> dict[str, str]:
    """By path, the work of others that has gone with a file, or because the file is back as git has it."""
    moved = {change.moved_from for change in changes}
    by_top: dict[str, list[Change]] = {}
    for change in [change for change in changes if change.before and change.path not in moved][:_MOST_FILES]:
        top = enclosing_repository(os.path.dirname(house.disk.absolute(change.path)))
        if top and not is_scratch(change.path) and "/.git/" not in f"/{change.path}/":
            by_top.setdefault(top, []).append(change)
    # Lines that the command put in a new file, as when it splits one in two, aren't lost.
    new_files = b"\n".join(_bytes_of(house, change.after) or b"" for change in changes[:100] if not change.before)
    lost: dict[str, str] = {}
    for top, own in by_top.items():
        with closing(Repository(top)) as repository:
            lost |= _discarded_in(house, repository, command, own, new_files)
    return lost


def _discarded_in(
    house: House, repository: Repository, command: RunningCommand, changes: Sequence[Change], new_files: bytes
) -> dict[str, str]:
    start = command.head if command.head and repository.top == enclosing_repository(house.root) else "HEAD"
    dropped = paths_of_dropped_commits(house, command.head)
    # What the command itself has staged or committed is no earlier state to go back to.
    gathers = any(isinstance(deed, GatherChanges) for deed in deeds_of(read_script(command.command)))
    has_committed = house.ledger.of(command.session, facts.COMMITTED, after=command.seq)
    later_states = [] if gathers or has_committed else ["HEAD", ""]
    lost = {}
    for change in changes:
        inside = slashed.relpath(house.disk.absolute(change.path), repository.top)
        before, after = _bytes_of(house, change.before), _bytes_of(house, change.after)
        commit = dropped.get(change.path)
        if before is None:
            continue
        # Asking for the staged version makes git read its whole index, and a file that was as committed needs no more.
        if (base := uncommitted.file_in(repository, f"{commit}^" if commit else start, inside)) == before:
            continue
        states = chain([base], (uncommitted.file_in(repository, state, inside) for state in later_states))
        if not (commit or change.after is None or _is_among(after, states)):
            continue
        from house_lsp.gate.sharing.authors import name_of, uncommitted_work  # few commands put a file back

        works = uncommitted_work(house, change.path, base, before, elsewhere=b"\n".join([after or b"", new_files]))
        words = [work_in_words(work, name_of(house, who)) for who, work in works.items() if who != command.session]
        if words:
            where = f" in a commit that is now on no branch (`git branch rescued {command.head[:12]}` keeps it)"
            lost[change.path] = " and ".join(words) + (where if commit else "")
    return lost


def _bytes_of(house: House, version: Version | None) -> bytes | None:
    return house.contents.small(version.digest) if version else None


def _is_among(data: bytes | None, states: Iterable[bytes | None]) -> bool:
    """Whether a file's bytes are those of one of git's versions of it, whatever its line ends."""
    plain = (data or b"").replace(b"\r\n", b"\n")
    return any(state is not None and state.replace(b"\r\n", b"\n") == plain for state in states)
