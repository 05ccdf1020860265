"""Where a workspace and its state are, and what a path given by an agent really points at."""

import hashlib
import os
from collections.abc import Callable, Iterable
from functools import cache

from house_lsp.errors import CallError, UsageError
from house_lsp.platform import files, names, slashed
from house_lsp.rules.config.policy import CONFIG
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.dot_git import (
    Worktrees,
    enclosing_repository,
    has_dot_git,
    has_dot_jj,
    main_worktree,
    worktrees,
)


class Target(NamedTuple):
    """What a path that an agent gave points at.

    `path` has its links resolved, and is absolute only if it is outside. `spelled` is how it was reached.
    """

    path: str
    spelled: str
    outside: bool = False


_LONGEST_PATH = 4096  # a word of a command may be far longer than any folder's path


def find_root(start: str) -> str:
    """The nearest folder upward with house.toml, .git or .jj, else the start. A main checkout's house.toml counts."""
    folder = start = names.real(start)
    while not (has_dot_git(folder) or has_dot_jj(folder) or config_folder(folder)):
        folder, last = os.path.dirname(folder), folder
        if folder == last:
            return start
    return folder


def config_folder(root: str) -> str | None:
    """The folder whose house.toml holds for a workspace: its own, or the main checkout's."""
    for folder in (root, main_root(root)):
        if folder and os.path.lexists(os.path.join(folder, CONFIG)):
            return folder
    return None


def main_root(root: str) -> str | None:
    """The same workspace in the main checkout, if this one is in a linked worktree."""
    top = enclosing_repository(root)
    main = _same_in(checkout, top, root) if top and (checkout := main_worktree(top)) else None
    return main if main and os.path.isdir(main) else None


def in_every_worktree(root: str) -> list[str]:
    """The same workspace in each worktree of its repository, this one included."""
    top = enclosing_repository(root)
    if not top:
        return [root]
    return list(filter(os.path.isdir, (_same_in(worktree, top, root) for worktree in worktrees(top))))


def worktree_finder(root: str) -> Callable[[str], str | None] | None:
    """What gives a path's `holder` among those `in_every_worktree`, and looks only at that path's folders.

    None if the repository has no linked worktree.
    """
    top = enclosing_repository(root)
    if not top or not (known := Worktrees(top)).has_linked:
        return None

    @cache
    def root_in(folder: str) -> str | None:
        return same if folder in known and os.path.isdir(same := _same_in(folder, top, root)) else None

    def find(absolute: str) -> str | None:
        folders = [slashed.of(absolute[:_LONGEST_PATH])]
        while (parent := os.path.dirname(folders[-1])) != folders[-1]:
            folders.append(parent)
        return holder(filter(None, map(root_in, folders)), absolute)

    return find


def holder(roots: Iterable[str], absolute: str) -> str | None:
    """The innermost of the workspaces that a path lies in."""
    return max((root for root in roots if slashed.below(root, absolute) is not None), key=len, default=None)


def _same_in(other_top: str, top: str, root: str) -> str:
    return slashed.normpath(os.path.join(other_top, os.path.relpath(root, top)))


def real_root(root: str) -> str:
    if not os.path.isdir(root):
        raise UsageError(f"{root} isn't a folder. Give the workspace's folder.")
    return names.real(root)


def user_config_path() -> str:
    """Where the user's own settings are, on every system. A relative XDG_CONFIG_HOME would let a project say where."""
    folder = os.environ.get("XDG_CONFIG_HOME", "")
    if not os.path.isabs(folder):
        folder = os.path.expanduser("~/.config")
    return slashed.join(slashed.of(folder), f"house-lsp/{CONFIG}")


def state_home() -> str:
    """The folder that holds the state of every workspace, by the one name with which other paths can be compared."""
    return names.real(way_to_state_home())


def way_to_state_home() -> str:
    """A path that leads to `state_home`, perhaps through links. That is enough to open a file, and asks no disk."""
    if chosen := os.environ.get("HOUSE_STATE_DIR"):
        return os.path.expanduser(chosen)
    return os.path.join(files.user_state(), "house-lsp")


def state_folder(root: str) -> str:
    return slashed.join(state_home(), hashlib.sha256(os.fsencode(slashed.of(root))).hexdigest()[:16])


def draft_name(landing: str, number: int) -> str:
    """What a file's new content is called while it waits beside its place."""
    return f".house-{landing}-{number}.tmp"


def is_draft(name: str) -> bool:
    return name.startswith(".house-") and name.endswith(".tmp")


def locate(root: str, given: str, *, follow: bool = True) -> Target:
    """Resolve a path against the root, in the disk's own letters. Without `follow`, a last link is the target."""
    if why := names.why_unfit(given):
        raise CallError(f"{given!r} can't be a file's name: {why}. Give a plain path.")
    try:
        joined = slashed.join(root, given)
        folder, name = os.path.split(joined)
        if follow or name in ("", ".", ".."):
            real = names.real(joined)
        else:
            real = slashed.join(folder := names.real(folder), names.as_listed(folder, name))
    except ValueError:
        raise CallError(f"{given!r} can't be a file's name. Give a plain path.") from None
    path = slashed.below(root, real)
    if path is None or slashed.below(state_home(), real) is not None:
        return Target(real, given, outside=True)
    spelled = _spelled(root, slashed.normpath(joined)) or path
    return Target(path, spelled if spelled == path else names.as_listed(root, spelled))


def _spelled(root: str, absolute: str) -> str | None:
    """The part below the root, where the root itself may have been reached through a link."""
    if (below := slashed.below(root, absolute)) is not None:
        return below
    parts = absolute.split("/")
    for count in range(2, len(parts)):
        if names.real("/".join(parts[:count])) == root:
            return "/".join(parts[count:])
    return None
