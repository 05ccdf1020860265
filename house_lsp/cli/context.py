"""What every command shares: its workspace, `--json`, and printing other people's text as text."""

import json
import os
import sys
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from house_lsp.gate.house import House
from house_lsp.platform import names, slashed
from house_lsp.rules.text import visible
from house_lsp.workspace.paths import find_root, real_root

Root = Annotated[
    str | None,
    typer.Option("--root", metavar="FOLDER", help="The workspace. Else the nearest folder with house.toml or .git."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

BY = "terminal"


def _console(stderr: bool) -> Console:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    # A pipe gets whole lines.
    console.soft_wrap = not console.is_terminal
    return console


out, err = _console(stderr=False), _console(stderr=True)


def workspace(root: str | None) -> str:
    return real_root(root) if root else find_root(os.getcwd())


def open_house(root: str | None) -> House:
    return House(workspace(root))


def given_path(house: House, path: str) -> str:
    """A path that a person typed starts from their own folder, if that is in the workspace."""
    return slashed.join(slashed.below(house.root, names.real(os.getcwd())) or "", path)


def confirmed(question: str, usual: bool = False) -> bool:
    err.print(styled((question, "bold"), " [Y/n] " if usual else " [y/N] "), end="")
    typed = sys.stdin.readline().strip().lower()
    return typed in ("y", "yes") if typed else usual


def emit(document: object) -> None:
    print(json.dumps(document, indent=2))


def styled(*parts: str | tuple[str, str]) -> Text:
    """Join text, and (text, style) pairs. Escapes in it are spelled out."""
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((visible(text), style) for text, style in pairs))


def say(*parts: str | tuple[str, str]) -> None:
    out.print(styled(*parts))
