"""Reading a repository through GitPython. Nothing here writes to it."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from house_lsp.ledger.contents import CHUNK
from house_lsp.workspace.repository import enclosing_repository, git_folder

if TYPE_CHECKING:
    from git import Git

_NAMES_AT_ONCE = 500
_LISTINGS = (("ls-files", "-z"), ("ls-tree", "-rlz", "HEAD"), ("ls-files", "-z", "--stage", "--debug"))
_COMMITTED = r"(?a)blob (\w+ +\d+)\t([^\0]+)\0"
# One entry of `git ls-files -z --stage --debug`. If git changes that form, it vouches for nothing.
_STAGED = (
    r"(?a)\d+ (\w+) 0\t([^\0]+)\0  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n  dev: \d+\tino: \d+\n"
    r"  uid: \d+\tgid: \d+\n  size: (\d+)\t"
)


class Tracked(NamedTuple):
    """A committed file. `stamp` is its mtime and ctime when git last found it unchanged, or None."""

    blob: str
    size: int
    stamp: tuple[int, int] | None


class Commit(NamedTuple):
    """`at` is when it was made here, in whole seconds."""

    id: str
    at: int


class Repository:
    """Where git is missing, or refuses the repository, every answer is empty."""

    def __init__(self, top: str, folder: str | None = None) -> None:
        """A submodule's `folder` outlives its work tree."""
        self.top = top
        self.folder = folder or git_folder(top)
        self._git = _command(top, self.folder)

    def ask(self, *arguments: str, input: bytes | None = None) -> bytes:
        import tempfile

        if self._git is None:
            return b""
        # No file monitor: reading a repository must not run a program that its configuration names.
        argv = ["git", "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments]
        with tempfile.TemporaryFile() as given:
            given.write(input or b"")
            given.seek(0)
            _, output, _ = self._git.execute(
                argv,
                istream=given,
                with_exceptions=False,
                with_extended_output=True,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        return bytes(output)

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.ask(*arguments)).strip()

    def names(self, *arguments: str) -> list[str]:
        return os.fsdecode(self.ask(*arguments)).split("\0")[:-1]

    def commit(self, name: str) -> str:
        return self.text("rev-parse", "--quiet", "--verify", name)

    def commits_among(self, moves: int) -> list[Commit]:
        """What `git commit` made in the latest moves of HEAD, the oldest first."""
        log = self.names("log", "--walk-reflogs", "-z", f"-{moves}", "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
        found = (re.match(r"(\w+) \S*\{(\d+)\} commit", line) for line in reversed(log))
        return [Commit(one[1], int(one[2])) for one in found if one]

    def tree(self, revision: str, paths: Sequence[str]) -> dict[str, str]:
        """The mode and the blob, with a space between, of each of the paths that a commit or a tree has."""
        few = paths if len(paths) <= _NAMES_AT_ONCE else ()
        entries = self.names("--literal-pathspecs", "ls-tree", "-rz", revision, "--", *few) if revision else []
        return {path: about.replace(" blob", "") for about, _, path in (entry.partition("\t") for entry in entries)}

    def tracked(self) -> dict[str, Tracked | None]:
        """Every path in git's index, with what HEAD holds for it if that is what is staged."""
        try:
            written = os.stat(os.path.join(self.folder, "index")).st_mtime_ns
        except OSError:
            return {}
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as pool:  # git works on the next while one answer is read
            names, tree, staged = (pool.submit(self.ask, *arguments) for arguments in _LISTINGS)
            found: dict[str, Tracked | None] = dict.fromkeys(os.fsdecode(names.result()).split("\0")[:-1])
            committed = {path: held for held, path in re.findall(_COMMITTED, os.fsdecode(tree.result()))}
        for blob, path, cs, cns, ms, mns, size in re.findall(_STAGED, os.fsdecode(staged.result())):
            held_blob, _, held_size = committed.get(path, "").partition(" ")
            if held_blob == blob:
                stamp, length = (int(ms) * 10**9 + int(mns), int(cs) * 10**9 + int(cns)), int(held_size)
                # A blob of another size was converted on its way in, as by `text=auto`: it isn't the file's bytes.
                sure = length == int(size) and max(stamp) < written
                found[path] = Tracked(blob, length, stamp if sure else None)
        if self.ask("config", "--get-regexp", r"^filter\..*\.(clean|process)$"):
            for path in self.names("ls-files", "-z", "--", ":(exclude,attr:!filter)"):
                found[path] = None
        return found

    def user_excludes(self) -> str:
        """The path of the user's own ignore file."""
        usual = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/ignore")
        return self.text("config", "--path", "core.excludesFile") or usual

    def blob(self, id: str) -> Iterator[bytes]:
        """Stream a blob, or nothing if it is gone."""
        from git import GitError

        if self._git is not None:
            with suppress(GitError, ValueError, OSError):
                stream = self._git.stream_object_data(id)[3]
                while chunk := stream.read(CHUNK):
                    yield chunk

    def close(self) -> None:
        if self._git is not None:
            self._git.clear_cache()


def blob_hasher(like: str, size: int) -> "hashlib._Hash":
    """A hasher that gives git's id for the bytes that follow, in the same object format as `like`."""
    return hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0" % size)


def tracked_among(root: str, paths: Sequence[str]) -> set[str]:
    by_top: dict[str, dict[str, str]] = {}
    for path in paths:
        absolute = os.path.join(root, path)
        if top := enclosing_repository(os.path.dirname(absolute)):
            by_top.setdefault(top, {})[os.path.relpath(absolute, top)] = path
    return {
        wanted[name]
        for top, wanted in by_top.items()
        for name in Repository(top).names(
            "--literal-pathspecs", "ls-files", "-z", "--", *(wanted if len(wanted) <= _NAMES_AT_ONCE else ())
        )
        if name in wanted
    }


def _command(top: str, folder: str) -> "Git | None":
    try:
        from git import Git  # slow to import, and it fails where git isn't installed
    except ImportError:
        return None
    if not os.path.isdir(folder):
        return None
    top = top if os.path.isdir(top) else folder
    command = Git(top)
    # A hook may be called with variables that point git at another repository.
    command.update_environment(GIT_DIR=folder, GIT_WORK_TREE=top, GIT_INDEX_FILE=os.path.join(folder, "index"))
    return command
