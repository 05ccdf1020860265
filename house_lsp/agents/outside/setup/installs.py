"""Every file that holds the house's hooks, and taking them out again."""

import os
from collections.abc import Callable

from house_lsp.agents.outside.dialect import dialects
from house_lsp.agents.outside.setup import worktrees
from house_lsp.agents.outside.setup.settings import HookFile
from house_lsp.errors import UsageError
from house_lsp.workspace.paths import in_every_worktree


def hook_files(root: str | None, unreadable: Callable[[Exception], object]) -> list[HookFile]:
    """Those of a workspace, in each of its worktrees, or with no `root` the user's.

    The error of a file that can't be understood goes to `unreadable`, and the search goes on.
    """
    found = []
    for folder in in_every_worktree(root) if root else [None]:
        for file in (HookFile.of(dialect, folder) for dialect in dialects()):
            try:
                found += [file] if file.program() else []
            except (UsageError, OSError) as error:
                unreadable(error)
    return found


def may_have_hooks(root: str) -> bool:
    doubts: list[Exception] = []
    return os.path.isdir(root) and bool(hook_files(root, doubts.append) or doubts)


def remove_hooks(file: HookFile) -> bool:
    """Returns whether there were any. What carried them to other worktrees goes too, and nothing else."""
    removed = file.remove()
    if not file.for_user:
        worktrees.tidy(file.path.removesuffix(file.dialect.SETTINGS)[:-1], file.dialect)
    return removed
