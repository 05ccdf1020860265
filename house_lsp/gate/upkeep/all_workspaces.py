"""Every workspace that this user's state folder has a record of, and dropping such a record."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from house_lsp.errors import HouseError
from house_lsp.gate.house import ROOT_NOTE, House
from house_lsp.gate.review import tally
from house_lsp.ledger.presence import Presences
from house_lsp.platform import slashed
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.identity import SET_ASIDE, STATE_NAME, is_record_of
from house_lsp.workspace.paths import state_folder, state_home
from house_lsp.workspace.sandbox.overlay import remove_tree
from house_lsp.workspace.watch import resident_process

_DROPPED = ".dropped"


class StoredWorkspace(NamedTuple):
    """A workspace that has a record in the folder `state`. `root` is None if the record doesn't say whose it is."""

    root: str | None
    state: str

    @property
    def is_gone(self) -> bool:
        """Whether its folder has left `root`. One that merely can't be looked into is still there."""
        try:
            os.stat(self.root or self.state)
            return self.state.endswith(SET_ASIDE) or bool(self.root and not is_record_of(self.state, self.root))
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)

    def size(self) -> int:
        total = 0
        for folder, _, names in os.walk(self.state):
            for name in names:
                with suppress(OSError):
                    total += os.lstat(os.path.join(folder, name)).st_size
        return total

    def unreviewed(self) -> int:
        """How many changed files wait for a look, as far as that can be read."""
        with suppress(HouseError, OSError):
            if self.root and not self.is_gone:
                with House(self.root) as house:
                    return tally.waiting_files(house)
        return 0


def workspaces() -> list[StoredWorkspace]:
    states = [slashed.join(state_home(), name) for name in _names() if not name.endswith(_DROPPED)]
    found = [StoredWorkspace(_noted_root(state), state) for state in states]
    return sorted(found, key=lambda workspace: (workspace.root is None, workspace.root, workspace.state))


def stop_residents(records: Iterable[StoredWorkspace]) -> None:
    for workspace in records:
        resident_process.stop(workspace.state)


def drop(workspace: StoredWorkspace) -> None:
    """The record goes whole or not at all: a ledger without its contents would offer undos that it can't do."""
    resident_process.stop(workspace.state)
    if Presences(workspace.state).any_alive():
        where = workspace.root or workspace.state
        raise HouseError(f"an editor or an agent is still at work in {where}, so its record stays. Close it first.")
    remove_tree(workspace.state + _DROPPED)
    os.rename(workspace.state, workspace.state + _DROPPED)
    for name in _names():
        if name.endswith(_DROPPED):
            remove_tree(os.path.join(state_home(), name))


def _names() -> list[str]:
    """HOUSE_STATE_DIR may be a folder that holds other things too."""
    names = os.listdir(state_home()) if os.path.isdir(state_home()) else []
    ours = (name for name in names if re.fullmatch(rf"{STATE_NAME}(?:{re.escape(_DROPPED)})?", name))
    return [name for name in ours if name.endswith(_DROPPED) or _has_ledger(name)]


def _has_ledger(name: str) -> bool:
    return os.path.exists(os.path.join(state_home(), name, "ledger.sqlite3"))


def _noted_root(state: str) -> str | None:
    """The folder is named by the root's digest, which proves the note whole."""
    with suppress(OSError), open(os.path.join(state, ROOT_NOTE), "rb") as file:
        root = os.fsdecode(file.read())
        return root if state_folder(root) == state or state.endswith(SET_ASIDE) else None
    return None
