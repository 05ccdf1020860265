"""Lines that are new to a file, and that an agent wrote in another: after a rename, a move or a worktree's merge."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from house_lsp.gate.history import texts
from house_lsp.gate.history.traced_record import TracedRecord
from house_lsp.gate.review.git_files import read_lines
from house_lsp.ledger.history import HistoryEntry
from house_lsp.platform import slashed
from house_lsp.rules.blame.lines import UNKNOWN, Author, Line, anchors, words_of
from house_lsp.rules.blame.returning import Passage, Recogniser, Recognition
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.dot_git import enclosing_repository
from house_lsp.workspace.git.repository import Repository

_MOST_SOURCES = 5
# How many bytes must agree. Many files have a few lines in common, so more is asked of lines that haven't left.
_EVIDENCE_OF_A_MOVE = 32
_EVIDENCE_OF_A_COPY = 120

RecordAt = Callable[[str], TracedRecord | None]  # by its state folder


class Arrival(NamedTuple):
    """Some `rows` of a file that no recorded change wrote. They were there by the time `at`, in Unix seconds."""

    record: TracedRecord
    path: str
    texts: Sequence[str]
    rows: Sequence[int]
    at: float


def credit_from_elsewhere(records: Sequence[TracedRecord], record_at: RecordAt, arrival: Arrival) -> dict[int, Line]:
    """Those of the rows that came from other files of these records, each with its author there."""
    credited: dict[int, Line] = {}
    settled: set[int] = set()
    recogniser = Recogniser(arrival.texts)
    for source in _sources(records, record_at, arrival):
        found = recogniser.recognise(source.passages, [row for row in arrival.rows if row not in settled])
        if not any(map(source.is_sure_of, found)):
            continue
        for recognition in found:
            credited |= source.credit(recognition)
            if source.is_sure_of(recognition):
                settled.update(row for row, line in recognition.lines.items() if line.author.is_agent)
    return credited


def _sources(records: Sequence[TracedRecord], record_at: RecordAt, arrival: Arrival) -> Iterator["_Source"]:
    """The same file in each other worktree, and the likeliest other files of this worktree and of the rest together."""
    if not (sought := anchors(arrival.texts, arrival.rows)):
        return
    hits = {record: record.paths_with(sought, _MOST_SOURCES) for record in records}
    elsewhere = Counter(
        {
            (record, path): count
            for record in records
            for path, count in hits[record].items()
            if record is not arrival.record and path != arrival.path
        }
    )
    likeliest = dict(elsewhere.most_common(_MOST_SOURCES))
    for record in records:
        if record is not arrival.record and record.has_lines_at(arrival.path):
            yield _Source(record_at, record, arrival.path, arrival)
        for path in hits[record]:
            if path != arrival.path and (record is arrival.record or (record, path) in likeliest):
                yield _Source(record_at, record, path, arrival)


class _Source:
    """A file from which the lines may have come."""

    def __init__(self, record_at: RecordAt, record: TracedRecord, path: str, arrival: Arrival) -> None:
        self._record_at = record_at
        self._record, self._path, self._arrival = record, path, arrival
        self._is_same_file = path == arrival.path
        self._committed: dict[str, bytes] = {}
        trace = record.trace(path)
        self.passages = [*trace.absent, Passage(trace.lines)]

    def is_sure_of(self, found: Recognition) -> bool:
        if self._is_same_file:
            return found.is_sure(_EVIDENCE_OF_A_MOVE)
        if found.is_contested or not (found.is_framed or found.evidence >= _EVIDENCE_OF_A_MOVE):
            return False
        return found.evidence >= _EVIDENCE_OF_A_COPY or self._has_left(found)

    def credit(self, found: Recognition) -> dict[int, Line]:
        """An agent may as well have copied the lines from here, so they are its own only where that is ruled out."""
        is_sure = self.is_sure_of(found) and (self._is_same_file or self._has_moved(found))
        credited = {}
        for author in {line.author for line in found.lines.values() if line.author.position}:
            own = {row: line for row, line in found.lines.items() if line.author == author}
            entry = self._entry_of(author)
            if entry and self._were_here_before(entry, list(own)):
                continue
            for row, line in own.items():
                is_known = is_sure and entry and row not in found.repunctuated
                credited[row] = line.credited_to(self._as_seen_from_here(author) if is_known else UNKNOWN)
        return credited

    def _has_moved(self, found: Recognition) -> bool:
        """Without git, only a whole file's going says that its lines are newer here than there."""
        if self.passages[found.passage].taken_out_by or not self._has_left(found):
            return False
        return bool(self._top) or not self._words_there

    def _has_left(self, found: Recognition) -> bool:
        return not self._words_there or self._words_at(sorted(found.lines)) not in self._words_there

    def _were_here_before(self, entry: HistoryEntry, rows: list[int]) -> bool:
        if self._arrival.at < entry.seconds - 1:  # a file's clock is coarse
            return True
        if self._is_same_file or not (entry.head and self._top):
            return False
        if entry.head not in self._committed:
            name = slashed.relpath(self._arrival.record.disk.absolute(self._arrival.path), self._top)
            with Repository(self._top) as repository:  # `gc` may come here in a hook, which can't wait for GitPython
                lines = read_lines(repository, repository.tree(entry.head, [name]).get(name))
            self._committed[entry.head] = words_of("".join(lines))
        committed = self._committed[entry.head]
        return bool(committed) and all(self._words_at([row]) in committed for row in rows)

    def _entry_of(self, author: Author) -> HistoryEntry | None:
        record = self._record_at(author.record or self._record.state)
        return record.history.at(author.position, author.path) if record and author.is_agent else None

    def _as_seen_from_here(self, author: Author) -> Author:
        state = author.record or self._record.state
        return author._replace(record="" if state == self._arrival.record.state else state)

    def _words_at(self, rows: Sequence[int]) -> bytes:
        return b"".join(words_of(self._arrival.texts[row]) for row in rows)

    @cached_property
    def _words_there(self) -> bytes:
        """What the file holds now, in the workspace that the lines have come to."""
        return words_of("".join(texts.on_disk(self._arrival.record.disk, self._path).texts or ()))

    @cached_property
    def _top(self) -> str | None:
        return enclosing_repository(os.path.dirname(self._arrival.record.disk.absolute(self._arrival.path)))
