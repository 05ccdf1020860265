"""Reading the history into each file's trace. Every entry is read once, and what is learned from it is stored."""

import heapq
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import repeat
from typing import Self

from house_lsp import progress
from house_lsp.errors import HouseError
from house_lsp.gate.history import texts
from house_lsp.gate.history.elsewhere import Arrival, credit_from_elsewhere
from house_lsp.gate.history.traced_record import TracedRecord
from house_lsp.gate.history.worktrees import other_records, root_of_record
from house_lsp.gate.house import House
from house_lsp.ledger.history import AGENTS_KINDS, HistoryEntry
from house_lsp.platform.open_files import allow_open_files
from house_lsp.rules.blame.lines import PERSON, Author, anchors
from house_lsp.rules.blame.returning import Passage
from house_lsp.rules.blame.trace import Step, TextVersion, Trace, advance
from house_lsp.rules.change import Version

_ENTRIES_BETWEEN_SAVES = 500
_MOST_FILES_THAT_SWAP_LINES = 20
_MOST_REMEMBERED_TEXTS = 50
_FILES_OF_A_RECORD = 6  # two databases, each with its log and its shared memory


class Tracer:
    """Follows the lines of a workspace, and of the repository's other worktrees, whose work may be merged into it.

    Use it in a `with`. Agents may have left hundreds of worktrees, so their records are opened only when needed.
    """

    def __init__(self, house: House) -> None:
        self.own = TracedRecord(house.root, house.state, house)
        self._house = house
        self._others: dict[str, TracedRecord | None] = {}  # by state folder. None if it can't be read
        self._has_read_all = False
        self._texts: dict[str, TextVersion] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for record in filter(None, (self.own, *self._others.values())):
            record.close()

    def record_at(self, state: str) -> TracedRecord | None:
        """The record in a state folder, if that is of a worktree of this repository and can be read."""
        if state == self.own.state:
            return self.own
        if state not in self._others:
            self._open(state, root_of_record(self._house, state))
        return self._others[state]

    @cached_property
    def records(self) -> list[TracedRecord]:
        """All of them, with this workspace's first."""
        roots = other_records(self._house)
        allow_open_files(len(roots) * _FILES_OF_A_RECORD)
        for state in roots.keys() - self._others.keys():
            self._open(state, roots[state])
        return [self.own, *filter(None, map(self._others.get, roots))]

    def _open(self, state: str, root: str | None) -> None:
        self._others[state] = None
        if root is not None:
            with suppress(HouseError, OSError):
                self._others[state] = TracedRecord(root, state)

    def catch_up(self, seconds: float = float("inf")) -> bool:
        """Read on for about so long at most, and return whether all of this workspace's history is read."""
        return self.own.is_read or self.catch_up_everywhere(seconds)

    def catch_up_everywhere(self, seconds: float = float("inf")) -> bool:
        """The same for all the worktrees. Lines pass between them, so their changes are read in the order of time."""
        self._has_read_all = True
        with progress.stage("Reading the history"):
            return self._read_until(time.monotonic() + seconds)

    def _read_until(self, deadline: float) -> bool:
        while True:
            unread = [zip(repeat(record), record.unread()) for record in self.records]
            count, is_done = 0, True
            for record, entries in heapq.merge(*unread, key=lambda change: change[1][0].at):
                if count >= _ENTRIES_BETWEEN_SAVES or (count and time.monotonic() > deadline):
                    is_done = False
                    break
                self._read(record, entries)
                record.position, count = entries[0].position, count + len(entries)
            were_in_step = [record.save() for record in self.records]
            if is_done and all(were_in_step):
                return True
            if time.monotonic() > deadline:
                return False

    def see(
        self,
        record: TracedRecord,
        path: str,
        trace: Trace,
        version: TextVersion,
        at: float,
        author: Author = PERSON,
        *,
        is_unsaved: bool = False,
    ) -> Step:
        """Go on to a version that no recorded change made, and that was there by the time `at`.

        Git brings lines from another worktree to the disk, so text that `is_unsaved` isn't looked for in those.
        """
        step = advance(trace, path, self._texts_of(record, trace, version), version, author)
        self.remember(version)
        if not step.new_rows or not version.texts:
            return step
        lines = list(step.trace.lines)
        arrival = Arrival(record, path, version.texts, step.new_rows, at)
        if not (is_unsaved or self._has_read_all):
            self.catch_up_everywhere()
        for row, line in credit_from_elsewhere(
            [record] if is_unsaved else self.records, self.record_at, arrival
        ).items():
            lines[row] = line
        return step._replace(trace=step.trace._replace(lines=lines))

    def _read(self, record: TracedRecord, entries: list[HistoryEntry]) -> None:
        """One change, in all of its files."""
        for entry in entries:
            path, before = entry.change.path, self._stored(record, entry.change.before)
            self._keep(record, path, self.see(record, path, record.trace(path), before, entry.seconds), before)
        earlier = {entry.change.path: record.trace(entry.change.path) for entry in entries}
        gone = {entry.change.path for entry in entries if not entry.change.after}
        moved = {entry.change.moved_from for entry in entries} & gone
        swap = 1 < len(entries) <= _MOST_FILES_THAT_SWAP_LINES
        cut = {entry.change.path: self._cut_by(record, entry) for entry in entries} if swap else {}
        for entry in entries:
            path, source = entry.change.path, entry.change.moved_from
            trace = earlier[path]
            if source and source in moved:
                absent = [*trace.absent, Passage(trace.lines), *earlier[source].absent]
                trace = earlier[source]._replace(absent=absent, seen=None)
            elsewhere = [passage for other, passages in cut.items() if other != path for passage in passages]
            self._change(record, entry, trace, elsewhere, is_counted=path not in moved)

    def _change(
        self, record: TracedRecord, entry: HistoryEntry, trace: Trace, cut: Sequence[Passage], *, is_counted: bool
    ) -> None:
        path, after = entry.change.path, self._stored(record, entry.change.after)
        if entry.kind == "moved" and entry.change.after:  # the person may have edited it too
            step = self.see(record, path, trace, after, entry.seconds)
        else:
            is_agents = entry.kind in AGENTS_KINDS
            author = Author(entry.position, path, entry.session, entry.prompt) if is_agents else PERSON
            old = self._texts_of(record, trace, after)
            step = advance(trace, path, old, after, author, is_recorded=entry.kind != "moved", cut_elsewhere=cut)
            if is_agents and is_counted and entry.kind != "unsure" and not trace.has_gap:
                # What a prompt has taken out of its own lines, or put back of its own removals, is neither.
                undone = sum(map(author.is_same_prompt, [*(line.author for line in step.left), *step.put_back]))
                added = len(step.new_rows) + len(step.put_back)
                record.count(entry.session, entry.prompt, added - undone, len(step.left) - undone)
        if entry.change.moved_from:
            step = step._replace(new_rows=range(len(step.trace.lines)))
        self._keep(record, path, step, after)

    def _keep(self, record: TracedRecord, path: str, step: Step, version: TextVersion) -> None:
        """Note the new trace, and how agents' lines and their neighbours can be found if they leave this file."""
        record.set_trace(path, step.trace)
        written = [row for row in step.new_rows if step.trace.lines[row].author != PERSON] if version.texts else []
        if written and version.texts:
            near = {row + offset for row in written for offset in (-1, 0, 1)}
            record.add_anchors(path, anchors(version.texts, near - {-1, len(version.texts)}))

    def _cut_by(self, record: TracedRecord, entry: HistoryEntry) -> list[Passage]:
        """The lines of a file that a change has shortened, of which it may have moved some to its other files."""
        lines, after = record.trace(entry.change.path).lines, self._stored(record, entry.change.after)
        return [Passage(lines)] if after.texts is not None and len(after.texts) < len(lines) else []

    def _texts_of(self, record: TracedRecord, trace: Trace, next_version: TextVersion) -> list[str] | None:
        if trace.digest == next_version.digest:
            return next_version.texts
        known = self._texts.get(trace.digest)
        return known.texts if known else texts.stored_lines(record.contents, trace.digest)

    def _stored(self, record: TracedRecord, version: Version | None) -> TextVersion:
        known = self._texts.get(version.digest) if version and not version.is_link else None
        return known or self.remember(texts.stored(record.contents, version))

    def remember(self, version: TextVersion) -> TextVersion:
        """Keep a text at hand for the next step, which compares better with it than with checksums."""
        if version.texts is not None:
            self._texts[version.digest] = version
        if len(self._texts) > _MOST_REMEMBERED_TEXTS:
            del self._texts[next(iter(self._texts))]
        return version
