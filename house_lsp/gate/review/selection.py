"""Which of the agents' changes a person means."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.ledger.history import ChangeFilter
from house_lsp.rules.text import counted


class Selection(NamedTuple):
    """What is given narrows it. Paths are files or folders, absolute or from the workspace's root."""

    paths: Sequence[str] = ()
    hunks: Sequence[str] = ()
    prompt: int | Literal["last"] | None = None
    session: str | None = None
    trial: str | None = None
    reviewed: bool = False  # what was reviewed counts too

    @property
    def is_of_changes(self) -> bool:
        """Whether it means changes as they were made, and not what is left of them to see."""
        return not self.hunks and bool(self.prompt is not None or self.session or self.trial)


EVERYTHING = Selection()


def prompt_from(given: str) -> int | Literal["last"]:
    if given == "last":
        return "last"
    if not (given.isascii() and given.isdecimal() and len(given) < 10):
        raise UsageError(f"there is no prompt {given}. Give its number, counted from 1 in its session, or `last`.")
    return int(given)


def wanted_by(house: House, selection: Selection) -> ChangeFilter:
    session = house.views.session(selection.session).id if selection.session is not None else None
    trial = house.views.trial(selection.trial).id if selection.trial else None
    if selection.prompt is None:
        return ChangeFilter(not selection.reviewed, session, None, trial)
    latest = house.history.latest(session)
    if latest is None and (session is None or selection.prompt == "last"):
        raise HouseError(f"{f'session {session} has not' if session else 'no agent has'} changed a file here yet.")
    session = session or (latest.session if latest else "")
    prompt = latest.prompt if latest and selection.prompt == "last" else int(selection.prompt)
    count = max(1, house.views.session(session).prompts)
    if not 1 <= prompt <= count:
        raise UsageError(f"there is no prompt {prompt}: session {session} has had {counted(count, 'prompt')}.")
    return ChangeFilter(not selection.reviewed, session, prompt, trial)


def paths_of(house: House, selection: Selection, wanted: ChangeFilter) -> list[str]:
    """The files that the wanted landings changed, among those given."""
    places = [place_of(house, path) for path in selection.paths]
    paths = house.history.paths(wanted)
    if not places or "" in places:
        return paths
    starts = tuple(f"{place}/" for place in places)
    return [path for path in paths if f"{path}/".startswith(starts)]


def place_of(house: House, given: str) -> str:
    """A link means itself if an agent changed it, and otherwise its target."""
    target = house.locate(given, follow=False)
    if not target.outside and not house.history.knows(target.path):
        target = house.locate(given)
    if target.outside:
        raise UsageError(f"{given} is outside the workspace. Give a path inside {house.root}.")
    if target.path and not house.history.knows(target.path) and not house.disk.status(target.path):
        raise UsageError(f"there is no file {target.path}, and no agent changed one. `house diff --stat` lists them.")
    return target.path
