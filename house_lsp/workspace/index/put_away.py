"""Edits that a command has made and then taken out of the files: into a stash, or into a commit that HEAD has left.

No scan sees them, so they are read from git.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from house_lsp.platform import slashed
from house_lsp.rules.change import Change, Version
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.git.repository import Repository
from house_lsp.workspace.ignore import Ignore
from house_lsp.workspace.index.authored_commits import AuthoredCommit, authored_commits
from house_lsp.workspace.index.git_position import HeadMove, Position, moves_of_head
from house_lsp.workspace.index.tree_entries import TreeEntries, lines_of, merge_cleanly


class PutAwayEdit(NamedTuple):
    """An edit, with the branch and the commit that were checked out as it left, and the commits that hold it."""

    change: Change
    branch: str
    head: str
    holders: Sequence[str]


class PutAway(NamedTuple):
    """The edits, and by path what was left of each file whose earlier uncommitted work has gone with them."""

    edits: Sequence[PutAwayEdit] = ()
    left: Mapping[str, Version | None] = {}


class _Holder(NamedTuple):
    """A commit or a stash that the command made, and what was checked out as it left the files."""

    commit: AuthoredCommit
    branch: str
    head: str
    is_stash: bool = False


class _Work(NamedTuple):
    """A file's bytes before and after some work. None is no file."""

    old: bytes | None
    new: bytes | None

    @property
    def lines(self) -> Counter[tuple[str, bytes]]:
        """Those that it adds and those that it removes, with no regard to their places."""
        old, new = lines_of(self.old), lines_of(self.new)
        sides = {"added": new - old, "removed": old - new}
        return Counter({(how, line): count for how, lines in sides.items() for line, count in lines.items()})

    def shows_in(self, other: "_Work") -> bool:
        """Whether other work has any of this one in it. Work that its lines don't show is taken to."""
        telling = {(how, line) for how, line in self.lines if line.strip()}
        return not telling or not telling.isdisjoint(other.lines)


def put_away_between(
    disk: Disk,
    repository: Repository,
    before: Position,
    after: Position,
    changes: Sequence[Change],
    squashed: Sequence[str],
) -> PutAway:
    """What a command has put away in one repository. `changes` are those that the scan found."""
    moves = moves_of_head(repository, before, after)
    holders = [*_commits_left(repository, moves, after, squashed), *_new_stashes(repository, moves, before, after)]
    by_name: dict[str, list[_Holder]] = {}
    for holder in holders:
        for name in _names_changed_by(repository, holder):
            by_name.setdefault(name, []).append(holder)
    if not by_name:
        return PutAway()
    entries, filtered = TreeEntries(disk, repository, list(by_name)), set(repository.filtered(list(by_name)))
    scanned, ignore = {change.path: change for change in changes}, Ignore.on_disk(disk.root)
    edits: list[PutAwayEdit] = []
    left = {}
    for name, own_holders in by_name.items():
        path = slashed.below(disk.root, slashed.join(repository.top, name))
        if not path or name in filtered or disk.is_folder(path):
            continue
        if not (change := scanned.get(path)):
            if entries.at(own_holders[0].commit.parents[0], name) is None and ignore.covers(path):
                continue  # `git stash --all` takes files that the house never saw
            now = disk.keep(path)
            change = Change(path, now, now)
        file = _File(entries, name, change, before, after)
        if found := file.edits_in(own_holders):
            edits += found
            if file.has_lost_its_uncommitted_work_to(own_holders):
                left[path] = file.as_committed()
    return PutAway(edits, left)


def _commits_left(
    repository: Repository, moves: list[HeadMove], after: Position, squashed: Sequence[str]
) -> Iterator[_Holder]:
    """The commits that the command made and then moved away from, unless it came back or dropped them."""
    commits = {commit.id: commit for commit in authored_commits(repository, moves, squashed)}
    made: list[AuthoredCommit] = []
    for move in moves:
        if move.is_authored:
            made.append(commits[move.end])
        elif made and move.start != move.end and move.how.startswith(("checkout:", "reset:")):
            refs = repository.text("for-each-ref", "--format=%(refname)", "--contains", move.start).split()
            if refs and repository.text("merge-base", move.start, after.head) != move.start:
                branches = [ref.removeprefix("refs/heads/") for ref in refs if ref.startswith("refs/heads/")]
                branch = min(branches, key=lambda name: f"moving from {name} to " not in move.how, default="")
                yield from (_Holder(commit, branch, move.start) for commit in made)
            made = []


def _new_stashes(repository: Repository, moves: list[HeadMove], before: Position, after: Position) -> Iterator[_Holder]:
    """The oldest first. One that was made on a commit where HEAD has never been is another worktree's."""
    visited = {before.head, *(move.end for move in moves)}
    for stash in reversed(list(takewhile(lambda stash: stash not in before.stashes, after.stashes))):
        described = repository.text("log", "-1", "--format=%P%n%s", stash, "--")
        if (match := re.match(r"(\w+) .*\n(?:(?:WIP on|On) (\S+): )?", described)) and match[1] in visited:
            yield _Holder(AuthoredCommit(stash, [match[1]], {}), match[2] or "", match[1], is_stash=True)


def _names_changed_by(repository: Repository, holder: _Holder) -> list[str]:
    commit, parents, _ = holder.commit
    names = repository.names("diff-tree", "-r", "-z", "--name-only", parents[0], commit, "--")
    untracked = repository.names("ls-tree", "-r", "-z", "--name-only", f"{commit}^3") if holder.is_stash else []
    return list(dict.fromkeys([*names, *untracked]))


class _File:
    """One file, with what the scan saw of it, and the work on it that was there before the command."""

    def __init__(self, entries: TreeEntries, name: str, change: Change, before: Position, after: Position) -> None:
        self._entries, self._name, self._change, self._before, self._after = entries, name, change, before, after
        self._old, self._new = entries.exact_bytes(change.before), entries.exact_bytes(change.after)
        self._committed = entries.at(before.head, name)
        self._is_clean = entries.is_among(name, change.before, [self._committed])

    def edits_in(self, holders: list[_Holder]) -> list[PutAwayEdit]:
        """The command's own edits in those commits and stashes, but for any that the scan saw arrive in the file."""
        edits: list[PutAwayEdit] = []
        for holder in holders:
            if not (change := self._edit_in(holder)):
                continue
            commits = [holder.commit.id]
            if edits and edits[-1].change.after == change.before and edits[-1].branch == holder.branch:
                earlier = edits.pop()
                change, commits = change._replace(before=earlier.change.before), [*earlier.holders, *commits]
            edits.append(PutAwayEdit(change, holder.branch, holder.head, commits))
        return [edit for edit in edits if edit.change.before != edit.change.after and not self._scan_saw(edit.change)]

    def has_lost_its_uncommitted_work_to(self, holders: list[_Holder]) -> bool:
        if self._is_clean:
            return False
        uncommitted = _Work(self._bytes(self._committed), self._old)
        is_still_there = uncommitted.shows_in(_Work(uncommitted.old, self._new))
        return not is_still_there and any(uncommitted.shows_in(self._work(*self._sides(holder))) for holder in holders)

    def as_committed(self) -> Version | None:
        return self._version(self._bytes(self._committed), self._committed)

    def _scan_saw(self, edit: Change) -> bool:
        return self._old != self._new == self._entries.exact_bytes(edit.after)

    def _edit_in(self, holder: _Holder) -> Change | None:
        """What a commit or a stash holds beyond the earlier work that went into it."""
        source, entry = self._sides(holder)
        if source == entry:
            return None
        held = self._work(source, entry)
        if (source and held.old is None) or (entry and held.new is None):
            return None  # a submodule, or too large to read
        earlier = list(self._earlier_work_in(held))
        if earlier and held.lines <= sum((work.lines for work in earlier), Counter()):
            return None
        start = held.old
        for work in earlier:
            start = work.new if start == work.old else merge_cleanly(work.old, start, work.new) or start
        return Change(self._change.path, self._version(start, source or entry), self._version(held.new, entry))

    def _earlier_work_in(self, held: _Work) -> Iterator[_Work]:
        """The file's uncommitted work, and that of the stashes which were popped or applied, if it is in some more."""
        if not self._is_clean and (uncommitted := _Work(self._bytes(self._committed), self._old)).shows_in(held):
            yield uncommitted
        for stash in self._before.stashes:
            base, entry = self._entries.in_stash(stash, self._name)
            if base == entry or not (stashed := self._work(base, entry)).lines:
                continue
            if stashed.lines <= held.lines or (stash not in self._after.stashes and stashed.shows_in(held)):
                yield stashed

    def _sides(self, holder: _Holder) -> tuple[str | None, str | None]:
        if holder.is_stash:
            return self._entries.in_stash(holder.commit.id, self._name)
        return holder.commit.edit_of(self._entries, self._name) or (None, None)

    def _work(self, source: str | None, entry: str | None) -> _Work:
        return _Work(self._bytes(source), self._bytes(entry))

    def _bytes(self, entry: str | None) -> bytes | None:
        """As they are checked out. Git is spared the question if the file has had no CRLF."""
        if self._old and b"\r\n" not in self._old:
            return self._entries.exact_blob(entry)
        return self._entries.checked_out(self._name, entry)

    def _version(self, data: bytes | None, entry: str | None) -> Version | None:
        if data is None or entry is None:
            return None
        return self._entries.version(data, entry, self._change.after or self._change.before)
