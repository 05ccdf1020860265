"""What is left of a command's changes without those that git brought from commits and stashes."""

import os
import re
from collections.abc import Iterator, Sequence

from house_lsp.platform import files, slashed
from house_lsp.platform.files import new_file_mode
from house_lsp.rules.change import Change, Version
from house_lsp.rules.config.policy import is_git_internal
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.git.dot_git import fingerprint
from house_lsp.workspace.git.repository import Repository, blob_hasher, git_mode
from house_lsp.workspace.index.backups import fetch_from_git

# Moves of HEAD that bring no new bytes of their own. Any other, such as a commit or a revert, is authored.
_NOT_AUTHORED = r"(?!.*?\(continue\):)(checkout|pull|merge|rebase|reset|cherry-pick|clone|Branch|initial pull|$)"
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


class _HeadMove(NamedTuple):
    """One entry of HEAD's reflog. `how` is its subject, such as `checkout: moving from main to topic`."""

    start: str
    end: str
    how: str


def position_of(repository: Repository) -> Position:
    return Position(
        repository.folder,
        fingerprint(repository.top),
        repository.commit("HEAD"),
        int(repository.text("rev-list", "--walk-reflogs", "--count", "HEAD") or 0),
        repository.text("rev-list", "--walk-reflogs", f"-{_MOST_STASHES}", "refs/stash", "--").split(),
        _unfinished_merge(repository),
    )


def _unfinished_merge(repository: Repository) -> str:
    """The tree that a merge which is yet to be committed has written. A revert is no merge, but the reverter's edit."""
    if not any(os.path.exists(os.path.join(repository.folder, name)) for name in _MERGING):
        return ""
    return "" if repository.commit("REVERT_HEAD") else repository.commit("AUTO_MERGE")


def changes_beyond_git(
    disk: Disk, repository: Repository, before: Position | None, after: Position, changes: list[Change]
) -> list[Change]:
    """The changes that didn't follow git, each from what git had brought, and the work in stashes that were dropped."""
    before = before or Position(after.folder, [])
    inside = {slashed.relpath(disk.absolute(change.path), repository.top): change for change in changes}
    dropped = _dropped_stashes(repository, before, after)
    moves = _GitMoves(disk, repository, before, after, [*inside, *(path for _, path in dropped)])
    found = {
        path: change if is_git_internal(path) else change._replace(before=moves.as_git_left_it(path, change))
        for path, change in inside.items()
        if is_git_internal(path) or not moves.explains(path, change)
    }
    for stash, path in dropped:
        if (own := slashed.below(disk.root, os.path.join(repository.top, path))) and not disk.is_folder(own):
            now = inside[path].after if path in inside else disk.keep(own)
            change = found.get(path, Change(own, now, now))
            if lost := moves.lost_with(stash, path, change):
                found[path] = change._replace(before=lost)
    return list(found.values())


def _dropped_stashes(repository: Repository, before: Position, after: Position) -> list[tuple[str, str]]:
    """Each stash that has gone, with each path to which it holds a change."""
    gone = [stash for stash in before.stashes if stash not in after.stashes]
    left = repository.text("rev-list", "--walk-reflogs", "refs/stash", "--").split() if gone else []
    return [
        (stash, path)
        for stash in gone
        if stash not in left
        for listing in (("diff-tree", f"{stash}^", stash), ("ls-tree", f"{stash}^3"))
        for path in repository.names(listing[0], "-r", "-z", "--name-only", *listing[1:])
    ]


class _GitMoves:
    """What git did between two positions, for telling its writes from a command's own.

    An entry is a file as a tree has it, its mode and its blob, or None where the tree lacks it.
    """

    def __init__(self, disk: Disk, repository: Repository, before: Position, after: Position, paths: list[str]) -> None:
        self._disk, self._git, self._before, self._after, self._paths = disk, repository, before, after, paths
        self._trees: dict[str, dict[str, str]] = {}
        self._authored: dict[str, list[str | None]] = {}
        self._sources: dict[str, list[str | None]] = {}  # what each of those entries replaced
        self._moves = self._moves_of_head()
        for commit, sources in self._authored_commits():
            for path in paths:
                if all(self._entry(source, path) != self._entry(commit, path) for source in sources):
                    self._authored.setdefault(path, []).append(self._entry(commit, path))
                    self._sources.setdefault(path, []).append(self._entry(sources[0], path))

    def explains(self, path: str, change: Change) -> bool:
        """Whether git's moves alone account for a change, and nothing was lost in it."""
        old, new, authored = change.before, change.after, self._authored.get(path, [])
        old_head, new_head = self._entry(self._before.head, path), self._entry(self._after.head, path)
        if old and new and old.digest == new.digest and git_mode(old) == git_mode(new):
            return False  # permissions that git doesn't keep
        if not all(version.is_hashed for version in (old, new) if version):
            return not authored and old_head != new_head
        if not all(self._is_among(path, old, [entry]) for entry in authored):
            return False  # an edit that the command then committed is still an edit
        popped = list(self._stashed(self._before, path))
        stashed = [entry for _, entry in self._stashed(self._after, path)]
        preserved = self._is_among(
            path, old, [old_head, *authored, *stashed, *self._in_unfinished_merge(self._before, path)]
        )
        arriving = [new_head, *(entry for _, entry in popped), *self._in_unfinished_merge(self._after, path)]
        if preserved and self._is_among(path, new, arriving):
            return True
        # What is left: a stash merged into the file, or uncommitted work carried across a move of HEAD.
        mine = self._bytes_with_lf(old)
        merges = [
            (base, side, self._blob(entry))
            for base, entry in popped
            for side in (mine, self._blob(new_head) if preserved else None)
        ]
        if old_head != new_head:
            merges.append((old_head, self._blob(new_head), mine))
        return any(
            self._merge_gives(self._blob(base), ours, theirs, self._bytes_with_lf(new)) for base, ours, theirs in merges
        )

    def as_git_left_it(self, path: str, change: Change) -> Version | None:
        """The file as the moves of HEAD alone would have left it. In doubt, as it was."""
        old, old_head = change.before, self._entry(self._before.head, path)
        new_head = self._entry(self._after.head, path)
        # A reset may move HEAD and leave the files.
        resets = any(move.how.startswith("reset") and move.start != move.end for move in self._moves)
        if old_head == new_head or resets or not self._before.head:
            return old
        authored = list(zip(self._authored.get(path, ()), self._sources.get(path, ()), strict=True))
        while authored and authored[-1][0] == new_head:
            new_head = authored.pop()[1]
        if old_head == new_head or " commit " in (new_head or "") or self._git.filtered([path]):
            return old
        clean = self._is_among(path, old, [old_head])
        if new_head is None:
            return None if clean and not authored else old
        data = self._checked_out(path, new_head)
        for entry, source in reversed(authored):
            data = _merge_cleanly(self._checked_out(path, entry), data, self._checked_out(path, source))
        if not clean:  # uncommitted work counts as carried along only if it is still there
            kept = self._has_added_lines(change.after, self._blob(old_head), self._bytes_with_lf(old))
            data = _merge_cleanly(self._checked_out(path, old_head), data, self._exact_bytes(old)) if kept else None
        return old if data is None else self._version(data, new_head, old)

    def lost_with(self, stash: str, path: str, change: Change) -> Version | None:
        """The file with a dropped stash's work in it, if that work is nowhere else now."""
        base, entry = self._entry(f"{stash}^", path), self._entry(f"{stash}^3", path) or self._entry(stash, path)
        elsewhere = [*self._authored.get(path, ()), *(other for _, other in self._stashed(self._after, path))]
        if entry is None or entry in elsewhere or " commit " in entry or self._is_among(path, change.after, [entry]):
            return None
        if self._has_added_lines(change.after, self._blob(base), self._blob(entry)):
            return None
        stashed = None if self._git.filtered([path]) else self._checked_out(path, entry)
        if stashed is None:
            return Version.in_git(entry.split()[1], mode_of_entry(entry, change.before))
        applied = _merge_cleanly(self._checked_out(path, base), self._exact_bytes(change.before), stashed)
        return self._version(stashed if applied is None else applied, entry, change.before)

    def _has_added_lines(self, version: Version | None, base: bytes | None, work: bytes | None) -> bool:
        """Whether a file has every line that some work added."""
        if work is None or (now := self._bytes_with_lf(version)) is None:
            return False
        return set(work.splitlines()) <= {*(base or b"").splitlines(), *now.splitlines()}

    def _checked_out(self, path: str, entry: str | None) -> bytes | None:
        """With the line ends that git gives the file. It must have no filter, which this would run."""
        if entry is None or self._blob(entry) is None:
            return None
        return self._git.ask("cat-file", "--filters", f"--path={path}", entry.split()[1])

    def _version(self, data: bytes, entry: str, like: Version | None) -> Version:
        return Version(self._disk.contents.put(data), mode_of_entry(entry, like))

    def _moves_of_head(self) -> list[_HeadMove]:
        """How HEAD went from the one position to the other, the earliest move first."""
        moves, head = [], self._before.head
        if (count := self._after.moves - self._before.moves) > 0:
            for line in reversed(
                self._git.names("log", "--walk-reflogs", "-z", f"-{count}", "--format=%H %gs", "HEAD")
            ):
                commit, _, how = line.partition(" ")
                moves.append(_HeadMove(head, commit, how))
                head = commit
        # With no record of how HEAD got here, whatever it brought may be the command's own.
        if not moves and self._after.head not in ("", head):
            return [_HeadMove(head, self._after.head, "unknown")]
        return moves

    def _authored_commits(self) -> Iterator[tuple[str, list[str]]]:
        """Each commit that the command made, with the commits whose bytes it may have taken over."""
        for last, commit, how in self._moves:
            if not re.match(_NOT_AUTHORED, how):
                yield commit, [last, f"{commit}^2"] if how.startswith("commit (merge)") else [last]

    def _stashed(self, position: Position, path: str) -> Iterator[tuple[str | None, str | None]]:
        """The entries before and after, of each stash that changes the path."""
        for stash in position.stashes:
            base, entry = self._entry(f"{stash}^", path), self._entry(f"{stash}^3", path) or self._entry(stash, path)
            if entry != base:
                yield base, entry

    def _in_unfinished_merge(self, position: Position, path: str) -> list[str | None]:
        return [self._entry(position.merged, path)] if position.merged else []

    def _entry(self, revision: str, path: str) -> str | None:
        if revision not in self._trees:
            self._trees[revision] = self._git.tree(revision, self._paths)
        return self._trees[revision].get(path)

    def _is_among(self, path: str, version: Version | None, entries: list[str | None]) -> bool:
        """Whether a version of a file, or its absence, is one of the entries."""
        if version is None:
            return None in entries
        blobs = [entry.split()[1] for entry in entries if entry and _has_mode(entry, version)]
        return bool(blobs) and any(blob in blobs for blob in self._possible_blobs(path, version, blobs[0]))

    def _possible_blobs(self, path: str, version: Version, like: str) -> Iterator[str]:
        """The blobs that git may have made of these bytes, the cheapest guess first."""
        if version.git_blob:
            yield version.git_blob
        elif self._disk.contents.has(version.digest):
            data = self._disk.contents.get(version.digest)
            for form in (data, data.replace(b"\r\n", b"\n")):
                hasher = blob_hasher(like, len(form))
                hasher.update(form)
                yield hasher.hexdigest()
            yield self._git.ask("hash-object", "--stdin", f"--path={path}", input=data).decode().strip()

    def _blob(self, entry: str | None) -> bytes | None:
        return self._bytes_with_lf(Version.in_git(entry.split()[1], 0)) if entry else None

    def _exact_bytes(self, version: Version | None) -> bytes | None:
        version = fetch_from_git(self._disk, version, [self._git])
        return self._disk.contents.small(version.digest) if version else None

    def _bytes_with_lf(self, version: Version | None) -> bytes | None:
        data = self._exact_bytes(version)
        return data and data.replace(b"\r\n", b"\n")

    def _merge_gives(self, base: bytes | None, ours: bytes | None, theirs: bytes | None, result: bytes | None) -> bool:
        if ours is None or theirs is None or result is None:
            return False
        from house_lsp.workspace.git.merge_file import merge  # it imports `subprocess`, which few hooks need

        merged = merge(base or b"", ours, theirs).data
        return bool(merged) and _sides(merged) == _sides(result)


def _has_mode(entry: str, version: Version) -> bool:
    """Whether a file has an entry's mode. On Windows git checks out a script, and as a rule a link, as a plain file."""
    return entry.startswith(git_mode(version)) or not files.HAS_EXECUTABLE_BIT


def mode_of_entry(entry: str, like: Version | None) -> int:
    """The mode of a file that is checked out from an entry: that of `like`, as far as the entry allows."""
    if like and _has_mode(entry, like):
        return like.mode
    plain = new_file_mode()
    if not files.HAS_EXECUTABLE_BIT:
        return plain
    return {"120000": 0o120777, "100755": plain | (plain & 0o444) >> 2}.get(entry.split()[0], plain)


def _merge_cleanly(base: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes | None:
    if base is None or ours is None or theirs is None:
        return None
    from house_lsp.workspace.git.merge_file import merge  # it imports `subprocess`, which few hooks need

    merged = merge(base, ours, theirs)
    return merged.data if merged.clean else None


def _sides(text: bytes) -> list[bytes]:
    """The text with each conflict settled one way, then the other. Labels and bounds of conflicts vary."""
    conflict = rb"(?ms)^<{7} [^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\n(.*?)^>{7} [^\n]*\n"
    return [re.sub(conflict, side, text) for side in (rb"\1", rb"\2")]
