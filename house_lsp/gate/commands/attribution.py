"""Giving each change that a scan found to one of the running commands, and saying where that is a guess."""

from collections.abc import Iterator, Mapping

from house_lsp.gate.commands.authorship import without_others_changes
from house_lsp.gate.commands.hindsight import paths_of_dropped_commits
from house_lsp.gate.house import House
from house_lsp.gate.live.in_flight import running_commands
from house_lsp.gate.live.sightings import EditorSaves
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import (
    COMMAND_CHANGES,
    RUNNING_COMMANDS,
    UNASKED_EDITS,
    CommandChanges,
    FoundChange,
    RunningCommand,
)
from house_lsp.rules.change import Change
from house_lsp.rules.shell.command_words import plainly_writes, spells
from house_lsp.rules.shell.options import OptionsAndOperands
from house_lsp.rules.shell.read_only import only_reads
from house_lsp.rules.shell.script import read_script
from house_lsp.workspace.index.changes import Index, ScanResult

_OVERLAPPED = "two sessions were running commands at the time"
_IN_BACKGROUND = "the command was running in the background, where others may have written too"


def attribute_changes(
    house: House,
    suspects: Mapping[str, RunningCommand],
    index: Index,
    scan: ScanResult,
    since_seq: int,
    saves: EditorSaves,
) -> None:
    """Add what a scan found to what the `suspects` have changed so far. The likeliest of them comes first."""
    spells_stash = any("stash" in command.command for command in suspects.values())
    if scan.drops_a_stash() and not spells_stash and scan.shares_stashes():
        scan = scan.blind_to_stashes()
    likeliest = next(iter(suspects.values()))
    scan = scan._replace(squashed=[revision for command in suspects.values() for revision in _squashed_by(command)])
    has_stashed = scan.adds_a_stash() and (spells_stash or not scan.shares_stashes())
    may_run_git = _may_run_git(likeliest)
    put_away, rest = index.set_apart(scan, stashes=has_stashed) if may_run_git else ([], scan)
    edits = _with_dropped_commits(house, likeliest, index, rest)
    if may_run_git and house.marks.all(UNASKED_EDITS):
        from house_lsp.gate.commands.put_away import unasked_arrivals  # few workspaces have any

        edits = [*unasked_arrivals(house, index, rest, edits), *edits]
    by_place: dict[tuple[str, ...], list[Change]] = {}
    for edit in put_away:
        by_place.setdefault((edit.branch, edit.head), []).append(edit.change)
    by_place[()] = edits
    with transaction(house) as tx:
        if has_stashed and not only_reads(likeliest.command):
            edited = {change.path for change in edits}
            stashed = [change.path for change in scan.changes if change.path not in edited]
            tx.append(likeliest.session, facts.STASHED, facts.Stashed(paths=stashed))
        earlier = {name: house.marks.get(COMMAND_CHANGES, name) or CommandChanges() for name in suspects}
        last_noted = {found.change.path: (name, found.change) for name in suspects for found in earlier[name].changes}
        found_by_writer: dict[str, list[FoundChange]] = {}
        for place, changes in by_place.items():
            for change in without_others_changes(house, changes, since_seq, saves):
                holder, noted = last_noted.get(change.path, (None, None))
                if change != noted:  # a scan is made again if what came after it failed
                    name, unsure = _writer_of(house, change.path, suspects, holder)
                    found_by_writer.setdefault(name, []).append(FoundChange(change, unsure, place))
        for name, newly_found in found_by_writer.items():
            so_far = CommandChanges(
                [*earlier[name].changes, *newly_found],
                [*earlier[name].made_folders, *scan.made_folders],
                [*earlier[name].removed_folders, *scan.removed_folders],
                [*earlier[name].ignored, *scan.ignored],
                earlier[name].overlapped or len(running_commands(house)) > 1,
            )
            tx.set_mark(COMMAND_CHANGES, name, so_far)
            if (command := suspects[name]).in_background:
                written = [*command.written, *(found.change.path for found in newly_found if not found.unsure)]
                tx.set_mark(RUNNING_COMMANDS, name, command._replace(written=written))


def _may_run_git(command: RunningCommand) -> bool:
    """A server in the background mustn't claim what the person does with git meanwhile."""
    return not only_reads(command.command) and (not command.in_background or "git" in command.command)


def _squashed_by(command: RunningCommand) -> Iterator[str]:
    """The revisions that a command squashes. It may go on to delete a branch, so that one's earlier tip counts too."""
    for run in read_script(command.command).commands:
        if run.program != "git" or "--squash" not in run.words:
            continue
        match OptionsAndOperands(run.words[1:], "-C -c -m -s -X").operands:
            case ["pull", *_]:
                yield "FETCH_HEAD"
            case ["merge", "-"]:
                yield "@{-1}"
            case ["merge", name] if name.isprintable() and not name.startswith("-"):
                yield from {name, command.branches.get(name, name)}


def _with_dropped_commits(house: House, command: RunningCommand, index: Index, scan: ScanResult) -> list[Change]:
    """The scan's edits. A file that lost someone's commit hasn't merely followed git, so its whole change counts."""
    edits = index.edits(scan)
    if scan.before == scan.after or not (dropped := paths_of_dropped_commits(house, command.head)):
        return edits
    return [*(change for change in edits if change.path not in dropped), *index.as_if_git_had_not_moved(scan, dropped)]


def _writer_of(house: House, path: str, suspects: Mapping[str, RunningCommand], holder: str | None) -> tuple[str, str]:
    """The command that answers for a change to a file, and why that is unsure, if it is.

    `holder` has earlier changes to the file. A guess goes to it, so that they are all recorded in order.
    """
    claimants = [name for name, command in suspects.items() if _claims(house, command, path)]
    candidates = claimants or list(suspects)
    if len({suspects[name].session for name in candidates}) > 1:
        return holder or candidates[0], _OVERLAPPED
    is_guess = not claimants and suspects[candidates[0]].in_background
    return candidates[0], _IN_BACKGROUND if is_guess else ""


def _claims(house: House, command: RunningCommand, path: str) -> bool:
    """Whether a command's words account for a change to a file.

    One in the background may run for hours while the person edits the same file. So its words account for one change
    only, and only while the agent is at work.
    """
    if not command.in_background:
        return spells(command.command, path)
    is_first_write = path not in command.written and plainly_writes(command.command, path)
    return is_first_write and house.views.session(command.session).in_leg
