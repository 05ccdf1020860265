"""What can be known of a git repository from its files alone, without the cost of starting git."""

import os
from contextlib import suppress

from house_lsp.platform import slashed

_MOVING = ("HEAD", "logs/HEAD", "MERGE_HEAD", "AUTO_MERGE", "MERGE_MSG", "SQUASH_MSG", "reftable/tables.list")
_SHARED_MOVING = ("packed-refs", "refs/stash", "logs/refs/stash", "reftable/tables.list")


def enclosing_repository(folder: str) -> str | None:
    """The top of the nearest work tree at or above a folder."""
    while not os.path.exists(slashed.join(git_folder(folder), "HEAD")):
        folder, last = os.path.dirname(folder), folder
        if folder == last:
            return None
    return folder


def has_dot_git(folder: str) -> bool:
    """Whether a folder has a `.git` that isn't empty.

    Codex's sandbox makes empty ones, in /tmp and where it runs, and may leave them behind.
    """
    dot_git = slashed.join(folder, ".git")
    if not os.path.lexists(dot_git):
        return False
    try:
        return bool(os.listdir(dot_git) if os.path.isdir(dot_git) else os.lstat(dot_git).st_size)
    except OSError:
        return True


def has_dot_jj(folder: str) -> bool:
    """Whether a folder is the top of a Jujutsu workspace, which need have no `.git`."""
    return os.path.exists(slashed.join(folder, ".jj/repo"))


def git_folder(top: str) -> str:
    """A work tree's own git folder. A submodule or a linked worktree has a `.git` file, which points at it."""
    dot_git = slashed.join(top, ".git")
    return slashed.join(top, first_line(dot_git).removeprefix("gitdir: ")) if os.path.isfile(dot_git) else dot_git


def shared_git_folder(top: str) -> str:
    """The folder with the objects and the refs, which linked worktrees share."""
    return slashed.join(git_folder(top), first_line(slashed.join(git_folder(top), "commondir")))


def main_worktree(top: str) -> str | None:
    """The main checkout, if this is a linked worktree of a repository that has one."""
    if not first_line(slashed.join(git_folder(top), "commondir")):
        return None
    main, name = os.path.split(slashed.realpath(shared_git_folder(top)))
    return main if name == ".git" else None


def worktrees(top: str) -> list[str]:
    """The top of each of a repository's worktrees that is on disk, the main checkout first."""
    shared = slashed.realpath(shared_git_folder(top))
    records = slashed.join(shared, "worktrees")
    found = [os.path.dirname(shared)] if os.path.basename(shared) == ".git" else []
    for name in sorted(os.listdir(records)) if os.path.isdir(records) else ():
        if os.path.isfile(dot_git := slashed.join(records, name, first_line(slashed.join(records, name, "gitdir")))):
            found.append(slashed.realpath(os.path.dirname(dot_git)))
    return list(dict.fromkeys([*found, top]))


class Worktrees:
    """Says whether a folder is one of `worktrees`, without reading them all. Agents may have left hundreds."""

    def __init__(self, top: str) -> None:
        shared = slashed.realpath(shared_git_folder(top))
        self._records = slashed.join(shared, "worktrees")
        self._unlinked = {top, os.path.dirname(shared)} if os.path.basename(shared) == ".git" else {top}
        self.has_linked = os.path.isdir(self._records)

    def __contains__(self, folder: str) -> bool:
        if folder in self._unlinked:
            return True
        if not (self.has_linked and os.path.isfile(slashed.join(folder, ".git"))):
            return False
        record = slashed.join(self._records, os.path.basename(git_folder(folder).rstrip("/")))
        dot_git = slashed.join(record, first_line(slashed.join(record, "gitdir")))
        return os.path.isfile(dot_git) and slashed.realpath(os.path.dirname(dot_git)) == folder


def worktrees_inside(root: str) -> set[str]:
    """The repository's other worktrees that lie in a workspace, relative to it. Each has a house of its own."""
    top = enclosing_repository(root)
    return {slashed.relpath(other, root) for other in (worktrees(top) if top else ()) if other.startswith(f"{root}/")}


def fingerprint(top: str) -> list[int]:
    """Numbers that change whenever HEAD, a merge, the stash or jj's working copy may have moved."""
    own, shared = git_folder(top), shared_git_folder(top)
    branch = first_line(slashed.join(own, "HEAD")).removeprefix("ref: ")
    paths = [slashed.join(own, name) for name in _MOVING]
    paths += [slashed.join(shared, name) for name in (branch, *_SHARED_MOVING)]
    paths.append(slashed.join(top, ".jj/working_copy/checkout"))
    numbers = []
    for path in paths:
        try:
            status = os.stat(path)
            numbers += [status.st_ino, status.st_size, status.st_ctime_ns]
        except (OSError, ValueError):
            numbers.append(0)
    return numbers


def first_line(path: str) -> str:
    """Nothing, if the path is no file that can be read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8", errors="surrogateescape") as file:
            return file.readline(4096).rstrip("\r\n")
    return ""
