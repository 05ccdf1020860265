"""One pass over the workspace, or over some of its folders, that brings the index up to date."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from house_lsp import limits
from house_lsp.errors import HouseError
from house_lsp.rules.change import Change, Version
from house_lsp.rules.irreplaceable import is_irreplaceable
from house_lsp.rules.policy import Policy, is_git_internal
from house_lsp.workspace.disk import Disk, is_file, stamp_of
from house_lsp.workspace.folders import FOLDER, IGNORED_FILE, IGNORED_FOLDER, Folders, Stamp, unpacked
from house_lsp.workspace.git_files import worktrees_inside
from house_lsp.workspace.ignore import IGNORE_FILE, Ignore, folder_rules
from house_lsp.workspace.irreplaceable import Irreplaceable
from house_lsp.workspace.keeper import Keeper
from house_lsp.workspace.paths import is_draft, relative, state_home
from house_lsp.workspace.shares import shared

# A file changed within one tick of the file system's clock can change again and keep its stamp.
_TICK_NS = 2 * 10**9
_NEW_FOLDER: Stamp = (-4,)


class Scan:
    """Digests in `changes` are as `Folders.kept` has them.

    A scan `afresh` asks again which names are ignored, and takes those that come into view as they are.
    """

    def __init__(
        self, disk: Disk, folders: Folders, above: list[tuple[str, str]], policy: Policy, afresh: bool
    ) -> None:
        self._disk, self._folders, self._policy, self._afresh = disk, folders, policy, afresh
        self._ignore = Ignore(self._rules, above)
        self._irreplaceable = Irreplaceable(disk, self._ignore)
        self._keeper = Keeper(disk, ask_git=afresh)
        self._trusted_before = time.time_ns() - _TICK_NS
        self._apart = {relative(disk.root, state_home()), *worktrees_inside(disk.root)}
        self._count = 0
        # Folders that need no second look, each with the folders in it.
        self._unchanged: dict[str, list[str]] = {}
        self.changes: list[Change] = []
        self.ignored: list[str] = []
        self.made_folders: list[str] = []
        self.removed_folders: list[str] = []
        self.repositories: list[str] = []

    def everything_under(self, folder: str) -> None:
        self._walk(folder, deep=True)

    def sweep(self) -> None:
        """Look at everything. Most folders are as they were, and finding those can be shared among the cores."""
        self._unchanged = dict(shared(self._same_among, self._folders.all_stamps()))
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
        for folder, data in stored:
            known = unpacked(data)
            with suppress(OSError):
                if self._list(folder, known) == known:
                    yield folder, [os.path.join(folder, name) for name, stamp in known.items() if stamp == FOLDER]

    def _walk(self, top: str, deep: bool) -> None:
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            if folder in self._unchanged:
                waiting += self._unchanged[folder]
                continue
            known = self._folders.stamps(folder)
            try:
                seen = self._list(folder, {} if self._afresh else known or {})
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                continue  # if it has gone, the look at its parent says so
            if seen != known:
                seen = self._update(folder, known, seen)
            waiting += [
                os.path.join(folder, name)
                for name, stamp in seen.items()
                if stamp == FOLDER and (deep or known is None or known.get(name) != FOLDER)
            ]
            self._count += len(seen)
            if self._count > limits.INDEX_FILES:
                raise HouseError(
                    f"{self._disk.root} holds over {limits.INDEX_FILES:,} files that aren't ignored. "
                    "Work in a project's own folder, or add to its .gitignore."
                )

    def _list(self, folder: str, known: dict[str, Stamp]) -> dict[str, Stamp]:
        """Nearly all of a sweep's time is spent here."""
        seen: dict[str, Stamp] = {}
        descriptor = os.open(self._disk.absolute(folder), os.O_RDONLY | os.O_DIRECTORY)
        try:
            with os.scandir(descriptor) as entries:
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
        finally:
            os.close(descriptor)
        return seen

    def _update(self, folder: str, known: dict[str, Stamp] | None, seen: dict[str, Stamp]) -> dict[str, Stamp]:
        if known is None and not self._afresh:
            self.made_folders.append(folder)
        if ".git" in seen:
            self.repositories.append(folder)
        was, earlier = (known, self._folders.kept(folder)) if known else ({}, {})
        stamps: dict[str, Stamp] = {}
        kept: dict[str, str] = {}
        for name, stamp in seen.items():
            path = f"{folder}/{name}" if folder else name
            if stamp == _NEW_FOLDER:
                stamps[name] = IGNORED_FOLDER if self._left_out(path, folder=True) else FOLDER
            elif len(stamp) == 1:
                stamps[name] = stamp
            elif not is_file(stamp[0]) or is_draft(name):
                continue
            elif self._afresh and (where := self._keeper.vouched(path, *stamp[1:4])):
                stamps[name], kept[name] = self._trusted(stamp), where
            elif (self._afresh or name not in earlier) and self._left_out(path, folder=False):
                stamps[name] = IGNORED_FILE
            elif stamp == was.get(name):
                stamps[name], kept[name] = stamp, earlier[name]
            elif (status := self._disk.status(path)) and (
                where := self._keeper.keep(path, status, earlier.get(name), self._is_ignored_but_kept(path))
            ):
                stamps[name], kept[name] = self._trusted(stamp_of(status)), where
        self._compare(folder, was, earlier, stamps, kept)
        ruleless = known is None and ".git" not in seen and IGNORE_FILE not in seen
        self._folders.put(folder, stamps, kept, "" if ruleless else self._rules(folder))
        return stamps

    def _trusted(self, stamp: Stamp) -> Stamp:
        return stamp if max(stamp[2:4]) < self._trusted_before else stamp[:1]

    def _compare(
        self, folder: str, was: dict[str, Stamp], earlier: dict[str, str], now: dict[str, Stamp], kept: dict[str, str]
    ) -> None:
        for name in earlier.keys() & kept.keys() if self._afresh else earlier.keys() | kept.keys():
            before = Version(earlier[name], was[name][0]) if name in earlier else None
            after = Version(kept[name], now[name][0]) if name in kept else None
            if before != after:
                self.changes.append(Change(os.path.join(folder, name), before, after))
                if self._is_ignored_but_kept(
                    path := os.path.join(folder, name)
                ):  # by the rules of a folder that may go
                    self.ignored.append(path)
        for name, stamp in was.items():
            if stamp == FOLDER and now.get(name) != FOLDER:
                inner = os.path.join(folder, name)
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
