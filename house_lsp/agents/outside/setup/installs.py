"""Every file that holds the house's hooks, and taking them out again."""

import os
from collections.abc import Callable

from house_lsp.agents.outside.dialect import dialects
from house_lsp.agents.outside.setup import worktrees
from house_lsp.agents.outside.setup.settings import HookFile
from house_lsp.errors import UsageError
from house_lsp.workspace.paths import in_every_worktree


def hook_files(root: str | None, unreadable: Callable[[Exception], object]) -> list[HookFile]:
    """The files with the house's hooks in a workspace and its worktrees, or with no `root` in the user's settings.

    The error of a file that can't be understood goes to `unreadable`, and the search goes on.
    """
    found = []
    for folder in in_every_worktree(root) if root else [None]:
        for file in (HookFile.of(dialect, folder) for dialect in dialects()):
            try:
                if file.program():
                    found.append(file)
            except (UsageError, OSError) as error:
                unreadable(error)
    return found


def may_have_hooks(root: str) -> bool:
    doubts: list[Exception] = []
    return os.path.isdir(root) and bool(hook_files(root, doubts.append) or doubts)


def remove_hooks(file: HookFile) -> bool:
    """Take the hooks out, with what carried them to other worktrees. Returns whether there were any."""
    removed = file.remove()
    if not file.for_user:
        worktrees.tidy(file.path.removesuffix(file.dialect.SETTINGS)[:-1], file.dialect)
    return removed
