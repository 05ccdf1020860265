"""What a command says of the repository's other worktrees when it finds nothing in this one."""

import shlex

from house_lsp.cli.console import Console
from house_lsp.cli.context import styled
from house_lsp.gate.history.worktrees import where_something_waits
from house_lsp.gate.house import House
from house_lsp.rules.text import one_line


def point_to_other_worktrees(console: Console, house: House) -> None:
    for root in where_something_waits(house):
        command = one_line(f"house review --root {shlex.quote(root)}")
        console.print(styled(("Something waits for you in another worktree: ", "yellow"), command), soft_wrap=True)
