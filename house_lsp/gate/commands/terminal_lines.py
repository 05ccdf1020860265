"""Words for the agent's terminal about a command's changes that need a yes."""

from house_lsp.gate.draft import JudgedFile
from house_lsp.rules.decision.hazards import what_happened
from house_lsp.rules.decision.wording import MEANINGS
from house_lsp.rules.text import counted


def what_a_command_did(named: JudgedFile, count: int, unsure: str) -> str:
    """A sentence with no full stop, which names one of so many files."""
    when = "while a command ran" if unsure else "by a command"
    others = f", and {counted(count - 1, 'more file')}" if count > 1 else ""
    return f"{what_happened(named.change)} {when} ({MEANINGS[named.decision.reason]}){others}"
