"""What commits change, as `git log` lists it."""

from collections.abc import Sequence

from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.repository import CommitReader

_MOST_PATHS = 500  # more might not fit a command line, so then all are listed
# Each commit, whether or not it touches the paths, with nothing that the user's configuration could add or take away.
_LOG_OF_CHANGES = (
    *("--literal-pathspecs", "-c", "log.follow=false", "-c", "log.diffMerges=first-parent", "log", "-z"),
    *("--no-show-signature", "--first-parent", "--sparse", "--full-history", "--format=%H %ct %P"),
    *("-m", "--root", "--raw", "--no-abbrev", "--no-renames"),
)


class EntryChange(NamedTuple):
    """A file in a commit's parent and in the commit, each as `CommitReader.tree` gives it. None where there is none."""

    before: str | None
    after: str | None


class CommitChanges(NamedTuple):
    """What a commit does to some files, against its first parent. `at` is its own date, in whole seconds."""

    id: str
    parent: str
    at: int
    files: dict[str, EntryChange]


def commit_id(repository: CommitReader, revision: str) -> str:
    """The commit that a revision names, or nothing."""
    return "".join(repository.names("log", "--no-show-signature", "-z", "-1", "--format=%H", revision, "--"))


def log_changes(repository: CommitReader, walk: Sequence[str], paths: Sequence[str] = ()) -> list[CommitChanges]:
    """Every commit that `git log --first-parent` lists with these arguments, with its changes to the paths, or all."""
    fields = iter(repository.names(*_LOG_OF_CHANGES, *walk, "--", *(paths if len(paths) <= _MOST_PATHS else ())))
    commits: list[CommitChanges] = []
    for field in fields:
        words = field.split()
        if not words[0].startswith(":"):
            commits.append(CommitChanges(words[0], "".join(words[2:3]), int(words[1]), {}))
            continue
        modes, blobs = (words[0].removeprefix(":"), words[1]), words[2:4]
        entries = (f"{mode} {blob}" if int(mode) else None for mode, blob in zip(modes, blobs, strict=True))
        commits[-1].files[next(fields)] = EntryChange(*entries)
    return commits
