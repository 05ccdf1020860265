"""The remotes' default branches, as this repository last heard of them. Nothing here fetches."""

import os
import re
from contextlib import suppress
from itertools import takewhile

from house_lsp.platform import slashed
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.commit_log import CommitChanges, commit_id, log_changes
from house_lsp.workspace.git.dot_git import shared_git_folder
from house_lsp.workspace.git.repository import CommitReader

_USUAL_REMOTES = ("origin", "upstream")
_USUAL_NAMES = ("HEAD", "main", "master", "trunk")  # a remote's HEAD is known after a clone, and often not otherwise
_REMOTES = "refs/remotes/"
_MOST_UPDATES = 200
_MOST_COMMITS = 5000
_DAY = 86_400


class BranchUpdate(NamedTuple):
    """A fetch or a push has moved a remote's branch to `tip`. `at` is in whole seconds."""

    tip: str
    at: int
    is_push: bool


class ArrivedCommits(NamedTuple):
    """The commits that one update added to a branch, the oldest first. A merge stands for all that it brings."""

    update: BranchUpdate
    commits: list[CommitChanges]


def remotes_changed_at(top: str) -> int:
    """When a remote's branch last moved here, in nanoseconds, or 0 if there is none. This starts no process.

    Git writes a ref by renaming a file into its folder, so the folders' times are enough.
    """
    shared = shared_git_folder(top)
    folders = [slashed.join(shared, "reftable")]
    with suppress(OSError):
        folders += [entry.path for entry in os.scandir(slashed.join(shared, _REMOTES))]
    times = [0]
    for folder in folders:
        with suppress(OSError):
            times.append(os.stat(folder).st_mtime_ns)
            times += [entry.stat().st_mtime_ns for entry in os.scandir(folder) if entry.is_dir()]
    return max(times)


def default_branches(repository: CommitReader) -> list[str]:
    """Names such as `origin/main`: those of `origin` and `upstream`, or where there is neither, of every remote."""
    patterns = [f"{_REMOTES}*/{name}" for name in _USUAL_NAMES]
    listed = repository.names("for-each-ref", "--format=%(refname) %(symref)%00", *patterns)
    by_remote: dict[str, dict[str, str]] = {}
    for line in listed:
        name, *target = (ref.removeprefix(_REMOTES) for ref in line.split())
        remote, _, branch = name.partition("/")
        by_remote.setdefault(remote, {})[branch] = target[0] if target else name
    remotes = [remote for remote in _USUAL_REMOTES if remote in by_remote] or list(by_remote)
    return [next(by_remote[remote][name] for name in _USUAL_NAMES if name in by_remote[remote]) for remote in remotes]


def updates_since(repository: CommitReader, branch: str, since: int) -> list[BranchUpdate]:
    """How a remote's branch has moved here from a time on, as its reflog says. The oldest comes first."""
    options = "--walk-reflogs", "--no-show-signature", "-z", f"-{_MOST_UPDATES}", "--date=unix", "--format=%H %gd %gs"
    log = repository.names("log", *options, _REMOTES + branch, "--")
    matches = (re.match(r"(\w+) \S*\{(\d+)\} ?(update by push)?", line) for line in log)
    updates = (BranchUpdate(match[1], int(match[2]), bool(match[3])) for match in matches if match)
    return list(takewhile(lambda update: update.at >= since, updates))[::-1]


def arrivals_since(repository: CommitReader, branch: str, since: int, paths: list[str]) -> list[ArrivedCommits]:
    """What has reached a remote's branch from a time on, with each commit's changes to these paths."""
    if not (updates := updates_since(repository, branch, since)):
        return []
    start = commit_id(repository, f"{_REMOTES}{branch}@{{{len(updates)}}}")
    # Where the first update made the branch, it has no earlier tip, and git may answer with that update's own.
    limit = f"^{start}" if start not in ("", updates[0].tip) else f"--max-age={max(0, since - _DAY)}"
    tips = dict.fromkeys(update.tip for update in updates)
    logged = log_changes(repository, [f"-{_MOST_COMMITS}", limit, *tips], paths)
    unplaced = {commit.id: commit for commit in logged}
    arrivals = []
    for update in updates:
        commits, id = [], update.tip
        while commit := unplaced.pop(id, None):
            commits.append(commit)
            id = commit.parent
        arrivals.append(ArrivedCommits(update, commits[::-1]))
    return arrivals
