"""The `house` command: its list of commands, and the one place where a failure becomes a line and a status."""

import gc
import os
import sys
from typing import Annotated, NoReturn

import typer

from house_lsp import __version__
from house_lsp.cli import cleanup, demo, grants, init, questions, record, review, upkeep, walk
from house_lsp.cli import run as running
from house_lsp.cli.context import emit, err, styled
from house_lsp.errors import ConflictError, HouseError, describe
from house_lsp.platform import streams
from house_lsp.rules.text import one_line

app = typer.Typer(
    help="A gatekeeper for coding agents: what you named and what the agent made lands, and the rest is asked about.",
    epilog="New here? Try `house demo`.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def _top(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    if version:
        print(f"house {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def lsp(stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True) -> None:
    """Start the language server, on standard input and output."""
    gc.disable()  # as in `__main__.py`: imports make no garbage
    from house_lsp.server.main import serve

    gc.freeze()
    gc.enable()
    serve()


def hook(agent: Annotated[str, typer.Argument(metavar="AGENT")]) -> None:
    """Answer one hook call of an outside agent. `house init --agent` sets this up."""
    from house_lsp.agents.outside.hook import main

    raise typer.Exit(main(agent))


for panel, commands in {
    "Setting up": (demo.demo, init.init, upkeep.doctor, cleanup.gc, cleanup.uninstall),
    "Agents": (running.run, running.stop),
    "Questions": (
        questions.pending,
        questions.show,
        questions.approve,
        questions.deny,
        questions.answer,
        grants.grants,
        grants.revoke,
    ),
    "Review": (review.diff, walk.review, review.keep, review.undo, review.redo, review.comment, review.mode),
    "The record": (record.status, record.log, record.why, record.stats),
    "For editors and agents": (lsp, hook),
}.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def run(arguments: list[str]) -> NoReturn:
    streams.write_any_text()
    try:
        sys.exit(app(_command_first(arguments), prog_name="house", standalone_mode=False) or 0)
    except (KeyboardInterrupt, typer.Abort):
        _fail(arguments, "interrupted.", 130)
    except typer.TyperException as error:
        _fail(arguments, f"{error.format_message()} See `house --help`.", 2)
    except BrokenPipeError:  # as after `house diff | head`
        os._exit(0)
    except ConflictError as error:
        _fail(arguments, str(error), error.status, trials=[], paths=[], message=str(error), conflicts=error.conflicts)
    except Exception as error:
        if os.environ.get("HOUSE_DEBUG"):
            raise
        _fail(arguments, describe(error), error.status if isinstance(error, HouseError) else 1)


def _command_first(arguments: list[str]) -> list[str]:
    """`--root` and `--json` may stand before the command too."""
    count = 0
    while count < len(arguments) and arguments[count].startswith(("--root", "--json")):
        count += 2 if arguments[count] == "--root" else 1
    return [*arguments[count : count + 1], *arguments[:count], *arguments[count + 1 :]]


def _fail(arguments: list[str], said: str, status: int, **more: object) -> NoReturn:
    if "--json" in arguments:
        emit({"error": said, **more})
    err.print(styled(("house: ", "red"), one_line(said)), soft_wrap=True)
    sys.exit(status)
