"""A file's history played over again, from the first landing that matters up to what the disk holds now."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from house_lsp.errors import CallError
from house_lsp.gate.house import House
from house_lsp.ledger import facts
from house_lsp.ledger.history import WAITING, ChangeFilter, HistoryEntry
from house_lsp.rules.change import Version
from house_lsp.rules.diff.lineage import FileLineage, Lineage
from house_lsp.rules.diff.weave import ChangeId, Stitch
from house_lsp.rules.text import decode, is_binary

FindChanges = Callable[[str], Sequence[HistoryEntry]]


class Replay:
    """It covers one path, and those that moves tie to it. `find` gives the landings that matter on a path."""

    def __init__(self, house: House, path: str, find: FindChanges) -> None:
        self._house = house
        self.lineage = Lineage(self._text)
        self.wanted: dict[ChangeId, HistoryEntry] = {}
        self.entries: dict[ChangeId, HistoryEntry] = {}
        self.turns: dict[int, int] = {}  # the lineage's turn at each undo, by its `seq`
        self.now: dict[str, Version | None] = {}
        self._given: dict[str, bytes] = {}
        self._origins: dict[ChangeId, str] = {}
        self.paths = [path]
        self.history = self._gather(find)

    def to_now(self) -> "Replay":
        self.play(self.history)
        for path in self.paths:
            self.now[path] = self._house.disk.file_at(path)
            self.lineage.see(path, self.now[path])
        return self

    def play(self, history: Iterable[HistoryEntry]) -> None:
        for _, together in groupby(history, key=lambda entry: entry.position):
            entries = list(together)
            if entries[0].trial:
                self._land(entries)
            else:
                self._switch(entries)

    def see(self, path: str, data: bytes | None, mode: int) -> None:
        """Go on to bytes that are neither on disk nor in the house's contents."""
        digest = hashlib.sha256(data or b"").hexdigest()
        self._given[digest] = data or b""
        self.lineage.see(path, None if data is None else Version(digest, mode))

    def chosen(self, file: FileLineage, *, unreviewed: bool) -> set[Stitch]:
        """What the landings that matter did to a file, less what is undone and, if asked, what is kept."""
        found: list[Stitch] = []
        for source, entry in self.wanted.items():
            kept = set(entry.kept if unreviewed else ())
            found += (one for one in self.lineage.stitches.get(source, ()) if not one.undos and one.mark not in kept)
        return self.lineage.of(file, found)

    def stitches_of(self, parts: Iterable[facts.ChangePart]) -> Iterator[Stitch]:
        for part in parts:
            marks = set(part.get("marks", ()))
            made = self.lineage.stitches.get(ChangeId(part["trial"], part["path"]), ())
            yield from (stitch for stitch in made if "marks" not in part or stitch.mark in marks)

    def parts(self, stitches: Iterable[Stitch], settled: Callable[[Stitch], bool]) -> list[facts.ChangePart]:
        """The stitches as the ledger names them. A landing of which nothing else is left is named whole."""
        marks: dict[ChangeId, set[str]] = {}
        for stitch in stitches:
            assert stitch.source
            marks.setdefault(stitch.source, set()).add(stitch.mark)
        found = []
        for source in sorted(marks, key=lambda source: self.entries[source].position):
            if all(stitch.mark in marks[source] or settled(stitch) for stitch in self.lineage.stitches[source]):
                found += self.whole(source)
            else:
                found.append(facts.ChangePart(trial=source.trial, path=source.path, marks=sorted(marks[source])))
        return found

    def whole(self, source: ChangeId) -> list[facts.ChangePart]:
        """One file of a landing, with the other end if it moved."""
        paths = [source.path, *filter(None, [self._origins.get(source)])]
        return [facts.ChangePart(trial=source.trial, path=path) for path in paths]

    def _gather(self, find: FindChanges) -> list[HistoryEntry]:
        for path in self.paths:  # it grows as the loop goes
            self.paths += sorted(self._house.history.tied_to(path).difference(self.paths))
            self.wanted |= {ChangeId(entry.trial, path): entry for entry in find(path)}
        # Every view of a file then traces its lines alike.
        waiting = (entry for path in self.paths for entry in self._house.history.landings(WAITING, path, most=1))
        first = min(entry.position for entry in (*self.wanted.values(), *waiting)) if self.wanted else None
        history: list[HistoryEntry] = []
        while first:  # an undo can be played only with the landings that it took back
            history = [entry for path in self.paths for entry in self._house.history.since(path, first)]
            first = min((entry.reaches for entry in history if entry.reaches and entry.reaches < first), default=None)
        self.entries = {ChangeId(entry.trial, entry.change.path): entry for entry in history if entry.trial}
        return sorted(history, key=lambda entry: entry.position)

    def _land(self, entries: list[HistoryEntry]) -> None:
        leaving = {entry.other_end: entry.change for entry in entries if entry.other_end and not entry.change.after}
        for entry in entries:
            if entry.change.after or not entry.other_end:
                source = ChangeId(entry.trial, entry.change.path)
                # A revert is the person's doing, unless it is the very thing to be undone.
                by_agent = entry.kind == "landed" or source in self.wanted
                if origin := leaving.get(source.path):
                    self._origins[source] = origin.path
                self.lineage.land(entry.change, source if by_agent else None, origin)

    def _switch(self, entries: list[HistoryEntry]) -> None:
        fact = self._house.ledger.at(entries[0].seq)
        for entry in entries:
            self.lineage.see(entry.change.path, entry.change.before)
        self.lineage.switch(self.stitches_of(fact.data["parts"]), 1 if entries[0].kind == "undone" else -1)
        self.turns[fact.seq] = self.lineage.turn
        for entry in entries:
            self.lineage.see(entry.change.path, entry.change.after)

    def _text(self, version: Version) -> str | None:
        data = self._given.get(version.digest)
        data = self._house.contents.small(version.digest) if data is None else data
        for path in (path for path, now in self.now.items() if data is None and now == version):
            with suppress(CallError):  # reading stores nothing, so the person's latest bytes are only on disk
                data = self._house.disk.text_bytes(path)
        return None if data is None or is_binary(data) else decode(data)


def replays(house: House, paths: Iterable[str], find: FindChanges) -> Iterator[Replay]:
    """A replay for each of the paths that no earlier one covers."""
    covered: set[str] = set()
    for path in paths:
        if path not in covered:
            replay = Replay(house, path, find)
            covered.update(replay.paths)
            yield replay


def finder_for(house: House, wanted: ChangeFilter) -> FindChanges:
    return lambda path: house.history.landings(wanted, path)
