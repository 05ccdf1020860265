"""A repository's branches as the earlier parts of a command will have left them."""

import re
from collections import Counter

from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.head import branch_of
from house_lsp.workspace.git.repository import Repository

_REVISION = r"(?s)(@(?!\{)|[^~^@]*)((?:~\d{0,4}|\^(?![\d{]))*)(.*)"  # a name, steps back from it, and the rest


class Drop(NamedTuple):
    """A branch that is deleted or moved, in revisions that git knows before the command has run."""

    branch: str  # empty for a detached HEAD
    target: str  # empty if it is deleted
    checked_out: str  # what HEAD is by then
    kept: tuple[str, ...]  # what the command has put on another branch, a tag or a remote
    gone: tuple[str, ...]  # the branches that it has dropped already
    takes_new_commits: bool  # whether commits that the command itself makes go too


class Branches:
    """Follows one command's switches, commits and merges. It asks git nothing but where `-` leads."""

    def __init__(self, top: str) -> None:
        self._top = top
        self._current, self._previous = branch_of(top), ""
        self._starts: dict[str, str] = {}  # where the branches that the command makes or moves begin
        self._new_commits = Counter[str]()
        self._unkept: set[str] = set()  # the branches with new commits that nothing else has
        self._kept: dict[str, list[str]] = {}  # by the branch that has them
        self._gone: list[str] = []

    def switch(self, name: str) -> None:
        if name == "-":
            name = self._previous or Repository(self._top).text("rev-parse", "--abbrev-ref", "@{-1}").strip()
        self._previous, self._current = self._current, name

    def commit(self) -> None:
        self._new_commits[self._current] += 1
        self._unkept.add(self._current)

    def keep(self, revision: str, holder: str) -> None:
        """The commits of a revision go to a `holder` too: HEAD, another branch, or with no name a tag or a remote."""
        self._kept.setdefault(self._branch(holder) if holder else "", []).append(self._known(revision))
        self._unkept.discard(self._branch(revision))

    def create(self, name: str, start: str) -> None:
        self.keep(start, name)
        self._starts[name], self._new_commits[name] = self._known(start), self._new_commits[self._branch(start)]

    def drop(self, branch: str, target: str) -> Drop:
        """Delete a branch, or move it to a `target`. With no `branch`, it is the one that is checked out."""
        branch = branch or self._current
        stays = bool(target) and self._branch(target) == branch
        self._kept.pop(branch, None)
        drop = Drop(
            branch,
            target and self._known(target),
            self._known("HEAD"),
            tuple(revision for revisions in self._kept.values() for revision in revisions),
            tuple(self._gone),
            branch in self._unkept and not stays,
        )
        if not stays:
            self._gone.append(branch)
            self._starts[branch], self._new_commits[branch] = drop.target, 0
        return drop

    def _branch(self, name: str) -> str:
        return self._current if name in ("", "HEAD", "@") else name

    def _known(self, revision: str) -> str:
        """The nearest thing to a revision that exists already. The command's own commits don't."""
        name, steps, rest = re.split(_REVISION, revision, maxsplit=1)[1:4]
        branch = self._branch(name)
        if rest:
            return f"{branch or 'HEAD'}{steps}{rest}"
        back = sum(int(count or 1) for count in re.findall(r"[~^](\d*)", steps)) - self._new_commits[branch]
        return f"{self._starts.get(branch) or branch or 'HEAD'}~{max(back, 0)}"
