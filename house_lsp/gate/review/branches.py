"""Telling work that was carried along to another branch from work that was left behind on its own.

The files alone can't say: a line that an agent deleted is just as absent from a branch that never had it.
"""

import os
from functools import cached_property
from itertools import filterfalse
from typing import Self
from weakref import WeakKeyDictionary

from house_lsp.gate.house import House
from house_lsp.gate.review.git_files import lines_in_commit, name_in, read_lines
from house_lsp.ledger.history import HistoryEntry
from house_lsp.rules.diff.following import Aligner, Link, Rewrite, follow_persons_change
from house_lsp.rules.diff.hunk_search import TextStep
from house_lsp.rules.diff.hunks import differences, split_lines
from house_lsp.rules.diff.stitches import Stitch
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.commit_log import CommitChanges, EntryChange, log_changes
from house_lsp.workspace.git.dot_git import enclosing_repository, fingerprint
from house_lsp.workspace.git.head import branch_of, head_of
from house_lsp.workspace.git.repository import Repository

_MOST_COMMITS = 200
_MOST_VERSIONS = 20

_Logs = dict[tuple[str, ...], list[CommitChanges]]  # by the revisions that were asked for
# Each repository's logs, with its fingerprint. Many files ask for the same, and one holds until git moves.
_known_logs: WeakKeyDictionary[House, dict[str, tuple[list[int], _Logs]]] = WeakKeyDictionary()


class Checkout(NamedTuple):
    """A branch, and the commit that it was at. Either is empty where that isn't known."""

    branch: str
    head: str

    @classmethod
    def of(cls, entry: HistoryEntry) -> "Checkout":
        return cls(entry.branch, entry.head)

    def is_another_branch_than(self, other: "Checkout") -> bool:
        """A commit that is checked out by itself counts as a branch."""
        return bool(self.head and other.head) and (self.branch or self.head) != (other.branch or other.head)


class Branches:
    """One look at the workspace's branches, which the files that are read together share.

    Inside a `with`, however deeply nested, one git process for each repository streams all the blobs.
    """

    def __init__(self, house: House) -> None:
        self.house = house
        self._repositories: dict[str, Repository] = {}  # by their tops
        self._logs: dict[str, _Logs] = {}
        self._depth = 0

    def __enter__(self) -> Self:
        self._depth += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        for repository in () if self._depth else self._repositories.values():
            repository.close()

    @cached_property
    def checked_out(self) -> Checkout:
        return Checkout(branch_of(self.house.root), head_of(self.house.root))

    def repository_of(self, path: str) -> Repository:
        top = enclosing_repository(os.path.dirname(self.house.disk.absolute(path))) or self.house.root
        if top not in self._repositories:
            self._repositories[top], self._logs[top] = Repository(top), _logs_that_hold(self.house, top)
        return self._repositories[top]

    def log(self, repository: Repository, *revisions: str) -> list[CommitChanges]:
        logs = self._logs[repository.top]
        if revisions not in logs:
            logs[revisions] = log_changes(
                repository, ["--ignore-missing", "--topo-order", f"-{_MOST_COMMITS}", *revisions]
            )
        return logs[revisions]


def _logs_that_hold(house: House, top: str) -> _Logs:
    by_top, stamp = _known_logs.setdefault(house, {}), fingerprint(top)
    if top not in by_top or by_top[top][0] != stamp:
        by_top[top] = stamp, {}
    return by_top[top][1]


def aligner(branches: Branches, last_landing: HistoryEntry | None, there: Checkout) -> Aligner:
    """Follows the person's changes since a landing. A similar line that another branch has of its own is no edit."""
    if last_landing is None or not there.is_another_branch_than(Checkout.of(last_landing)):
        return follow_persons_change

    def align(path: str, old: list[str], new: list[str]) -> Rewrite:
        rewrite, switch = follow_persons_change(path, old, new), _BranchSwitch(branches, last_landing, there)
        if all(link.kind != "edit" for link in rewrite.links) or not switch.leaves_it_behind:
            return rewrite
        committed = switch.lines_committed_there()

        def is_its_own(link: Link) -> bool:
            return link.is_blind or (link.kind == "edit" and all(new[row].strip() in committed for row in link.new))

        return rewrite._replace(links=list(filterfalse(is_its_own, rewrite.links)))

    return align


def is_left_behind(branches: Branches, landing: HistoryEntry) -> bool:
    """Whether a landing stayed on another branch than the one that is checked out."""
    here = branches.checked_out
    return here.is_another_branch_than(Checkout.of(landing)) and _BranchSwitch(branches, landing, here).leaves_it_behind


def foreign_removals(branches: Branches, landing: HistoryEntry, stitches: list[Stitch], there: Checkout) -> set[Stitch]:
    """The stitches with which a landing deleted lines, or a file, that another branch never had."""
    if not there.is_another_branch_than(Checkout.of(landing)) or landing.cleared.get("") == "merged":
        return set()
    deletions: dict[int, list[Stitch]] = {}  # the lines of one deletion share their surroundings
    for stitch in stitches:
        if stitch.surroundings and stitch.label[1:].isdigit():
            deletions.setdefault(id(stitch.surroundings), []).append(stitch)
    switch = _BranchSwitch(branches, landing, there)
    if not (deletions or landing.change.after is None) or not switch.leaves_it_behind:
        return set()
    were_there = switch.lines_that_were_there()
    if landing.change.after is None:
        return set(stitches) if were_there is None else set()
    before = split_lines(branches.house.text_of(landing.change.path, landing.change.before) or "")
    foreign: set[Stitch] = set()
    for deletion in deletions.values() if before else ():
        texts = {stitch: before[int(stitch.label[1:])].strip() for stitch in deletion}
        with_words = {stitch for stitch, text in texts.items() if any(map(str.isalnum, text))}
        unknown = {stitch for stitch in with_words if texts[stitch] not in (were_there or ())}
        foreign |= set(deletion) if unknown == with_words else unknown
    return foreign


class _BranchSwitch:
    """What git knows of one change to a file, seen from another branch."""

    def __init__(self, branches: Branches, entry: HistoryEntry, there: Checkout) -> None:
        self._branches, self._house, self._entry, self._there = branches, branches.house, entry, there
        self._repository = branches.repository_of(entry.change.path)
        self._name = name_in(self._house, self._repository, entry.change.path)

    @cached_property
    def leaves_it_behind(self) -> bool:
        """Whether the change rests on commits that the other branch lacks, or went into one, or into a stash."""
        if not self._changes_behind:
            return False
        if any(commit.id == self._entry.head for commit in self._commits_behind):
            return True
        change = self._entry.change
        before, after = (
            split_lines(self._house.text_of(change.path, side) or "") for side in (change.before, change.after)
        )
        if change.after is None:
            return any(committed.after is None for committed in self._changes_behind)
        with self._branches:
            for committed in self._changes_behind[:_MOST_VERSIONS]:
                old, new = (read_lines(self._repository, entry) for entry in committed)
                step = TextStep(old, new)
                if new == after or any(step.makes(hunk, after) for hunk in differences(before, after)):
                    return True
        return False

    def lines_that_were_there(self) -> set[str] | None:
        """Every line, stripped, that the file has had on the other branch since the two parted.

        None if the file was never there. Ask only if the switch `leaves_it_behind`.
        """
        own_commits = self._log(self._there.head, f"^{self._entry.head}")
        own = [commit.files[self._name] for commit in own_commits if self._name in commit.files][:_MOST_VERSIONS]
        entries = {self._changes_behind[0].before, *(entry for change in own for entry in change)} - {None}
        with self._branches:
            lines = {line.strip() for entry in entries for line in read_lines(self._repository, entry)}
        return lines if entries else None

    def lines_committed_there(self) -> set[str]:
        """The file's lines, stripped, in the other branch's commit."""
        with self._branches:
            return {line.strip() for line in lines_in_commit(self._repository, self._there.head, self._name)}

    @cached_property
    def _commits_behind(self) -> list[CommitChanges]:
        """The commits of the change's branch that the other lacks. Those of a deleted branch are in the reflog."""
        lacking = self._entry.head, f"^{self._there.head}"
        if not self._entry.branch or self._log("--no-walk", branch := f"refs/heads/{self._entry.branch}"):
            return self._log(*lacking, "refs/stash", *([branch] if self._entry.branch else []))
        return self._log(*lacking, "--reflog")

    @cached_property
    def _changes_behind(self) -> list[EntryChange]:
        """What those did to the file, the oldest first."""
        return [commit.files[self._name] for commit in reversed(self._commits_behind) if self._name in commit.files]

    def _log(self, *revisions: str) -> list[CommitChanges]:
        return self._branches.log(self._repository, *revisions)
