"""A closing bracket on a line of its own is like any other, so a diff may pair it with the wrong one."""

from collections.abc import Sequence

from house_lsp.rules.blame.lines import UNKNOWN, Line
from house_lsp.rules.diff.hunks import indent_of

_MOST_LINES_IN_A_BLOCK = 200


def unless_doubtful_bracket(lines: Sequence[Line], texts: Sequence[str], row: int) -> Line:
    """The line of a row, with no writer if it closes a block of which its writer has written nothing."""
    line = lines[row]
    return line.credited_to(UNKNOWN) if not line.length and _closes_anothers_block(lines, texts, row) else line


def _closes_anothers_block(lines: Sequence[Line], texts: Sequence[str], row: int) -> bool:
    if not texts[row].lstrip().startswith((")", "]", "}")):
        return False
    writer, indent = lines[row].author, len(indent_of(texts[row]))
    for above in reversed(range(max(0, row - _MOST_LINES_IN_A_BLOCK), row)):
        author = lines[above].author
        if lines[above].length and author.is_same_prompt(writer):
            return False
        if texts[above].strip() and len(indent_of(texts[above])) <= indent:
            return bool(lines[above].length) or author != writer
    return False
