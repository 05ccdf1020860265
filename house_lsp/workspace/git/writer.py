"""Making a commit as `git commit` would, one step at a time, through GitPython.

`git commit` itself reads HEAD after its index was built, and so would take back a commit that came in between.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from tempfile import TemporaryDirectory, TemporaryFile
from typing import TYPE_CHECKING

from house_lsp.errors import HouseError
from house_lsp.platform import slashed
from house_lsp.platform.children import shell_argv
from house_lsp.rules.text import clip
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.dot_git import git_folder
from house_lsp.workspace.git.head_move import Entries, entries_in, index_info
from house_lsp.workspace.git.history import GitHistory, import_gitpython

if TYPE_CHECKING:
    from git import Git

_FIRST_WITH_HOOK_RUN = (2, 36)
_CONVERTING_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")
_MOST_WORDS_OF_A_FAILURE = 300


class GitOutput(NamedTuple):
    """How a git command ended."""

    status: int
    printed: bytes
    complaint: str


class GitWriter(GitHistory):
    """Writes objects and private indexes to the repository at `top`, with the person's settings and environment.

    Nothing here moves HEAD or changes what is staged. `head_move.py` does both.
    """

    @property
    def is_usable(self) -> bool:
        return self._git is not None

    def head(self) -> str:
        """The commit that is checked out, or nothing before the first."""
        return self._run("rev-parse", "--quiet", "--verify", "HEAD").printed.decode().strip()

    def setting(self, name: str, *options: str) -> str:
        return os.fsdecode(self._run("config", *options, "--get", name).printed).strip()

    def changed_paths(self) -> set[str]:
        """The files that differ from HEAD or are staged, and the new ones that git doesn't ignore."""
        options = "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"
        return {entry[3:] for entry in _split(self._must("--no-optional-locks", "status", *options))}

    def staged_renames(self) -> dict[str, str]:
        """The old name of each file that is staged under a new one."""
        fields = _split(self._must("diff", "--cached", "-z", "--name-status", "--find-renames", "--diff-filter=R"))
        return dict(zip(fields[2::3], fields[1::3], strict=True))

    def has_conflicts(self) -> bool:
        return bool(self._must("ls-files", "--unmerged"))

    def staged(self) -> dict[str, str]:
        """The entries of the person's index."""
        return entries_in(self._must("ls-files", "--stage", "-z"))

    def checked_out(self, path: str, blob: str) -> bytes:
        """A blob as a checkout would write it at a path, with its line ends and through its filters."""
        return self._must("cat-file", "--filters", f"--path={path}", blob)

    def blob_of(self, data: bytes, path: str, *, store: bool) -> str:
        """The blob that `git add` would make of these bytes at a path."""
        return self._must("hash-object", *["-w"] * store, f"--path={path}", "--stdin", given=data).decode().strip()

    def store_as_they_are(self, contents: Iterable[bytes]) -> list[str]:
        """Store a blob of each, with no filter and with one start of git for them all."""
        with TemporaryDirectory() as folder:
            names = []
            for number, data in enumerate(contents):
                names.append(slashed.join(slashed.of(folder), str(number)))
                with open(names[-1], "wb") as file:
                    file.write(data)
            given = os.fsencode("".join(f"{name}\n" for name in names))
            return self._must("hash-object", "-w", "--no-filters", "--stdin-paths", given=given).decode().split()

    def store_file(self, path: str) -> str:
        return self._must("hash-object", "-w", "--", path).decode().strip()

    def filtered_among(self, paths: Iterable[str]) -> set[str]:
        """Those of which git may change more than the line ends, on their way into the repository or out of it."""
        given = os.fsencode("".join(f"{path}\0" for path in paths))
        fields = _split(self._must("check-attr", "-z", "--stdin", *_CONVERTING_ATTRIBUTES, given=given))
        return {path for path, value in zip(fields[::3], fields[2::3], strict=True) if value != "unspecified"}

    def build_index(self, index: str, parent: str, entries: Entries) -> None:
        """Make a private index of a commit and these entries. It starts as a copy, to keep what git knows of files."""
        if parent and os.path.exists(own := slashed.join(git_folder(self.top), "index")):
            shutil.copy2(own, index)
        self._must("read-tree", *(["--reset", parent] if parent else ["--empty"]), index=index)
        self.set_entries(index, entries)

    def set_entries(self, index: str, entries: Entries) -> None:
        self._must("update-index", "-z", "--index-info", given=index_info(entries, len(self.empty_tree)), index=index)

    def write_tree(self, index: str) -> str:
        return self._must("write-tree", index=index).decode().strip()

    def differences(self, old: str, new: str) -> dict[str, str | None]:
        """The entries that one tree or commit has in place of another's. With no `old`, all that it has."""
        fields = _split(self._must("diff-tree", "-r", "-z", "--no-renames", old or self.empty_tree, new))
        sides = ((path, about.split()) for about, path in zip(fields[::2], fields[1::2], strict=True))
        return {path: None if about[4] == "D" else f"{about[1]} {about[3]}" for path, about in sides}

    def author(self) -> dict[str, str]:
        """The variables that tell a hook who writes the commit. It fails if git doesn't know."""
        if self._run("var", "GIT_COMMITTER_IDENT").status:
            raise HouseError(
                "git doesn't know who you are, so nothing was committed. Set its user.name and user.email."
            )
        name, _, rest = os.fsdecode(self._must("var", "GIT_AUTHOR_IDENT")).partition(" <")
        email, _, date = rest.strip().partition("> ")
        return {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": f"@{date}"}

    def run_hook(
        self, name: str, arguments: Sequence[str], variables: Mapping[str, str], show: Callable[[str], None]
    ) -> int:
        """Run one of the repository's hooks, if it has it, and return its status. `show` gets each line it prints."""
        argv = [self._program, "hook", "run", "--ignore-missing", name, "--", *arguments]
        if self._persons_git.version_info < _FIRST_WITH_HOOK_RUN:
            hook = os.fsdecode(self._must("rev-parse", "--git-path", f"hooks/{name}")).rstrip("\n")
            if not os.access(path := slashed.join(self.top, hook), os.X_OK):
                return 0
            argv = [*shell_argv('exec "$0" "$@" >&2'), path, *arguments]
        running = self._persons_git.execute(argv, as_process=True, env={"GIT_EDITOR": ":", **variables})
        assert running.proc
        with running.proc as process:
            assert process.stderr
            for line in process.stderr:  # git sends all that a hook prints here
                show(os.fsdecode(line).rstrip("\r\n"))
        return int(process.returncode)

    def cleaned(self, message: bytes) -> bytes:
        """A message as `git commit -m` tidies it."""
        way = self.setting("commit.cleanup")
        options = ["--strip-comments"] if way == "strip" else []
        return message if way == "verbatim" else self._must("stripspace", *options, given=message)

    def commit_tree(self, tree: str, parent: str, message: bytes, author: Mapping[str, str]) -> str:
        """Write a commit that nothing refers to yet, signed if the person signs theirs."""
        options = ["-p", parent] * bool(parent) + ["-S"] * (self.setting("commit.gpgSign", "--type=bool") == "true")
        return self._must("commit-tree", *options, tree, given=message, variables=author).decode().strip()

    @cached_property
    def empty_tree(self) -> str:
        return self._must("hash-object", "-t", "tree", "--stdin", given=b"").decode().strip()

    @cached_property
    def variables(self) -> dict[str, str]:
        """What to set in the person's environment, so that none of it points git at another repository."""
        return {name: value for name, value in self._pointers().items() if name in os.environ}

    @cached_property
    def _persons_git(self) -> "Git":
        git = import_gitpython()(self.top)
        # GitPython would make hooks and filters speak the C locale. Empty is as good as unset.
        git.update_environment(**{name: os.environ.get(name, "") for name in ("LC_ALL", "LANGUAGE")}, **self.variables)
        return git

    def _must(
        self, *arguments: str, given: bytes | None = None, index: str = "", variables: Mapping[str, str] = {}
    ) -> bytes:
        output = self._run(
            *arguments, given=given, variables={**variables, **({"GIT_INDEX_FILE": index} if index else {})}
        )
        if output.status:
            raise HouseError(failure_in_words(output.complaint))
        return output.printed

    def _run(self, *arguments: str, given: bytes | None = None, variables: Mapping[str, str] = {}) -> GitOutput:
        with TemporaryFile() as input_file:
            input_file.write(given or b"")
            input_file.seek(0)
            running = self._persons_git.execute(
                [self._program, *arguments], istream=input_file.fileno(), as_process=True, env=variables
            )
            assert running.proc
            printed, complaint = running.proc.communicate()
        return GitOutput(running.proc.returncode, printed, os.fsdecode(complaint))


def failure_in_words(complaint: str) -> str:
    return f"nothing was committed, because git said: {clip(' '.join(complaint.split()), _MOST_WORDS_OF_A_FAILURE)}"


def _split(listing: bytes) -> list[str]:
    return os.fsdecode(listing).split("\0")[:-1]
