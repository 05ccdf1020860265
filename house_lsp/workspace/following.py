"""Whether a file followed git: its new bytes come from commits or stashes that the command didn't author."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from house_lsp.rules.change import Change, Version
from house_lsp.rules.policy import is_git_internal
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.git import Repository, blob_hasher
from house_lsp.workspace.keeper import IN_GIT, fetched, git_mode
from house_lsp.workspace.repository import fingerprint

# Moves of HEAD that bring no new bytes of their own. Any other, such as a commit, is authored.
_NOT_AUTHORED = r"(?!.*?\(continue\):)(checkout|pull|merge|rebase|reset|cherry-pick|revert|clone|Branch|initial pull|$)"
_MERGING = ("MERGE_MSG", "SQUASH_MSG", "MERGE_HEAD", "rebase-merge")
_MOST_STASHES = 20


class Position(NamedTuple):
    """Where a repository stands. `merged` is the tree that an unfinished merge wrote, conflict markers and all."""

    folder: str
    fingerprint: list[int]
    head: str = ""
    moves: int = 0
    stashes: Sequence[str] = ()
    merged: str = ""


def position_of(repository: Repository) -> Position:
    merging = any(os.path.exists(os.path.join(repository.folder, name)) for name in _MERGING)
    return Position(
        repository.folder,
        fingerprint(repository.top),
        repository.commit("HEAD"),
        int(repository.text("rev-list", "--walk-reflogs", "--count", "HEAD") or 0),
        repository.text("rev-list", "--walk-reflogs", f"-{_MOST_STASHES}", "refs/stash", "--").split(),
        repository.commit("AUTO_MERGE") if merging else "",
    )


def followed_git(
    disk: Disk, repository: Repository, before: Position | None, after: Position, changes: list[Change]
) -> set[str]:
    inside = {os.path.relpath(disk.absolute(change.path), repository.top): change for change in changes}
    history = _History(disk, repository, before or Position(after.folder, []), after, list(inside))
    return {
        change.path for path, change in inside.items() if not is_git_internal(path) and history.explains(path, change)
    }


class _History:
    """An entry is a file as a tree has it, its mode and its blob, or None where the tree lacks it."""

    def __init__(self, disk: Disk, repository: Repository, before: Position, after: Position, paths: list[str]) -> None:
        self._disk, self._git, self._before, self._after, self._paths = disk, repository, before, after, paths
        self._trees: dict[str, dict[str, str]] = {}
        self._authored: dict[str, list[str | None]] = {}
        for commit, sources in self._authored_commits():
            for path in paths:
                if all(self._entry(source, path) != self._entry(commit, path) for source in sources):
                    self._authored.setdefault(path, []).append(self._entry(commit, path))

    def explains(self, path: str, change: Change) -> bool:
        old, new, authored = change.before, change.after, self._authored.get(path, [])
        old_head, new_head = self._entry(self._before.head, path), self._entry(self._after.head, path)
        if old and new and old.digest == new.digest and git_mode(old) == git_mode(new):
            return False  # permissions that git doesn't keep
        if not all(version.is_hashed for version in (old, new) if version):
            return not authored and old_head != new_head
        if not all(self._is(path, old, [entry]) for entry in authored):
            return False  # an edit that the command then committed is still an edit
        popped = list(self._stashed(self._before, path))
        stashed = [entry for _, entry in self._stashed(self._after, path)]
        preserved = self._is(path, old, [old_head, *authored, *stashed, *self._merged(self._before, path)])
        arriving = [new_head, *(entry for _, entry in popped), *self._merged(self._after, path)]
        if preserved and self._is(path, new, arriving):
            return True
        # What is left: a stash merged into the file, or uncommitted work carried across a move of HEAD.
        mine = self._bytes(old)
        merges = [
            (base, side, self._blob(entry))
            for base, entry in popped
            for side in (mine, self._blob(new_head) if preserved else None)
        ]
        if old_head != new_head:
            merges.append((old_head, self._blob(new_head), mine))
        return any(self._merge_gives(self._blob(base), ours, theirs, self._bytes(new)) for base, ours, theirs in merges)

    def _authored_commits(self) -> Iterator[tuple[str, list[str]]]:
        """Each commit that the command made, with the commits whose bytes it may have taken over."""
        count, last = self._after.moves - self._before.moves, self._before.head
        log = (
            self._git.names("log", "--walk-reflogs", "-z", f"-{count}", "--format=%H %gs", "HEAD") if count > 0 else []
        )
        moves = [line.partition(" ")[::2] for line in reversed(log)]
        # With no record of how HEAD got here, whatever it brought may be the command's own.
        for commit, how in moves or [(self._after.head, "unknown")] * (self._after.head not in ("", last)):
            if not re.match(_NOT_AUTHORED, how):
                yield commit, [last, f"{commit}^2"] if how.startswith("commit (merge)") else [last]
            last = commit

    def _stashed(self, position: Position, path: str) -> Iterator[tuple[str | None, str | None]]:
        """The entries before and after, of each stash that changes the path."""
        for stash in position.stashes:
            base, entry = self._entry(f"{stash}^", path), self._entry(f"{stash}^3", path) or self._entry(stash, path)
            if entry != base:
                yield base, entry

    def _merged(self, position: Position, path: str) -> list[str | None]:
        return [self._entry(position.merged, path)] if position.merged else []

    def _entry(self, revision: str, path: str) -> str | None:
        if revision not in self._trees:
            self._trees[revision] = self._git.tree(revision, self._paths)
        return self._trees[revision].get(path)

    def _is(self, path: str, version: Version | None, entries: list[str | None]) -> bool:
        if version is None:
            return None in entries
        blobs = [entry.split()[1] for entry in entries if entry and entry.startswith(git_mode(version))]
        return bool(blobs) and any(blob in blobs for blob in self._ids(path, version, blobs[0]))

    def _ids(self, path: str, version: Version, like: str) -> Iterator[str]:
        """The blobs that git may have made of these bytes, the cheapest guess first."""
        if version.digest.startswith(IN_GIT):
            yield version.digest.removeprefix(IN_GIT)
        elif self._disk.contents.has(version.digest):
            data = self._disk.contents.get(version.digest)
            for form in (data, data.replace(b"\r\n", b"\n")):
                hasher = blob_hasher(like, len(form))
                hasher.update(form)
                yield hasher.hexdigest()
            yield self._git.ask("hash-object", "--stdin", f"--path={path}", input=data).decode().strip()

    def _blob(self, entry: str | None) -> bytes | None:
        return self._bytes(Version(IN_GIT + entry.split()[1], 0)) if entry else None

    def _bytes(self, version: Version | None) -> bytes | None:
        version = fetched(self._disk, version, [self._git])
        data = self._disk.contents.small(version.digest) if version else None
        return data and data.replace(b"\r\n", b"\n")

    def _merge_gives(self, base: bytes | None, ours: bytes | None, theirs: bytes | None, result: bytes | None) -> bool:
        if ours is None or theirs is None or result is None:
            return False
        from house_lsp.workspace.merge import merge

        merged = merge(base or b"", ours, theirs).data
        return bool(merged) and _sides(merged) == _sides(result)


def _sides(text: bytes) -> list[bytes]:
    """The text with each conflict settled one way, then the other. Labels and bounds of conflicts vary."""
    conflict = rb"(?ms)^<{7} [^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\n(.*?)^>{7} [^\n]*\n"
    return [re.sub(conflict, side, text) for side in (rb"\1", rb"\2")]
