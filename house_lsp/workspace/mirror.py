"""The workspace as a trial would leave it, made of links, for checks where there is no sandbox."""

import os
from collections.abc import Sequence

from house_lsp.ledger.contents import Contents
from house_lsp.rules.change import Change
from house_lsp.workspace.sandbox import lay_out


def mirror(root: str, folder: str, changes: Sequence[Change], contents: Contents) -> None:
    """Fill an empty folder. Only the folders that lead to a change are real, so the cost follows the change."""
    lay_out(folder, changes, contents)
    changed = {change.path for change in changes}
    for change in changes:
        if change.after is None and not os.path.lexists(parent := os.path.join(folder, os.path.dirname(change.path))):
            os.makedirs(parent)
    for inside in [os.path.relpath(parent, folder) for parent, _, _ in os.walk(folder)]:
        for name in os.listdir(os.path.join(root, inside)) if os.path.isdir(os.path.join(root, inside)) else ():
            path = os.path.normpath(os.path.join(inside, name))
            if path not in changed and not os.path.lexists(os.path.join(folder, path)):
                os.symlink(os.path.join(root, path), os.path.join(folder, path))
