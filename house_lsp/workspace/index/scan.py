"""One pass over the workspace, or over some of its folders, that brings the index up to date."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from heapq import heappop, heappush

from house_lsp import limits
from house_lsp.errors import HouseError
from house_lsp.platform import files, forks, slashed
from house_lsp.rules.change import Change, Version
from house_lsp.rules.config.policy import Policy, is_git_internal
from house_lsp.rules.paths.irreplaceable import is_irreplaceable
from house_lsp.workspace.disk import Disk, is_file, stamp_of
from house_lsp.workspace.git.dot_git import worktrees_inside
from house_lsp.workspace.ignore import IGNORE_FILE, Ignore, folder_rules
from house_lsp.workspace.index.backups import IN_GIT, Keeper
from house_lsp.workspace.index.store import (
    FOLDER,
    IGNORED_FILE,
    IGNORED_FOLDER,
    Folders,
    Row,
    Stamp,
    contents_of,
    packed,
    unpacked,
)
from house_lsp.workspace.irreplaceable import Irreplaceable
from house_lsp.workspace.paths import is_draft, relative, state_home

# A file changed within one tick of the file system's clock can change again and keep its stamp.
_TICK_NS = 2 * 10**9
_NEW_FOLDER: Stamp = (-4,)
# A folder's stamps that are final, where the bytes of those files are, and the stamps of the files yet to be kept.
_Sorted = tuple[dict[str, Stamp], dict[str, str], dict[str, Stamp]]
# The same from a fork, with the first two as they are stored. If nothing is left to do, also the folders in it.
_Ahead = tuple[Row, dict[str, Stamp], int, list[str] | None]


class Scan:
    """Digests in `changes` are as `Folders.kept` has them.

    A scan `afresh` asks again which names are ignored, and takes those that come into view as they are.
    """

    def __init__(
        self, disk: Disk, folders: Folders, above: list[tuple[str, str]], policy: Policy, keeper: Keeper, afresh: bool
    ) -> None:
        self._disk, self._folders, self._policy, self._keeper, self._afresh = disk, folders, policy, keeper, afresh
        self._ignore = Ignore(self._rules, above)
        self._irreplaceable = Irreplaceable(disk, self._ignore)
        self._trusted_before = time.time_ns() - _TICK_NS
        self._apart = {relative(disk.root, state_home()), *worktrees_inside(disk.root)}
        self._count = 0
        # Folders that need no second look, each with the folders in it.
        self._unchanged: dict[str, list[str]] = {}
        self.changes: list[Change] = []
        self.sizes: dict[str, int] = {}  # of the changed files that git had vouched for, as they were
        self.ignored: list[str] = []
        self.made_folders: list[str] = []
        self.removed_folders: list[str] = []
        self.repositories: list[str] = []

    def everything_under(self, folder: str) -> None:
        # Git says which folders there are, so they can be shared among the cores.
        tracked = sorted(self._keeper.tracked_folders()) if self._afresh and not folder else []
        with closing(forks.stream_in_order(self._sorted_among, tracked)) as ahead:
            self._walk(folder, deep=True, ahead=ahead)

    def sweep(self) -> None:
        """Look at everything. Most folders are as they were, and finding those can be shared among the cores."""
        self._unchanged = dict(forks.collect(self._same_among, self._folders.all_stamps()))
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

    def _is_ignored_but_kept(self, path: str) -> bool:
        """Whether a file that is in view is there only because it can't be rebuilt, unless git tracks it."""
        return (
            is_irreplaceable(os.path.basename(path)) and self._ignore.covers(path) and not self._policy.protects(path)
        )

    def _same_among(self, stored: Sequence[tuple[str, bytes]]) -> Iterator[tuple[str, list[str]]]:
        """Those that are as they were, each with the folders in it. Nearly all of a sweep's time is spent here."""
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

    def _sorted_among(self, folders: Sequence[str]) -> Iterator[tuple[str, _Ahead]]:
        for folder in folders:
            with suppress(OSError):
                stamps, kept, unkept = self._sort(folder, self._list(folder, {}), {})
                is_done = not unkept and ".git" not in stamps and IGNORE_FILE not in stamps
                inner = [f"{folder}/{name}" for name in stamps.keys() - kept.keys() if stamps[name] == FOLDER]
                yield folder, (packed(stamps, kept), unkept, len(stamps), inner if is_done else None)

    def _walk(self, top: str, deep: bool, ahead: Iterable[tuple[str, _Ahead]] = ()) -> None:
        """Visit folders in the order of their paths, which is the order in which forks work ahead."""
        waiting, coming = [top], iter(ahead)
        early = next(coming, None)
        while waiting:
            folder = heappop(waiting)
            while early and early[0] < folder:
                early = next(coming, None)
            for inner in self._visit(folder, deep, early[1] if early and early[0] == folder else None):
                heappush(waiting, inner)

    def _visit(self, folder: str, deep: bool, ahead: _Ahead | None) -> list[str]:
        """Bring one folder up to date, and return those in it that need a visit."""
        if folder in self._unchanged:
            return self._unchanged[folder]
        known = self._folders.stamps(folder)
        if ahead:
            row, unkept, count, inner = ahead
            if known is None and inner is not None:
                self._folders.put(folder, row, "")
                self._add_to_count(count)
                return inner
            seen = self._update(folder, known, self._folders.kept(folder) if known else {}, (*contents_of(row), unkept))
        else:
            try:
                seen = self._list(folder, {} if self._afresh else known or {})
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                return []  # if it has gone, the look at its parent says so
            if seen != known:
                earlier = self._folders.kept(folder) if known else {}
                seen = self._update(folder, known, earlier, self._sort(folder, seen, earlier))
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

    def _sort(self, folder: str, seen: dict[str, Stamp], earlier: dict[str, str]) -> _Sorted:
        """Settle what needs no bytes read. In a scan afresh this uses no database."""
        kept = self._keeper.vouched(folder, seen) if self._afresh else {}
        stamps = {name: self._trusted(seen[name]) for name in kept}
        unkept: dict[str, Stamp] = {}
        for name, stamp in seen.items() if len(kept) < len(seen) else ():
            if name in kept:
                continue
            path = f"{folder}/{name}" if folder else name
            if stamp == _NEW_FOLDER:
                stamps[name] = IGNORED_FOLDER if self._left_out(path, folder=True) else FOLDER
            elif len(stamp) == 1:
                stamps[name] = stamp
            elif not is_file(stamp[0]) or is_draft(name):
                continue
            elif (self._afresh or name not in earlier) and self._left_out(path, folder=False):
                stamps[name] = IGNORED_FILE
            else:
                unkept[name] = stamp
        return stamps, kept, unkept

    def _update(
        self, folder: str, known: dict[str, Stamp] | None, earlier: dict[str, str], found: _Sorted
    ) -> dict[str, Stamp]:
        stamps, kept, unkept = found
        if known is None and not self._afresh:
            self.made_folders.append(folder)
        if is_top := ".git" in stamps or ".git" in unkept:
            self.repositories.append(folder)
        was = known or {}
        for name, stamp in unkept.items():
            if stamp == was.get(name):
                stamps[name], kept[name] = stamp, earlier[name]
            elif (status := self._disk.status(path := slashed.join(folder, name))) and (
                where := self._keeper.keep(path, status, earlier.get(name), self._is_ignored_but_kept(path))
            ):
                stamps[name], kept[name] = self._trusted(stamp_of(status)), where
        self._compare(folder, was, earlier, stamps, kept)
        ruleless = known is None and not is_top and IGNORE_FILE not in stamps and IGNORE_FILE not in unkept
        self._folders.put(folder, packed(stamps, kept), "" if ruleless else self._rules(folder))
        return stamps

    def _trusted(self, stamp: Stamp) -> Stamp:
        return stamp if stamp[2] < self._trusted_before and stamp[3] < self._trusted_before else stamp[:1]

    def _compare(
        self, folder: str, was: dict[str, Stamp], earlier: dict[str, str], now: dict[str, Stamp], kept: dict[str, str]
    ) -> None:
        for name in earlier.keys() & kept.keys() if self._afresh else earlier.keys() | kept.keys():
            if earlier.get(name) == kept.get(name) and was[name][0] == now[name][0]:
                continue
            path = slashed.join(folder, name)
            before = Version(earlier[name], was[name][0]) if name in earlier else None
            self.changes.append(Change(path, before, Version(kept[name], now[name][0]) if name in kept else None))
            if before and before.digest.startswith(IN_GIT) and len(was[name]) > 1:
                self.sizes[path] = was[name][1]
            if self._is_ignored_but_kept(path):  # by the rules of a folder that may go
                self.ignored.append(path)
        for name, stamp in was.items():
            if stamp == FOLDER and now.get(name) != FOLDER:
                inner = slashed.join(folder, name)
                self._compare(inner, self._folders.stamps(inner) or {}, self._folders.kept(inner), {}, {})
                self._folders.remove(inner)
                self.removed_folders += [] if self._afresh else [inner]

    def _left_out(self, path: str, *, folder: bool) -> bool:
        if path in self._apart:
            return True
        if "/.git/" in f"/{path}":
            return is_git_internal(f"{path}/_" if folder else path)
        if path.rpartition("/")[2] == ".git" or (self._afresh and self._keeper.is_tracked(path, folder=folder)):
            return False
        if not self._ignore.covers(path, folder=folder):
            return False
        if folder:
            return not self._policy.may_protect_inside(path) and not self._irreplaceable.folder(path)
        return not self._policy.protects(path) and not self._irreplaceable.file(path)

    def _rules(self, folder: str) -> str:
        """The rules in force before this scan. A folder that is new brings its own, as `.venv` does."""
        stored = None if self._afresh else self._folders.rules(folder)
        return folder_rules(self._disk.absolute(folder)) if stored is None else stored
