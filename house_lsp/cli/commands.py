"""The list of commands. To add one, write a function in one of the folders here, and give it a line below.

The function's parameters are the command's arguments, as `arguments.py` explains, and its docstring is its help. Only
the module of the command that runs is imported, since imports are most of what a person waits for.
"""

from collections.abc import Callable
from importlib import import_module

from house_lsp.errors import UsageError

# By their headings in `house help`. Each has its module in this package, and its function.
BY_HEADING = {
    "Setting up": {
        "demo": "agents.demo:demo",
        "init": "setup.init:init",
        "doctor": "setup.doctor:doctor",
        "completion": "setup.completion:print_script",
        "gc": "setup.cleanup:collect_garbage",
        "uninstall": "setup.cleanup:uninstall",
        "help": "setup.help:print_help",
    },
    "Agents": {
        "run": "agents.run:run",
        "stop": "agents.run:stop",
        "check": "agents.checks:check",
    },
    "Questions": {
        "pending": "questions.pending:list_pending",
        "show": "review.show:show",
        "approve": "questions.answering:approve",
        "deny": "questions.answering:deny",
        "answer": "questions.answering:reply",
    },
    "Review": {
        "diff": "review.diff:diff",
        "review": "review.walk:review",
        "keep": "review.deciding:keep_changes",
        "undo": "review.deciding:undo_changes",
        "redo": "review.deciding:redo",
        "comment": "review.deciding:comment",
        "commit": "history.commit:commit",
    },
    "How often you are asked": {
        "mode": "trust.asking:mode",
        "pause": "trust.asking:pause",
        "resume": "trust.asking:resume",
        "grants": "trust.grants:list_grants",
        "revoke": "trust.grants:revoke",
    },
    "The record": {
        "status": "history.status:status",
        "log": "history.log:log",
        "prompts": "history.prompts:print_prompts",
        "blame": "history.blame:print_blame",
        "why": "history.why:explain_file",
        "report": "history.report:report",
        "stats": "history.stats:print_stats",
    },
    "For editors and agents": {
        "lsp": "serving:serve_lsp",
        "hook": "serving:answer_hook",
    },
}
COMMANDS = {name: place for commands in BY_HEADING.values() for name, place in commands.items()}


def load(name: str) -> Callable[..., None]:
    """Import the function of `house NAME`."""
    if name not in COMMANDS:
        from difflib import get_close_matches  # only a slip needs it

        guess = "".join(f" Did you mean '{close}'?" for close in get_close_matches(name, COMMANDS, n=1))
        raise UsageError(
            f"No such {'option' if name.startswith('-') else 'command'} '{name}'.{guess} See `house help`."
        )
    module, function = COMMANDS[name].split(":")
    command: Callable[..., None] = getattr(import_module(f"house_lsp.cli.{module}"), function)
    return command
