"""Reading a repository's history through GitPython. No hook may use it, since that import outlasts a cold hook.

GitPython's `Repo`, its objects and its `stream_object_data` take only 20-byte ids, so they can't read a SHA-256
repository. This uses its `Git`, which runs any command.
"""

import os
from functools import cache, cached_property
from typing import TYPE_CHECKING

from house_lsp.platform import slashed
from house_lsp.workspace.git.dot_git import git_folder, shared_git_folder
from house_lsp.workspace.git.repository import SAFE_OPTIONS, SAFE_VARIABLES, CommitReader, Repository

if TYPE_CHECKING:
    from subprocess import Popen

    from git import Git

_REFRESH = "GIT_PYTHON_REFRESH"


class GitHistory(CommitReader):
    """The commits of the repository at `top`. Where git is missing, or refuses the repository, every answer is empty.

    Use it in a `with`, which ends the process that streams blobs.
    """

    def names(self, *arguments: str) -> list[str]:
        if not self._git:
            return []
        output = self._git.execute(
            [self._program, *SAFE_OPTIONS, *arguments], with_exceptions=False, stdout_as_string=False
        )
        return os.fsdecode(output).split("\0")[:-1]

    def _start_blob_process(self) -> "Popen[bytes] | None":
        from subprocess import PIPE

        if not self._git:
            return None
        # GitPython ends the process as soon as nothing holds this.
        self._running = self._git.execute(
            [self._program, *SAFE_OPTIONS, "cat-file", "--batch"], istream=PIPE, as_process=True
        )
        return self._running.proc

    @cached_property
    def _program(self) -> str:
        from house_lsp.platform.children import on_path  # it imports `subprocess`, and the stop hook imports this file

        return on_path("git") or ""

    @cached_property
    def _git(self) -> "Git | None":
        # Git checks who owns a repository only when it finds it by itself, so it is first left to do that.
        if not self._program or not Repository(self.top).text("rev-parse", "--git-dir"):
            return None
        git = import_gitpython()(self.top)
        git.update_environment(**self._pointers(), **SAFE_VARIABLES)
        return git

    def _pointers(self) -> dict[str, str]:
        """The variables that could point git at another repository. GitPython can't take one away, but can set it."""
        own, shared = git_folder(self.top), shared_git_folder(self.top)
        return {
            "GIT_DIR": own,
            "GIT_WORK_TREE": self.top,
            "GIT_INDEX_FILE": slashed.join(own, "index"),
            "GIT_COMMON_DIR": slashed.normpath(shared),
            "GIT_OBJECT_DIRECTORY": slashed.join(shared, "objects"),
        }


@cache
def import_gitpython() -> "type[Git]":
    """Import GitPython, which looks for git by itself and fails if it finds none, unless it is told to be quiet.

    Commands that the house starts later mustn't inherit that setting.
    """
    was_unset = _REFRESH not in os.environ
    os.environ.setdefault(_REFRESH, "quiet")
    try:
        import git
    finally:
        if was_unset:
            os.environ.pop(_REFRESH, None)
    return git.Git
