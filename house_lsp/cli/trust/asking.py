"""The commands that set how often the house asks: `mode`, `pause` and `resume`."""

from typing import Annotated

from house_lsp.cli.arguments import Argument, Option
from house_lsp.cli.context import BY, Json, Root, emit, err, open_house, say
from house_lsp.errors import UsageError
from house_lsp.gate import modes
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.rules.text import counted

_MEANING_OF_MODE = {
    "auto": "What you named and what the agent made goes through, and you are asked about the rest.",
    "ask": "You are asked about every change.",
    "review": "Changes go through and wait in `house diff`. You are asked only about risky ones, such as a deletion.",
}


def mode(
    name: Annotated[str | None, Argument(metavar="[auto|ask|review]", help="The mode to set.")] = None,
    reset: Annotated[bool, Option("--reset", help="Let house.toml decide again.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Show or set how often this workspace asks."""
    if name is not None and reset:
        raise UsageError("give a mode or --reset, and not both.")
    with open_house(root) as house:
        if name is not None or reset:
            modes.set_mode(house, name)
        in_force = modes.mode_of(house, None if name else house.policy())
        if modes.is_paused(house):
            err.print(modes.PAUSE_REMINDER)
    if name and in_force != name:
        err.print(f"{name} is stored, but {modes.VARIABLE} overrides it here. Unset that to use it.")
    if as_json:
        emit({"mode": in_force})
    else:
        say((in_force, "bold"), f": {_MEANING_OF_MODE[in_force]}")


def pause(root: Root = None, as_json: Json = False) -> None:
    """Stop asking about changes here, and go on recording them.

    Until `house resume`, even a deletion or a change to .env goes through and waits in `house diff`. An agent such as
    Claude Code shows its own prompts for what the house would have asked about.
    """
    with open_house(root) as house:
        modes.set_paused(house, True, BY)
        still_open = len(questions.pending(house))
    if as_json:
        emit({"paused": True})
        return
    say(("Paused. ", "yellow"), "The house asks about no change here, not even a deletion or a change to .env.")
    say("Every change is still recorded, and waits in `house diff`. To be asked again: ", ("house resume", "bold"))
    if still_open:
        say(f"{counted(still_open, 'question')} from before the pause can still be answered: ", "house pending")


def resume(root: Root = None, as_json: Json = False) -> None:
    """Ask about changes again, after `house pause`."""
    with open_house(root) as house:
        was_paused = modes.is_paused(house)
        modes.set_paused(house, False, BY)
    if as_json:
        emit({"paused": False})
    elif was_paused:
        say(("Resumed. ", "green"), "The house asks again. `house diff` shows what changed meanwhile.")
    else:
        say("The house wasn't paused. To resume an agent, use `house run --session ID`.")
