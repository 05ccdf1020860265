"""Telling work that was carried along to another branch from work that was left behind on its own.

The files alone can't say: a line that an agent deleted is just as absent from a branch that never had it.
"""

import os
from functools import cached_property
from itertools import filterfalse
from weakref import WeakKeyDictionary

from house_lsp.gate.house import House
from house_lsp.gate.review.git_files import name_in, read_lines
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

# Git's answers, by its arguments. Many files ask the same, and an answer holds until git moves.
_answers: WeakKeyDictionary[House, tuple[list[int], dict[tuple[str, ...], list[CommitChanges]]]] = WeakKeyDictionary()


class Checkout(NamedTuple):
    """A branch, and the commit that it was at. Either is empty where that isn't known."""

    branch: str
    head: str

    @classmethod
    def of(cls, entry: HistoryEntry) -> "Checkout":
        return cls(entry.branch, entry.head)

    @classmethod
    def now(cls, house: House) -> "Checkout":
        return cls(branch_of(house.root), head_of(house.root))

    def is_another_branch_than(self, other: "Checkout") -> bool:
        """A commit that is checked out by itself counts as a branch."""
        return bool(self.head and other.head) and (self.branch or self.head) != (other.branch or other.head)


def aligner(house: House, last_landing: HistoryEntry | None, there: Checkout) -> Aligner:
    """Follows the person's changes since a landing. A similar line that another branch has of its own is no edit."""
    if last_landing is None or not there.is_another_branch_than(Checkout.of(last_landing)):
        return follow_persons_change

    def align(path: str, old: list[str], new: list[str]) -> Rewrite:
        rewrite, switch = follow_persons_change(path, old, new), _BranchSwitch(house, last_landing, there)
        if all(link.kind != "edit" for link in rewrite.links) or not switch.leaves_it_behind:
            return rewrite
        committed = switch.lines_committed_there()

        def is_its_own(link: Link) -> bool:
            return link.kind == "edit" and all(new[row].strip() in committed for row in link.new)

        return rewrite._replace(links=list(filterfalse(is_its_own, rewrite.links)))

    return align


def foreign_removals(house: House, landing: HistoryEntry, stitches: list[Stitch], there: Checkout) -> set[Stitch]:
    """The stitches with which a landing deleted lines, or a file, that another branch never had."""
    if not there.is_another_branch_than(Checkout.of(landing)) or landing.cleared.get("") == "merged":
        return set()
    deletions: dict[int, list[Stitch]] = {}  # the lines of one deletion share their surroundings
    for stitch in stitches:
        if stitch.surroundings and stitch.label[1:].isdigit():
            deletions.setdefault(id(stitch.surroundings), []).append(stitch)
    switch = _BranchSwitch(house, landing, there)
    if not (deletions or landing.change.after is None) or not switch.leaves_it_behind:
        return set()
    were_there = switch.lines_that_were_there()
    if landing.change.after is None:
        return set(stitches) if were_there is None else set()
    before = split_lines(house.text_of(landing.change.path, landing.change.before) or "")
    foreign: set[Stitch] = set()
    for deletion in deletions.values() if before else ():
        texts = {stitch: before[int(stitch.label[1:])].strip() for stitch in deletion}
        with_words = {stitch for stitch, text in texts.items() if any(map(str.isalnum, text))}
        unknown = {stitch for stitch in with_words if texts[stitch] not in (were_there or ())}
        foreign |= set(deletion) if unknown == with_words else unknown
    return foreign


class _BranchSwitch:
    """What git knows of one change to a file, seen from another branch. Each answer may start a process."""

    def __init__(self, house: House, entry: HistoryEntry, there: Checkout) -> None:
        self._house, self._entry, self._there = house, entry, there
        top = enclosing_repository(os.path.dirname(house.disk.absolute(entry.change.path)))
        self._repository = Repository(top or house.root)
        self._name = name_in(house, self._repository, entry.change.path)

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
        with self._repository:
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
        with self._repository:
            lines = {line.strip() for entry in entries for line in read_lines(self._repository, entry)}
        return lines if entries else None

    def lines_committed_there(self) -> set[str]:
        """The file's lines, stripped, in the other branch's commit."""
        with self._repository:
            entry = self._repository.tree(self._there.head, [self._name]).get(self._name)
            return {line.strip() for line in read_lines(self._repository, entry)}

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
        top = self._repository.top
        stamp, answers = _answers.get(self._house, ([], {}))
        if stamp != (now := fingerprint(top)):
            stamp, answers = _answers[self._house] = now, {}
        if (top, *revisions) not in answers:
            walk = ["--ignore-missing", "--topo-order", f"-{_MOST_COMMITS}", *revisions]
            answers[top, *revisions] = log_changes(self._repository, walk)
        return answers[top, *revisions]
