"""The `house` command: its list of commands, and the one place where a failure becomes a line and a status."""

import gc
import os
import sys
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer
from typer._completion_classes import completion_init
from typer._completion_shared import Shells, get_completion_script

from house_lsp import __version__
from house_lsp.cli import asking, checks, cleanup, demo, doctor, grants, init, questions, reports, review, run, walk
from house_lsp.cli.context import emit, print_error
from house_lsp.cli.usage import Command, CommandList
from house_lsp.errors import ConflictError, HouseError, UsageError, describe
from house_lsp.platform import streams

app = typer.Typer(
    cls=CommandList,
    help="A gatekeeper for coding agents. It asks you about the changes that matter, and lets you review the rest.",
    epilog="New here? Try `house demo`. `house help COMMAND` says more about a command.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


@app.callback(invoke_without_command=True)
def _without_a_command(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    if version:
        print(f"house {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def print_help(
    command: Annotated[str | None, typer.Argument(metavar="[COMMAND]", help="Such as `undo`.")] = None,
) -> None:
    """List the commands, or show one command's options."""
    app([command, "--help"] if command else ["--help"], prog_name="house", standalone_mode=False)


def print_completion(
    shell: Annotated[str, typer.Argument(metavar="SHELL", help="bash, zsh, fish or powershell.")],
) -> None:
    """Print a script that lets your shell complete these commands.

    For bash, put this in ~/.bashrc: eval "$(house completion bash)"
    """
    if shell not in list(Shells):
        raise UsageError(f"there is no completion for {shell}. Give bash, zsh, fish or powershell.")
    print(get_completion_script(prog_name="house", complete_var="_HOUSE_COMPLETE", shell=shell))


def serve_lsp(stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True) -> None:
    """Start the language server, on standard input and output."""
    gc.disable()  # as in `__main__.py`: imports make no garbage
    from house_lsp.server.main import serve  # no other command needs pygls

    gc.freeze()
    gc.enable()
    serve()


def answer_hook(agent: Annotated[str, typer.Argument(metavar="AGENT", help="Such as `claude`.")]) -> None:
    """Answer one hook call of an agent. `house init --agent` sets this up."""
    from house_lsp.agents.outside import hook  # `__main__.py` takes a well-formed call there itself

    raise typer.Exit(hook.main(agent))


# By their headings in `house help`.
_COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Setting up": {
        "demo": demo.demo,
        "init": init.init,
        "doctor": doctor.doctor,
        "completion": print_completion,
        "gc": cleanup.collect_garbage,
        "uninstall": cleanup.uninstall,
        "help": print_help,
    },
    "Agents": {"run": run.run, "stop": run.stop, "check": checks.check},
    "Questions": {
        "pending": questions.list_pending,
        "show": questions.show,
        "approve": questions.approve,
        "deny": questions.deny,
        "answer": questions.reply,
    },
    "Review": {
        "diff": review.diff,
        "review": walk.review,
        "keep": review.keep_changes,
        "undo": review.undo_changes,
        "redo": review.redo,
        "comment": review.comment,
    },
    "How often you are asked": {
        "mode": asking.mode,
        "pause": asking.pause,
        "resume": asking.resume,
        "grants": grants.list_grants,
        "revoke": grants.revoke,
    },
    "The record": {
        "status": reports.status,
        "log": reports.log,
        "why": reports.explain_file,
        "stats": reports.print_stats,
    },
    "For editors and agents": {"lsp": serve_lsp, "hook": answer_hook},
}
for _heading, _commands in _COMMANDS.items():
    for _name, _function in _commands.items():
        app.command(_name, cls=Command, rich_help_panel=_heading)(_function)


def main(arguments: list[str]) -> NoReturn:
    """Run one command, and exit with its status."""
    streams.write_any_text()
    completion_init()
    arguments = _command_first(arguments)
    try:
        sys.exit(app(arguments, prog_name="house", standalone_mode=False) or 0)
    except (KeyboardInterrupt, typer.Abort):
        _fail(arguments, "interrupted.", 130)
    except typer.TyperException as error:
        _fail(arguments, f"{error.format_message()} See `{_help_command(arguments)}`.", 2)
    except BrokenPipeError:  # as after `house diff | head`
        os._exit(0)
    except ConflictError as error:
        _fail(arguments, str(error), error.status, trials=[], paths=[], message=str(error), conflicts=error.conflicts)
    except Exception as error:
        if os.environ.get("HOUSE_DEBUG"):
            raise
        _fail(arguments, describe(error), error.status if isinstance(error, HouseError) else 1)


def _command_first(arguments: list[str]) -> list[str]:
    """Move `--root` and `--json` behind the command, since they may stand before it too."""
    count = 0
    while count < len(arguments) and arguments[count].startswith(("--root", "--json")):
        count += 2 if arguments[count] == "--root" else 1
    return [*arguments[count : count + 1], *arguments[:count], *arguments[count + 1 :]]


def _help_command(arguments: list[str]) -> str:
    name = arguments[0] if arguments else ""
    is_known = name != "help" and any(name in commands for commands in _COMMANDS.values())
    return f"house help {name}" if is_known else "house help"


def _fail(arguments: list[str], message: str, status: int, /, **more_json: object) -> NoReturn:
    if "--json" in arguments:
        emit({"error": message, **more_json})
    print_error(message)
    sys.exit(status)
