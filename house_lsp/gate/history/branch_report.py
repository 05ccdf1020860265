"""An account of the lines that a branch's commits add: who wrote them, and how far a person has looked at them."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.history import texts
from house_lsp.gate.history.blame import BlamedLine, Origin, describe
from house_lsp.gate.history.tracer import Tracer
from house_lsp.gate.house import House
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.gate.review.git_files import read_blob
from house_lsp.platform import slashed
from house_lsp.rules.blame.trace import TextVersion
from house_lsp.rules.diff.hunks import differences
from house_lsp.rules.flags.detect import flags
from house_lsp.rules.flags.records import Edit
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.commit_log import commit_id
from house_lsp.workspace.git.default_branch import default_branches
from house_lsp.workspace.git.dot_git import enclosing_repository
from house_lsp.workspace.git.head import branch_of
from house_lsp.workspace.git.history import GitHistory
from house_lsp.workspace.git.repository import Repository
from house_lsp.workspace.git.uncommitted import dirty_files

# What became of an agent's line. It is just `kept` where an earlier release didn't record how.
Scrutiny = Literal["approved", "hunk", "bulk", "commit", "kept", "merged", "unreviewed"]

_USUAL_BASES = ("main", "master", "trunk")


class ReportedFile(NamedTuple):
    """A file that the branch changes. `path` is from the repository's top, and `added` are its new lines."""

    path: str
    added: Sequence[BlamedLine]
    flags: Sequence[str] = ()  # those that an agent's change raised, and that still hold

    @property
    def scrutiny(self) -> Counter[Scrutiny]:
        """Counts the agents' lines."""
        return Counter(_scrutiny_of(line.origin) for line in self.added if line.origin)

    @property
    def kept(self) -> int:
        return sum(line.origin.state in ("kept", "approved") for line in self.added if line.origin)

    @property
    def unknown(self) -> int:
        return sum(line.by == "unknown" for line in self.added)


class BranchReport(NamedTuple):
    """The commit `head` against where it parted from `base`. `uncommitted` are the workspace's paths that differ."""

    base: str
    head: str
    files: list[ReportedFile]
    uncommitted: Sequence[str]
    folder: str = ""  # the workspace, from the repository's top, if it is only a part of that

    @property
    def prompts(self) -> list[tuple[Origin, int]]:
        """Each prompt that wrote some of the lines, with how many, the oldest first."""
        origins = sorted((line.origin for file in self.files for line in file.added if line.origin), key=_time_of)
        counts = Counter((origin.session, origin.prompt) for origin in origins)
        firsts = {(origin.session, origin.prompt): origin for origin in reversed(origins)}
        return [(firsts[prompt], count) for prompt, count in counts.items()]


class _ChangedFile(NamedTuple):
    """A file at the base and at HEAD, by its names in the repository."""

    old_name: str
    name: str
    old: TextVersion
    new: TextVersion


def branch_report(house: House, base: str | None = None) -> BranchReport:
    """With no `base`, it is the default branch."""
    top = enclosing_repository(house.root)
    if not top:
        raise HouseError("a report compares git branches, and this workspace is in no git repository.")
    repository = Repository(top)
    with GitHistory(top) as history, Tracer(house) as tracer:
        if not (head := commit_id(history, "HEAD")):
            raise HouseError("git can't show a commit here. Check that git is installed, and commit your work first.")
        base = _default_base(history) if base is None else base
        start = _parting_commit(history, repository, base, head)
        catch_up(house)
        tracer.catch_up()
        changed = list(_changed_files(house, history, start, head))
        filtered = set(repository.filtered([file.name for file in changed]))
        commits = {start, *history.names("log", "--no-show-signature", "-z", "--format=%H", f"{start}..{head}", "--")}
        holding = flags([_as_edit(file) for file in changed if None not in (file.old.texts, file.new.texts)])
        files = []
        for file in changed:
            added = _added_lines(tracer, _path_of(house, top, file.name), file, is_filtered=file.name in filtered)
            raised = {name for line in added if line.origin for name in line.origin.flags}
            for name in {file.old_name, file.name}:
                raised |= _raised_on_branch(house, _path_of(house, top, name), commits)
            names = (flag.name for flag in holding.get(file.name, ()) if flag.name in raised)
            files.append(ReportedFile(file.name, added, list(dict.fromkeys(names))))
    uncommitted = [_path_of(house, top, file.path) for file in dirty_files(repository, house.root, ["."])]
    return BranchReport(base, head, files, uncommitted, slashed.below(top, house.root) or "")


def _default_base(history: GitHistory) -> str:
    local = (name for name in _USUAL_BASES if commit_id(history, f"refs/heads/{name}"))
    if not (base := next(iter(default_branches(history)), None) or next(local, None)):
        raise UsageError("the house can't tell which is the default branch. Name it: `house report BASE`.")
    return base


def _parting_commit(history: GitHistory, repository: Repository, base: str, head: str) -> str:
    is_one_name = base and not base.startswith(("-", "^")) and ".." not in base
    if not (commit := commit_id(history, f"{base}^{{commit}}") if is_one_name else ""):
        raise UsageError(f"there is no branch or commit {base}. Give the one that this branch will be merged into.")
    if not (start := repository.text("merge-base", commit, head)):
        raise UsageError(f"{base} has no commit in common with this branch. If this clone is shallow, fetch more.")
    return start


def _changed_files(house: House, history: GitHistory, start: str, head: str) -> Iterator[_ChangedFile]:
    def version(mode: str, blob: str) -> TextVersion:
        """A link or a submodule has no lines."""
        return texts.version_of(read_blob(history, blob)) if mode.startswith("100") else texts.NO_FILE

    options = "-r", "-z", "--raw", "--no-abbrev", "--find-renames"
    inside = slashed.relpath(house.root, history.top)
    fields = iter(history.names("--literal-pathspecs", "diff-tree", *options, start, head, "--", inside))
    for field in fields:
        old_mode, mode, old_blob, blob, status = field.removeprefix(":").split()
        old_name = next(fields)
        name = next(fields) if status.startswith("R") else old_name
        yield _ChangedFile(old_name, name, version(old_mode, old_blob), version(mode, blob))


def _added_lines(tracer: Tracer, path: str, file: _ChangedFile, *, is_filtered: bool) -> list[BlamedLine]:
    if not (new := file.new.texts):
        return []
    rows = [row for hunk in differences(file.old.texts or [], new) for row in range(hunk.new_start, hunk.new_end)]
    if is_filtered and texts.on_disk(tracer.own.disk, path) != file.new:  # git has other bytes than anyone wrote
        return [BlamedLine(row + 1, "", "unknown") for row in rows]
    trace = tracer.see(tracer.own, path, tracer.own.trace(path), file.new, time.time()).trace
    blamed = describe(tracer, trace.lines, new)
    return [blamed[row] for row in rows]


def _raised_on_branch(house: House, path: str, commits: set[str]) -> set[str]:
    """A change that only deletes, as of a test, leaves no line that could name it."""
    branch = branch_of(house.root)
    entries = (it for it in house.history.standing(path) if it.head in commits or (branch and it.branch == branch))
    return {name for entry in entries for name in entry.flags}


def _as_edit(file: _ChangedFile) -> Edit:
    before, after = ("".join(side.texts or ()) if side.digest else None for side in (file.old, file.new))
    return Edit(file.name, before, after)


def _path_of(house: House, top: str, name: str) -> str:
    return slashed.relpath(slashed.join(top, name), house.root)


def _scrutiny_of(origin: Origin) -> Scrutiny:
    return origin.clearance or "kept" if origin.state == "kept" else origin.state


def _time_of(origin: Origin) -> str:
    return origin.at
