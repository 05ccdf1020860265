"""Which of the agents' changes a person means."""

from collections.abc import Callable, Sequence
from typing import Literal

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.ledger.history import ChangeFilter, HistoryEntry
from house_lsp.rules.paths.irreplaceable import journals_of
from house_lsp.rules.text import counted
from house_lsp.tuples import NamedTuple

PromptChoice = int | Literal["last"]


class Selection(NamedTuple):
    """Each field that is given narrows it. Paths are files or folders, absolute or from the workspace's root."""

    paths: Sequence[str] = ()
    hunks: Sequence[str] = ()
    prompts: Sequence[PromptChoice] = ()
    session: str | None = None
    trial: str | None = None
    reviewed: bool = False  # what was reviewed counts too
    formatting: bool = False  # only the hunks that are nothing but formatting
    asked: bool = False  # what commands have changed counts too while it is in question
    since: str = ""  # a time, as facts have it

    @property
    def is_of_changes(self) -> bool:
        """Whether it means changes as they were made, and not what is left of them to see."""
        return not self.hunks and not self.formatting and bool(self.prompts or self.session or self.trial)


EVERYTHING = Selection()


def prompt_from(given: str) -> PromptChoice:
    if given == "last":
        return "last"
    if not (given.isascii() and given.isdecimal() and len(given) < 10):
        raise UsageError(f"there is no prompt {given}. Give its number, counted from 1 in its session, or `last`.")
    return int(given)


def wanted_by(house: House, selection: Selection) -> ChangeFilter:
    """The selection's landings, with its ids and numbers checked."""
    session = house.views.session(selection.session).id if selection.session is not None else None
    trial = house.views.trial(selection.trial).id if selection.trial else None
    wanted = ChangeFilter(unreviewed=not selection.reviewed, session=session, trial=trial)
    if selection.asked:
        wanted = wanted._replace(kinds=(*wanted.kinds, "asked"))
    if selection.since:
        wanted = wanted._replace(first_position=house.ledger.last_seq_before(selection.since) + 1)
    if not selection.prompts:
        return wanted
    latest = house.history.latest(session)
    if latest and "last" in selection.prompts:  # it passes over what is undone, so that each undo steps back one more
        has_numbers = set(selection.prompts) != {"last"}
        latest = house.history.latest_to_undo(latest.session if has_numbers else session) or latest
    if latest is None and (session is None or "last" in selection.prompts):
        raise HouseError(f"{f'session {session} has not' if session else 'no agent has'} changed a file here yet.")
    session = session or (latest.session if latest else "")
    numbers = [latest.prompt if latest and prompt == "last" else int(prompt) for prompt in selection.prompts]
    count = max(1, house.views.session(session).prompts)
    if wrong := [number for number in numbers if not 1 <= number <= count]:
        raise UsageError(f"there is no prompt {wrong[0]}: session {session} has had {counted(count, 'prompt')}.")
    return wanted._replace(session=session, prompts=tuple(sorted(set(numbers))))


def paths_of(house: House, selection: Selection, wanted: ChangeFilter) -> list[str]:
    """The paths that the wanted landings changed, among those given. A file that the person moved has both of its."""
    paths = house.history.paths_with_destinations(wanted)
    if not (starts := _starts(house, selection)):
        return paths
    left = house.history.paths_left_by_moves()
    find = selected_landings(house, selection, wanted)
    return [path for path in paths if f"{path}/".startswith(starts) or (path in left and find(path))]


def selected_landings(house: House, selection: Selection, wanted: ChangeFilter) -> Callable[[str], list[HistoryEntry]]:
    """Finds the wanted landings on a path.

    Once the person has moved a file, its old path may hold another. A given path then means the one that is there now.
    """
    history, starts = house.history, _starts(house, selection)
    left = history.paths_left_by_moves() if starts else set()

    def is_at_a_given_path(entry: HistoryEntry) -> bool:
        return f"{history.present_path(entry)}/".startswith(starts)

    def find(path: str) -> list[HistoryEntry]:
        landings = history.landings(wanted, path)
        if not left or left.isdisjoint(tied := history.all_tied_to(path)):
            return landings
        if any(is_at_a_given_path(entry) for other in tied for entry in history.landings(wanted, other)):
            return list(filter(is_at_a_given_path, landings))
        return landings if any(f"{other}/".startswith(starts) for other in tied) else []

    return find


def _starts(house: House, selection: Selection) -> tuple[str, ...]:
    """How the selected paths begin, each with a slash after it. Nothing means the whole workspace."""
    places = places_of(house, selection)
    return () if "" in places else tuple(f"{place}/" for place in places)


def places_of(house: House, selection: Selection) -> list[str]:
    """The selected paths from the workspace's root. A database stands for its journal too."""
    places = [place_of(house, path) for path in selection.paths]
    return [*places, *(journal for place in places for journal in journals_of(place))]


def place_of(house: House, given: str) -> str:
    """A given path from the workspace's root. A link means itself if an agent changed it, and otherwise its target."""
    target = house.locate(given, follow=False)
    if not target.outside and not house.history.knows(target.path):
        target = house.locate(given)
    if target.outside:
        raise UsageError(f"{given} is outside the workspace. Give a path inside {house.root}.")
    if target.path and not house.history.knows(target.path) and not house.disk.status(target.path):
        raise UsageError(f"there is no file {target.path}, and no agent changed one. `house diff --stat` lists them.")
    return target.path
