"""Printing to a terminal or a pipe. A library such as Rich takes longer to import than a command may take in all."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from threading import Lock
from typing import TextIO

from house_lsp.cli.text import Text
from house_lsp.platform import streams
from house_lsp.rules.text import visible

_EMPHASES = {"bold": "1", "dim": "2", "italic": "3", "underline": "4", "reverse": "7"}
_COLOURS = {"red": "31", "green": "32", "yellow": "33", "blue": "34", "magenta": "35", "cyan": "36"}
_USUAL_SIZE = os.terminal_size((80, 25))


class Console:
    """Standard output or standard error. A terminal gets styles and wrapped lines, and a pipe gets whole plain ones."""

    def __init__(self, *, stderr: bool) -> None:
        self._is_stderr = stderr
        self.is_terminal = bool(self.file) and self.file.isatty()
        self._footer: Sequence[Text] = ()
        self._lock = Lock()  # a run prints from two threads

    @property
    def file(self) -> TextIO:
        return sys.stderr if self._is_stderr else sys.stdout

    @property
    def width(self) -> int:
        return _number_in("COLUMNS") or self._size().columns or _USUAL_SIZE.columns

    @property
    def height(self) -> int:
        return _number_in("LINES") or self._size().lines or _USUAL_SIZE.lines

    def print(self, text: Text | str = "", *, end: str = "\n", soft_wrap: bool = False) -> None:
        """With `soft_wrap`, long lines are left to the terminal to break, so that they can be copied whole."""
        if not self.file:  # the command was started with it closed
            return
        if isinstance(text, str):
            text = Text(visible(text))
        if self.is_terminal and not soft_wrap:
            text = Text("\n").join(text.wrapped(self.width))
        with self._lock:
            self._write(self.rendered(text) + end, self._footer)

    def show_footer(self, lines: Sequence[Text]) -> None:
        """Keep these lines below all that is printed, in place of the earlier ones. Only a terminal shows them."""
        if self._takes_escapes and (lines or self._footer):
            rows = [row for line in lines for row in line.wrapped(self.width)]
            with self._lock:
                self._write("", rows[-max(self.height - 1, 1) :])

    def rendered(self, text: Text) -> str:
        """The text with the escapes that give it its styles here."""
        return "".join(self._in_style(run, style) for run, style in text.runs)

    @cached_property
    def _takes_escapes(self) -> bool:
        is_dumb = os.environ.get("TERM") in ("dumb", "unknown")
        return self.is_terminal and not is_dumb and streams.turn_on_escapes(self.file.fileno())

    @cached_property
    def _codes(self) -> dict[str, str]:
        if not self._takes_escapes and not os.environ.get("FORCE_COLOR"):
            return {}
        return _EMPHASES if os.environ.get("NO_COLOR") else _EMPHASES | _COLOURS

    def _in_style(self, run: str, style: str) -> str:
        if not (codes := ";".join(self._codes[word] for word in style.split() if word in self._codes)):
            return run
        # A pager ends a style with its line.
        return "\n".join(f"\x1b[{codes}m{line}\x1b[0m" if line else "" for line in run.split("\n"))

    def _write(self, output: str, footer: Sequence[Text]) -> None:
        erasing = f"\r\x1b[{len(self._footer)}A\x1b[J" if self._footer else ""
        self._footer = footer
        print(
            erasing, output, *(f"{self.rendered(row)}\n" for row in footer), sep="", end="", file=self.file, flush=True
        )

    def _size(self) -> os.terminal_size:
        with suppress(OSError, ValueError):
            return os.get_terminal_size(self.file.fileno())
        return _USUAL_SIZE


def _number_in(variable: str) -> int:
    value = os.environ.get(variable, "")
    return int(value) if value.isdecimal() else 0
