"""Where a change's hunks lie in a document, as the editor has it now."""

from house_lsp.rules.hunks import Hunk, hunks, split_lines
from house_lsp.rules.text import clip, one_line
from house_lsp.server.picture import Span

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_MOST_LINES = 200
_MOST_CHARACTERS = 1000


class Layout:
    """One side of a diff. `buffer` is the editor's text of it, which may have been edited or may lag."""

    def __init__(self, text: str, encoding: str, buffer: str | None = None) -> None:
        self._encoding = encoding
        self._lines = _bare(text)
        self._edits: list[Hunk] = []
        if buffer is not None and (edited := _bare(buffer)) != self._lines:
            self._edits = hunks(_joined(self._lines), _joined(edited))
            self._lines = edited

    def span(self, start: int, count: int) -> Span:
        """Of some lines, or with none, of the line above the place where they would be."""
        first = start if count else max(0, start - 1)
        first, last = self._moved(first), self._moved(first + max(0, count - 1))
        codec, size = _UNITS[self._encoding]
        return Span(first, last, len(self._lines[last].encode(codec, "replace")) // size)

    def _moved(self, line: int) -> int:
        moved = line
        for edit in self._edits:
            if line >= edit.old_start + len(edit.removed):
                moved += len(edit.added) - len(edit.removed)
            elif line >= edit.old_start:
                moved = edit.new_start + min(line - edit.old_start, max(0, len(edit.added) - 1))
        return min(moved, len(self._lines) - 1)


def shown_lines(lines: list[str]) -> list[str]:
    return [clip(one_line(_bare(line[: _MOST_CHARACTERS + 1])[0]), _MOST_CHARACTERS) for line in lines[:_MOST_LINES]]


def _bare(text: str) -> list[str]:
    return [line.rstrip("\r\n") for line in split_lines(text.removeprefix("\ufeff"))] or [""]


def _joined(lines: list[str]) -> str:
    return "\n".join(lines) + "\n"
