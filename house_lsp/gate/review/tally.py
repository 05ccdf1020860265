"""How much waits for review, as an agent stops. Only files that have changed since the last count are read."""

from typing import Any, NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.commits import note_commits
from house_lsp.ledger import facts as f
from house_lsp.ledger.marks import Mark
from house_lsp.rules.text import counted
from house_lsp.workspace.disk import stamp_of

_REVIEWS: tuple[f.Kind[Any], ...] = f.KEPT, f.UNDONE, f.REDONE


class _Count(NamedTuple):
    """Of one path. It holds for as long as `state` does."""

    state: list[int]
    files: int
    unnamed: int
    flagged: int


_COUNTS = Mark("tally", lambda counts: {path: _Count(*fields) for path, fields in counts.items()})


def summary(house: House) -> str:
    """The line for a terminal, or nothing."""
    note_commits(house)
    earlier = _COUNTS.get(house.marks) or {}
    reviewed = [fact.seq for kind in _REVIEWS for fact in house.ledger.newest(kind, 1)]
    counts = {path: _count(house, path, reviewed, earlier.get(path)) for path in unreviewed.waiting_paths(house)}
    if counts != earlier:
        _COUNTS.set(house.marks, "", counts)
    if not (files := sum(count.files for count in counts.values())):
        return ""
    unnamed, flagged = sum(one.unnamed for one in counts.values()), sum(one.flagged for one in counts.values())
    details = f"{unnamed} not named in your prompts" + (f", {flagged} flagged" if flagged else "")
    verb = "waits" if files == 1 else "wait"
    return f"{counted(files, 'changed file')} {verb} for your review ({details}). Run `house diff`."


def _count(house: House, path: str, reviewed: list[int], earlier: _Count | None) -> _Count:
    status, latest = house.disk.status(path), house.history.latest(path=path)
    state = [*reviewed, latest.seq if latest else 0, *(stamp_of(status) if status else ())]
    if earlier and earlier.state == state:
        return earlier
    files = unreviewed.waiting_in(house, path)
    return _Count(state, len(files), sum(file.is_unnamed for file in files), sum(bool(file.flags) for file in files))
