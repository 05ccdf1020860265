"""A copy of the workspace as a trial would leave it, for checks where there is no sandbox.

The copy is kept for the next check, which then costs a sweep and the files that differ.
"""

import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from house_lsp import limits
from house_lsp.ledger.presence import Presences
from house_lsp.platform import files, slashed
from house_lsp.rules.change import Change
from house_lsp.workspace.disk import Disk, holds_at_most
from house_lsp.workspace.git.dot_git import git_folder, shared_git_folder, worktrees_inside
from house_lsp.workspace.ignore import Ignore
from house_lsp.workspace.paths import state_home
from house_lsp.workspace.sandbox.overlay import lay_out, remove_tree, scratch

_KEPT = "mirror"
_OF_GIT = ("HEAD", "index", "config", "packed-refs", "shallow", "refs", "reftable", "info")


@contextmanager
def mirror(disk: Disk, state: str, changes: Sequence[Change]) -> Iterator[str]:
    """A folder that holds the workspace with these changes made, until the block ends."""
    with ExitStack() as stack:
        if presence := Presences(state).claim(_KEPT):
            stack.callback(presence.release)
            os.makedirs(folder := os.path.join(state, "scratch", _KEPT), exist_ok=True)
            os.utime(folder)
        else:  # another check is using it
            folder = stack.enter_context(scratch(state))
        _Copier(disk, folder, changes).copy("")
        _lend_repository(disk.root, os.path.join(folder, ".git"))
        lay_out(folder, changes, disk.contents)
        yield folder


class _Copier:
    """Brings the copy up to date with the workspace, but for the paths that the changes write or delete."""

    def __init__(self, disk: Disk, folder: str, changes: Sequence[Change]) -> None:
        self._disk, self._copy, self._ignore = disk, Disk(folder, disk.contents), Ignore.on_disk(disk.root)
        self._changed = {change.path for change in changes}
        self._other_houses = {slashed.below(disk.root, state_home()), *worktrees_inside(disk.root)}

    def copy(self, folder: str) -> None:
        paths = (slashed.join(folder, name) for name in os.listdir(self._disk.absolute(folder)) if name != ".git")
        wanted = {path for path in paths if path not in self._changed and path not in self._other_houses}
        for name in os.listdir(self._copy.absolute(folder)):
            if slashed.join(folder, name) not in wanted:
                self._remove(slashed.join(folder, name))
        for path in wanted:
            with suppress(FileNotFoundError, PermissionError):
                self._copy_entry(path)

    def _copy_entry(self, path: str) -> None:
        source, target = self._disk.absolute(path), self._copy.absolute(path)
        status, copied = files.lstat(source), self._copy.status(path)
        if stat.S_ISDIR(status.st_mode) and not self._is_too_large(path):
            if not self._copy.is_folder(path):
                self._remove(path)
                os.mkdir(target)
            self.copy(path)
        elif not (copied and stat.S_ISREG(copied.st_mode) and _is_copy(status, copied)):
            self._remove(path)
            if stat.S_ISDIR(status.st_mode):
                files.link_folder(source, target)
            elif stat.S_ISLNK(status.st_mode):
                inside = slashed.below(self._disk.root, real := os.path.realpath(source))
                os.symlink(real if inside is None else self._copy.absolute(inside), target)
            elif stat.S_ISREG(status.st_mode) and status.st_size <= limits.KEPT_BYTES:
                shutil.copy2(source, target)

    def _is_too_large(self, folder: str) -> bool:
        """Whether this is an ignored folder such as `node_modules`, which a check needs and can only have as a link."""
        if not self._ignore.covers(folder, folder=True):
            return False
        on_the_way = any(path.startswith(f"{folder}/") for path in self._changed)
        return not on_the_way and not holds_at_most(self._disk.absolute(folder), limits.SMALL_FOLDER)

    def _remove(self, path: str) -> None:
        if self._copy.is_folder(path):
            remove_tree(self._copy.absolute(path))
        elif self._copy.status(path):
            files.unlink(self._copy.absolute(path))


def _is_copy(source: os.stat_result, copy: os.stat_result) -> bool:
    alike = (source.st_mode, source.st_size, source.st_mtime_ns) == (copy.st_mode, copy.st_size, copy.st_mtime_ns)
    return alike and source.st_ctime_ns < copy.st_ctime_ns


def _lend_repository(root: str, target: str) -> None:
    """Give the copy a repository of its own, which reads the real one's objects."""
    own, shared = git_folder(root), shared_git_folder(root)
    if not os.path.isdir(own):
        return
    os.makedirs(os.path.join(target, "objects/info"))
    with open(os.path.join(target, "objects/info/alternates"), "wb") as alternates:
        alternates.write(os.fsencode(os.path.realpath(os.path.join(shared, "objects"))))
    for name in _OF_GIT:
        source = os.path.join(own if name in ("HEAD", "index") else shared, name)
        with suppress(OSError):
            (shutil.copytree if os.path.isdir(source) else shutil.copy2)(source, os.path.join(target, name))
    with open(os.path.join(target, "config"), "a", newline="") as config:  # a submodule's names its real work tree
        config.write("\n[core]\n\tworktree = ..\n")
