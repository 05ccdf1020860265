"""Finding where files have gone: among those that are new in their places, the one that holds most of each."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cache, partial
from itertools import takewhile

from house_lsp import limits, progress
from house_lsp.errors import CallError
from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.review.git_files import name_in, read_blob
from house_lsp.ledger.history import WAITING, HistoryEntry
from house_lsp.platform import files
from house_lsp.rules.change import Version, same_bytes
from house_lsp.rules.diff.likeness import LikenessIndex, WordPairs, share_in, word_pairs
from house_lsp.rules.text import decode
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.disk import folders_down_to
from house_lsp.workspace.git.dot_git import enclosing_repository, worktrees_inside
from house_lsp.workspace.git.head import head_of
from house_lsp.workspace.git.repository import Repository
from house_lsp.workspace.ignore import walk
from house_lsp.workspace.index.store import Folders
from house_lsp.workspace.paths import is_draft

_ALIKE = 0.5
_ALIKE_ON_ANOTHER_COMMIT = 0.8  # git brings many files at once, and siblings share much
_CLOCK_TICK_SECONDS = 0.02  # a file's times lag behind the clock by up to one tick of the kernel
_BACKUP_ENDINGS = ("~", "___jb_old___")  # some editors save by first renaming the file to such a name
_MOST_SOUGHT_EVERYWHERE = 20
_MOST_COMPARED_FILES = 2000  # past this, only a file of the same name or the same bytes is found


class _LostFile(NamedTuple):
    """A file that has left its path. `by_agents` is the part of its `words` that waits for review."""

    last: HistoryEntry
    version: Version
    words: WordPairs
    by_agents: WordPairs

    @property
    def path(self) -> str:
        return self.last.change.path


def find_moves(
    house: House, last_entries: list[HistoryEntry], destinations: list[str] | None
) -> list[tuple[HistoryEntry, str]]:
    """Each of these files that has moved since its last entry, with its new path: one of these, or with None any."""
    return _RenameSearch(house).find(last_entries, destinations)


class _RenameSearch:
    def __init__(self, house: House) -> None:
        self._house, self._head = house, head_of(house.root)
        self._words_on_disk = cache(self._read_words)
        self._version_on_disk = cache(self._read_version)
        self._changed_at = cache(self._read_change_time)

    def find(self, last_entries: list[HistoryEntry], destinations: list[str] | None) -> list[tuple[HistoryEntry, str]]:
        if not (lost_files := list(filter(None, map(self._lost_file, last_entries)))):
            return []
        touched = destinations or self._in_folders_changed_since(min(map(_last_seen_at, lost_files)))
        # Most files move with their bytes unchanged, and those are found without comparing each with every other.
        by_version: dict[str, list[str]] = {}
        sizes = {lost.path: self._house.contents.size(lost.version.digest) for lost in lost_files}
        for path in self._with_sizes(touched, set(filter(None, sizes.values()))):
            if version := self._version_on_disk(path):
                by_version.setdefault(version.digest, []).append(path)
        taken: set[str] = set()
        moves = self._best_moves([(lost, by_version.get(lost.version.digest, [])) for lost in lost_files], taken)
        edited = [lost for lost in lost_files if lost.path not in taken]
        return moves + self._best_moves(self._with_candidates(edited, touched), taken)

    def _with_candidates(self, lost_files: list[_LostFile], touched: list[str]) -> list[tuple[_LostFile, list[str]]]:
        """Each lost file with the paths that it must be compared with. For a few files, those are all."""
        if len(lost_files) <= _MOST_SOUGHT_EVERYWHERE:
            return [(lost, touched) for lost in lost_files]
        by_name: dict[str, list[str]] = {}
        for path in touched:
            by_name.setdefault(os.path.basename(path), []).append(path)
        since = min(map(_last_seen_at, lost_files))
        renamed = [path for path in touched if self._may_be_renamed(path, since)]
        compared = renamed if len(renamed) <= _MOST_COMPARED_FILES else []
        index = LikenessIndex({path: self._words_on_disk(path) for path in compared})
        return [
            (lost, sorted({*by_name.get(os.path.basename(lost.path), ()), *index.may_hold_half_of(lost.words)}))
            for lost in lost_files
        ]

    def _with_sizes(self, paths: list[str], sizes: set[int]) -> Iterator[str]:
        for path in paths:
            with suppress(OSError):
                if (status := self._house.disk.status(path)) and status.st_size in sizes:
                    yield path

    def _best_moves(
        self, searches: list[tuple[_LostFile, list[str]]], taken: set[str]
    ) -> list[tuple[HistoryEntry, str]]:
        """Where each lost file is, among the paths that come with it. Both ends of each move are added to `taken`."""
        matches = [
            (score, lost, path)
            for lost, paths in progress.counting("Looking for moved files", searches)
            for score, path in self._matches(lost, paths)
        ]
        matches.sort(key=lambda match: match[0], reverse=True)
        moves, committed = [], cache(partial(self._committed, {path for _, _, path in matches}))
        for _, lost, path in matches:
            if taken.isdisjoint((lost.path, path)) and not self._was_there_before(lost, path, committed):
                moves.append((lost.last, path))
                taken.update((lost.path, path))
        return moves

    def _lost_file(self, last: HistoryEntry) -> _LostFile | None:
        """None if the file is still there, however edited. Another may have taken its place."""
        path, version = last.change.path, last.change.after
        if version is None:
            return None
        words = self._words_of(path, version)
        if self._version_on_disk(path) and (not words or share_in(words, self._words_on_disk(path)) >= _ALIKE):
            return None
        history = self._house.history
        waiting = [entry for tied in history.all_tied_to(path) for entry in history.landings(WAITING, tied, most=1)]
        if not waiting:
            return None
        return _LostFile(last, version, words, words - self._words_of(path, min(waiting).change.before))

    def _in_folders_changed_since(self, since: float) -> list[str]:
        """A rename changes the time of the folder that gains the name."""
        other_worktrees = tuple(f"{folder}/" for folder in worktrees_inside(self._house.root))

        @cache
        def is_touched(folder: str) -> bool:
            return any(self._changed_at(around) >= since for around in folders_down_to(folder) or [""])

        paths = walk(self._house.root, wanted=lambda path: is_touched(os.path.dirname(path)))
        lasting = (
            path for path in paths if not path.endswith(_BACKUP_ENDINGS) and not is_draft(os.path.basename(path))
        )
        return [path for path in lasting if not path.startswith(other_worktrees)]

    def _matches(self, lost: _LostFile, touched: list[str]) -> Iterator[tuple[tuple[float, int], str]]:
        """The paths that it may have moved to, each with how much of it is there and how much of its path."""
        candidates = [path for path in touched if path != lost.path and self._may_have_arrived(lost, path)]
        least = _ALIKE if lost.last.head in ("", self._head) else _ALIKE_ON_ANOTHER_COMMIT
        for path in candidates:
            shared_ending = _shared_ending(path, lost.path)
            if same_bytes(lost.version, self._version_on_disk(path)):
                if (
                    lost.words
                    or shared_ending
                    or len(candidates) == 1
                    or self._house.contents.size(lost.version.digest)
                ):
                    yield (2, shared_ending), path
            elif shared_ending or len(candidates) <= _MOST_COMPARED_FILES:
                words = self._words_on_disk(path)
                has_agents_work = not lost.by_agents or share_in(lost.by_agents, words) >= _ALIKE
                if has_agents_work and (share := share_in(lost.words, words)) >= least:
                    yield (share + share_in(words, lost.words) - 0.01, shared_ending), path

    def _may_have_arrived(self, lost: _LostFile, path: str) -> bool:
        """Whether a file has been renamed since the lost one was last seen, or is its namesake in a renamed folder."""
        since, folder = _last_seen_at(lost), os.path.dirname(path)
        if self._may_be_renamed(path, since):
            return True
        if os.path.basename(path) != os.path.basename(lost.path) or self._house.disk.is_folder(
            os.path.dirname(lost.path)
        ):
            return False
        around = ["", *folders_down_to(folder)] if not files.RENAME_SETS_CTIME else folders_down_to(folder)
        return any(self._changed_at(outer) >= since for outer in around)

    def _may_be_renamed(self, path: str, since: float) -> bool:
        is_touched = not files.RENAME_SETS_CTIME or self._changed_at(path) >= since
        return is_touched and self._changed_at(os.path.dirname(path)) >= since

    def _was_there_before(self, lost: _LostFile, path: str, committed: Callable[[str, str], dict[str, str]]) -> bool:
        """Whether the ledger, git or the index knew such a file at this path while the lost one was at its own."""
        house, now = self._house, self._version_on_disk(path)
        if now and in_flight.is_expected(house, path, now.digest):
            return True
        if last := house.history.last_entry(path):
            return last.change.after is not None and self._is_like(lost, self._words_of(path, last.change.after))
        if lost.last.head and (top := enclosing_repository(os.path.dirname(house.disk.absolute(path)))):
            with Repository(top) as repository:
                name = name_in(house, repository, path)
                if entry := committed(top, lost.last.head).get(name):
                    return self._is_like(lost, word_pairs(decode(read_blob(repository, entry))))
        return self._is_indexed_beside(lost, path)

    def _committed(self, paths: set[str], top: str, commit: str) -> dict[str, str]:
        """A commit's entries for those of the paths that are in its repository. One process answers for them all."""
        with Repository(top) as repository:
            names = (name_in(self._house, repository, path) for path in sorted(paths))
            return repository.tree(commit, [name for name in names if not name.startswith("../")])

    def _is_like(self, lost: _LostFile, earlier: WordPairs) -> bool:
        """False only where a path plainly held another file, which the lost one may have been moved over."""
        return not earlier or not lost.words or share_in(lost.words - lost.by_agents or lost.words, earlier) >= _ALIKE

    def _is_indexed_beside(self, lost: _LostFile, path: str) -> bool:
        """Whether the index had the path at a scan that came before the file was lost."""
        if not Folders.exist(self._house.state):
            return False
        folders = Folders(self._house.state)

        def has(file: str) -> bool:
            return os.path.basename(file) in folders.kept(os.path.dirname(file))

        with closing(folders.db):
            is_older = (folders.note("at") or "") <= lost.last.at
            return has(path) and (is_older or (has(lost.path) and not self._version_on_disk(lost.path)))

    def _words_of(self, path: str, version: Version | None) -> WordPairs:
        return word_pairs(self._house.text_of(path, version) or "")

    def _read_words(self, path: str) -> WordPairs:
        with suppress(CallError, OSError):
            return word_pairs(decode(self._house.disk.text_bytes(path) or b""))
        return frozenset()

    def _read_version(self, path: str) -> Version | None:
        with suppress(OSError):
            status = self._house.disk.status(path)
            if status and status.st_size <= limits.KEPT_BYTES:
                return self._house.disk.file_at(path)
        return None

    def _read_change_time(self, path: str) -> float:
        with suppress(OSError):
            if status := files.status(self._house.disk.absolute(path)):
                return max(status.st_mtime, status.st_ctime)
        return 0


def _shared_ending(path: str, other: str) -> int:
    """How many of their last parts two paths have in common."""
    pairs = zip(reversed(path.split("/")), reversed(other.split("/")), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _last_seen_at(lost: _LostFile) -> float:
    return lost.last.seconds - _CLOCK_TICK_SECONDS
