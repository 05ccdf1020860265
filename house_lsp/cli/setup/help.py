"""`house help`."""

from typing import Annotated

from house_lsp.cli import commands
from house_lsp.cli.arguments import Argument, CommandParser

_OPENING = """\
Usage: house [OPTIONS] COMMAND [ARGS]...

A gatekeeper for coding agents. It asks you about the changes that matter, and lets you review the rest.

Options:
  --version   Print the version.
  -h, --help  Show this message and exit.
"""


def print_help(command: Annotated[str | None, Argument(metavar="[COMMAND]", help="Such as `undo`.")] = None) -> None:
    """List the commands, or show one command's options."""
    if command:
        CommandParser(command, commands.load(command)).print_help()
        return
    print(_OPENING)
    for heading, names in commands.BY_HEADING.items():
        print(f"{heading}:")
        for name in names:
            print(f"  {name:10}  {summary(name)}")
        print()
    print("New here? Try `house demo`. `house help COMMAND` says more about a command.")


def summary(name: str) -> str:
    """The first line of a command's help."""
    return (commands.load(name).__doc__ or "").partition("\n")[0]
