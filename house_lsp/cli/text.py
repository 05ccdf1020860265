"""Text with styles, and how it is laid out in a terminal's cells."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

_TAB_STOP = 8


class Text:
    """Runs of characters, each with a style: words that `console.py` knows, such as "bold green", or nothing."""

    def __init__(self, text: str = "", style: str = "") -> None:
        self.runs = [(text, style)] if text else []

    @classmethod
    def of(cls, runs: Iterable[tuple[str, str]]) -> "Text":
        joined = cls()
        joined.runs = [run for run in runs if run[0]]
        return joined

    @property
    def plain(self) -> str:
        return "".join(text for text, _ in self.runs)

    @property
    def width(self) -> int:
        return width_of(self.plain)

    def __len__(self) -> int:
        return len(self.plain)

    def __add__(self, other: "Text | str") -> "Text":
        return Text.of([*self.runs, *(Text(other) if isinstance(other, str) else other).runs])

    def join(self, texts: Iterable["Text"]) -> "Text":
        runs = [run for text in texts for run in (*self.runs, *text.runs)]
        return Text.of(runs[len(self.runs) :])

    def append(self, text: str, style: str = "") -> None:
        self.runs += Text(text, style).runs

    def stylize(self, style: str, start: int, end: int) -> None:
        """Add a style to the characters between two positions."""
        inside = [(text, f"{own} {style}") for text, own in self.between(start, end).runs]
        self.runs = [*self.between(0, start).runs, *inside, *self.between(end, len(self)).runs]

    def between(self, start: int, end: int) -> "Text":
        runs, at = [], 0
        for text, style in self.runs:
            runs.append((text[max(start - at, 0) : max(end - at, 0)], style))
            at += len(text)
        return Text.of(runs)

    def wrapped(self, width: int) -> list["Text"]:
        """Its lines, broken between words to fit a width. A word that is wider than that is broken too."""
        return [line.between(*span) for line in self._lines() for span in _spans_that_fit(line.plain, width)]

    def _lines(self) -> list["Text"]:
        """With spaces for tabs, whose width would depend on where a line is put."""
        lines = [Text()]
        for text, style in self.runs:
            for piece in re.split(r"([\n\t])", text):
                if piece == "\n":
                    lines.append(Text())
                else:
                    lines[-1].append(" " * (_TAB_STOP - lines[-1].width % _TAB_STOP) if piece == "\t" else piece, style)
        return lines


def width_of(text: str) -> int:
    """How many cells a line takes: two for a Chinese character or an emoji, and none for an accent."""
    if text.isascii():
        return len(text)
    visible = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)


def _spans_that_fit(line: str, width: int) -> Iterator[tuple[int, int]]:
    """Where each part of a broken line starts and ends. The spaces at a break are in neither part."""
    if width_of(line) <= width:
        yield 0, len(line)
        return
    start = end = used = 0
    for word in re.finditer(r"[^ ]+", line):
        if used + width_of(line[end : word.end()]) > width and end > start:
            yield start, end
            start = end = word.start()
            used = 0
        for at in range(end, word.end()):
            if used and used + width_of(line[at]) > width:
                yield start, at
                start, used = at, 0
            used += width_of(line[at])
        end = word.end()
    yield start, end
