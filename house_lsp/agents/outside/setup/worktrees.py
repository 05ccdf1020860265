"""The main checkout's hooks in a repository's other worktrees, present and future."""

import os
import shlex
import subprocess
from contextlib import suppress

from house_lsp.agents.outside.dialect import Dialect, Needs, dialects
from house_lsp.agents.outside.setup import settings
from house_lsp.agents.outside.setup.settings import HookFile
from house_lsp.errors import UsageError
from house_lsp.rules.config.agents import AGENTS
from house_lsp.rules.states import Health
from house_lsp.rules.text import counted, listed
from house_lsp.workspace.git.dot_git import enclosing_repository, main_worktree, shared_git_folder
from house_lsp.workspace.paths import in_every_worktree, main_root

_MARK = "# Written by `house init`, and removed by `house init --remove`.\n"
_IGNORING = f"{_MARK}/.gitignore\n"
_COMMAND = "house init --worktrees"


def extend(main: str, chosen: list[Dialect]) -> None:
    """Make every worktree, and git's hook for new ones, agree with the hooks that the main checkout has."""
    if not chosen:
        return
    for dialect in chosen:
        program = HookFile.of(dialect, main).program()
        for root in _others(main):
            file = HookFile.of(dialect, root)
            if not program:
                file.remove()
                _show(file)
            # An earlier release put any agent's hooks in the worktree where it was run.
            elif _needs(root, dialect) == "file" or file.program():
                if not os.path.lexists(file.path):
                    _hide(file)
                file.install(program)
            elif _needs(root, dialect) == "folder" and not os.path.lexists(os.path.dirname(file.path)):
                _hide(file)
    _set_git_hook(main)


def tidy(root: str, dialect: Dialect) -> None:
    """Once an agent's hooks have left one worktree, remove what only they needed."""
    main = main_root(root) or root
    for other in _others(main):
        file = HookFile.of(dialect, other)
        if not _is_gated(other, dialect) and (other == root or not _is_gated(main, dialect)):
            _show(file)
    if not _needy(main):
        _set_git_hook(main)


def finding(main: str) -> tuple[Health, str] | None:
    """Whether all is ok, or there is a note or a problem, and a sentence with the mend. None with nothing to say."""
    gated = [dialect for dialect in dialects() if _is_gated(main, dialect)]
    if not gated or not enclosing_repository(main):
        return None
    others = _others(main)
    for dialect in gated:
        if bare := [root for root in others if not _is_covered(root, main, dialect)]:
            return "problem", f"{AGENTS[dialect.NAME].title} isn't behind the gate in {listed(bare)}. Run `{_COMMAND}`."
    present = f"The hooks cover {counted(len(others), 'linked worktree')}" if others else ""
    path = _git_hook(main)
    if not (needy := [AGENTS[dialect.NAME].title for dialect in _needy(main)]) or (path and _line(main) in _text(path)):
        return "ok", f"{present}, and new ones." if present else "The hooks will cover new git worktrees too."
    later = f"{listed(needy)} won't be behind the gate in a new worktree until you run `{_COMMAND}`"
    mend = "" if path and _is_free(path) else ", which you can add to your own post-checkout hook"
    return "note", f"{present}. {later}{mend}.".removeprefix(". ")


def hooks_root(root: str, main: str, dialect: Dialect) -> str:
    """The workspace whose file holds the hooks that an agent runs in `root`."""
    return main if _needs(root, dialect) != "file" and _is_covered(root, main, dialect) else root


def _others(main: str) -> list[str]:
    return [root for root in in_every_worktree(main) if root != main]


def _needs(root: str, dialect: Dialect) -> Needs:
    """A bare repository has no main checkout for an agent to read."""
    top = enclosing_repository(root)
    return dialect.IN_WORKTREE if top and main_worktree(top) else "file"


def _needy(main: str) -> list[Dialect]:
    """The gated agents that a new worktree has to be prepared for."""
    top = enclosing_repository(main)
    is_bare = not top or os.path.isfile(os.path.join(top, ".git"))
    wanting = (one for one in dialects() if is_bare or one.IN_WORKTREE != "nothing")
    return [dialect for dialect in wanting if _is_gated(main, dialect)]


def _is_gated(main: str, dialect: Dialect) -> bool:
    with suppress(UsageError):  # settings that can't be read have a finding of their own
        return bool(HookFile.of(dialect, main).program())
    return False


def _is_covered(root: str, main: str, dialect: Dialect) -> bool:
    if (needs := _needs(root, dialect)) == "file":
        here, there = HookFile.of(dialect, root), HookFile.of(dialect, main)
        return here.program() == there.program() and (here.is_current() or not there.is_current())
    return needs == "nothing" or os.path.isdir(os.path.join(root, os.path.dirname(dialect.SETTINGS)))


def _hide(file: HookFile) -> None:
    """What the house adds is hidden from git, which wouldn't remove a worktree that has untracked files."""
    ignore, rule = _ignoring(file)
    rules = _text(ignore) if os.path.lexists(ignore) else _IGNORING
    if rules.startswith(_IGNORING) and rule not in rules:
        settings.write(ignore, (rules + rule).encode())


def _show(file: HookFile) -> None:
    ignore, rule = _ignoring(file)
    if (rules := _text(ignore)) == _IGNORING + rule:
        os.unlink(ignore)
        file.remove_empty_folders()
    elif rules.startswith(_IGNORING) and rule in rules:
        settings.write(ignore, rules.replace(rule, "").encode())


def _ignoring(file: HookFile) -> tuple[str, str]:
    """The .gitignore beside a file, and the file's line in it. Two agents may share a folder."""
    folder, name = os.path.split(file.path)
    return os.path.join(folder, ".gitignore"), f"/{name}\n"


def _git_hook(main: str) -> str | None:
    """With core.hooksPath the hooks are the person's, and may be shared with other people or repositories."""
    if not (top := enclosing_repository(main)):
        return None
    with suppress(OSError):
        if subprocess.run(["git", "config", "core.hooksPath"], cwd=top, capture_output=True).stdout:
            return None
    return os.path.join(shared_git_folder(top), "hooks", "post-checkout")


def _is_free(path: str) -> bool:
    return not os.path.lexists(path) or _MARK in _text(path)


def _set_git_hook(main: str) -> None:
    """A repository may hold several workspaces, each with its line. git gives a new worktree no previous commit."""
    if not (path := _git_hook(main)) or not _is_free(path):
        return
    lines = [line for line in _text(path).splitlines(keepends=True)[3:] if _line(main) not in line]
    if _needy(main):
        lines.append(f"{shlex.join(settings.own_program())}{_line(main)}")
    if lines:
        head = ["#!/bin/sh\n", _MARK, 'case "$1" in *[!0]*) exit 0 ;; esac\n']
        settings.write(path, os.fsencode("".join(head + lines)))
        os.chmod(path, 0o755)
    elif os.path.lexists(path):
        os.unlink(path)


def _line(main: str) -> str:
    return f" init --worktrees --root {shlex.quote(main)} >/dev/null || true\n"


def _text(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.read())
