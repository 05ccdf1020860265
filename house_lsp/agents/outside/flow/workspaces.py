"""Which workspaces an event is about."""

import os
import re
from collections.abc import Callable, Sequence
from typing import assert_never

from house_lsp.agents.outside.events import (
    AfterTool,
    ApplyPatch,
    BeforeTool,
    Event,
    EventSource,
    RunCommand,
    SubagentEnded,
    SubagentStarted,
    ToolAction,
    TurnHalted,
    WriteFiles,
)
from house_lsp.agents.outside.flow import conversations
from house_lsp.agents.outside.flow.incoming import Incoming
from house_lsp.platform import slashed
from house_lsp.workspace.git.dot_git import has_dot_git, has_dot_jj
from house_lsp.workspace.paths import config_folder, find_root, holder, in_every_worktree, worktree_finder


def is_in_project(agent: str, source: EventSource) -> bool:
    """Whether a conversation is one that the user's own hooks gate."""
    return bool(conversations.roots_of(agent, source.conversation)) or _is_project(_first_root(source))


def concerned_by(incoming: Incoming, visited: Sequence[str]) -> list[str]:
    """The workspaces that an event is about. `visited` are those where its conversation has worked.

    A conversation leaves its first workspace only for another worktree of the same repository, or for another folder
    of its editor's window.
    """
    source, event = incoming.source, incoming.event
    is_tool = isinstance(event, BeforeTool | AfterTool)
    # A run's steps are counted where it began.
    if visited and (isinstance(event, TurnHalted) or (incoming.for_run and not is_tool)):
        return [root for root in visited[:1] if os.path.isdir(root)]
    home = next(filter(os.path.isdir, visited), None) or _first_root(source)
    in_worktrees = _among_worktrees(source, event, home)
    if not source.folders:
        return in_worktrees
    beside = _other_roots_of_window(source, home, visited)
    if isinstance(event, BeforeTool | AfterTool) and (paths := _edited_paths(event.action)):
        known = [*in_every_worktree(home), *beside]
        return list(dict.fromkeys(_root_in_window(source, path, known) or home for path in paths))
    # A command may write in any of the window's folders, and a subagent may begin in any.
    if isinstance(event, BeforeTool | SubagentStarted | SubagentEnded):
        return [*in_worktrees, *beside]
    return in_worktrees


def may_be_outside_window(source: EventSource, root: str) -> bool:
    """Whether a workspace is known only from a path that the agent gave."""
    if not source.has_unlisted_folders:
        return False
    return not any(holder(in_every_worktree(find_root(folder)), root) for folder in source.folders)


def _first_root(source: EventSource) -> str:
    """Where a new conversation begins. In a window, that is the first folder which is a project."""
    roots = [find_root(folder) for folder in source.folders or [source.cwd]]
    return next(filter(_is_project, roots), roots[0])


def _among_worktrees(source: EventSource, event: Event, home: str) -> list[str]:
    if not (worktree_of := worktree_finder(home)):
        return [home]
    here = worktree_of(os.path.realpath(source.cwd)) or home
    if isinstance(event, BeforeTool | AfterTool) and (paths := _edited_paths(event.action)):
        return [worktree_of(os.path.realpath(os.path.join(source.cwd, paths[0]))) or here]
    if isinstance(event, BeforeTool) and isinstance(event.action, RunCommand):
        return [here, *sorted(_worktrees_named(event.action.command, source.cwd, worktree_of) - {here})]
    return [here]


def _other_roots_of_window(source: EventSource, home: str, visited: Sequence[str]) -> list[str]:
    """The window's other projects. One that lies inside another belongs to that one, as any nested repository does."""
    projects = {root for root in (*map(find_root, source.folders), *visited) if _is_project(root)}
    others = projects.difference(in_every_worktree(home))
    return sorted(root for root in others if not holder({home, *others} - {root}, root) and not holder([root], home))


def _root_in_window(source: EventSource, path: str, known: Sequence[str]) -> str | None:
    """The workspace that holds a file. Where the window's folders aren't all known, any project may be one."""
    real = os.path.realpath(os.path.join(source.cwd, path))
    if (root := holder(known, real)) or not source.has_unlisted_folders:
        return root
    root = find_root(os.path.dirname(real))
    return root if _is_project(root) else None


def _is_project(root: str) -> bool:
    """Whether a folder has a house.toml, or is a repository other than the home folder."""
    if config_folder(root):
        return True
    return (has_dot_git(root) or has_dot_jj(root)) and root != slashed.realpath(os.path.expanduser("~"))


def _edited_paths(action: ToolAction) -> list[str]:
    match action:
        case WriteFiles(writes):
            return [write.path.replace("\0", "") for write in writes]
        case ApplyPatch(patch):
            return re.findall(r"(?m)^\s*\*\*\* \w+ File: ([^\0\r\n]+)", patch)
        case RunCommand():
            return []
        case _:
            assert_never(action)


def _worktrees_named(command: str, cwd: str, worktree_of: Callable[[str], str | None]) -> set[str]:
    """The worktrees whose paths a command spells out. Removing or moving one is no change to its files."""
    if re.search(r"\bworktree +(?:remove|move)\b", command):
        return set()
    words = set(re.findall(r"""[^\s;&|()<>='"`]+""", command))
    paths = (os.path.normpath(os.path.join(cwd, os.path.expanduser(word))) for word in words)
    return set(filter(None, map(worktree_of, paths)))
