"""Going through a command's deeds in order, against the files and the repository as they are before it runs."""

import os
from collections.abc import Sequence
from contextlib import closing
from functools import cache, cached_property
from typing import assert_never

from house_lsp.gate.foresight.branches import Branches
from house_lsp.gate.foresight.losses import Losses
from house_lsp.gate.foresight.off_limits import OffLimits
from house_lsp.gate.foresight.places import FileEffect, Places, matching
from house_lsp.gate.house import House
from house_lsp.gate.sharing.authors import name_of
from house_lsp.gate.sharing.collisions import others_at_work
from house_lsp.ledger.records import Observed
from house_lsp.platform import slashed
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.decision.hazards import Hazard, work_in_words
from house_lsp.rules.shell import deeds
from house_lsp.workspace.git import uncommitted
from house_lsp.workspace.git.dot_git import enclosing_repository
from house_lsp.workspace.git.repository import Repository

_NOT_TO_PUBLISH = ("protected", "excluded", "flagged")


class Foresight:
    """Finds the hazards of one command. It remembers what the command's earlier deeds have put in a safe place."""

    def __init__(self, house: House, session: str) -> None:
        policy = house.policy_or_none() or Policy()
        self._house, self._session = house, session
        self._places = Places(house, policy)
        self._off_limits = OffLimits(house, session, policy, self._places)
        self._losses = Losses(house, session, self._places)
        self._gathered: list[tuple[str, deeds.GatherChanges]] = []  # each with its repository's top
        self._has_applied_a_stash = False
        self._branches_in = cache(Branches)  # by a repository's top
        self._written_or_copied: set[str] = set()  # absolute paths

    def hazards_of(self, deed: deeds.Deed) -> list[Hazard]:
        if isinstance(deed, deeds.DeleteFiles):
            return self._off_limits.hazards_of(deed) + self._deleting(matching(deed.path), deed.recursive)
        if isinstance(deed, deeds.WriteFile):
            self._written_or_copied.add(deed.path)
            return self._off_limits.hazards_of(deed)
        if isinstance(deed, deeds.PlaceFiles):
            return self._off_limits.hazards_of(deed) + self._covering(deed)
        if isinstance(deed, deeds.RemoveWorktree):
            return self._losses.of_worktree(slashed.realpath(deed.path))
        top = enclosing_repository(slashed.realpath(deed.folder)) if os.path.isdir(deed.folder) else None
        if not top or not (top == enclosing_repository(self._house.root) or self._places.target(top)):
            return []
        with closing(Repository(top)) as repository:
            return self._in_repository(repository, deed)

    def _in_repository(self, repository: Repository, deed: deeds.GitDeed) -> list[Hazard]:
        branches = self._branches_in(repository.top)
        match deed:
            case deeds.RestoreFiles():
                return self._restoring(repository, deed)
            case deeds.CheckOut():
                return self._checking_out(repository, deed)
            case deeds.CleanFiles():
                return self._cleaning(repository, deed)
            case deeds.ApplyStash():
                self._has_applied_a_stash = True
            case deeds.SwitchBranch():
                branches.switch(deed.name)
            case deeds.CreateBranch():
                branches.create(deed.name, deed.start)
            case deeds.KeepCommits():
                branches.keep(deed.revision, "HEAD" if deed.merges else "")
            case deeds.DropStash():
                return self._dropping_stash(repository, deed)
            case deeds.DropCommits():
                drop = branches.drop(deed.branch, deed.target)
                just_committed = sorted(self._saved(repository, ("commit",))) if drop.takes_new_commits else []
                return self._losses.of_files(repository, just_committed) + self._losses.of_commits(repository, drop)
            case deeds.GatherChanges():
                self._gathered.append((repository.top, deed))
                if deed.verb == "commit":
                    branches.commit()
                return self._sweeping(repository, deed)
            case deeds.Publish():
                return self._publishing(repository)
            case _:
                assert_never(deed)
        return []

    def _covering(self, deed: deeds.PlaceFiles) -> list[Hazard]:
        """Putting one of the workspace's files in another's place. What a script writes may hold the other's lines."""
        source, destination = deed.source, deed.destination
        if os.path.isdir(destination):
            destination = slashed.join(destination, os.path.basename(source))
        is_plain = deed.replaces and self._written_or_copied.isdisjoint((source, destination))
        self._written_or_copied |= {source, destination}
        if not (is_plain and os.path.isfile(source) and os.path.isfile(destination)):
            return []
        arriving, covered = self._places.target(source), self._places.target(destination)
        if not arriving or not covered or self._places.is_ignored(arriving.path):
            return []
        return self._losing([covered.path], kept_in=arriving.path)

    def _deleting(self, paths: Sequence[str], recursive: bool) -> list[Hazard]:
        files, hazards = [], []
        for absolute in paths:
            is_around = recursive and slashed.below(absolute, self._house.root) is not None
            if not (target := self._places.target(self._house.root if is_around else absolute)):
                continue
            if not self._house.disk.is_folder(target.path):
                files += [target.path] if self._house.disk.status(target.path) else []
            elif recursive:
                parent, _, name = target.path.rpartition("/")
                hazards += self._losses.of_repository(parent if name == ".git" else target.path)
                files += self._places.files_under(target.path)
        return hazards + self._losing(files)

    def _losing(self, files: Sequence[str], kept_in: str = "") -> list[Hazard]:
        """What goes with some files of the workspace. Lines that the file `kept_in` has too don't."""
        hazards = []
        by_top: dict[str, set[str]] = {}
        for absolute in map(self._house.disk.absolute, files):
            if top := enclosing_repository(os.path.dirname(absolute)):
                by_top.setdefault(top, set()).add(slashed.relpath(absolute, top))
        for top, going in by_top.items():
            with closing(Repository(top)) as repository:
                around = f":(literal){slashed.of(os.path.commonpath(going)) or '.'}"
                dirty = {file.path for file in uncommitted.dirty_files(repository, top, [around])}
                unsaved = self._unsaved(repository, sorted(going & dirty))
                hazards += self._losses.of_files(repository, unsaved, kept_in=kept_in)
        return hazards + self._losses.of_ignored_files(files)

    def _restoring(self, repository: Repository, deed: deeds.RestoreFiles) -> list[Hazard]:
        pathspecs = _expanded(deed.folder, deed.pathspecs)
        dirty = uncommitted.dirty_files(repository, deed.folder, pathspecs)
        paths = [file.path for file in dirty if file.is_tracked and (deed.source or file.is_edited)]
        paths = self._unsaved(repository, paths, staging_saves=not deed.source)
        hazards = self._losses.of_files(repository, paths, "HEAD" if deed.source else "")
        if deed.source in ("", "HEAD") or not (commit := repository.commit(f"{deed.source}^{{commit}}")):
            return hazards
        changing = repository.names("-C", deed.folder, "diff-index", "-z", "--name-only", commit, "--", *pathspecs)
        targets = (self._places.target(slashed.join(repository.top, path)) for path in changing)
        return self._off_limits.among(FileEffect("change", target) for target in targets if target) + hazards

    def _checking_out(self, repository: Repository, deed: deeds.CheckOut) -> list[Hazard]:
        first, *rest = deed.words
        is_commit = first == "-" or bool(repository.commit(f"{first}^{{commit}}"))
        if is_commit and rest:
            return self._restoring(repository, deeds.RestoreFiles(deed.folder, rest, first))
        if not is_commit and (files := self._restoring(repository, deeds.RestoreFiles(deed.folder, deed.words))):
            return files
        # A branch that only a remote has is no commit yet.
        is_switch = is_commit or not (rest or os.path.lexists(os.path.join(deed.folder, first)))
        everything = deeds.RestoreFiles(deed.folder, deeds.EVERYWHERE, "HEAD")
        if is_switch:
            self._branches_in(repository.top).switch(first)
        return self._restoring(repository, everything) if deed.is_forced and is_switch else []

    def _cleaning(self, repository: Repository, deed: deeds.CleanFiles) -> list[Hazard]:
        going = uncommitted.cleaned_by(repository, deed.folder, _expanded(deed.folder, deed.pathspecs), deed.options)
        paths = [slashed.join(deed.folder, path).rstrip("/") for path in going]
        deletions = (deeds.DeleteFiles(path, recursive=True) for path in paths)
        off_limits = [hazard for deletion in deletions for hazard in self._off_limits.hazards_of(deletion)]
        return off_limits + self._deleting(paths, recursive=True)

    def _dropping_stash(self, repository: Repository, deed: deeds.DropStash) -> list[Hazard]:
        is_latest = deed.name == "stash@{0}"
        if self._has_applied_a_stash and is_latest and (deed.conditional or uncommitted.can_apply_stash(repository)):
            return []
        hazards = []
        own = [earlier for top, earlier in self._gathered if top == repository.top and earlier.verb == "stash"]
        if own and (is_latest or not deed.name) and not self._has_applied_a_stash:
            hazards = self._losses.of_files(repository, _gathered_by(repository, own[-1]))
        if not (own and is_latest):
            dropped = (stash for stash in uncommitted.stashes(repository) if deed.name in ("", stash.name))
            hazards += [hazard for stash in dropped for hazard in self._losses.of_stash(repository, stash)]
        return hazards

    def _sweeping(self, repository: Repository, deed: deeds.GatherChanges) -> list[Hazard]:
        if not self._others_at_work:
            return []
        hazards = []
        paths = _gathered_by(repository, deed)
        base = "" if deed.verb == "stage" else "HEAD"
        for path, author, work in self._losses.work_in(repository, paths, base, staged=deed.reach == "staged"):
            if author in self._others_at_work:
                words = work_in_words(work, name_of(self._house, author), path)
                hazards.append(Hazard("sweeps", f"{deed.verb} {words}", [path], "That agent is still at work"))
        return hazards

    def _publishing(self, repository: Repository) -> list[Hazard]:
        in_question = {
            decision["path"]: question.id
            for question in self._house.views.open_questions()
            if isinstance(question.topic, Observed)
            for decision in self._house.views.trial(question.topic.trial).decisions
            if decision["reason"] in _NOT_TO_PUBLISH
        }
        if not in_question:
            return []
        leaving = uncommitted.unpushed_paths(repository) | self._saved(repository, ("commit",))
        paths = (self._losses.in_workspace(repository, path) for path in sorted(leaving))
        because = "You haven't yet kept or reverted that change, which is question"
        return [
            Hazard("publishes", f"push the change to {path}", [path], f"{because} {in_question[path]}")
            for path in paths
            if path and path in in_question
        ]

    def _unsaved(self, repository: Repository, paths: Sequence[str], *, staging_saves: bool = False) -> list[str]:
        """Those of the paths that the command hasn't stashed or committed by now."""
        saved = self._saved(repository, ("stash", "commit", "stage") if staging_saves else ("stash", "commit"))
        return [path for path in paths if path not in saved]

    def _saved(self, repository: Repository, verbs: Sequence[str]) -> set[str]:
        saved, staged = set[str](), set[str]()
        for deed in (deed for top, deed in self._gathered if top == repository.top):
            paths = set(_gathered_by(repository, deed))
            if deed.verb == "stage":
                staged |= paths
            if deed.verb in verbs and not (deed.verb == "stash" and self._has_applied_a_stash):
                saved |= paths | staged
        return saved

    @cached_property
    def _others_at_work(self) -> set[str]:
        return {other.id for other in others_at_work(self._house, self._session)}


def _gathered_by(repository: Repository, deed: deeds.GatherChanges) -> list[str]:
    dirty = uncommitted.dirty_files(repository, deed.folder, _expanded(deed.folder, deed.pathspecs))
    if deed.reach == "staged":
        return [file.path for file in dirty if file.is_staged]
    return [file.path for file in dirty if file.is_tracked or deed.reach == "all"]


def _expanded(folder: str, pathspecs: Sequence[str]) -> list[str]:
    return [path for pathspec in pathspecs for path in matching(pathspec, folder)]
