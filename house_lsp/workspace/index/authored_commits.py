"""The commits that a command has made, and what each holds beyond the work that it took over from other commits."""

from collections.abc import Mapping, Sequence

from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.repository import Repository
from house_lsp.workspace.index.git_position import HeadMove
from house_lsp.workspace.index.tree_entries import TreeEntries


class AuthoredCommit(NamedTuple):
    """`parents` begins with where HEAD was. `merged` has each commit that it may have taken in, with their base."""

    id: str
    parents: Sequence[str]
    merged: Mapping[str, str]

    def edit_of(self, entries: TreeEntries, path: str) -> tuple[str | None, str | None] | None:
        """A file's entries before and after the command's own edit, if the commit holds one."""
        entry, sources = entries.at(self.id, path), [entries.at(parent, path) for parent in self.parents]
        if entry in sources:
            return None
        merges = [
            entries.merged(entries.at(base, path), sources[0], entries.at(other, path))
            for other, base in self.merged.items()
        ]
        return None if entry in merges else (entries.nearest([sources[0], *merges], entry), entry)


def authored_commits(repository: Repository, moves: list[HeadMove], squashed: Sequence[str]) -> list[AuthoredCommit]:
    """The oldest first. `squashed` names what the command may have squashed, of which git keeps no record."""
    if not (authored := [move for move in moves if move.is_authored]):
        return []
    own = {move.end for move in moves if move.is_authored or "rebase" in move.how.partition(":")[0]}
    others = sorted({repository.commit(f"{revision}^{{commit}}") for revision in squashed} - own - {""})
    commits = []
    for start, end, how in authored:
        parents = [start, f"{end}^2"] if how.startswith("commit (merge)") else [start]
        bases = {other: repository.text("merge-base", start, other) for other in (*parents[1:], *others)}
        commits.append(AuthoredCommit(end, parents, bases))
    return commits
