"""Reading a repository through the `git` program. Nothing here writes to it, or makes it fetch."""

import hashlib
import os
import re
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from house_lsp.ledger.contents import CHUNK
from house_lsp.platform import files, slashed, streams
from house_lsp.rules.change import Version
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.dot_git import enclosing_repository, git_folder

if TYPE_CHECKING:
    from subprocess import Popen

# A hook may be called with variables that point git at another repository.
_POINTERS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
# A partial clone fetches a missing object on demand. A git too old for the first of these is stopped by the second.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
SAFE_VARIABLES = _OFFLINE | {f"GIT_{way}_PATHSPECS": "0" for way in ("LITERAL", "GLOB", "NOGLOB", "ICASE")}
# No setting of the person's may run a program, or change what git prints.
SAFE_OPTIONS = (
    *("-c", "core.fsmonitor=false"),
    *("-c", "log.showSignature=false"),
    *("-c", "i18n.logOutputEncoding=UTF-8"),
    "--no-optional-locks",
)
_NAMES_AT_ONCE = 500


class Commit(NamedTuple):
    """A commit's id, and when it was made here, in whole seconds."""

    id: str
    at: int


class CommitReader(ABC):
    """Finds a repository's commits and reads their files. A hook uses `Repository`, and the rest `GitHistory`."""

    def __init__(self, top: str) -> None:
        self.top = top
        self._blobs: Popen[bytes] | None = None

    @abstractmethod
    def names(self, *arguments: str) -> list[str]:
        """The entries that a git command prints, each ended by a NUL."""

    @abstractmethod
    def _start_blob_process(self) -> "Popen[bytes] | None":
        """A `git cat-file --batch`, with pipes for its input and its output."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def commits_among(self, moves: int) -> list[Commit]:
        """What `git commit` made in the latest moves of HEAD, the oldest first."""
        log = self.names("log", "--walk-reflogs", "-z", f"-{moves}", "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
        matches = (re.match(r"(\w+) \S*\{(\d+)\} commit", line) for line in reversed(log))
        return [Commit(match[1], int(match[2])) for match in matches if match]

    def tree(self, revision: str, paths: Sequence[str]) -> dict[str, str]:
        """The mode and the blob, with a space between, of each of the paths that a commit or a tree has."""
        if not revision:
            return {}
        asked = paths if len(paths) <= _NAMES_AT_ONCE else ()  # more might not fit a command line, so all are listed
        entries = self.names("--literal-pathspecs", "ls-tree", "-rz", revision, "--", *asked)
        return {path: about.replace(" blob", "") for about, _, path in (entry.partition("\t") for entry in entries)}

    def blob(self, id: str) -> Iterator[bytes]:
        """Stream a blob, or nothing if it is gone."""
        git = self._blobs = self._blobs or self._start_blob_process()
        if git is None:
            return
        assert git.stdin
        assert git.stdout
        self._blobs = None  # unless the answer is read to its end, the next one needs a new process
        try:
            with suppress(OSError):
                os.write(git.stdin.fileno(), os.fsencode(f"{id}\n"))
            if len(header := git.stdout.readline().split()) == 3 and header[2].isdigit():  # or "NAME missing"
                left = int(header[2])
                while chunk := git.stdout.read(min(left, CHUNK)):
                    left -= len(chunk)
                    yield chunk
                self._blobs = git if git.stdout.read(1) else None
        finally:
            if self._blobs is not git:
                _end(git)

    def close(self) -> None:
        """End the process that streams blobs."""
        if self._blobs:
            _end(self._blobs)
            self._blobs = None


class Repository(CommitReader):
    """Runs git with nothing slow to import, as a hook must.

    Where git is missing, or refuses the repository, every answer is empty.
    """

    def __init__(self, top: str, folder: str | None = None) -> None:
        """A submodule's `folder` outlives its work tree."""
        super().__init__(top)
        self.folder = folder or git_folder(top)

    def ask(self, *arguments: str, input: bytes | None = None) -> bytes:
        if not (git := self._start(*arguments)):
            return b""
        return git.communicate(input)[0]

    def long_listing(self, *arguments: str) -> str:
        """The output of a command that prints something for every file of the repository."""
        if not (git := self._start(*arguments)):
            return ""
        streams.widen_pipe(git.stdout)
        return os.fsdecode(git.communicate()[0])

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.ask(*arguments)).strip()

    def names(self, *arguments: str) -> list[str]:
        return os.fsdecode(self.ask(*arguments)).split("\0")[:-1]

    def names_or_none(self, *arguments: str) -> list[str] | None:
        """`names`, for when a failure mustn't pass for an empty list."""
        git = self._start(*arguments)
        listing = git.communicate()[0] if git else b""
        return os.fsdecode(listing).split("\0")[:-1] if git and git.returncode == 0 else None

    def commit(self, name: str) -> str:
        return self.text("rev-parse", "--quiet", "--verify", name)

    def filtered(self, paths: Sequence[str]) -> list[str]:
        """Those whose bytes a program may convert on their way into git, or out of it."""
        given = os.fsencode("".join(f"{path}\0" for path in paths))
        fields = os.fsdecode(self.ask("check-attr", "-z", "--stdin", "filter", input=given)).split("\0")
        plain = {path for path, value in zip(fields[::3], fields[2::3], strict=False) if value == "unspecified"}
        return [path for path in paths if path not in plain]

    def user_excludes(self) -> str:
        """The path of the user's own ignore file."""
        usual = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/ignore")
        return self.text("config", "--path", "core.excludesFile") or usual

    def _start_blob_process(self) -> "Popen[bytes] | None":
        return self._start("cat-file", "--batch")

    def _start(self, *arguments: str) -> "Popen[bytes] | None":
        from subprocess import DEVNULL, PIPE, Popen  # most hook calls start no process

        from house_lsp.platform.children import program

        top = self.top if os.path.isdir(self.top) else self.folder
        variables = {name: value for name, value in os.environ.items() if name not in _POINTERS} | SAFE_VARIABLES
        variables |= {"GIT_WORK_TREE": top, "GIT_CEILING_DIRECTORIES": os.path.dirname(top)}
        try:
            # Git checks who owns a repository only when it finds it by itself.
            if git_folder(self.top) != self.folder:
                if not files.is_mine(self.folder):
                    return None
                variables["GIT_DIR"] = self.folder
            argv = [program("git"), *SAFE_OPTIONS, *arguments]
            return Popen(argv, cwd=top, env=variables, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        except OSError:
            return None


def blob_hasher(like: str, size: int) -> "hashlib._Hash":
    """A hasher that gives git's id for the bytes that follow, in the same object format as `like`."""
    return hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0" % size)


def tracked_among(root: str, paths: Sequence[str]) -> set[str]:
    """Those of a workspace's paths that git tracks, in whichever repository holds each."""
    by_top: dict[str, dict[str, str]] = {}
    for path in paths:
        absolute = slashed.join(root, path)
        if top := enclosing_repository(os.path.dirname(absolute)):
            by_top.setdefault(top, {})[slashed.relpath(absolute, top)] = path
    tracked: set[str] = set()
    for top, wanted in by_top.items():
        asked = wanted if len(wanted) <= _NAMES_AT_ONCE else ()
        listed = Repository(top).names("--literal-pathspecs", "ls-files", "-z", "--", *asked)
        tracked.update(wanted[name] for name in listed if name in wanted)
    return tracked


def _end(git: "Popen[bytes]") -> None:
    with git:
        git.kill()


def git_mode(version: Version) -> str:
    """A file's mode as a git tree spells it."""
    if version.is_link:
        return "120000"
    return "100755" if version.mode & stat.S_IXUSR else "100644"
