"""The workspace's files that the paths of a command come to."""

import glob
import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from house_lsp.errors import CallError
from house_lsp.gate.house import House
from house_lsp.platform import slashed
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.paths.irreplaceable import FOLDER_MARKERS, is_built
from house_lsp.rules.shell.words import Glob
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.dot_git import worktrees_inside
from house_lsp.workspace.ignore import Ignore
from house_lsp.workspace.paths import Target

# Of one folder or one glob. What a command does to the rest is judged after it has run.
MOST_FILES = 2000
_DEEPEST = 64  # finding a path in a prompt takes time with the square of its depth


class Places:
    """Resolves paths against the disk as it is before the command."""

    def __init__(self, house: House, policy: Policy) -> None:
        self._house, self._policy = house, policy

    def target(self, absolute: str, *, follow: bool = False) -> Target | None:
        """None for a path that is no business of this house: it is outside, or in a worktree that has its own."""
        if absolute.count("/") > _DEEPEST:
            return None
        try:
            target = self._house.locate(absolute, follow=follow)
        except (CallError, OSError):
            return None
        is_elsewhere = target.outside or f"{target.path}/".startswith(self._other_worktrees)
        return None if is_elsewhere else target

    def is_ignored(self, path: str) -> bool:
        return self._ignore.covers(path)

    def files_under(self, folder: str) -> list[str]:
        """The files in a folder of the workspace, but for those in the ignored folders that tools fill."""
        return list(islice(self._walk(folder), MOST_FILES))

    def is_filled_by_tools(self, folder: str) -> bool:
        """Whether a folder is ignored, and is or lies in one that a build or a package manager would make again."""
        if not folder or not self._ignore.covers(folder, folder=True) or self._policy.may_protect_inside(folder):
            return False
        parent, _, name = folder.rpartition("/")
        markers = (self._house.disk.absolute(f"{folder}/{marker}") for marker in FOLDER_MARKERS)
        return is_built(name) or any(map(os.path.lexists, markers)) or self.is_filled_by_tools(parent)

    def _walk(self, start: str) -> Iterator[str]:
        if start.rpartition("/")[2] == ".git" or self.is_filled_by_tools(start):
            return
        for absolute, folders, names in os.walk(self._house.disk.absolute(start)):
            inside = slashed.join(slashed.below(self._house.root, slashed.of(absolute).rstrip("/")) or "", "")
            folders[:] = sorted(name for name in folders if self._is_worth_entering(inside + name))
            yield from (inside + name for name in sorted(names))

    def _is_worth_entering(self, folder: str) -> bool:
        is_foreign = folder.rpartition("/")[2] in (".git", ".jj") or f"{folder}/" in self._other_worktrees
        return not is_foreign and not self.is_filled_by_tools(folder)

    @cached_property
    def _ignore(self) -> Ignore:
        return Ignore.on_disk(self._house.root)

    @cached_property
    def _other_worktrees(self) -> tuple[str, ...]:
        return tuple(f"{folder}/" for folder in worktrees_inside(self._house.root))


class FileEffect(NamedTuple):
    """What a command would do to one file. `verb` is for the person."""

    verb: str
    target: Target


def matching(word: str, folder: str | None = None) -> list[str]:
    """The paths that the shell gives a program for one word. A glob that matches nothing stays as it is."""
    if not isinstance(word, Glob):
        return [word]
    return sorted(map(slashed.of, islice(glob.iglob(word, root_dir=folder), MOST_FILES))) or [str(word)]
