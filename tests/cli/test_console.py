"""Wrapping, styles and the lines that stay below a run, on a real terminal's device."""

import os
import pty
import sys

import pytest

from house_lsp.cli.console import Console
from house_lsp.cli.context import styled
from house_lsp.cli.printing import row, table
from house_lsp.cli.text import Text


@pytest.fixture
def shown(monkeypatch):
    """Takes what is to be done with a console of 30 columns, and returns what that sends to the terminal."""

    def run(printing, **variables):
        for name, value in {"TERM": "xterm", "COLUMNS": "30", **variables}.items():
            monkeypatch.setenv(name, value)
        ours, theirs = pty.openpty()
        with (
            open(theirs, "w", encoding="utf-8") as terminal,
            open(ours, "rb", 0) as screen,
            monkeypatch.context() as patch,
        ):
            patch.setattr(sys, "stdout", terminal)
            printing(Console(stderr=False))
            os.write(theirs, b"\0")
            seen = b""
            while not seen.endswith(b"\0"):
                seen += screen.read(1 << 16)
        return seen[:-1].decode().replace("\r\n", "\n")

    return run


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("one two three", ["one two", "three"]),
        ("  kept  apart", ["  kept", "apart"]),
        ("a src/shop/tax.py b", ["a", "src/shop", "/tax.py", "b"]),
        ("税税税税税 e\u0301e\u0301", ["税税税税", "税 e\u0301e\u0301"]),
        ("a\n\n\tb", ["a", "", "        ", "b"]),
    ],
)
def test_lines_break_between_words_and_by_their_width_in_cells(text, lines):
    assert [line.plain for line in Text(text).wrapped(8)] == lines


def test_a_style_goes_on_over_a_break_and_a_part_can_have_another():
    text = Text("+one two three", "green")
    text.stylize("reverse", 5, 11)
    assert [line.runs for line in text.wrapped(8)] == [
        [("+one ", "green"), ("two", "green reverse")],
        [("th", "green reverse"), ("ree", "green")],
    ]


def test_a_row_and_a_tables_last_column_wrap_under_themselves(shown):
    def printing(console):
        console.print(row(console, "note", "words that are too many for one line"))
        table(console, ("id", "why"), [("税q1", "words that are too many for one line"), ("q2", "")])

    assert shown(printing, TERM="dumb").splitlines() == [
        "     note  words that are too",
        "           many for one line",
        "id    why",
        "税q1  words that are too many",
        "      for one line",
        "q2",
    ]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, "\x1b[1;32mkept\x1b[0m\n"),
        ({"NO_COLOR": "1"}, "\x1b[1mkept\x1b[0m\n"),
        ({"TERM": "dumb"}, "kept\n"),
    ],
)
def test_a_terminal_gets_the_styles_that_it_is_set_to_take(shown, variables, expected):
    assert shown(lambda console: console.print(styled(("kept", "bold green"))), **variables) == expected


def test_a_pipe_gets_whole_lines_and_no_escapes(capsys):
    Console(stderr=False).print(styled(("word " * 40, "red"), "\x1b[2J"))
    assert capsys.readouterr().out == "word " * 40 + "\\x1b[2J\n"


def test_a_footer_stays_below_what_is_printed_and_leaves_nothing_behind(shown):
    def printing(console):
        console.show_footer([Text("x" * 40)])
        console.print("news")
        console.show_footer([])

    footer, erasing = f"{'x' * 30}\n{'x' * 10}\n", "\r\x1b[2A\x1b[J"
    assert shown(printing) == f"{footer}{erasing}news\n{footer}{erasing}"
