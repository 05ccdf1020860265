"""Runs one command of `commands.py`. It is the one place where a failure becomes a line and a status."""

import gc
import os
import sys
import threading
from contextlib import nullcontext
from typing import NoReturn

from house_lsp import __version__
from house_lsp.cli import commands, progress_line
from house_lsp.cli.arguments import CommandParser
from house_lsp.cli.context import emit, print_error
from house_lsp.errors import ConflictError, HouseError, describe
from house_lsp.platform import streams

_WITH_OWN_DISPLAY = ("run", "demo")
_LONG_LIVED = ("run", "lsp")


def main(words: list[str]) -> NoReturn:
    """Run one command, and exit with its status."""
    streams.write_any_text()
    try:
        _run(words)
        print(end="", flush=True)  # which does nothing if standard output is closed
    except KeyboardInterrupt:
        _fail(words, "interrupted.", 130)
    except BrokenPipeError:  # as after `house diff | head`
        os._exit(0)
    except ConflictError as error:
        _fail(words, str(error), error.status, trials=[], paths=[], message=str(error), conflicts=error.conflicts)
    except Exception as error:
        if os.environ.get("HOUSE_DEBUG"):
            raise
        _fail(words, describe(error), error.status if isinstance(error, HouseError) else 1)
    if threading.active_count() == 1:  # all is written, and Python would take a twentieth of the time to free it
        os._exit(0)
    sys.exit(0)


def _run(words: list[str]) -> None:
    if "_ARGCOMPLETE" in os.environ:  # the script of `house completion` asks what could come next
        from house_lsp.cli.setup import completion

        completion.complete()
    name, *rest = _command_first(words) or ["help"]
    if name == "--version":
        print(f"house {__version__}")
        return
    if name in ("-h", "--help"):
        name, rest = "help", []
    command = commands.load(name)
    gc.freeze()  # `__main__.py` turned collection off for the imports
    gc.enable()
    if name not in _LONG_LIVED:  # tracing a long file makes many objects that stay, and each collection visits them all
        gc.set_threshold(100_000)
    with nullcontext() if name in _WITH_OWN_DISPLAY else progress_line.shown_on_a_terminal():
        command(**CommandParser(name, command).read(rest))


def _command_first(words: list[str]) -> list[str]:
    """Move `--root` and `--json` behind the command, since they may stand before it too."""
    count = 0
    while count < len(words) and words[count].startswith(("--root", "--json")):
        count += 2 if words[count] == "--root" else 1
    return [*words[count : count + 1], *words[:count], *words[count + 1 :]]


def _fail(words: list[str], message: str, status: int, /, **more_json: object) -> NoReturn:
    if "--json" in words:
        emit({"error": message, **more_json})
    print_error(message)
    sys.exit(status)
