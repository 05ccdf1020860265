"""One open house as this server has it. All of it runs on that house's thread."""

import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from queue import SimpleQueue

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.live import sightings
from house_lsp.gate.live.editors import Editor
from house_lsp.gate.questions import lifecycle, rejudge
from house_lsp.gate.questions.disk_changes import note_disk_changes
from house_lsp.gate.reports import queries
from house_lsp.gate.reports.tail import LedgerTail, NewFacts
from house_lsp.gate.review import tally, unreviewed
from house_lsp.gate.review.catching_up.catch_up import catch_up_with_git
from house_lsp.rules.config.policy import CONFIG
from house_lsp.server.buffers.unsaved import Buffers, OpenBuffers
from house_lsp.server.houses.runs import EditorRuns
from house_lsp.server.protocol.snapshot import HouseNews, HouseSnapshot, ReviewSummary
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.server.protocol.uris import HouseDocument
from house_lsp.server.render.documents import Documents
from house_lsp.server.render.fixed_diffs import FixedDiffs
from house_lsp.server.render.line_blame import BufferBlame
from house_lsp.server.render.notices import notices_of
from house_lsp.server.render.review_list import ReviewList
from house_lsp.server.render.snapshot_builder import SnapshotBuilder
from house_lsp.workspace.watch.file_follower import FileFollower

_POLL_SECONDS = 0.5
_COMMIT_SECONDS = 2
_TYPING_SECONDS = 0.3
_MOST_FILES_READ_FIRST = 50


class ServedHouse:
    """Follows a house's ledger, its files and the editor's buffers, and keeps `snapshot` true to all three.

    It closes with `stack`. `on_unwatched` is called from other threads, when a folder can't be watched.
    """

    def __init__(self, stack: ExitStack, traits: ClientTraits, on_unwatched: Callable[[OSError], None]) -> None:
        self.traits = traits
        house = self.house = stack.enter_context(House(traits.addresses.root))
        self.editor = Editor(house)
        stack.callback(self.editor.leave)
        self.snapshot = HouseSnapshot()
        self._tail = LedgerTail(house)
        self.buffers = Buffers(house, self._tail.versions)
        self.builder = SnapshotBuilder(house, traits, self.buffers, self._tail)
        self.review = ReviewList(house, traits, self.buffers)
        self.documents = Documents(house, self.review, self.buffers, FixedDiffs(house, traits.addresses))
        self.blame = BufferBlame(house, traits.addresses, self.buffers)
        self.linked_diffs: dict[str, int] = {}  # the files that hovers link to, with the count of facts then
        self.runs = EditorRuns(house, self.editor, traits.addresses.file())
        self._open: OpenBuffers | None = None
        self._unsaved: set[str] = set()
        self._saves_to_judge: set[str] = set()  # a plugin may say only later that they aren't unsaved any more
        self._is_outdated = True
        self._polled_at = self._commits_checked_at = float("-inf")
        self._typed_at: dict[str, float] = {}  # by path
        self._watcher_events: SimpleQueue[set[str]] = SimpleQueue()

        asked_about = [path for question in lifecycle.pending(house) for path in question.paths]
        recent = reversed(self._tail.paths())
        followed = [*queries.known_paths(house), *recent, *asked_about, CONFIG, house.locate(CONFIG).path]
        self._watcher = FileFollower(house.root, _inside_workspace(followed), self._watcher_events.put, on_unwatched)
        stack.callback(self._watcher.close)

    def note_save(self, uri: str) -> None:
        if path := self.traits.addresses.path(uri):
            self.editor.note_save(path)
            self._saves_to_judge.add(path)
            self._watcher_events.put({path})

    def amend(self, document: HouseDocument, text: str | None) -> None:
        """Take what the person typed in the proposed side of a held change."""
        for shown in self.builder.questions.values():
            if shown.question.trial == document.id and document.kind == "after":
                was_amended = bool(shown.amended)
                shown.amend(document.name, text)
                if was_amended != bool(shown.amended):
                    self.mark_outdated()

    def mark_outdated(self) -> None:
        """Have the snapshot built again, for a change that no fact tells of."""
        self._is_outdated = True

    def uris_of(self, paths: Iterable[str]) -> list[str]:
        """The URIs of files: as the editor spells them where they are open."""
        uris = []
        for path in paths:
            uris += [uri for uri, _ in self.buffers.of(path)] or [self.traits.addresses.file(path)]
        return uris

    def outline(self, open_buffers: OpenBuffers) -> HouseSnapshot | None:
        """What can be shown at once, where so much waits for review that the first `catch_up` will take a while."""
        if len(unreviewed.waiting_paths(self.house)) > _MOST_FILES_READ_FIRST:
            with suppress(HouseError, OSError):  # `house diff` says what is wrong
                review = ReviewSummary(is_outline=True, files=tally.waiting_files(self.house))
                self._take_buffers(open_buffers, set())
                return self.builder.build()._replace(review=review)
        return None

    def catch_up(self, open_buffers: OpenBuffers) -> HouseNews | None:
        """Take in what is new in the ledger, on disk and in the editor. If anything is, `snapshot` is new too."""
        changed_on_disk = self._take_watcher_events()
        ended_runs = list(self.runs.notices_of_ended_runs())
        active_sessions = self.builder.sessions_with_new_activity()
        self._poll_if_due()
        new_facts = self._tail.advance()
        edited = set()
        if open_buffers is not self._open or changed_on_disk:
            edited = self._take_buffers(open_buffers, changed_on_disk)
        if self._saves_to_judge:
            self._judge_saves()
            new_facts = new_facts.then(self._tail.advance())

        if edited or changed_on_disk or new_facts.facts:
            self.blame.note_change(min(edited.intersection(self.buffers.paths), default=""))
        stale_bases = self._paths_where_typing_paused()
        if self._is_outdated or new_facts.facts or active_sessions or not edited.isdisjoint(self.builder.shown_paths):
            stale_bases |= self._rebuild(new_facts, changed_on_disk)
        elif edited and self.review.refresh():  # a file was opened that the list leaves out
            self.snapshot = self.snapshot._replace(review=self.review.summary(), hunks=self.review.open_hunks())
        elif any(map(self.review.file_at, edited)):
            self.snapshot = self.snapshot._replace(hunks=self.review.open_hunks())
        elif not ended_runs and not stale_bases:
            return None
        timelines = [self.traits.addresses.document("session", id) for id in {*active_sessions, *new_facts.sessions}]
        return HouseNews(
            notices=[*notices_of(self.house, new_facts, self.snapshot), *ended_runs],
            written_files=self.uris_of(sorted(new_facts.written)),
            changed_documents=[*timelines, *self.documents.fetched_bases_of(stale_bases)],
        )

    def _rebuild(self, new_facts: NewFacts, changed_on_disk: set[str]) -> set[str]:
        """Build a new snapshot, and return the paths whose base documents may have changed."""
        self._is_outdated = False
        touched = changed_on_disk | new_facts.written
        self._watcher.follow([*new_facts.written, *new_facts.asked_about])
        self.builder.note_changes(new_facts, touched)
        self.snapshot = self.builder.build()
        self.review.note_changes(new_facts, touched)
        changed_in_review = self.review.refresh()
        self.snapshot = self.snapshot._replace(review=self.review.summary(), hunks=self.review.open_hunks())
        return changed_in_review | touched

    def _take_watcher_events(self) -> set[str]:
        """Record what has changed on disk, and return the paths that may have."""
        paths: set[str] = set()
        for _ in range(self._watcher_events.qsize()):
            paths |= self._watcher_events.get()
        if paths:
            with suppress(OSError):  # one file that can't be read mustn't close the house
                sightings.note_written(self.house, paths.intersection(self.buffers.paths))
                note_disk_changes(self.house, paths)
            self.mark_outdated()
        return paths

    def _judge_saves(self) -> None:
        """Have the changes that waited for a save judged again."""
        if saved := self._saves_to_judge - self._unsaved:
            self._saves_to_judge -= saved
            being_amended = [id for id, shown in self.builder.questions.items() if shown.amended]
            with suppress(OSError):
                rejudge.judge_again(self.house, saved, being_amended)

    def _take_buffers(self, open_buffers: OpenBuffers, changed_on_disk: set[str]) -> set[str]:
        """Tell the gate which files are unsaved now, and return the paths whose buffers changed."""
        were_open = set(self.buffers.paths)
        self._open = open_buffers
        edited = self.buffers.update(open_buffers)
        if opened := edited - were_open:  # a command may write one just before the person saves over it
            self._watcher.follow(_inside_workspace(opened))
        self.buffers.compare_with_disk(changed_on_disk)
        were_unsaved, self._unsaved = self._unsaved, self.buffers.unsaved
        if were_unsaved != self._unsaved:
            self.editor.set_unsaved(self._unsaved)
            self._saves_to_judge |= were_unsaved - self._unsaved  # text that is discarded is out of the way too
            self.mark_outdated()  # a comment's line is counted in the unsaved text, while there is some
        edited |= were_unsaved ^ self._unsaved
        self._typed_at |= dict.fromkeys(edited, time.monotonic())
        return edited

    def _paths_where_typing_paused(self) -> set[str]:
        paused = {path for path, at in self._typed_at.items() if time.monotonic() - at > _TYPING_SECONDS}
        for path in paused:
            del self._typed_at[path]
        return paused

    def _poll_if_due(self) -> None:
        """Look for what changes with no fact and no event: git's moves, a process that has died, another's mark."""
        now = time.monotonic()
        if now - self._polled_at < _POLL_SECONDS:
            return
        self._polled_at = now
        self.runs.adopt_orphans()
        if (self.snapshot.review.files or self.snapshot.questions) and now - self._commits_checked_at > _COMMIT_SECONDS:
            self._commits_checked_at = now
            with suppress(HouseError, OSError):  # `house diff` says what is wrong with git
                catch_up_with_git(self.house)
        if self.builder.is_outlived():
            lifecycle.close_outdated(self.house)
            self.mark_outdated()
        if self.editor.others_wrote() or self.review.is_of_another_branch or self.builder.has_user_config_changed():
            self.mark_outdated()


def _inside_workspace(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if not path.startswith("/")]
