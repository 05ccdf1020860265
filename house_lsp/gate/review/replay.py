"""Playing a file's history over again, from the first landing that matters up to what the disk holds now."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import groupby
from weakref import WeakKeyDictionary

from house_lsp import progress
from house_lsp.errors import CallError
from house_lsp.gate.house import House
from house_lsp.gate.review.branches import Branches, Checkout, aligner, foreign_removals
from house_lsp.ledger import facts
from house_lsp.ledger.facts import ChangePart
from house_lsp.ledger.history import AGENTS_KINDS, WAITING, ChangeFilter, HistoryEntry
from house_lsp.rules.change import Version
from house_lsp.rules.diff.following import Rewrite
from house_lsp.rules.diff.format_2_alignment import format_2_differences
from house_lsp.rules.diff.lineage import FileLineage, Lineage
from house_lsp.rules.diff.stitches import ChangeId, Stitch
from house_lsp.rules.text import decode, is_binary

FindChanges = Callable[[str], Sequence[HistoryEntry]]

# The parts of each undo and redo, by path. One fact may name thousands of files, and each file's replay asks for it.
# Its key has the fact's time too, since a `seq` is used again after a transaction has been rolled back.
_switched_parts: WeakKeyDictionary[House, dict[tuple[int, str], dict[str, list[ChangePart]]]] = WeakKeyDictionary()


class Replay:
    """Rebuilds who wrote each line of a file, by playing its recorded changes in order.

    If the file was ever moved, its other `paths` are played too. `find` gives the landings that are `wanted` on a path.
    """

    def __init__(self, house: House, path: str, find: FindChanges, branches: Branches | None = None) -> None:
        """Replays that are made together share their look at the `branches`."""
        self._house = house
        self.branches = branches or Branches(house)
        self.lineage = Lineage(self.text_of)
        self.wanted: dict[ChangeId, HistoryEntry] = {}
        self.entries: dict[ChangeId, HistoryEntry] = {}  # of every landing that is played
        self.undo_steps: dict[int, int] = {}  # the lineage's step at each undo, by its `seq`
        self.now: dict[str, Version | None] = {}
        self.foreign: set[Stitch] = set()  # wanted removals of lines that the present branch never had
        self._last_landing: HistoryEntry | None = None
        self._given: dict[str, bytes] = {}
        self._moved_from: dict[ChangeId, str] = {}
        self._format_3_since = next((fact.seq for fact in house.ledger.newest(facts.MIGRATED_TO_FORMAT_3, 1)), 0)
        self.paths = [path]
        self.history = self._gather(find)

    def to_now(self) -> "Replay":
        """Play the whole history, and go on to what is on disk."""
        self.play(self.history)
        here = self.branches.checked_out
        for path in self.paths:
            self.now[path] = self._house.disk.file_at(path)
            self._see_on(here, path, self.now[path])
        for source, entry in self.wanted.items():
            self.foreign |= foreign_removals(self.branches, entry, self.lineage.stitches.get(source, []), here)
        return self

    def narrowed_to(self, wanted: Iterable[ChangeId]) -> "Replay":
        """A replay that has been played, as it is for only some of its wanted landings."""
        narrowed = copy(self)
        narrowed.wanted = {source: self.wanted[source] for source in wanted}
        return narrowed

    def play(self, history: Iterable[HistoryEntry]) -> None:
        for entries in self.steps(history):
            if entries[0].kind in ("undone", "redone"):
                self._play_undo_or_redo(entries)
            else:
                self._play_landing(entries)

    def steps(self, history: Iterable[HistoryEntry]) -> list[list[HistoryEntry]]:
        """The entries that happened together, less each undo and redo that have left the files as they were."""
        steps: list[list[HistoryEntry]] = []
        for _, together in groupby(history, key=lambda entry: entry.position):
            steps.append(list(together))
            if len(steps) > 2 and self._cancel_out(*steps[-3:]):
                del steps[-2:]
        return steps

    def see(self, path: str, data: bytes | None, mode: int) -> None:
        """Go on to bytes that are neither on disk nor in the house's contents."""
        digest = hashlib.sha256(data or b"").hexdigest()
        self._given[digest] = data or b""
        self.lineage.see(path, None if data is None else Version(digest, mode))

    def chosen(self, file: FileLineage, *, unreviewed: bool) -> set[Stitch]:
        """What the wanted landings did to a file, less what is undone or foreign and, if asked, what is kept."""
        chosen: list[Stitch] = []
        for source, entry in self.wanted.items():
            kept = set(entry.kept if unreviewed else ())
            stitches = self.lineage.stitches.get(source, ())
            chosen += (stitch for stitch in stitches if not stitch.undos and stitch.label not in kept)
        return self.lineage.of(file, chosen) - self.foreign

    def stitches_of(self, parts: Iterable[ChangePart]) -> Iterator[Stitch]:
        for part in parts:
            labels = set(part.get("marks", ()))
            stitches = self.lineage.stitches.get(ChangeId(part["trial"], part["path"]), ())
            yield from (stitch for stitch in stitches if not labels or stitch.label in labels)

    def parts(self, stitches: Iterable[Stitch], is_settled: Callable[[Stitch], bool]) -> list[ChangePart]:
        """The stitches as the ledger names them. A landing whose other stitches are all settled is named whole."""
        labels: dict[ChangeId, set[str]] = {}
        for stitch in stitches:
            assert stitch.source
            labels.setdefault(stitch.source, set()).add(stitch.label)
        parts = []
        for source in sorted(labels, key=lambda source: self.entries[source].position):
            if all(stitch.label in labels[source] or is_settled(stitch) for stitch in self.lineage.stitches[source]):
                parts += self.whole(source)
            else:
                parts.append(ChangePart(trial=source.trial, path=source.path, marks=sorted(labels[source])))
        return parts

    def whole(self, source: ChangeId) -> list[ChangePart]:
        """One file of a landing, with the other end if it moved."""
        paths = [source.path, *filter(None, [self._moved_from.get(source)])]
        return [ChangePart(trial=source.trial, path=path) for path in paths]

    def text_of(self, version: Version) -> str | None:
        """None if the bytes aren't text, or aren't to be had."""
        data = self._given.get(version.digest)
        if data is None:
            data = self._house.contents.small(version.digest)
        for path, now in self.now.items():
            if data is None and now == version:  # reading stores nothing, so the person's latest bytes are only on disk
                with suppress(CallError):
                    data = self._house.disk.text_bytes(path)
        return None if data is None or is_binary(data) else decode(data)

    def _gather(self, find: FindChanges) -> list[HistoryEntry]:
        history = self._house.history
        for path in self.paths:  # it grows as the loop goes
            self.paths += sorted(history.tied_to(path).difference(self.paths))
            self.wanted |= {ChangeId(entry.trial, path): entry for entry in find(path)}
        if not self.wanted:
            return []
        # Starting no later than what waits makes every view of a file trace its lines alike.
        waiting = (entry for path in self.paths for entry in history.landings(WAITING, path, most=1))
        first: int | None = min(entry.position for entry in (*self.wanted.values(), *waiting))
        while first:  # an undo can be played only with the landings that it took back
            entries = [entry for path in self.paths for entry in history.since(path, first)]
            first = min((entry.reaches for entry in entries if entry.reaches and entry.reaches < first), default=None)
        self.entries = {ChangeId(entry.trial, entry.change.path): entry for entry in entries if entry.trial}
        return sorted(entries, key=lambda entry: entry.position)

    def _play_landing(self, entries: list[HistoryEntry]) -> None:
        leaving = {entry.other_end: entry.change for entry in entries if entry.other_end and not entry.change.after}
        for entry in entries:
            if entry.other_end and not entry.change.after:
                continue  # a move is played where it arrives
            source = ChangeId(entry.trial, entry.change.path)
            if origin := leaving.get(source.path):
                self._moved_from[source] = origin.path
            # A revert is the person's doing, unless it is the very thing to be undone.
            is_traced = entry.kind in AGENTS_KINDS or source in self.wanted
            align = _as_in_format_2 if is_traced and entry.position < self._format_3_since else None
            self._see_on(Checkout.of(entry), source.path, entry.change.before)
            self.lineage.land(entry.change, source if is_traced else None, origin, align)
            if is_traced:
                self._last_landing = entry

    def _see_on(self, checkout: Checkout, path: str, version: Version | None) -> None:
        """Go on to what a path held while this was checked out."""
        self.lineage.see(path, version, aligner(self.branches, self._last_landing, checkout))

    def _play_undo_or_redo(self, entries: list[HistoryEntry]) -> None:
        for entry in entries:
            self.lineage.see(entry.change.path, entry.change.before)
        self.lineage.switch(self.stitches_of(self._parts_of(entries[0])), 1 if entries[0].kind == "undone" else -1)
        self.undo_steps[entries[0].seq] = self.lineage.step
        for entry in entries:
            self.lineage.see(entry.change.path, entry.change.after)

    def _cancel_out(self, earlier: list[HistoryEntry], undo: list[HistoryEntry], redo: list[HistoryEntry]) -> bool:
        """Whether a redo takes back just the undo before it, and nobody else came between them and the step before."""
        if (undo[0].kind, redo[0].kind) != ("undone", "redone"):
            return False
        left = {entry.change.path: entry.change.after for entry in earlier}
        there = {(entry.change.path, entry.change.before, entry.change.after) for entry in undo}
        back = {(entry.change.path, entry.change.after, entry.change.before) for entry in redo}
        follows_on = all(path in left and left[path] == before for path, before, _ in there)
        return follows_on and there == back and self._parts_of(undo[0]) == self._parts_of(redo[0])

    def _parts_of(self, undo_or_redo: HistoryEntry) -> list[ChangePart]:
        """What it switched at these paths."""
        known, key = _switched_parts.setdefault(self._house, {}), (undo_or_redo.seq, undo_or_redo.at)
        if key not in known:
            by_path: dict[str, list[ChangePart]] = {}
            for part in self._house.ledger.at(undo_or_redo.seq).data["parts"]:
                by_path.setdefault(part["path"], []).append(part)
            known[key] = by_path
        return [part for path in self.paths for part in known[key].get(path, ())]


def replays(house: House, paths: Collection[str], find: FindChanges) -> Iterator[Replay]:
    """A replay for each of the paths that no earlier one covers."""
    covered: set[str] = set()
    with Branches(house) as branches:
        for path in progress.counting("Reading the changes", paths):
            if path not in covered:
                replay = Replay(house, path, find, branches)
                covered.update(replay.paths)
                yield replay


def finder_for(house: House, wanted: ChangeFilter) -> FindChanges:
    return lambda path: house.history.landings(wanted, path)


def _as_in_format_2(path: str, old: list[str], new: list[str]) -> Rewrite:
    return Rewrite(format_2_differences(old, new))
