"""Who wrote the lines of a file: one of the sessions, or else the person."""

import hashlib
import stat
import time
from collections import Counter
from collections.abc import Iterable, Sequence

from house_lsp.gate.house import House
from house_lsp.gate.review.replay import Replay
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.ledger.history import ChangeFilter, HistoryEntry
from house_lsp.rules.decision.hazards import UncommittedWork
from house_lsp.rules.diff.hunks import split_lines
from house_lsp.rules.text import decode, is_binary
from house_lsp.tuples import NamedTuple

PERSON = ""  # in place of a session's id

_BY_AGENTS = ChangeFilter(kinds=("landed", "asked"))
_MOST_LANDINGS = 200


class WrittenLine(NamedTuple):
    """A line that an agent wrote, and its row in the file, from 0."""

    row: int
    text: str


def landings_on(house: House, path: str) -> list[HistoryEntry]:
    """The latest changes to a file that are surely an agent's, and that nobody has undone."""
    return house.history.landings(_BY_AGENTS, path)[-_MOST_LANDINGS:]


def lines_by_session(
    house: House, path: str, data: bytes, landings: Sequence[HistoryEntry]
) -> dict[str, list[WrittenLine]]:
    """The lines of `data` that some landings on its path wrote, however they have been moved or formatted since."""
    if not landings:
        return {}
    replay = Replay(house, path, lambda other: landings if other == path else ())
    replay.play(entry for entry in replay.history if entry.position <= landings[-1].position)
    last = landings[-1].change.after
    replay.see(path, data, last.mode if last else stat.S_IFREG)
    found: dict[str, list[WrittenLine]] = {}
    for file in (file for file in replay.lineage.files if file.path == path and file.version):
        chosen = replay.chosen(file, unreviewed=False)
        for session in dict.fromkeys(entry.session for entry in landings):
            own = {stitch for stitch in chosen if stitch.source and replay.entries[stitch.source].session == session}
            for hunk in file.difference(own).hunks:
                lines = (WrittenLine(*line) for line in enumerate(hunk.lines.added, hunk.lines.new_start))
                unedited = set(hunk.lines.added if hunk.as_written is None else hunk.as_written)
                found.setdefault(session, []).extend(line for line in lines if line.text in unedited)
    return found


def uncommitted_work(
    house: House, path: str, base: bytes | None, now: bytes | None, *, elsewhere: bytes = b"", until: float = 0
) -> dict[str, UncommittedWork]:
    """What each author has done to a file between its committed `base` and `now`. None is a file that isn't there.

    Lines that are also `elsewhere` are left out. `until` is when the file was as `now` has it, if that is past.
    """
    if base == now:
        return {}
    landings = landings_on(house, path)
    while until and landings and not _was_made_by(landings[-1], until, now):
        landings.pop()
    if is_binary(base or b"") or is_binary(now or b""):
        return {_author_of_whole(landings, now): UncommittedWork()}
    before, after = _counted(base), _counted(now)
    added, removed = after - before - (_counted(elsewhere) - before), before - after
    if elsewhere:
        removed &= _counted(elsewhere)
    written = lines_by_session(house, path, now, landings) if now and added else {}
    works = {}
    for session in dict.fromkeys(entry.session for entry in reversed(landings)):
        own_added = added & _telling(line.text for line in written.get(session, ()))
        own_removed = removed & _removed_by(house, [entry for entry in landings if entry.session == session])
        works[session] = UncommittedWork(own_added.total(), own_removed.total())
        added, removed = added - own_added, removed - own_removed
    works[PERSON] = UncommittedWork(added.total(), removed.total())
    return {author: work for author, work in works.items() if any(work)}


def name_of(house: House, author: str) -> str:
    """An author, as a sentence for the person has it."""
    if author == PERSON:
        return "you"
    agent = house.views.session(author).agent
    return f"{'the built-in agent' if agent == sessions.BUILT_IN else sessions.agent_title(agent)} (session {author})"


def _was_made_by(entry: HistoryEntry, seconds: float, then: bytes | None) -> bool:
    """A command's change is recorded only when it ends, which may be after it has committed those bytes."""
    return entry.at[:19] <= time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) or _has_left(entry, then)


def _has_left(entry: HistoryEntry, data: bytes | None) -> bool:
    left = entry.change.after
    return (left and left.digest) == (None if data is None else hashlib.sha256(data).hexdigest())


def _author_of_whole(landings: Sequence[HistoryEntry], now: bytes | None) -> str:
    return landings[-1].session if landings and _has_left(landings[-1], now) else PERSON


def _removed_by(house: House, landings: Sequence[HistoryEntry]) -> Counter[str]:
    removed = Counter[str]()
    for change in (entry.change for entry in landings):
        before, after = (side and house.contents.small(side.digest) for side in (change.before, change.after))
        removed += _counted(before) - _counted(after)
    return removed


def _counted(data: bytes | None) -> Counter[str]:
    return _telling(split_lines(decode(data or b"")))


def _telling(lines: Iterable[str]) -> Counter[str]:
    """Lines by their text. Blank ones, and the space around the others, are nobody's work."""
    return Counter(filter(None, (line.strip() for line in lines)))
