"""Commands that would write, move or delete a protected or an excluded file."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property

from house_lsp.gate.foresight.places import FileEffect, Places, matching
from house_lsp.gate.house import House
from house_lsp.gate.trust.instructions import Instructions
from house_lsp.ledger.history import ChangeFilter
from house_lsp.rules.config.policy import Policy, is_git_internal
from house_lsp.rules.decision.hazards import Hazard
from house_lsp.rules.decision.outcome import Exclusion
from house_lsp.rules.shell.deeds import DeleteFiles, FileDeed, PlaceFiles, WriteFile

_BECAUSE: dict[Exclusion, str] = {
    "denial": "You said no to {path} earlier",
    "fence": "Your prompt limits the work to certain files, and doesn't mention {path}",
}


class OffLimits:
    """Finds the files of one session's command that no edit tool could change unasked either."""

    def __init__(self, house: House, session: str, policy: Policy, places: Places) -> None:
        self._house, self._session, self._policy, self._places = house, session, policy, places

    def hazards_of(self, deed: FileDeed) -> list[Hazard]:
        return self.among(self._touches(deed))

    def among(self, touches: Iterable[FileEffect]) -> list[Hazard]:
        return [hazard for touch in dict.fromkeys(touches) if (hazard := self._hazard(touch))]

    def _touches(self, deed: FileDeed) -> Iterator[FileEffect]:
        if isinstance(deed, WriteFile):
            paths = (path for path in matching(deed.path) if not deed.in_place or os.path.isfile(path))
            yield from (touch for path in paths for touch in self._writing(path, deed.replaces))
        elif isinstance(deed, DeleteFiles):
            yield from (
                touch for path in matching(deed.path) for touch in self._removing("delete", path, deed.recursive)
            )
        else:
            yield from (touch for source in matching(deed.source) for touch in self._placing(source, deed))

    def _writing(self, absolute: str, replaces: bool) -> Iterator[FileEffect]:
        if not replaces and os.path.lexists(absolute):
            return
        if (target := self._places.target(absolute, follow=True)) and not os.path.isdir(absolute):
            yield FileEffect("change" if os.path.exists(absolute) else "create", target)

    def _removing(self, verb: str, absolute: str, recursive: bool) -> Iterator[FileEffect]:
        if not (target := self._places.target(absolute)) or not os.path.lexists(absolute):
            return
        if not self._house.disk.is_folder(target.path):
            yield FileEffect(verb, target)
        elif recursive:
            paths = self._places.files_under(target.path)
            yield from (FileEffect(verb, target._replace(path=path, spelled=path)) for path in paths)

    def _placing(self, source: str, deed: PlaceFiles) -> Iterator[FileEffect]:
        if deed.moves and source:
            yield from self._removing("move", source, recursive=True)
        if not (destination := matching(deed.destination)[-1]):
            return
        if os.path.isdir(destination):
            destination = f"{destination}/{source.rpartition('/')[2]}"
        arriving = [destination]
        if os.path.isdir(source):
            folder = self._places.target(source, follow=True)
            inside = self._places.files_under(folder.path) if folder else []
            arriving = [f"{destination}/{path.removeprefix(folder.path)}" for path in inside if folder]
        for path in arriving:
            yield from self._writing(path, deed.replaces)

    def _hazard(self, touch: FileEffect) -> Hazard | None:
        path, spelled, _ = touch.target
        deed = f"{touch.verb} {path}"
        if is_git_internal(path) or (touch.verb == "delete" and self._is_own_new_file_in_question(path)):
            return None
        if self._policy.protects(path) or self._policy.protects(spelled):
            return Hazard("protected", deed, [path], f"You are asked about every change to {path}, which is protected")
        chain = self._house.history.standing(path, self._session)
        standing = self._instructions.standing(path, self._house.disk.file_at(path), chain, spelled)
        # Build output is outside every limit that a prompt sets, but one can be banned by its name.
        if not standing.excluded or (standing.excluded != "ban" and self._places.is_ignored(path)):
            return None
        quoted = standing.quotation[:1].upper() + standing.quotation[1:]
        return Hazard("excluded", deed, [path], quoted or _BECAUSE[standing.excluded].format(path=path))

    def _is_own_new_file_in_question(self, path: str) -> bool:
        """Deleting it puts things back as they were, which is what the agent was told to do."""
        entries = self._house.history.landings(ChangeFilter(session=self._session, kinds=("asked",)), path)
        return any(
            not entry.change.before and entry.change.after == self._house.disk.file_at(path) for entry in entries
        )

    @cached_property
    def _instructions(self) -> Instructions:
        return Instructions(self._house, self._session, agreeing=self._policy.trust == "task")
