"""What is left of a command's changes without those that git brought from commits and stashes."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from house_lsp.platform import slashed
from house_lsp.rules.change import Change, Version
from house_lsp.rules.config.policy import is_git_internal
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.git.repository import Repository, git_mode
from house_lsp.workspace.index.authored_commits import authored_commits
from house_lsp.workspace.index.git_position import Position, moves_of_head
from house_lsp.workspace.index.tree_entries import TreeEntries, merge_cleanly, mode_of_entry


def changes_beyond_git(
    disk: Disk,
    repository: Repository,
    before: Position | None,
    after: Position,
    changes: list[Change],
    squashed: Sequence[str],
    put_away: Mapping[str, Collection[str]],
) -> list[Change]:
    """The changes that didn't follow git, each from what git had brought, and the work in stashes that were dropped.

    `squashed` names what the command may have squashed into a commit, of which git keeps no record. `put_away` has,
    by path, the command's commits whose edits are accounted for apart.
    """
    before = before or Position(after.folder, [])
    inside = {slashed.relpath(disk.absolute(change.path), repository.top): change for change in changes}
    dropped = _dropped_stashes(repository, before, after)
    apart = {slashed.relpath(disk.absolute(path), repository.top): commits for path, commits in put_away.items()}
    paths = {path: apart.get(path, ()) for path in (*inside, *(path for _, path in dropped))}
    moves = _GitMoves(disk, repository, before, after, paths, squashed)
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
    """What git did between two positions, for telling its writes from a command's own."""

    def __init__(
        self,
        disk: Disk,
        repository: Repository,
        before: Position,
        after: Position,
        paths: Mapping[str, Collection[str]],
        squashed: Sequence[str],
    ) -> None:
        """Each of the `paths` comes with the commits that aren't to count as the command's there."""
        self._git, self._before, self._after, self._apart = repository, before, after, paths
        self._entries = TreeEntries(disk, repository, list(paths))
        self._authored: dict[str, list[str | None]] = {}
        self._sources: dict[str, list[str | None]] = {}  # what each of those entries replaced
        self._moves = moves_of_head(repository, before, after)
        for commit in authored_commits(repository, self._moves, squashed):
            for path, apart in paths.items():
                if commit.id not in apart and (edit := commit.edit_of(self._entries, path)):
                    self._sources.setdefault(path, []).append(edit[0])
                    self._authored.setdefault(path, []).append(edit[1])

    def explains(self, path: str, change: Change) -> bool:
        """Whether git's moves alone account for a change, and nothing was lost in it."""
        old, new, authored = change.before, change.after, self._authored.get(path, [])
        old_head, new_head = self._entries.at(self._before.head, path), self._entries.at(self._after.head, path)
        if old and new and old.digest == new.digest and git_mode(old) == git_mode(new):
            return False  # permissions that git doesn't keep
        if not all(version.is_hashed for version in (old, new) if version):
            return not authored and old_head != new_head
        if not all(self._entries.is_among(path, old, [entry]) for entry in authored):
            return False  # an edit that the command then committed is still an edit
        popped = list(self._stashed(self._before, path))
        stashed = [entry for _, entry in self._stashed(self._after, path)]
        preserved = self._entries.is_among(
            path, old, [old_head, *authored, *stashed, *self._in_unfinished_merge(self._before, path)]
        )
        arriving = [new_head, *(entry for _, entry in popped), *self._in_unfinished_merge(self._after, path)]
        if preserved and self._entries.is_among(path, new, arriving):
            return True
        # What is left: a stash merged into the file, or uncommitted work carried across a move of HEAD.
        mine = self._entries.bytes_with_lf(old)
        merges = [
            (base, side, self._entries.blob(entry))
            for base, entry in popped
            for side in (mine, self._entries.blob(new_head) if preserved else None)
        ]
        if old_head != new_head:
            merges.append((old_head, self._entries.blob(new_head), mine))
        return any(
            self._merge_gives(self._entries.blob(base), ours, theirs, self._entries.bytes_with_lf(new))
            for base, ours, theirs in merges
        )

    def as_git_left_it(self, path: str, change: Change) -> Version | None:
        """The file as a merge and the moves of HEAD alone would have left it. In doubt, as it was."""
        old, old_head = change.before, self._entries.at(self._before.head, path)
        has_merged = self._after.merged not in ("", self._before.merged)
        new_head = self._entries.at(self._after.merged if has_merged else self._after.head, path)
        # A reset may move HEAD and leave the files.
        resets = any(move.how.startswith("reset") and move.start != move.end for move in self._moves)
        if old_head == new_head or resets or not self._before.head:
            return old
        authored = list(zip(self._authored.get(path, ()), self._sources.get(path, ()), strict=True))
        while authored and authored[-1][0] == new_head:
            new_head = authored.pop()[1]
        if old_head == new_head or " commit " in (new_head or "") or self._git.filtered([path]):
            return old
        clean = self._entries.is_among(path, old, [old_head])
        if new_head is None:
            return None if clean and not authored else old
        data = self._entries.checked_out(path, new_head)
        for entry, source in reversed(authored):
            data = merge_cleanly(self._entries.checked_out(path, entry), data, self._entries.checked_out(path, source))
        if not clean:  # uncommitted work counts as carried along only if it is still there
            kept = self._has_added_lines(change.after, self._entries.blob(old_head), self._entries.bytes_with_lf(old))
            data = (
                merge_cleanly(self._entries.checked_out(path, old_head), data, self._entries.exact_bytes(old))
                if kept
                else None
            )
        return old if data is None else self._entries.version(data, new_head, old)

    def lost_with(self, stash: str, path: str, change: Change) -> Version | None:
        """The file with a dropped stash's work in it, if that work is nowhere else now."""
        base, entry = self._entries.in_stash(stash, path)
        elsewhere = [*self._authored.get(path, ()), *(other for _, other in self._stashed(self._after, path))]
        if (
            entry is None
            or entry in elsewhere
            or " commit " in entry
            or self._entries.is_among(path, change.after, [entry])
        ):
            return None
        put_away = (self._entries.in_stash(commit, path)[1] for commit in self._apart[path])
        places = [change.after, *(Version.in_git(other.split()[1], 0) for other in put_away if other)]
        if any(self._has_added_lines(place, self._entries.blob(base), self._entries.blob(entry)) for place in places):
            return None
        stashed = None if self._git.filtered([path]) else self._entries.checked_out(path, entry)
        if stashed is None:
            return Version.in_git(entry.split()[1], mode_of_entry(entry, change.before))
        applied = merge_cleanly(
            self._entries.checked_out(path, base), self._entries.exact_bytes(change.before), stashed
        )
        return self._entries.version(stashed if applied is None else applied, entry, change.before)

    def _has_added_lines(self, version: Version | None, base: bytes | None, work: bytes | None) -> bool:
        """Whether a file has every line that some work added."""
        if work is None or (now := self._entries.bytes_with_lf(version)) is None:
            return False
        return set(work.splitlines()) <= {*(base or b"").splitlines(), *now.splitlines()}

    def _stashed(self, position: Position, path: str) -> Iterator[tuple[str | None, str | None]]:
        """The entries before and after, of each stash that changes the path."""
        for stash in position.stashes:
            base, entry = self._entries.in_stash(stash, path)
            if entry != base:
                yield base, entry

    def _in_unfinished_merge(self, position: Position, path: str) -> list[str | None]:
        return [self._entries.at(position.merged, path)] if position.merged else []

    def _merge_gives(self, base: bytes | None, ours: bytes | None, theirs: bytes | None, result: bytes | None) -> bool:
        if ours is None or theirs is None or result is None:
            return False
        from house_lsp.workspace.git.merge_file import merge  # it imports `subprocess`, which few hooks need

        merged = merge(base or b"", ours, theirs).data
        return bool(merged) and _sides(merged) == _sides(result)


def _sides(text: bytes) -> list[bytes]:
    """The text with each conflict settled one way, then the other. Labels and bounds of conflicts vary."""
    conflict = rb"(?ms)^<{7} [^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\n(.*?)^>{7} [^\n]*\n"
    return [re.sub(conflict, side, text) for side in (rb"\1", rb"\2")]
