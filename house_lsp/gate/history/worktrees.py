"""The repository's other worktrees. Each has a house of its own, whose record outlasts the worktree."""

import os
from collections.abc import Iterator
from contextlib import suppress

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
    for root in other_roots(house):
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


def where_something_waits(house: House) -> list[str]:
    """The roots of the other worktrees that have an open question, or changes to review."""
    return [other.root for other in other_houses(house) if other.views.open_questions() or tally.waiting_files(other)]


def _has_ledger(state: str) -> bool:
    return os.path.exists(slashed.join(state, "ledger.sqlite3"))


def _note_in(state: str, name: str) -> bytes:
    with suppress(OSError), open(slashed.join(state, name), "rb") as note:
        return note.read()
    return b""
