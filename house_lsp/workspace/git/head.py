"""Where HEAD and the branches stand. Their files say so, unless they are in a reftable, which only git can read."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from house_lsp.platform import slashed
from house_lsp.workspace.git.dot_git import enclosing_repository, first_line, git_folder, shared_git_folder

if TYPE_CHECKING:
    from house_lsp.workspace.git.repository import Repository

_HEAD_OF_A_REFTABLE = "ref: refs/heads/.invalid"
_BRANCHES = "refs/heads/"
_PICKING = "CHERRY_PICK_HEAD"
_UNDER_WAY = {"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase", _PICKING: "merge"}


def branch_of(folder: str) -> str:
    """The branch that is checked out around a folder, or nothing."""
    if not (top := enclosing_repository(folder)):
        return ""
    if _has_reftable(top):
        return _git(top).text("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    head = first_line(slashed.join(git_folder(top), "HEAD"))
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""


def head_of(folder: str) -> str:
    """The commit that HEAD last moved to, or nothing."""
    if not (top := enclosing_repository(folder)):
        return ""
    if _has_reftable(top):
        return _git(top).commit("HEAD")
    with suppress(OSError, IndexError), open(slashed.join(git_folder(top), "logs/HEAD"), "rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - 4096))
        return log.read().splitlines()[-1].split()[1].decode(errors="replace")
    return ""


def branch_tips(folder: str) -> dict[str, str]:
    """The commit of each local branch of the repository around a folder."""
    if not (top := enclosing_repository(folder)):
        return {}
    shared = shared_git_folder(top)
    if _has_reftable(top):
        listed = _git(top).text("for-each-ref", "--format=%(objectname) %(refname)", _BRANCHES).splitlines()
    else:
        listed = []
        with suppress(OSError), open(slashed.join(shared, "packed-refs"), "rb") as packed:
            listed = [os.fsdecode(line).rstrip() for line in packed if b" refs/heads/" in line]
        for parent, _, names in os.walk(slashed.join(shared, _BRANCHES)):
            paths = (slashed.join(slashed.of(parent), name) for name in names if not name.endswith(".lock"))
            listed += [f"{first_line(path)} {slashed.relpath(path, shared)}" for path in paths]
    entries = (line.partition(f" {_BRANCHES}") for line in listed)
    return {branch: tip for tip, _, branch in entries if tip.isalnum()}  # one may only point at another


def unfinished_merge(root: str, paths: Iterable[str]) -> str | None:
    """Whether a merge or a rebase is under way where any of the paths is, as that word."""
    tops = {enclosing_repository(slashed.join(root, folder)) for folder in set(map(os.path.dirname, paths))}
    for top in filter(None, tops):
        for name, word in _UNDER_WAY.items():
            if os.path.exists(slashed.join(git_folder(top), name)):
                return word
        if _has_reftable(top) and _git(top).commit(_PICKING):
            return _UNDER_WAY[_PICKING]
    return None


def _git(top: str) -> "Repository":
    from house_lsp.workspace.git.repository import Repository  # few repositories have a reftable

    return Repository(top)


def _has_reftable(top: str) -> bool:
    return first_line(slashed.join(git_folder(top), "HEAD")) == _HEAD_OF_A_REFTABLE
