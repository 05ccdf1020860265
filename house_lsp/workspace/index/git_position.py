"""Where a repository stands, and how its HEAD went from one such position to another."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.dot_git import fingerprint
from house_lsp.workspace.git.repository import Repository

# Moves of HEAD that bring no new bytes of their own. Any other, such as a commit or a revert, is authored.
_NOT_AUTHORED = r"(?!.*?\(continue\):)(checkout|pull|merge|rebase|reset|cherry-pick|clone|Branch|initial pull|$)"
_MERGING = ("MERGE_MSG", "SQUASH_MSG", "MERGE_HEAD", "rebase-merge")
_MOST_STASHES = 20


class Position(NamedTuple):
    """Where a repository stands. `merged` is the tree that an unfinished merge wrote, conflict markers and all."""

    folder: str
    fingerprint: list[int]
    head: str = ""
    moves: int = 0
    stashes: Sequence[str] = ()
    merged: str = ""


class HeadMove(NamedTuple):
    """One entry of HEAD's reflog. `how` is its subject, such as `checkout: moving from main to topic`."""

    start: str
    end: str
    how: str

    @property
    def is_authored(self) -> bool:
        return not re.match(_NOT_AUTHORED, self.how)


def position_of(repository: Repository) -> Position:
    head = repository.commit("HEAD")
    return Position(
        repository.folder,
        fingerprint(repository.top),
        head,
        int(repository.text("rev-list", "--walk-reflogs", "--count", "HEAD") or 0),
        repository.text("rev-list", "--walk-reflogs", f"-{_MOST_STASHES}", "refs/stash", "--").split(),
        _unfinished_merge(repository, head),
    )


def moves_of_head(repository: Repository, before: Position, after: Position) -> list[HeadMove]:
    """How HEAD went from the one position to the other, the earliest move first."""
    moves, head = [], before.head
    if (count := after.moves - before.moves) > 0:
        for line in reversed(repository.names("log", "--walk-reflogs", "-z", f"-{count}", "--format=%H %gs", "HEAD")):
            commit, _, how = line.partition(" ")
            moves.append(HeadMove(head, commit, how))
            head = commit
    # With no record of how HEAD got here, whatever it brought may be the command's own.
    if not moves and after.head not in ("", head):
        return [HeadMove(head, after.head, "unknown")]
    return moves


def _unfinished_merge(repository: Repository, head: str) -> str:
    """The tree that a merge which is yet to be committed has written. A revert is no merge, but the reverter's edit."""
    if not any(os.path.exists(os.path.join(repository.folder, name)) for name in _MERGING):
        return ""
    if repository.commit("REVERT_HEAD"):
        return ""
    # A squash that could have been a fast-forward merges nothing, so git notes no tree for it.
    if (squashed := _squashed_commit(repository)) and repository.text("merge-base", head, squashed) == head:
        return squashed
    return repository.commit("AUTO_MERGE")


def _squashed_commit(repository: Repository) -> str:
    """The latest commit of a squash that is yet to be committed. Git's draft of the message lists it first."""
    with suppress(OSError), open(os.path.join(repository.folder, "SQUASH_MSG"), "rb") as message:
        if listed := re.search(rb"(?m)^commit ([0-9a-f]{40,64})\b", message.read(1024)):
            return listed[1].decode()
    return ""
