"""What a command says of the repository's other worktrees when it finds nothing in this one."""

import shlex

from house_lsp.cli.context import styled
from house_lsp.cli.text import Text
from house_lsp.gate.history.worktrees import where_something_waits
from house_lsp.gate.house import House
from house_lsp.rules.text import one_line


def pointers_to_other_worktrees(house: House) -> list[Text]:
    commands = (one_line(f"house review --root {shlex.quote(root)}") for root in where_something_waits(house))
    return [styled(("Something waits for you in another worktree: ", "yellow"), command) for command in commands]
