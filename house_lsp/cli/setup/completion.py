"""`house completion`, and the answers to the script that it prints. argcomplete does the work."""

import argparse
from typing import Annotated

from argcomplete.finders import CompletionFinder
from argcomplete.shell_integration import shellcode

from house_lsp.cli import commands
from house_lsp.cli.arguments import Argument, CommandParser
from house_lsp.cli.setup.help import summary
from house_lsp.errors import UsageError


def print_script(shell: Annotated[str, Argument(metavar="SHELL", help="bash, zsh, fish or powershell.")]) -> None:
    """Print a script that lets your shell complete these commands.

    For bash, put this in ~/.bashrc: eval "$(house completion bash)"
    """
    if shell not in ("bash", "zsh", "fish", "powershell"):
        raise UsageError(f"there is no completion for {shell}. Give bash, zsh, fish or powershell.")
    print(shellcode(["house"], shell=shell))


def complete() -> None:
    """Tell the shell what could come next on the line that it has put in the environment, and exit."""
    house = argparse.ArgumentParser(prog="house", add_help=False)
    each = house.add_subparsers()
    for name in commands.COMMANDS:
        each.add_parser(name, parents=[CommandParser(name, commands.load(name))], add_help=False, help=summary(name))
    CompletionFinder()(house, always_complete_options=False)
