"""What would be lost with some files, a stash or some commits, leaving out the work of the session that asks."""

import os
from collections.abc import Iterable, Iterator, Sequence

from house_lsp import limits
from house_lsp.gate.foresight.branches import Drop
from house_lsp.gate.foresight.places import MOST_FILES, Places
from house_lsp.gate.house import House
from house_lsp.gate.sharing.authors import name_of, uncommitted_work
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import MADE_BY_COMMANDS
from house_lsp.platform import slashed
from house_lsp.rules.decision.hazards import Hazard, UncommittedWork, work_in_words
from house_lsp.rules.paths.irreplaceable import database_of, is_irreplaceable, is_scratch
from house_lsp.rules.text import counted, listed
from house_lsp.workspace.disk import is_file
from house_lsp.workspace.git import uncommitted
from house_lsp.workspace.git.repository import Repository

_MOST_OWN_COMMITS = 20  # each file of each is read


class Losses:
    """Measures losses for one session's command. Paths are from the repository's top, unless it says otherwise."""

    def __init__(self, house: House, session: str, places: Places) -> None:
        self._house, self._session, self._places = house, session, places

    def in_workspace(self, repository: Repository, path: str) -> str | None:
        """A repository's path from the workspace's root, if it is this house's."""
        target = self._places.target(slashed.join(repository.top, path))
        return target.path if target else None

    def work_in(
        self, repository: Repository, paths: Sequence[str], base: str, *, staged: bool = False, elsewhere: bytes = b""
    ) -> Iterator[tuple[str, str, UncommittedWork]]:
        """Others' work since a `base` commit, or with none since it was staged: each file, an author and a size.

        It is the work in the files, or only what is `staged` of it. Lines that are also `elsewhere` are left out.
        """
        for path in paths[:MOST_FILES]:
            if (own := self.in_workspace(repository, path)) and not is_scratch(own):
                now = uncommitted.file_in(repository, "", path) if staged else self._read(own)
                earlier = uncommitted.file_in(repository, base, path)
                works = uncommitted_work(self._house, own, earlier, now, elsewhere=elsewhere)
                yield from ((own, author, work) for author, work in works.items() if author != self._session)

    def of_files(
        self, repository: Repository, paths: Sequence[str], base: str = "HEAD", kept_in: str = ""
    ) -> list[Hazard]:
        """Lines that the workspace's file `kept_in` has too aren't lost."""
        elsewhere = (kept_in and self._read(kept_in)) or b""
        return [self._discarding(*found) for found in self.work_in(repository, paths, base, elsewhere=elsewhere)]

    def of_ignored_files(self, paths: Iterable[str]) -> list[Hazard]:
        """`paths` are from the workspace's root."""
        hazards = []
        for path in paths:
            folder, _, name = path.rpartition("/")
            is_precious = is_irreplaceable(name) and not database_of(name) and self._places.is_ignored(path)
            if is_precious and not self._places.is_filled_by_tools(folder) and not self._is_agents_own(path):
                because = "Git ignores it, and no build would make it again"
                hazards.append(Hazard("discards", f"delete {path}", [path], because))
        return hazards

    def of_stash(self, repository: Repository, stash: uncommitted.Stash) -> list[Hazard]:
        """Lines that are in the files too, or in the latest commit, aren't lost with it."""
        hazards, where = [], f", which {stash.name} holds"
        for path, commit in list(uncommitted.stashed_files(repository, stash).items())[:MOST_FILES]:
            if own := self.in_workspace(repository, path):
                base, stashed = (uncommitted.file_in(repository, source, path) for source in (f"{stash.id}^", commit))
                hazards += self._of_past_file(own, base, stashed, self._read(own), stash.at, where)
        return hazards

    def of_commits(self, repository: Repository, drop: Drop) -> list[Hazard]:
        """The session may drop its own commits, but not the lines of others that it has put in them."""
        commits = uncommitted.commits_only_on(
            repository, drop.branch, drop.target, checked_out=drop.checked_out, kept=drop.kept, gone=drop.gone
        )
        own = {id for fact in self._house.ledger.of(self._session, facts.COMMITTED) for id in fact.data["commits"]}
        if not (lost := [id for id in commits if id not in own]):
            return self._of_own_commits(repository, commits[:_MOST_OWN_COMMITS], drop)
        paths = (self.in_workspace(repository, path) for path in uncommitted.files_changed_by(repository, lost))
        deed = f"drop {counted(len(lost), 'commit')} of {drop.branch or 'HEAD'} that no other branch and no remote has"
        return [Hazard("discards", deed, list(filter(None, paths))[:MOST_FILES], branch=drop.branch)]

    def _of_own_commits(self, repository: Repository, commits: Sequence[str], drop: Drop) -> list[Hazard]:
        hazards, where = [], f" (committed only on {drop.branch or 'HEAD'})"
        for commit, at in uncommitted.originals_among(repository, commits).items():
            for path in uncommitted.files_changed_by(repository, [commit])[:MOST_FILES]:
                if (own := self.in_workspace(repository, path)) and not is_scratch(own):
                    sources = f"{commit}^", commit, drop.target or drop.checked_out
                    base, committed, left = (uncommitted.file_in(repository, source, path) for source in sources)
                    hazards += self._of_past_file(own, base, committed, left, at, where)
        return hazards

    def _of_past_file(
        self, path: str, base: bytes | None, held: bytes | None, left: bytes | None, at: int, where: str
    ) -> list[Hazard]:
        """Others' work in a file as a stash or a commit has `held` it since the time `at`, beyond what is `left`."""
        if held == left:
            return []
        works = uncommitted_work(self._house, path, base, held, elsewhere=left or b"", until=at)
        others = ((author, work) for author, work in works.items() if author != self._session)
        return [self._discarding(path, author, work, where) for author, work in others]

    def of_repository(self, top: str) -> list[Hazard]:
        """Deleting the `.git` in a folder, which is given from the workspace's root."""
        name = slashed.join(top, ".git")
        if not self._house.disk.is_folder(name) or self._places.is_filled_by_tools(top):
            return []
        count = uncommitted.count_unpushed(Repository(self._house.disk.absolute(top).rstrip("/")))
        if top and (not count or self._is_all_own(top)):
            return []
        deed = f"delete the repository {name}" + (
            f", with {counted(count, 'commit')} that no remote has" if count else ""
        )
        return [Hazard("discards", deed, [f"{name}/config"], "The house has no copy of a repository's history")]

    def of_worktree(self, top: str) -> list[Hazard]:
        """Removing the worktree at an absolute path. One that the session added holds its own work."""
        name = os.path.basename(top)
        commands = (fact.data["command"] for fact in self._house.ledger.of(self._session, facts.COMMAND_RAN))
        is_own = any("worktree add" in command and name in command for command in commands)
        if is_own or not os.path.isfile(slashed.join(top, ".git")):
            return []
        dirty = [file.path for file in uncommitted.dirty_files(Repository(top), top, ()) if not is_scratch(file.path)]
        deed = f"remove the worktree {name}, with uncommitted changes to {listed(dirty)}"
        return [Hazard("discards", deed, [])] if dirty else []

    def _is_all_own(self, folder: str) -> bool:
        """Whether the session made every file of a folder, as when it tries something in a repository of its own."""
        return all(map(self._is_agents_own, self._places.files_under(folder)))

    def _is_agents_own(self, path: str) -> bool:
        now, creation = self._house.disk.file_at(path), self._house.history.last_creation(path)
        is_made_by_commands = bool(now and self._house.marks.get(MADE_BY_COMMANDS, path) == now.digest)
        return is_made_by_commands or bool(creation and creation.session == self._session)

    def _discarding(self, path: str, author: str, work: UncommittedWork, where: str = "") -> Hazard:
        return Hazard("discards", f"discard {work_in_words(work, name_of(self._house, author), path)}{where}", [path])

    def _read(self, path: str) -> bytes | None:
        """A file's bytes. One that is too large to have lines, or can't be read, passes for a short binary file."""
        disk = self._house.disk
        if not (status := disk.status(path)) or not is_file(status.st_mode):
            return None
        try:
            return b"".join(disk.chunks(path, status)) if status.st_size <= limits.TEXT_BYTES else b"\0"
        except OSError:
            return b"\0"
