"""The main checkout's hooks in a repository's other worktrees, present and future."""

import os
import shlex
import subprocess
from contextlib import suppress

from house_lsp.agents.outside.dialect import Dialect, WorktreeNeeds, dialects
from house_lsp.agents.outside.setup import settings
from house_lsp.agents.outside.setup.settings import HookFile
from house_lsp.errors import UsageError
from house_lsp.platform import shells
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
        for root in _linked_worktrees(main):
            file = HookFile.of(dialect, root)
            if not program:
                file.remove()
                _stop_hiding(file)
            elif _needs(root, dialect) == "file" or file.program():  # hooks that are there already must not go stale
                if not os.path.lexists(file.path):
                    _hide_from_git(file)
                file.install(program)
            elif _needs(root, dialect) == "folder" and not os.path.lexists(os.path.dirname(file.path)):
                _hide_from_git(file)
    _set_git_hook(main)


def tidy(root: str, dialect: Dialect) -> None:
    """Once an agent's hooks have left one worktree, remove what only they needed."""
    main = main_root(root) or root
    for other in _linked_worktrees(main):
        file = HookFile.of(dialect, other)
        if not _is_gated(other, dialect) and (other == root or not _is_gated(main, dialect)):
            _stop_hiding(file)
    if not _agents_needing_setup(main):
        _set_git_hook(main)


def finding(main: str) -> tuple[Health, str] | None:
    """Whether all is ok, or there is a note or a problem, and a sentence with the mend. None with nothing to say."""
    gated = [dialect for dialect in dialects() if _is_gated(main, dialect)]
    if not gated or not enclosing_repository(main):
        return None
    others = _linked_worktrees(main)
    for dialect in gated:
        if bare := [root for root in others if not _is_covered(root, main, dialect)]:
            return "problem", f"{AGENTS[dialect.NAME].title} isn't behind the gate in {listed(bare)}. Run `{_COMMAND}`."
    present = f"The hooks cover {counted(len(others), 'linked worktree')}" if others else ""
    path = _git_hook_path(main)
    needy = [AGENTS[dialect.NAME].title for dialect in _agents_needing_setup(main)]
    if not needy or (path and _git_hook_line(main) in _read_text(path)):
        return "ok", f"{present}, and new ones." if present else "The hooks will cover new git worktrees too."
    later = f"{listed(needy)} won't be behind the gate in a new worktree until you run `{_COMMAND}`"
    mend = "" if path and _may_overwrite(path) else ", which you can add to your own post-checkout hook"
    return "note", f"{present}. {later}{mend}.".removeprefix(". ")


def hooks_root(root: str, main: str, dialect: Dialect) -> str:
    """The workspace whose file holds the hooks that an agent runs in `root`."""
    return main if _needs(root, dialect) != "file" and _is_covered(root, main, dialect) else root


def _linked_worktrees(main: str) -> list[str]:
    return [root for root in in_every_worktree(main) if root != main]


def _needs(root: str, dialect: Dialect) -> WorktreeNeeds:
    """What this worktree needs for an agent. A bare repository has no main checkout whose hooks it could read."""
    top = enclosing_repository(root)
    return dialect.IN_WORKTREE if top and main_worktree(top) else "file"


def _agents_needing_setup(main: str) -> list[Dialect]:
    """The gated agents that a new worktree has to be prepared for."""
    top = enclosing_repository(main)
    is_bare = not top or os.path.isfile(os.path.join(top, ".git"))
    wanting = (dialect for dialect in dialects() if is_bare or dialect.IN_WORKTREE != "nothing")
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


def _hide_from_git(file: HookFile) -> None:
    """Have git ignore what the house adds, since it wouldn't remove a worktree that has untracked files."""
    ignore, rule = _ignore_rule(file)
    rules = _read_text(ignore) if os.path.lexists(ignore) else _IGNORING
    if rules.startswith(_IGNORING) and rule not in rules:
        settings.write(ignore, (rules + rule).encode())


def _stop_hiding(file: HookFile) -> None:
    ignore, rule = _ignore_rule(file)
    if (rules := _read_text(ignore)) == _IGNORING + rule:
        os.unlink(ignore)
        file.remove_empty_folders()
    elif rules.startswith(_IGNORING) and rule in rules:
        settings.write(ignore, rules.replace(rule, "").encode())


def _ignore_rule(file: HookFile) -> tuple[str, str]:
    """The .gitignore beside a file, and the file's line in it. Two agents may share a folder."""
    folder, name = os.path.split(file.path)
    return os.path.join(folder, ".gitignore"), f"/{name}\n"


def _git_hook_path(main: str) -> str | None:
    """Where git's post-checkout hook is. None with core.hooksPath, whose folder may be shared with others."""
    if not (top := enclosing_repository(main)):
        return None
    with suppress(OSError):
        if subprocess.run(["git", "config", "core.hooksPath"], cwd=top, capture_output=True).stdout:
            return None
    return os.path.join(shared_git_folder(top), "hooks", "post-checkout")


def _may_overwrite(path: str) -> bool:
    return not os.path.lexists(path) or _MARK in _read_text(path)


def _set_git_hook(main: str) -> None:
    """Add or remove this workspace's line in the post-checkout hook, which may serve several workspaces.

    The hook acts only for a new worktree, which git gives a previous commit of zeros.
    """
    if not (path := _git_hook_path(main)) or not _may_overwrite(path):
        return
    lines = [line for line in _read_text(path).splitlines(keepends=True)[3:] if _git_hook_line(main) not in line]
    if _agents_needing_setup(main):
        lines.append(f"{shlex.join(shells.own_program())}{_git_hook_line(main)}")
    if lines:
        head = ["#!/bin/sh\n", _MARK, 'case "$1" in *[!0]*) exit 0 ;; esac\n']
        settings.write(path, os.fsencode("".join(head + lines)))
        os.chmod(path, 0o755)
    elif os.path.lexists(path):
        os.unlink(path)


def _git_hook_line(main: str) -> str:
    return f" init --worktrees --root {shlex.quote(main)} >/dev/null || true\n"


def _read_text(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.read())
