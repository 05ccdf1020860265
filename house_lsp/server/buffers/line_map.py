"""Where a change's hunks lie in a document, as the editor has it now."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import compress, count
from operator import ne

from house_lsp.rules.diff.hunks import Hunk, differences
from house_lsp.rules.text import encode
from house_lsp.server.protocol.messages import HunkPlace
from house_lsp.server.protocol.snapshot import LineSpan

_CODECS_AND_UNIT_SIZES = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class LineMap:
    """Maps the lines of one side of a diff to the editor's text of it, which may have been edited or may lag."""

    def __init__(self, text: str, encoding: str) -> None:
        self._encoding = encoding
        self._base = self._lines = bare_lines(as_shown(text))
        self._edits: list[Hunk] = []
        self._buffer: str | None = None

    def follow(self, buffer: str | None) -> "LineMap":
        """Take the editor's text. Only what changed since the last call is compared, so a keystroke costs little."""
        if buffer is not self._buffer:
            lines = self._base if buffer is None else bare_lines(buffer)
            self._edits = [] if lines == self._base else self._edits_to(lines)
            self._buffer, self._lines = buffer, lines
        return self

    @property
    def distance(self) -> int:
        """How many lines the editor's text differs by."""
        return sum(len(edit.removed) + len(edit.added) for edit in self._edits)

    @property
    def last_line(self) -> int:
        return max(0, len(self._lines) - 1)

    def place(self, start: int, size: int) -> HunkPlace:
        """Where `size` lines of the side, from `start` on, are in the editor's text."""
        first = self._moved_start(start)
        if not size:
            return HunkPlace(first, 0)
        return HunkPlace(first, max(0, self._moved_end(start + size) - first))

    def span(self, start: int, size: int) -> LineSpan:
        """The range for a diagnostic on some lines, or with none, on the line above the place where they would be."""
        place = self.place(start, size)
        lines = self._lines or [""]
        first = min(place.line if place.count else max(0, place.line - 1), self.last_line)
        last = min(first + max(0, place.count - 1), self.last_line)
        codec, unit_size = _CODECS_AND_UNIT_SIZES[self._encoding]
        return LineSpan(first, last, len(lines[last].encode(codec, "replace")) // unit_size)

    def line_in_file(self, line: int) -> int:
        """The line of the side that a line of the editor's stands for."""
        index = bisect_right(self._edits, line, key=lambda edit: edit.new_start)
        if index:
            edit = self._edits[index - 1]
            if line >= _new_end(edit):
                line -= _growth(edit)
            else:
                line = edit.old_start + min(line - edit.new_start, len(edit.removed) - 1)
        return max(0, min(line, len(self._base) - 1))

    def text_without(self, hunks: Iterable[Hunk]) -> str:
        """The editor's text with these hunks taken back. What the person typed stays, inside a hunk too."""
        typed = {line for edit in self._edits for line in range(edit.new_start, _new_end(edit))}
        lines, at = [], 0
        for hunk in hunks:
            place = self.place(hunk.new_start, len(hunk.added))
            end = place.line + place.count
            lines += self._lines[at : place.line]
            lines += bare_lines(as_shown("".join(hunk.removed)))
            lines += [self._lines[number] for number in range(max(at, place.line), end) if number in typed]
            at = max(at, end)
        lines += self._lines[at:]
        if not self._buffer or self._buffer.endswith("\n"):
            lines.append("")
        return "\n".join(lines)

    def _edits_to(self, lines: list[str]) -> list[Hunk]:
        """The edits from the side to these lines. Only the stretch that differs from the last text is compared."""
        old, edits = self._lines, self._edits
        start = _common_prefix_length(old, lines)
        end = len(old) - _common_prefix_length(old[start:][::-1], lines[start:][::-1])
        # The earlier edits that this one touches are compared again with it.
        low, high = bisect_left(edits, start, key=_new_end), bisect_right(edits, end, key=lambda edit: edit.new_start)
        if low < high:
            start, end = min(start, edits[low].new_start), max(end, _new_end(edits[high - 1]))
        base_start = start - (_growth(edits[low - 1]) if low else 0)
        base_end = end - (_growth(edits[high - 1]) if high else 0)
        grown = len(lines) - len(old)
        found = differences(self._base[base_start:base_end], lines[start : end + grown])
        return [
            *edits[:low],
            *(Hunk(base_start + edit.old_start, edit.removed, start + edit.new_start, edit.added) for edit in found),
            *(edit._replace(new_start=edit.new_start + grown) for edit in edits[high:]),
        ]

    def _moved_start(self, line: int) -> int:
        """Where a run of lines starts now. Lines typed just above it come before it."""
        return self._moved_by(bisect_right(self._edits, line, key=lambda edit: edit.old_start), line)

    def _moved_end(self, end: int) -> int:
        """Where a run of lines ends now. Lines typed just below it come after it."""
        return self._moved_by(bisect_left(self._edits, end, key=lambda edit: edit.old_start), end)

    def _moved_by(self, edit_count: int, line: int) -> int:
        """Where a line of the side is after the first `edit_count` edits."""
        if not edit_count:
            return line
        edit = self._edits[edit_count - 1]
        if line >= _old_end(edit):
            return line + _growth(edit)
        return edit.new_start + min(line - edit.old_start, len(edit.added))


def as_shown(text: str) -> str:
    """A text as an editor reads it: with no byte-order mark, and with U+FFFD for bytes that aren't UTF-8."""
    return text if text.isascii() else encode(text).decode("utf-8-sig", "replace")


def bare_lines(text: str) -> list[str]:
    """A text's lines, with no line ends and no byte-order mark."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff").removesuffix("\n").split("\n") if text else []


def _old_end(edit: Hunk) -> int:
    return edit.old_start + len(edit.removed)


def _new_end(edit: Hunk) -> int:
    return edit.new_start + len(edit.added)


def _growth(edit: Hunk) -> int:
    """How far an edit, with all those above it, has moved what follows."""
    return _new_end(edit) - _old_end(edit)


def _common_prefix_length(first: list[str], second: list[str]) -> int:
    return next(compress(count(), map(ne, first, second)), min(len(first), len(second)))
