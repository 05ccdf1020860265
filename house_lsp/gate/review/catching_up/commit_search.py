"""Finding the commit that first brought each of an agent's changes, by their lines. A squash or a rebase hides none."""

import hashlib
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import groupby

from house_lsp.errors import CallError
from house_lsp.gate.house import House
from house_lsp.gate.review.absent import present_stitches
from house_lsp.gate.review.git_files import name_in, read_blob, read_lines
from house_lsp.gate.review.replay import Replay
from house_lsp.ledger.history import HistoryEntry
from house_lsp.ledger.store import timestamp
from house_lsp.rules.change import Version
from house_lsp.rules.diff.changed_file import FileBody
from house_lsp.rules.diff.hunk_search import TextStep
from house_lsp.rules.diff.hunks import Hunk, differences
from house_lsp.rules.diff.lineage import FileLineage, NetChange
from house_lsp.rules.diff.stitches import ChangeId, Stitch
from house_lsp.rules.text import decode
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.commit_log import CommitChanges
from house_lsp.workspace.git.repository import CommitReader, git_mode


class KnownCommit(NamedTuple):
    """A commit, with the second in which it arrived here, if that is known. It holds nothing that was written later."""

    changes: CommitChanges
    known_at: int | None


class CommitSearch:
    """Plays one replay, and looks in some commits for each hunk that waits along the way.

    A hunk is sought as it was after each landing, since later work may have rewritten lines that a commit has.
    """

    def __init__(self, house: House, repository: CommitReader, replay: Replay, commits: Iterable[KnownCommit]) -> None:
        """`commits` come the oldest first, and `replay` hasn't been played yet."""
        self._house, self._replay = house, replay
        names = {path: name_in(house, repository, path) for path in replay.paths}
        touching = (commit for commit in commits if not commit.changes.files.keys().isdisjoint(names.values()))
        self._commits = [_CommitOfFile(repository, commit, names) for commit in touching]
        self._found: dict[Stitch, KnownCommit] = {}

    def run(self) -> dict[Stitch, KnownCommit]:
        """The first commit that brings each stitch, for those that one does."""
        if not self._commits:
            return {}
        replay = self._replay
        unbroken: set[ChangeId] = set()  # the latest landings, with nobody else's change between them
        reached: dict[str, Version | None] = {}
        for _, together in groupby(replay.history, key=lambda entry: entry.position):
            entries = list(together)
            if any(reached.get(entry.change.path, entry.change.before) != entry.change.before for entry in entries):
                unbroken = set()
            reached |= {entry.change.path: entry.change.after for entry in entries}
            replay.play(entries)
            unbroken |= _sources(entries)
            self._search_files(_sources(entries), unbroken)
        for path in replay.paths:  # the person may have edited a hunk before it was committed
            with suppress(CallError, OSError):
                if status := self._house.disk.status(path):
                    replay.see(path, self._house.disk.text_bytes(path), status.st_mode)
        self._search_files(set(), set())
        return self._found

    def _search_files(self, latest: Set[ChangeId], unbroken: Set[ChangeId]) -> None:
        for file in self._replay.lineage.files:
            # The latest landing is also sought alone, since its hunks may touch others that no commit has.
            found_in = self._search(file, self._left(file))
            if (own := self._left(file, latest)) != self._left(file):
                found_in = self._search(file, own) or found_in
            # What an agent wrote and took back on the way is in no commit, and goes with the rest.
            if found_in and (rest := self._left(file, unbroken)) and not file.difference(rest).hunks:
                self._found |= dict.fromkeys(rest, found_in)

    def _left(self, file: FileLineage, sources: Set[ChangeId] | None = None) -> set[Stitch]:
        waiting = self._replay.chosen(file, unreviewed=True).difference(self._found)
        return waiting if sources is None else {stitch for stitch in waiting if stitch.source in sources}

    def _search(self, file: FileLineage, chosen: set[Stitch]) -> KnownCommit | None:
        """Look for the hunks of these stitches, and return a commit that brings any."""
        if not chosen:
            return None
        found_in, change = None, file.difference(chosen)
        present = cache(partial(present_stitches, self._replay, file, change.hunks))
        for hunk in change.hunks:
            entries = (self._replay.entries[stitch.source] for stitch in hunk.stitches if stitch.source)
            written_at = max((entry.at for entry in entries), default="")
            later = (commit for commit in self._commits if commit.may_hold(written_at))
            if first := next((commit for commit in later if commit.brings(change, hunk.lines)), None):
                found_in = first.commit
                self._found |= dict.fromkeys(present().intersection(hunk.stitches), found_in)
        return found_in


class _CommitOfFile:
    """What one commit did to a file, at any of the paths that the file has had."""

    def __init__(self, repository: CommitReader, commit: KnownCommit, names: dict[str, str]) -> None:
        self.commit, self._repository = commit, repository
        files = commit.changes.files
        self._entries = {path: files[name] for path, name in names.items() if name in files}

    def may_hold(self, written_at: str) -> bool:
        return self.commit.known_at is None or written_at < timestamp(self.commit.known_at + 1)

    def brings(self, change: NetChange, hunk: Hunk) -> bool:
        old, new = change.before, change.after
        if new is None:
            return old is not None and old.path in self._entries and not self._entries[old.path].after
        if new.digest:
            return new.digest in self._digests
        if old is None or old.path != new.path or old.digest:
            return self._brings_whole(old, new)
        if not hunk.removed and not hunk.added:
            return self._brings_mode(new)
        return self._step.makes(hunk, new.lines)

    def _brings_whole(self, old: FileBody | None, new: FileBody) -> bool:
        """A new file, a moved one, or text in the place of a binary file."""
        is_moved = old is not None and old.path != new.path
        if is_moved or not new.lines:
            entries = self._entries.get(new.path)
            if entries is None or entries.before:
                return False
        return all(self._step.makes(hunk, new.lines) for hunk in differences(old.lines if old else [], new.lines))

    def _brings_mode(self, new: FileBody) -> bool:
        mode = git_mode(Version("", new.mode))
        sides = self._entries.values()
        return any(after and after.startswith(mode) and not (before or "").startswith(mode) for before, after in sides)

    @cached_property
    def _step(self) -> TextStep:
        before, after = zip(*self._entries.values(), strict=True)
        return TextStep(self._lines(before), self._lines(after))

    def _lines(self, entries: Sequence[str | None]) -> list[str]:
        return [line for entry in entries for line in read_lines(self._repository, entry)]

    @cached_property
    def _digests(self) -> set[str]:
        """Of the files that it leaves. Git LFS keeps a file's SHA-256 in its place."""
        blobs = [read_blob(self._repository, after) for _, after in self._entries.values() if after]
        in_lfs = (blob.partition(b"\noid sha256:")[2][:64] for blob in blobs if blob.startswith(b"version https:"))
        return {*(hashlib.sha256(blob).hexdigest() for blob in blobs), *map(decode, in_lfs)}


def _sources(entries: list[HistoryEntry]) -> set[ChangeId]:
    return {ChangeId(entry.trial, entry.change.path) for entry in entries}
