"""What every command shares: its workspace, `--json`, and printing other people's text as text."""

import json
import os
import re
import sys
from typing import Annotated

from house_lsp.cli.arguments import Option
from house_lsp.cli.console import Console
from house_lsp.cli.text import Text
from house_lsp.gate import outside_calls
from house_lsp.gate.house import House
from house_lsp.gate.live import caller
from house_lsp.gate.trials.agent_view import AgentsView, RecordView
from house_lsp.platform import names, slashed
from house_lsp.rules.text import one_line, visible
from house_lsp.workspace.paths import find_root, real_root

Root = Annotated[
    str | None,
    Option("--root", metavar="FOLDER", help="The workspace, if not the nearest folder with house.toml or .git."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]

BY = "terminal"  # where the record says that an answer, a keep or an undo came from

out, err = Console(stderr=False), Console(stderr=True)


def workspace(root: str | None) -> str:
    """The root that `--root` gives, or else that of the workspace around the current folder."""
    return real_root(root) if root else find_root(os.getcwd())


def open_house(root: str | None) -> House:
    """The workspace's house, which has caught up with late saves and with commands that run in the background."""
    house = House(workspace(root))
    outside_calls.catch_up(house)
    return house


def callers_view(house: House, verb: str) -> RecordView:
    """What may be shown to whoever started `house VERB`. Each command that an agent may run prints through this."""
    return AgentsView(house) if caller.is_agent(house, verb) else RecordView()


def given_path(house: House, path: str) -> str:
    """A typed path as seen from the root. It starts from the person's own folder, if that is in the workspace."""
    return slashed.join(slashed.below(house.root, names.real(os.getcwd())) or "", path)


def given_place(house: House, place: str) -> tuple[str, int | None]:
    """The path and the line of a typed PATH[:LINE]. A file whose own name ends like that goes first."""
    numbered = re.fullmatch(r"(?s)(.+?):(-?[0-9]{1,9})(?::[0-9]+)?", place)  # a compiler adds a column
    if numbered and not house.disk.status(given_path(house, place)):
        return given_path(house, numbered[1]), int(numbered[2])
    return given_path(house, place), None


def confirmed(question: str, usual: bool = False) -> bool:
    """Ask for a yes or a no. Enter alone gives the `usual` answer."""
    err.print(styled((question, "bold"), " [Y/n] " if usual else " [y/N] "), end="")
    typed = sys.stdin.readline().strip().lower()
    return typed in ("y", "yes") if typed else usual


def emit(document: object) -> None:
    """Print the one document of `--json`."""
    print(json.dumps(document, indent=2))


def styled(*parts: str | tuple[str, str]) -> Text:
    """Join text, and (text, style) pairs. Escapes in it are spelled out."""
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.of((visible(text), style) for text, style in pairs)


def say(*parts: str | tuple[str, str]) -> None:
    out.print(styled(*parts))


def print_error(message: str) -> None:
    err.print(styled(("house: ", "red"), one_line(message)), soft_wrap=True)
