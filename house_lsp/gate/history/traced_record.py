"""One workspace's record, with who wrote each line as far as its history has been read."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import groupby

from house_lsp.gate.house import House
from house_lsp.ledger.authorship import Authorship, ReadSoFar
from house_lsp.ledger.contents import Contents
from house_lsp.ledger.history import History, HistoryEntry
from house_lsp.ledger.store import Ledger
from house_lsp.ledger.views import Views
from house_lsp.rules.blame.trace import Trace
from house_lsp.workspace.disk import Disk

_POSITIONS_AT_ONCE = 200


class TracedRecord:
    """What is learned stays in memory until `save`, so no lock is held while files are compared.

    It is no `House`, since a worktree that has been removed has a record too.
    """

    def __init__(self, root: str, state: str, house: House | None = None) -> None:
        """With a `house`, that one's open ledger is used."""
        self.state = state
        self.ledger = house.ledger if house else Ledger(state)
        self._owns_ledger = house is None
        self.history, self.views, self.contents = History(self.ledger.db), Views(self.ledger), Contents(state)
        self.disk = Disk(root, self.contents)
        self.store = Authorship(state)
        self._traces: dict[str, Trace] = {}
        self._changed: set[str] = set()
        self._anchors: dict[str, set[int]] = {}
        self._added, self._removed = Counter[tuple[str, int]](), Counter[tuple[str, int]]()
        if (stored := self.store.progress()) != self._progress_at(stored.position):  # the ledger was replaced
            with self.store.db.transaction():
                self.store.clear()
        self._saved_position = self.position = self.store.progress().position

    def close(self) -> None:
        self.store.db.close()
        if self._owns_ledger:
            self.ledger.db.close()

    @property
    def is_read(self) -> bool:
        return self.history.last_position() <= self.position

    def unread(self) -> Iterator[list[HistoryEntry]]:
        """The entries that come after `position`, with those of one change together."""
        position = self.position
        while entries := self.history.after(position, _POSITIONS_AT_ONCE):
            yield from (list(together) for _, together in groupby(entries, key=lambda entry: entry.position))
            position = entries[-1].position

    def trace(self, path: str) -> Trace:
        if path not in self._traces:
            self._traces[path] = self.store.trace(path)
        return self._traces[path]

    def has_lines_at(self, path: str) -> bool:
        trace = self.trace(path)
        return bool(trace.lines or trace.absent)

    def set_trace(self, path: str, trace: Trace) -> None:
        self._traces[path] = trace
        self._changed.add(path)

    def add_anchors(self, path: str, anchors: set[int]) -> None:
        self._anchors.setdefault(path, set()).update(anchors)

    def paths_with(self, anchors: Collection[int], most: int) -> dict[str, int]:
        """The paths at which agents wrote lines with these anchors, each with how many. The most come first."""
        hits = Counter(self.store.paths_with(anchors, most) if self._saved_position else ())
        hits.update({path: len(own.intersection(anchors)) for path, own in self._anchors.items()})
        return {path: count for path, count in hits.most_common(most) if count}

    def count(self, session: str, prompt: int, added: int, removed: int) -> None:
        self._added[session, prompt] += added
        self._removed[session, prompt] += removed

    def save(self) -> bool:
        """Store what was learned. False if another process has read further meanwhile, and this must start again."""
        is_in_step = True
        if self.position != self._saved_position:
            with self.store.db.transaction():
                if is_in_step := self.store.progress().position == self._saved_position:
                    self._write()
                self._saved_position = self.position = self.store.progress().position
        self._traces = {path: self._traces[path] for path in self._changed if is_in_step}  # likely to be wanted next
        self._changed, self._anchors = set(), {}
        self._added, self._removed = Counter(), Counter()
        return is_in_step

    def _write(self) -> None:
        for path in self._changed:
            self.store.set_trace(path, self._traces[path])
        for path, anchors in self._anchors.items():
            self.store.add_anchors(path, anchors)
        for prompt, added in self._added.items():
            self.store.count(*prompt, added, self._removed[prompt])
        self.store.set_progress(self._progress_at(self.position))

    def _progress_at(self, position: int) -> ReadSoFar:
        return (
            ReadSoFar(position, self.ledger.at(position).at) if 0 < position <= self.ledger.last_seq() else ReadSoFar()
        )
