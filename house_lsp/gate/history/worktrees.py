"""The repository's other worktrees. Each has a house of its own, whose record outlasts the worktree."""

import os
from collections.abc import Iterator
from contextlib import nullcontext, suppress

from house_lsp import progress
from house_lsp.errors import HouseError
from house_lsp.gate.house import REPOSITORY_NOTE, ROOT_NOTE, House, repository_note
from house_lsp.gate.review import tally
from house_lsp.platform import slashed
from house_lsp.workspace.git.dot_git import enclosing_repository, worktrees
from house_lsp.workspace.paths import state_folder, state_home


def other_roots(house: House) -> list[str]:
    """This workspace in each of the other worktrees, where the house has a record of it."""
    if not (top := enclosing_repository(house.root)):
        return []
    inside = slashed.relpath(house.root, top)
    roots = (slashed.normpath(slashed.join(other, inside)) for other in worktrees(top) if other != top)
    return [root for root in roots if os.path.isdir(root) and _has_ledger(state_folder(root))]


def other_houses(house: House) -> Iterator[House]:
    """Each is closed as the next is opened. One whose record can't be read is left out."""
    roots = other_roots(house)
    with progress.stage("Reading the other worktrees") if roots else nullcontext():
        for root in roots:
            try:
                other = House(root)
            except (HouseError, OSError):
                continue
            with other:
                yield other


def other_records(house: House) -> dict[str, str]:
    """The roots of the other worktrees by their state folders, with those that have been removed."""
    found = {state_folder(root): root for root in other_roots(house)}
    if own_note := repository_note(house.root):
        for state in (slashed.join(state_home(), name) for name in os.listdir(state_home())):
            if state != house.state and _note_in(state, REPOSITORY_NOTE) == own_note and _has_ledger(state):
                found[state] = os.fsdecode(_note_in(state, ROOT_NOTE))
    return found


def root_of_record(house: House, state: str) -> str | None:
    """What `other_records` gives for one state folder."""
    own_note = repository_note(house.root)
    if own_note and _note_in(state, REPOSITORY_NOTE) == own_note and _has_ledger(state):
        return os.fsdecode(_note_in(state, ROOT_NOTE))
    return other_records(house).get(state)


def where_something_waits(house: House) -> list[str]:
    """The roots of the other worktrees that have an open question, or changes to review."""
    return [other.root for other in other_houses(house) if _has_something_waiting(other)]


def _has_something_waiting(house: House) -> bool:
    may_have_changes = house.history.oldest_waiting() or house.history.last_undo()  # which Ctrl+Z may have reversed
    return bool(house.views.open_questions() or (may_have_changes and tally.waiting_files(house)))


def _has_ledger(state: str) -> bool:
    return os.path.exists(slashed.join(state, "ledger.sqlite3"))


def _note_in(state: str, name: str) -> bytes:
    with suppress(OSError), open(slashed.join(state, name), "rb") as note:
        return note.read()
    return b""
