"""What a command plainly would do to files and to a repository. Paths are absolute, and may be globs."""

from collections.abc import Sequence
from typing import Literal

from house_lsp.tuples import NamedTuple


class WriteFile(NamedTuple):
    """Write a file. An edit `in_place` needs it to be there already. Unless it `replaces`, it needs it not to be."""

    path: str
    in_place: bool = False
    replaces: bool = True


class DeleteFiles(NamedTuple):
    """Delete a file, or if it is `recursive` a whole folder."""

    path: str
    recursive: bool = False


class PlaceFiles(NamedTuple):
    """Copy, link or move something to a path, or into it if it is a folder. An end that isn't known is empty."""

    source: str
    destination: str
    moves: bool = False
    replaces: bool = True


class RestoreFiles(NamedTuple):
    """Put tracked files back as a `source` commit has them, or with no source as they are staged."""

    folder: str
    pathspecs: Sequence[str]
    source: str = ""


class CheckOut(NamedTuple):
    """A `git checkout` with no `--`. Only the repository can tell whether its first word is a commit or a path."""

    folder: str
    words: Sequence[str]
    is_forced: bool = False


class CleanFiles(NamedTuple):
    """Delete untracked files, as `git clean` does with these options."""

    folder: str
    pathspecs: Sequence[str]
    options: Sequence[str]


class ApplyStash(NamedTuple):
    """Bring a stash's changes back into the files."""

    folder: str


class DropStash(NamedTuple):
    """Drop one stash, or with no `name` all of them. One that is `conditional` follows `&&`."""

    folder: str
    name: str
    conditional: bool = False


class SwitchBranch(NamedTuple):
    """Check out a branch."""

    folder: str
    name: str


class CreateBranch(NamedTuple):
    """Make a branch at a `start`."""

    folder: str
    name: str
    start: str


class KeepCommits(NamedTuple):
    """Merge a revision into what is checked out, or else tag it or push it."""

    folder: str
    revision: str
    merges: bool = False


class DropCommits(NamedTuple):
    """Delete a branch, or move it to a `target`. With no `branch`, it is the one that is checked out."""

    folder: str
    branch: str
    target: str = ""


class RemoveWorktree(NamedTuple):
    """Delete a git worktree, whatever it holds."""

    path: str


class GatherChanges(NamedTuple):
    """Stash, stage or commit changes: those that are `staged`, those of `tracked` files, or `all` with new files."""

    folder: str
    verb: Literal["stash", "stage", "commit"]
    pathspecs: Sequence[str]
    reach: Literal["staged", "tracked", "all"]


class Publish(NamedTuple):
    """Send commits to another repository."""

    folder: str


FileDeed = WriteFile | DeleteFiles | PlaceFiles
BranchDeed = SwitchBranch | CreateBranch | KeepCommits | DropCommits
GitDeed = RestoreFiles | CheckOut | CleanFiles | ApplyStash | DropStash | GatherChanges | Publish | BranchDeed
Deed = FileDeed | GitDeed | RemoveWorktree

EVERYWHERE = (":/",)  # the pathspec of a whole repository
