"""What is left of a command's changes without those that jj made as it moved the working copy.

jj records the files in a commit before each operation. So a file's story divides exactly: what an operation did to it
followed jj, and whatever happened between two operations is an edit.
"""

import re
from collections.abc import Iterator, Sequence

from house_lsp.platform import slashed
from house_lsp.rules.change import Change, Version
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.git.jj import Jj, JjOperation, WorkingCopy
from house_lsp.workspace.index.backups import fetch_from_git
from house_lsp.workspace.index.tree_entries import mode_of_entry

# Operations that bring no bytes of their own and discard none, by how jj describes them. `restore`, `abandon` and
# `undo` may discard work, as `git checkout -- .` does.
_FOLLOWED = (
    r"(new empty commit|edit commit|commit|next|prev|rebase|squash|split|absorb|duplicate|revert commit|fetch)\b"
)


class JjMove(NamedTuple):
    """The working copy before and after an operation that is followed."""

    start: WorkingCopy
    end: WorkingCopy


def moves_among(jj: Jj, operations: Sequence[JjOperation]) -> list[JjMove]:
    moves = []
    for operation in operations:
        if re.match(_FOLLOWED, operation.what):
            start, end = jj.working_copy(operation.earlier), jj.working_copy(operation.id)
            if start and end:
                moves.append(JjMove(start, end))
    return moves


def changes_beyond_jj(disk: Disk, jj: Jj, moves: list[JjMove], changes: list[Change]) -> list[Change]:
    """The stretches of each change before, between and after the moves. The changes must be by SHA-256."""
    inside = {slashed.relpath(disk.absolute(change.path), jj.top): change for change in changes}
    with jj.git_store() as git:
        trees = {copy: git.tree(copy.commit, list(inside)) for move in moves for copy in move}

        def version_in(copy: WorkingCopy, path: str, like: Version | None) -> Version | None:
            if (entry := trees[copy].get(path)) is None:
                return None
            mode = mode_of_entry(entry, like)
            if copy.has_conflicts and not entry.startswith("120000"):
                return Version(disk.contents.put(jj.file_with_conflicts(copy.commit, path)), mode)
            return fetch_from_git(disk, Version.in_git(entry.split()[-1], mode), [git])

        def stretches(path: str, change: Change) -> Iterator[Change]:
            reached = change.before
            for start, end in moves:
                if trees[start].get(path) != trees[end].get(path) or start.has_conflicts or end.has_conflicts:
                    yield Change(change.path, reached, version_in(start, path, reached or change.after))
                    reached = version_in(end, path, change.after or reached)
            yield Change(change.path, reached, change.after)

        found = [stretch for path, change in inside.items() for stretch in stretches(path, change)]
    return [stretch for stretch in found if stretch.before != stretch.after]
