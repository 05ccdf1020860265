"""Reading a Jujutsu repository through the `jj` program. Nothing here writes to it, or takes a snapshot."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from house_lsp.platform import slashed
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.dot_git import first_line, has_dot_jj
from house_lsp.workspace.git.repository import Commit, Repository

FOLDER = ".jj"
_MOST_OPERATIONS = 200
_MOST_COMMITS = 10  # each costs a process
_OPERATION_TEMPLATE = 'id ++ " " ++ self.time().end().format("%s") ++ " " ++ description.first_line() ++ "\\n"'


class JjOperation(NamedTuple):
    """One entry of jj's operation log. `what` is its description, such as `new empty commit`."""

    id: str
    earlier: str  # the id of the one before it
    at: int
    what: str


class WorkingCopy(NamedTuple):
    """The commit that holds the files on disk, and its first parent."""

    commit: str
    parent: str
    has_conflicts: bool


def enclosing_jj(folder: str) -> "Jj | None":
    """The nearest jj workspace at or above a folder."""
    while not has_dot_jj(folder):
        folder, last = os.path.dirname(folder), folder
        if folder == last:
            return None
    return Jj(folder)


class Jj:
    """One jj workspace. Where jj is missing, or refuses the repository, every answer is empty."""

    def __init__(self, top: str) -> None:
        self.top = top
        own = slashed.join(top, FOLDER)
        # A second workspace has a file in the folder's place, which points at the first one's.
        self._repository = slashed.join(own, first_line(slashed.join(own, "repo")) or "repo")

    def latest_operation(self) -> str:
        """The id of the newest operation. This starts no process."""
        with suppress(OSError):
            return max(os.listdir(slashed.join(self._repository, "op_heads/heads")), default="")
        return ""

    def operations_since(self, id: str = "") -> list[JjOperation]:
        """The operations after the one with this id, or else the latest few. The oldest comes first."""
        log = self._ask(
            self.latest_operation(), "op", "log", "--no-graph", f"--limit={_MOST_OPERATIONS}", "-T", _OPERATION_TEMPLATE
        )
        entries = [line.split(" ", 2) for line in log.decode(errors="replace").splitlines()]
        operations = []
        for (own, at, what), (earlier, *_) in pairwise(entries):
            if own == id:
                break
            operations.append(JjOperation(own, earlier, int(at), what))
        return operations[::-1]

    def working_copy(self, operation: str) -> WorkingCopy | None:
        """As it was after an operation."""
        template = 'commit_id ++ " " ++ conflict ++ " " ++ parents.map(|parent| parent.commit_id())'
        match self._ask(operation, "log", "--no-graph", "-r", "@", "-T", template).decode().split():
            case [commit, conflict, parent, *_]:
                return WorkingCopy(commit, parent, conflict == "true")
        return None

    def commits_among(self, operations: Sequence[JjOperation]) -> list[Commit]:
        """What the latest runs of `jj commit` among these operations made."""
        commits = []
        for operation in [operation for operation in operations if operation.what.startswith("commit ")][
            -_MOST_COMMITS:
        ]:
            if after := self.working_copy(operation.id):
                commits.append(Commit(after.parent, operation.at))
        return commits

    def file_with_conflicts(self, commit: str, path: str) -> bytes:
        """A file of a commit as jj writes it to disk, with its conflict markers."""
        quoted = path.replace("\\", "\\\\").replace('"', '\\"')
        return self._ask(self.latest_operation(), "file", "show", "-r", commit, f'root-file:"{quoted}"')

    def git_store(self) -> Repository:
        """The git repository in which jj keeps its commits."""
        return Repository(self.top, self.git_folder)

    @property
    def git_folder(self) -> str:
        store = slashed.join(self._repository, "store")
        return slashed.realpath(slashed.join(store, first_line(slashed.join(store, "git_target"))))

    def _ask(self, operation: str, *arguments: str) -> bytes:
        from subprocess import DEVNULL, PIPE, run  # most hook calls start no process

        from house_lsp.platform.children import program

        options = (f"--at-operation={operation}", "--ignore-working-copy", "--no-pager", "--color=never")
        with suppress(OSError):
            argv = [program("jj"), *options, *arguments]
            return run(argv, cwd=self.top, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL, check=False).stdout
        return b""


class JjHistory(Repository):
    """A jj workspace's commits. Those that jj makes are in no reflog."""

    def __init__(self, jj: Jj) -> None:
        super().__init__(jj.top, jj.git_folder)
        self._jj = jj

    def commits_among(self, moves: int) -> list[Commit]:
        commits = [*super().commits_among(moves), *self._jj.commits_among(self._jj.operations_since())]
        return sorted(commits, key=lambda commit: commit.at)
