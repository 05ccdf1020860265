"""The arguments with which the review's commands pick changes."""

from typing import Annotated

from house_lsp.cli.arguments import Argument, Option
from house_lsp.cli.context import (
    given_path,
)
from house_lsp.gate.house import House
from house_lsp.gate.review.selection import Selection, prompt_from

Paths = Annotated[list[str] | None, Argument(metavar="[PATH]...", help="Only these files or folders.")]
Hunks = Annotated[list[str] | None, Option(metavar="ID", help="A hunk, from `house diff`. Repeat it for more.")]
Prompt = Annotated[
    list[str] | None,
    Option(
        "--prompt",
        metavar="N|last",
        help="A prompt of --session, or of the session that wrote last. Repeat it for more.",
    ),
]
Session = Annotated[str | None, Option(metavar="ID", help="One session, from `house status`.")]


def selection_of(
    house: House, paths: list[str] | None, hunks: list[str] | None, prompts: list[str] | None, session: str | None
) -> Selection:
    places = [given_path(house, path) for path in paths or ()]
    return Selection(places, hunks or (), [prompt_from(prompt) for prompt in prompts or ()], session)
