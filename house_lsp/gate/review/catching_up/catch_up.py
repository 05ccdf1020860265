"""Recording what has happened to the agents' work with no word to the house: renames, Ctrl+Z, commits and merges."""

from collections.abc import Callable, Collection

from house_lsp.gate.house import House
from house_lsp.gate.review.catching_up import commits, merges
from house_lsp.gate.review.catching_up.manual_redos import note_manual_redos
from house_lsp.gate.review.catching_up.renames import follow_renames
from house_lsp.ledger.history import WAITING
from house_lsp.platform import slashed
from house_lsp.workspace.git.dot_git import has_dot_git
from house_lsp.workspace.git.history import GitHistory
from house_lsp.workspace.git.jj import JjHistory, enclosing_jj
from house_lsp.workspace.git.repository import CommitReader, Repository


def catch_up(house: House, *, in_a_hook: bool = False, among: Collection[str] | None = None) -> None:
    """Bring the review up to date, before it is shown or acted on.

    While git hasn't moved and no file has gone, this starts no process. A hook can't wait for GitPython's import.
    A caller who knows that all other files are as the house recorded them gives the paths to look `among`.
    """
    if among is None or among:
        follow_renames(house, among, in_a_hurry=in_a_hook)
        note_manual_redos(house, among)
    catch_up_with_git(house, Repository if in_a_hook else GitHistory)


def is_last_undo_reversed(house: House) -> bool:
    """Catch up, and say whether that found all of the latest undo's lines back. A redo would then take another."""
    last_undo = house.history.last_undo()
    catch_up(house)
    return house.history.last_undo() != last_undo


def catch_up_with_git(house: House, open_reader: Callable[[str], CommitReader] = GitHistory) -> None:
    """Take out of the review what the person has committed, and what has been merged."""
    waiting = house.history.paths_with_destinations(WAITING)
    asked = [entry.change.path for entry in merges.asked_entries(house)]
    all_paths = sorted({*waiting, *asked})
    by_top, jj = commits.by_repository(house, all_paths), enclosing_jj(house.root)
    if jj and all_paths and not has_dot_git(jj.top):
        nested = {path for top, paths in by_top.items() if slashed.below(jj.top, top) for path in paths}
        by_top[jj.top] = [path for path in all_paths if path not in nested]
    for top, paths in by_top.items():
        with JjHistory(jj) if jj and top == jj.top else open_reader(top) as repository:
            commits.keep_committed_changes(house, repository, paths)
            merges.note_merges(house, repository, paths)
