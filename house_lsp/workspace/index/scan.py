"""One pass over the workspace, or over some of its folders, that brings the index up to date."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from heapq import heappop, heappush
from typing import Any

from house_lsp import limits
from house_lsp.errors import HouseError
from house_lsp.platform import files, forks, slashed
from house_lsp.rules.change import Change, Version
from house_lsp.rules.config.policy import Policy, is_git_internal
from house_lsp.rules.paths.irreplaceable import is_irreplaceable
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.disk import TICK_NS, Disk, is_file, stamp_of
from house_lsp.workspace.git import jj
from house_lsp.workspace.git.dot_git import Worktrees, enclosing_repository
from house_lsp.workspace.ignore import IGNORE_FILE, Ignore, folder_rules
from house_lsp.workspace.index.backups import Backups
from house_lsp.workspace.index.store import (
    FOLDER,
    IGNORED_FILE,
    IGNORED_FOLDER,
    FolderRow,
    Folders,
    Stamp,
    contents_of,
    packed,
    unpacked,
)
from house_lsp.workspace.irreplaceable import Irreplaceable
from house_lsp.workspace.paths import is_draft, state_home

_NEW_FOLDER: Stamp = (-4,)
_MOST_GONE = 1000  # every scan reads their paths


class _Classified(NamedTuple):
    """A folder's stamps that are final, where those files' bytes are, and the stamps of the files yet to be kept."""

    stamps: dict[str, Stamp]
    kept: dict[str, str]
    unkept: dict[str, Stamp]

    def has(self, name: str) -> bool:
        return name in self.stamps or name in self.unkept

    @property
    def may_have_rules(self) -> bool:
        """Whether the folder may have ignore rules of its own."""
        return self.has(".git") or self.has(IGNORE_FILE)


class _Prepared(NamedTuple):
    """A folder that a fork has classified. If `is_complete`, its row only needs storing."""

    folder: str
    row: FolderRow
    unkept: dict[str, Stamp]
    entry_count: int
    subfolders: list[str]
    is_complete: bool

    def plain(self) -> tuple[Any, ...]:
        """In plain tuples, since `marshal` takes no others."""
        return self.folder, tuple(self.row), *self[2:]

    @classmethod
    def from_plain(cls, fields: tuple[Any, ...]) -> "_Prepared":
        folder, row, *rest = fields
        return cls(folder, FolderRow(*row), *rest)


class Scan:
    """One pass, which collects the `changes` that it finds. Their digests are as `Folders.kept` has them.

    A scan `afresh` asks again which names are ignored, and takes those that come into view as they are.
    """

    def __init__(
        self, disk: Disk, folders: Folders, above: list[tuple[str, str]], policy: Policy, backups: Backups, afresh: bool
    ) -> None:
        self._disk, self._folders, self._policy, self._backups, self._afresh = disk, folders, policy, backups, afresh
        self._ignore = Ignore(self._rules, above)
        self._irreplaceable = Irreplaceable(disk, self._ignore)
        self._trusted_before = time.time_ns() - TICK_NS
        self._state_home = slashed.below(disk.root, state_home())
        self._worktrees = Worktrees(top) if (top := enclosing_repository(disk.root)) else None
        self._count = 0
        # Folders that need no second look, each with the folders in it.
        self._unchanged: dict[str, list[str]] = {}
        # Files and folders that an ignore rule covers, and that were in view when they went. Git may track them.
        self._stored_as_gone = frozenset(() if afresh else folders.note("covered_and_gone") or ())
        self._covered_and_gone: set[str] = set(self._stored_as_gone)
        self.changes: list[Change] = []
        self.sizes: dict[str, int] = {}  # of the changed files that git had vouched for, as they were
        self.ignored: list[str] = []
        self.hidden: dict[str, Version] = {}  # files with a copy, which new ignore rules have taken out of view
        self.made_folders: list[str] = []
        self.removed_folders: list[str] = []
        self.repositories: list[str] = []

    def everything_under(self, folder: str) -> None:
        # Git says which folders there are, so they can be shared among the cores.
        tracked = sorted(self._backups.tracked_folders()) if self._afresh and not folder else []
        with closing(forks.stream_in_order(self._prepare, tracked)) as prepared:
            self._walk(folder, deep=True, prepared=map(_Prepared.from_plain, prepared))

    def again_in(self, folder: str) -> None:
        """Look at one folder, and at those in it that come into view."""
        self._walk(folder, deep=False)

    def sweep(self) -> None:
        """Look at everything. Most folders are as they were, and finding those can be shared among the cores."""
        self._unchanged = dict(forks.collect(self._unchanged_among, self._folders.all_stamps()))
        self.everything_under("")

    def around(self, hints: Iterable[str]) -> None:
        """Look where a watcher saw events. A hint that is a folder may have been replaced whole."""
        deep: dict[str, bool] = {}
        for hint in hints:
            if self._folders.rules(hint) is not None:
                deep[hint] = True
            while hint and (hint := os.path.dirname(hint)) not in deep:
                deep[hint] = False
                if self._folders.rules(hint) is not None and os.path.isdir(self._disk.absolute(hint)):
                    break
        for folder in sorted(deep):
            if self._folders.rules(folder) is not None:
                self._walk(folder, deep[folder])

    def store_covered_and_gone(self) -> None:
        if self._covered_and_gone != self._stored_as_gone:
            self._folders.set_note("covered_and_gone", sorted(self._covered_and_gone)[:_MOST_GONE])

    def _is_ignored_but_kept(self, path: str) -> bool:
        """Whether a file that is in view is there only because it can't be rebuilt, unless git tracks it."""
        return (
            is_irreplaceable(os.path.basename(path)) and self._ignore.covers(path) and not self._policy.protects(path)
        )

    def _unchanged_among(self, stored: Sequence[tuple[str, bytes]]) -> Iterator[tuple[str, list[str]]]:
        """The folders that are as they were, each with those in it. Nearly all of a sweep's time is spent here."""
        root = self._disk.absolute("")
        for folder, data in stored:
            known, start, inner = unpacked(data), f"{folder}/" if folder else "", []
            with suppress(OSError), files.entries(root + folder) as entries:
                for entry in entries:
                    was = known.pop(entry.name, ())
                    if len(was) > 1:
                        if stamp_of(entry.stat(follow_symlinks=False)) != was:
                            break
                    elif not entry.is_dir(follow_symlinks=False):
                        if was != IGNORED_FILE:
                            break
                    elif was == FOLDER:
                        inner.append(start + entry.name)
                    elif was != IGNORED_FOLDER:
                        break
                else:
                    if not known:
                        yield folder, inner

    def _prepare(self, folders: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        """Classify folders ahead of the walk. This may run in a fork."""
        for folder in folders:
            with suppress(OSError):
                stamps, kept, unkept = found = self._classify(folder, self._list(folder, {}), {})
                subfolders = [f"{folder}/{name}" for name in stamps.keys() - kept.keys() if stamps[name] == FOLDER]
                is_complete = not unkept and not found.may_have_rules
                yield _Prepared(folder, packed(stamps, kept), unkept, len(stamps), subfolders, is_complete).plain()

    def _walk(self, top: str, deep: bool, prepared: Iterable[_Prepared] = ()) -> None:
        """Visit folders in the order of their paths, which is the order in which forks prepare them."""
        waiting, coming = [top], iter(prepared)
        upcoming = next(coming, None)
        while waiting:
            folder = heappop(waiting)
            while upcoming and upcoming.folder < folder:
                upcoming = next(coming, None)
            for inner in self._visit(folder, deep, upcoming if upcoming and upcoming.folder == folder else None):
                heappush(waiting, inner)

    def _visit(self, folder: str, deep: bool, prepared: _Prepared | None) -> list[str]:
        """Bring one folder up to date, and return those in it that need a visit."""
        if folder in self._unchanged:
            return self._unchanged[folder]
        known = self._folders.stamps(folder)
        if prepared:
            if known is None and prepared.is_complete:
                self._folders.put(folder, prepared.row, "")
                self._add_to_count(prepared.entry_count)
                return prepared.subfolders
            earlier = self._folders.kept(folder) if known else {}
            seen = self._update(folder, known, earlier, _Classified(*contents_of(prepared.row), prepared.unkept))
        else:
            try:
                seen = self._list(folder, {} if self._afresh else known or {})
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                return []  # if it has gone, the look at its parent says so
            if seen != known:
                earlier = self._folders.kept(folder) if known else {}
                seen = self._update(folder, known, earlier, self._classify(folder, seen, earlier))
        self._add_to_count(len(seen))
        return [
            slashed.join(folder, name)
            for name, stamp in seen.items()
            if stamp == FOLDER and (deep or known is None or known.get(name) != FOLDER)
        ]

    def _add_to_count(self, count: int) -> None:
        self._count += count
        if self._count > limits.INDEX_FILES:
            raise HouseError(
                f"{self._disk.root} holds over {limits.INDEX_FILES:,} files that aren't ignored. "
                "Work in a project's own folder, or add to its .gitignore."
            )

    def _list(self, folder: str, known: dict[str, Stamp]) -> dict[str, Stamp]:
        seen: dict[str, Stamp] = {}
        with files.entries(self._disk.absolute(folder)) as entries:
            for entry in entries:
                name = entry.name
                if entry.is_dir(follow_symlinks=False):
                    seen[name] = was if (was := known.get(name)) in (FOLDER, IGNORED_FOLDER) else _NEW_FOLDER
                elif known.get(name) == IGNORED_FILE:
                    seen[name] = IGNORED_FILE
                else:
                    try:
                        seen[name] = stamp_of(entry.stat(follow_symlinks=False))
                    except FileNotFoundError:
                        continue
        return seen

    def _classify(self, folder: str, seen: dict[str, Stamp], earlier: dict[str, str]) -> _Classified:
        """Settle what needs no bytes read. In a scan afresh this uses no database."""
        kept = self._backups.vouched(folder, seen) if self._afresh else {}
        stamps = {name: self._unless_too_fresh(seen[name]) for name in kept}
        unkept: dict[str, Stamp] = {}
        if len(kept) == len(seen):
            return _Classified(stamps, kept, unkept)
        for name, stamp in seen.items():
            if name in kept:
                continue
            path = f"{folder}/{name}" if folder else name
            if stamp == _NEW_FOLDER:
                stamps[name] = IGNORED_FOLDER if self._is_left_out(path, folder=True) else FOLDER
            elif len(stamp) == 1:
                stamps[name] = stamp
            elif not is_file(stamp[0]) or is_draft(name):
                continue
            elif (self._afresh or name not in earlier) and self._is_left_out(path, folder=False):
                stamps[name] = IGNORED_FILE
            else:
                unkept[name] = stamp
        return _Classified(stamps, kept, unkept)

    def _update(
        self, folder: str, known: dict[str, Stamp] | None, earlier: dict[str, str], found: _Classified
    ) -> dict[str, Stamp]:
        """Keep the files that have changed, note the changes, store the folder, and return its stamps."""
        stamps, kept, unkept = found
        if known is None and not self._afresh:
            self.made_folders.append(folder)
        if found.has(".git"):
            self.repositories.append(folder)
        was = known or {}
        for name, stamp in unkept.items():
            if stamp == was.get(name):
                stamps[name], kept[name] = stamp, earlier[name]
            elif (status := self._disk.status(path := slashed.join(folder, name))) and (
                where := self._backups.keep(path, status, earlier.get(name), self._is_ignored_but_kept(path))
            ):
                stamps[name], kept[name] = self._unless_too_fresh(stamp_of(status)), where
        self._compare(folder, was, earlier, stamps, kept)
        rules = self._rules(folder) if known is not None or found.may_have_rules else ""
        self._folders.put(folder, packed(stamps, kept), rules)
        return stamps

    def _unless_too_fresh(self, stamp: Stamp) -> Stamp:
        """The stamp, or only its mode if the file could change again and keep it."""
        mode, _, mtime, ctime, _ = stamp
        return stamp if mtime < self._trusted_before and ctime < self._trusted_before else (mode,)

    def _compare(
        self, folder: str, was: dict[str, Stamp], earlier: dict[str, str], now: dict[str, Stamp], kept: dict[str, str]
    ) -> None:
        """Note how a folder's files differ from before. All that was in a folder that has gone is deleted."""
        for name in earlier.keys() - kept.keys() if self._afresh else ():
            if not (copy := Version(earlier[name], was[name][0])).git_blob:
                self.hidden[slashed.join(folder, name)] = copy
        for name in earlier.keys() & kept.keys() if self._afresh else earlier.keys() | kept.keys():
            if earlier.get(name) == kept.get(name) and was[name][0] == now[name][0]:
                continue
            path = slashed.join(folder, name)
            before = Version(earlier[name], was[name][0]) if name in earlier else None
            self.changes.append(Change(path, before, Version(kept[name], now[name][0]) if name in kept else None))
            if before and before.git_blob and len(was[name]) > 1:
                self.sizes[path] = was[name][1]
            if self._is_ignored_but_kept(path):  # by the rules of a folder that may go
                self.ignored.append(path)
            elif name not in kept and self._ignore.covers(path):
                self._covered_and_gone.add(path)
        for name, stamp in was.items():
            if stamp == FOLDER and now.get(name) != FOLDER:
                inner = slashed.join(folder, name)
                self._compare(inner, self._folders.stamps(inner) or {}, self._folders.kept(inner), {}, {})
                if not self._afresh and self._ignore.covers(inner, folder=True):
                    self._covered_and_gone.add(inner)
                self._folders.remove(inner)
                if not self._afresh:
                    self.removed_folders.append(inner)

    def _is_worktree(self, folder: str) -> bool:
        """Whether it is another worktree of the repository, which has a house of its own."""
        return bool(self._worktrees and self._worktrees.has_linked and self._disk.absolute(folder) in self._worktrees)

    def _is_left_out(self, path: str, *, folder: bool) -> bool:
        if path == self._state_home or (folder and (os.path.basename(path) == jj.FOLDER or self._is_worktree(path))):
            return True
        if "/.git/" in f"/{path}":
            return is_git_internal(f"{path}/_" if folder else path)
        if path.rpartition("/")[2] == ".git" or (self._afresh and self._backups.is_tracked(path, folder=folder)):
            return False
        if not self._ignore.covers(path, folder=folder):
            return False
        if folder:
            is_watched = self._policy.may_protect_inside(path) or self._irreplaceable.folder(path)
        else:
            is_watched = self._policy.protects(path) or self._irreplaceable.file(path)
        return not is_watched and not self._is_back_and_tracked(path, folder=folder)

    def _is_back_and_tracked(self, path: str, *, folder: bool) -> bool:
        """Asking git about every new ignored file would slow each build, so only those that were in view count."""
        if path not in self._covered_and_gone:
            return False
        self._covered_and_gone.remove(path)
        return self._backups.is_tracked(path, folder=folder)

    def _rules(self, folder: str) -> str:
        """The rules in force before this scan. A folder that is new brings its own, as `.venv` does."""
        stored = None if self._afresh else self._folders.rules(folder)
        return folder_rules(self._disk.absolute(folder)) if stored is None else stored
