"""What a repository holds that is in no commit, or in no commit that a remote has."""

import os
from collections.abc import Sequence

from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.repository import Repository

_MOST_COMMITS = 1000


class DirtyFile(NamedTuple):
    """A file that differs from its commit. `path` is from the repository's top."""

    path: str
    is_staged: bool
    is_edited: bool  # since it was last staged
    is_tracked: bool


class Stash(NamedTuple):
    """One stash, and when it was made."""

    name: str
    id: str
    at: int


def dirty_files(repository: Repository, folder: str, pathspecs: Sequence[str]) -> list[DirtyFile]:
    """Those that pathspecs pick from a folder. What git itself wrote for an unfinished merge is left out."""
    options = "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"
    entries = repository.names("-C", folder, "status", *options, "--", *pathspecs)
    is_merging = any(os.path.exists(os.path.join(repository.folder, name)) for name in ("MERGE_MSG", "rebase-merge"))
    files = []
    for state, path in ((entry[:2], entry[3:]) for entry in entries):
        is_merges = "U" in state or state in ("AA", "DD") or (is_merging and state[1] == " ")
        if not is_merges and not path.endswith("/"):
            files.append(DirtyFile(path, state[0] not in " ?", state[1] != " ", state != "??"))
    return files


def cleaned_by(repository: Repository, folder: str, pathspecs: Sequence[str], options: Sequence[str]) -> list[str]:
    """The files and folders that `git clean` would delete, from `folder`."""
    ignoring = [] if "-x" in options else ["--exclude-standard"]
    ignoring += ["--ignored"] if "-X" in options else []
    ignoring += [option for option in options if option.startswith("--exclude=")]
    listing = "-C", folder, "ls-files", "-z", "--others", *ignoring
    # With `--directory` a folder is listed whole, although its ignored files would stay.
    whole = ["--directory"] if {"-x", "-X"} & {*options} or not ("-d" in options or pathspecs) else []
    paths = repository.names(*listing, *whole, "--", *pathspecs)
    paths = [path for path in paths if "-d" in options or pathspecs or not path.endswith("/")]
    return [path for path in paths if not os.path.lexists(os.path.join(folder, path, ".git"))]


def file_in(repository: Repository, revision: str, path: str) -> bytes | None:
    """A file as a commit has it, or with no `revision` as it is staged. None if it is empty or isn't there."""
    return None if "\n" in path else b"".join(repository.blob(f"{revision}:{path}")) or None


def stashes(repository: Repository) -> list[Stash]:
    entries = repository.names("log", "--walk-reflogs", "-z", "--format=%gd %H %ct", "refs/stash", "--")
    return [Stash(name, id, int(at)) for name, id, at in map(str.split, entries)]


def stashed_files(repository: Repository, stash: Stash) -> dict[str, str]:
    """Each file to which a stash holds a change, with the commit that has the stashed file."""
    tracked = repository.names("diff-tree", "-r", "-z", "--name-only", f"{stash.id}^", stash.id)
    untracked = repository.names("ls-tree", "-r", "-z", "--name-only", f"{stash.id}^3")
    return dict.fromkeys(tracked, stash.id) | dict.fromkeys(untracked, f"{stash.id}^3")


def can_apply_stash(repository: Repository) -> bool:
    """Git refuses to apply the latest stash over changes to its files."""
    stashed = {path for stash in stashes(repository)[:1] for path in stashed_files(repository, stash)}
    return stashed.isdisjoint(file.path for file in dirty_files(repository, repository.top, ()))


def commits_only_on(
    repository: Repository, branch: str, target: str, *, checked_out: str, kept: Sequence[str], gone: Sequence[str]
) -> list[str]:
    """The commits that no branch, tag or remote would have once a branch is deleted, or moved to a `target`.

    With no `branch`, HEAD is detached. By then something else may be `checked_out`, some revisions may be `kept`, and
    other branches may be `gone`. A commit counts as kept if its copy is, as after a rebase or a squash.
    """
    tip = f"refs/heads/{branch}" if branch else "HEAD"
    copies_in = repository.commit(f"{target or checked_out}^{{commit}}")
    if target and not copies_in:
        return []
    keepers = [repository.commit(f"{revision}^{{commit}}") for revision in (target, *kept) if revision]
    excluded = (f"--exclude={name}" for name in (branch, *gone) if name)
    others = *filter(None, keepers), *excluded, "--branches", "--tags", "--remotes"
    commits = repository.text("rev-list", f"-{_MOST_COMMITS}", tip, "--not", *others, "--").split()
    if not commits or copies_in in ("", commits[0]):  # it may not be plain what will be checked out
        return commits
    if _has_all_changes(repository, copies_in, commits[0], commits[-1]):
        return []
    copied = repository.text("cherry", copies_in, tip).splitlines()
    return [commit for commit in commits if f"- {commit}" not in copied]


def originals_among(repository: Repository, commits: Sequence[str]) -> dict[str, int]:
    """Those that are no copy of an earlier commit, as a cherry-pick is, each with its time."""
    entries = repository.names("log", "-z", "--no-walk", "--format=%H %at %ct", *commits, "--") if commits else []
    return {id: int(made) for id, written, made in map(str.split, entries) if written == made}


def left_behind(repository: Repository, earlier_head: str) -> list[str]:
    """The commits that HEAD had and that nothing refers to now, the latest first. Those with a copy are left out.

    A rebase or an amendment copies a commit, and the copy keeps its author and the time at which it was written.
    """
    listing = "log", "-z", f"-{_MOST_COMMITS}", "--format=%H %at %ae"
    if not (dropped := repository.names(*listing, earlier_head, "--not", "--all", "--")):
        return []
    copies = {entry.partition(" ")[2] for entry in repository.names(*listing, "HEAD", "--not", earlier_head, "--")}
    return [id for id, _, written in (entry.partition(" ") for entry in dropped) if written not in copies]


def dropped_with(repository: Repository, tip: str, successor: str, earlier_tips: Sequence[str]) -> list[str]:
    """The commits of a branch's former `tip` that nothing refers to now, and that live on in no copy.

    `successor` is where the branch is now, or HEAD. `earlier_tips` are where all the branches were.
    """

    def written(*revisions: str, but: Sequence[str] = ()) -> dict[str, tuple[str, str]]:
        """Each commit's time and author, which a copy keeps, and its subject."""
        options = "-z", f"-{_MOST_COMMITS}", "--format=%H%n%at %ae%n%s", "--ignore-missing", "--stdin"
        listing = repository.ask("log", *options, *revisions, "--", input="".join(f"^{id}\n" for id in but).encode())
        entries = (entry.split("\n", 2) for entry in os.fsdecode(listing).split("\0")[:-1])
        return {id: (stamp, subject) for id, stamp, subject in entries}

    if not (dropped := written(tip, "--not", "--all")):
        return []
    made_since = {stamp for stamp, _ in written("--all", but=earlier_tips).values()}
    commits = list(dropped)
    # A rebase or an amendment has rewritten the branch, and may have folded some commits into others.
    if any(stamp in made_since for stamp, _ in dropped.values()):
        return []
    if any(_has_all_changes(repository, kept, commits[0], commits[-1]) for kept in {successor, "HEAD"}):
        return []
    copies = set(written("--all").values())
    return [commit for commit in commits if dropped[commit] not in copies]


def are_all_kept(repository: Repository, commits: Sequence[str]) -> bool:
    """Whether each of some commits is on a branch, or anything else refers to it."""
    return repository.names_or_none("log", "-z", "-1", "--format=%H", *commits, "--not", "--all", "--") == []


def count_unpushed(repository: Repository) -> int:
    return int(repository.text("rev-list", "--count", "--all", "--not", "--remotes") or 0)


def unpushed_paths(repository: Repository) -> set[str]:
    """The files that are changed by commits of HEAD which no remote has."""
    options = f"-{_MOST_COMMITS}", "-z", "--name-only", "--no-renames", "--format="
    return set(repository.names("log", *options, "HEAD", "--not", "--remotes", "--"))


def files_changed_by(repository: Repository, commits: Sequence[str]) -> list[str]:
    given = "".join(f"{commit}\n" for commit in commits).encode()
    listing = repository.ask("diff-tree", "--stdin", "--root", "-r", "-z", "--name-only", "--no-commit-id", input=given)
    return sorted(set(os.fsdecode(listing).split("\0")[:-1]))


def _has_all_changes(repository: Repository, kept: str, newest: str, oldest: str) -> bool:
    changed = repository.names("diff-tree", "-r", "-z", "--name-only", f"{oldest}^", newest)
    return bool(changed) and {*changed}.isdisjoint(
        repository.names("diff-tree", "-r", "-z", "--name-only", kept, newest)
    )
