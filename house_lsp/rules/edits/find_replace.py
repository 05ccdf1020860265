"""Find-and-replace edits that leave every other byte as it was."""

from collections.abc import Sequence

from house_lsp.errors import CallError
from house_lsp.tuples import NamedTuple

BOM = "\ufeff"


class Pair(NamedTuple):
    """A text to find, and what to put in its place."""

    find: str
    replace: str


def apply_pairs(text: str, pairs: Sequence[Pair]) -> str:
    """Apply the pairs in order. Each `find` must match exactly once, whatever the file's line ends."""
    for number, pair in enumerate(pairs, 1):
        if not pair.find and text:
            raise CallError(f"pair {number}: `find` is empty. Give the text to replace.")
        flat, find = _with_line_feeds(text), _with_line_feeds(pair.find)
        at = flat.find(find)
        if at < 0:
            raise CallError(f"pair {number}: `find` matches nothing. Read the file again and copy it exactly.")
        if flat.find(find, at + 1) >= 0:
            raise CallError(f"pair {number}: `find` matches more than once. Add the lines around it.")
        start, end = _original_position(text, flat, at), _original_position(text, flat, at + len(find))
        ending = _line_end_at(text, start)
        text = text[:start] + _with_line_ends(pair.replace, text[start:end], ending) + text[end:]
    return text


def as_body_of(existing: str, body: str) -> str:
    """A whole body that keeps the byte-order mark and the line ends of the file that it replaces."""
    if "\r\n" not in body:
        body = _with_line_ends(body, existing, _line_end_at(existing, 0))
    return BOM + body.removeprefix(BOM) if existing.startswith(BOM) else body


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n")


def _original_position(text: str, flat: str, at: int) -> int:
    """The position in the text of a position in `flat`, which is that text with every CRLF as a line feed."""
    if len(flat) == len(text):
        return at
    passed = text.split("\n", flat.count("\n", 0, at))[:-1]
    return at + sum(line.endswith("\r") for line in passed)


def _line_end_at(text: str, at: int) -> str:
    """The ending of the line at this position, or of the one before if it has none."""
    end = text.find("\n", at)
    if end < 0:
        end = text.rfind("\n")
    return "\r\n" if text.endswith("\r", 0, max(end, 0)) else "\n"


def _with_line_ends(new: str, old: str, ending: str) -> str:
    """Give new lines the ending. In a file of mixed ends, a line that stays keeps its own."""
    old_ends: dict[str, list[str]] = {}
    for line in reversed(old.split("\n")[:-1]):
        old_ends.setdefault(line.removesuffix("\r"), []).append("\r\n" if line.endswith("\r") else "\n")
    *lines, last = _with_line_feeds(new).split("\n")
    return "".join(line + (old_ends.get(line) or [ending]).pop() for line in lines) + last
