"""One open house as this server has it. All of it runs on that house's thread."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from queue import SimpleQueue

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.live import sightings
from house_lsp.gate.live.editors import Editor
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.questions import rejudge
from house_lsp.gate.questions.disk_changes import note_disk_changes
from house_lsp.gate.reports import queries
from house_lsp.gate.reports.tail import LedgerTail, NewFacts
from house_lsp.gate.review.commits import keep_committed_changes
from house_lsp.rules.config.policy import CONFIG
from house_lsp.server.buffers.unsaved import Buffers, Open
from house_lsp.server.houses.runs import Runs
from house_lsp.server.protocol.snapshot import News, Snapshot
from house_lsp.server.protocol.traits import Traits
from house_lsp.server.protocol.uris import Document
from house_lsp.server.render.documents import Documents
from house_lsp.server.render.notices import notices
from house_lsp.server.render.review_list import Review
from house_lsp.server.render.snapshot_builder import SnapshotBuilder
from house_lsp.workspace.watch.file_follower import FileFollower

_PULSE_SECONDS = 0.5
_COMMIT_SECONDS = 2
_TYPING_SECONDS = 0.3


class ServedHouse:
    """It closes with `stack`. `unwatched` is called from other threads."""

    def __init__(self, stack: ExitStack, traits: Traits, unwatched: Callable[[OSError], None]) -> None:
        self.traits = traits
        house = self.house = stack.enter_context(House(traits.addresses.root))
        self.editor = Editor(house)
        stack.callback(self.editor.leave)
        self.snapshot = Snapshot()
        self._recent = LedgerTail(house)
        self.buffers = Buffers(house, self._recent.versions)
        self.builder = SnapshotBuilder(house, traits, self.buffers, self._recent)
        self.review = Review(house, traits, self.buffers)
        self.documents = Documents(house, self.review, self.buffers)
        self.runs = Runs(house, self.editor, traits.addresses.file())
        self._shows_review = traits.reviews or not traits.plugin
        self._open: Open | None = None
        self._unsaved: set[str] = set()
        self._saved: set[str] = set()  # a plugin may say later that they aren't unsaved any more
        self._outdated = True
        self._pulsed = self._committed = float("-inf")
        self._typed: dict[str, float] = {}  # when each file under review was last typed in
        self._hints: SimpleQueue[set[str]] = SimpleQueue()

        asked = [path for question in questions.pending(house) for path in question.paths]
        lately = reversed(self._recent.paths())
        followed = [*queries.known_paths(house), *lately, *asked, CONFIG, house.locate(CONFIG).path]
        inside = (path for path in followed if not path.startswith("/"))
        self._watcher = FileFollower(house.root, inside, self._hints.put, unwatched)
        stack.callback(self._watcher.close)

    def saved(self, uri: str) -> None:
        if path := self.traits.addresses.path(uri):
            self.editor.note_save(path)
            self._saved.add(path)
            self._hints.put({path})

    def amend(self, side: Document, text: str | None) -> None:
        for shown in self.builder.questions.values():
            if shown.question.trial == side.id and side.kind == "after":
                was = bool(shown.amended)
                shown.amend(side.name, text)
                self._outdated |= was != bool(shown.amended)

    def outdate(self) -> None:
        """Something has changed that no fact tells of."""
        self._outdated = True

    def look(self, now: Open) -> News | None:
        """Catch up with the ledger, the disk and the editor. With news comes a new `snapshot`."""
        hints = self._take_hints()
        ended, moved_on = list(self.runs.ended()), self.builder.moved_on()
        self._pulse()
        lately = self._recent.advance()
        edited = self._take(now, hints) if now is not self._open or hints else set()
        if self._saved:
            self._judge_saves()
            lately = lately.then(self._recent.advance())
        addresses = self.traits.addresses
        bases = self._pauses_in_typing()
        if self._outdated or lately.facts or hints or moved_on or not edited.isdisjoint(self.builder.shown_paths):
            bases |= self._rebuild(lately, hints)
        elif self._shows_review and edited and self.review.refresh():  # a file was opened that the list leaves out
            self.snapshot = self.snapshot._replace(review=self.review.summary(), hunks=self.review.open_hunks())
        elif any(map(self.review.at, edited)):
            self.snapshot = self.snapshot._replace(hunks=self.review.open_hunks())
        elif not ended and not bases:
            return None
        sessions = {*moved_on, *lately.sessions}
        return News(
            [*notices(self.house, lately, self.snapshot), *ended],
            [uri for path in sorted(lately.written) for uri in dict(self.buffers.of(path)) or [addresses.file(path)]],
            [*(addresses.document("session", session) for session in sessions), *self.documents.bases_of(bases)],
        )

    def _rebuild(self, lately: NewFacts, hints: set[str]) -> set[str]:
        """Return the paths whose base documents may have changed."""
        self._outdated = False
        touched = hints | lately.written
        self._watcher.follow([*lately.written, *lately.asked_about])
        self.builder.note(lately, touched)
        self.snapshot = self.builder.snapshot()
        if not self._shows_review:
            return set()
        self.review.note(lately, touched)
        changed = self.review.refresh()
        self.snapshot = self.snapshot._replace(review=self.review.summary(), hunks=self.review.open_hunks())
        return changed | touched

    def _take_hints(self) -> set[str]:
        if not (count := self._hints.qsize()):
            return set()
        hints = set[str]().union(*(self._hints.get() for _ in range(count)))
        with suppress(OSError):  # one file that can't be read mustn't close the house
            sightings.note_written(self.house, hints.intersection(self.buffers.paths))
            note_disk_changes(self.house, hints)
        self._outdated = True
        return hints

    def _judge_saves(self) -> None:
        if saved := self._saved - self._unsaved:
            self._saved -= saved
            being_amended = [id for id, shown in self.builder.questions.items() if shown.amended]
            with suppress(OSError):
                rejudge.judge_again(self.house, saved, being_amended)

    def _take(self, now: Open, hints: set[str]) -> set[str]:
        """Return the paths whose buffers changed."""
        were_open = set(self.buffers.paths)
        self._open, edited = now, self.buffers.update(now)
        if opened := edited - were_open:  # a command may write one just before the person saves over it
            self._watcher.follow(path for path in opened if not path.startswith("/"))
        self.buffers.look_again(hints)
        before, self._unsaved = self._unsaved, self.buffers.unsaved
        if before != self._unsaved:
            self.editor.set_unsaved(self._unsaved)
        edited |= before ^ self._unsaved
        self._typed |= dict.fromkeys(edited, time.monotonic())
        return edited

    def _pauses_in_typing(self) -> set[str]:
        paused = {path for path, at in self._typed.items() if time.monotonic() - at > _TYPING_SECONDS}
        self._typed = {path: at for path, at in self._typed.items() if path not in paused}
        return paused

    def _pulse(self) -> None:
        """Look for what changes with no fact and no event."""
        if (now := time.monotonic()) - self._pulsed < _PULSE_SECONDS:
            return
        self._pulsed = now
        self.runs.adopt()
        if self.snapshot.review.files and now - self._committed > _COMMIT_SECONDS:
            self._committed = now
            with suppress(HouseError, OSError):  # `house diff` says what is wrong with git
                keep_committed_changes(self.house)
        if outlived := self.builder.is_outlived():
            questions.close_outdated(self.house)
        self._outdated |= self.editor.others_wrote() or outlived
