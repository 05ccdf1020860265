"""Noting that an agent's command has put work on a remote's default branch, where nobody need have read it."""

import time
from collections.abc import Iterable

from house_lsp.gate.transaction import Transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import RunningCommand
from house_lsp.rules.shell import publishing
from house_lsp.workspace.git.commit_log import commit_id
from house_lsp.workspace.git.default_branch import default_branches, remotes_changed_at, updates_since
from house_lsp.workspace.git.head import branch_of
from house_lsp.workspace.git.repository import Repository


def note_publishing(tx: Transaction, command: RunningCommand, tops: Iterable[str]) -> None:
    """A command has ended in a workspace with these repositories. For most commands this starts no process."""
    if command.in_background and not publishing.pushes(command.command):
        tops = ()  # a server that has run for hours mustn't claim the person's pushes
    published = facts.Published(pushed=sorted({tip for top in tops for tip in _pushed_tips(command, top)}))
    if publishing.asks_a_forge_to_merge(command.command):
        published["merging_since"] = int(command.at)
        if not publishing.asks_to_merge_later(command.command):
            published["merging_until"] = int(time.time())
    if published["pushed"] or "merging_since" in published:
        tx.append(command.session, facts.PUBLISHED, published)


def _pushed_tips(command: RunningCommand, top: str) -> list[str]:
    """What git says was pushed, which covers scripts, and what the command spells, which covers a push to a URL."""
    changed_at = remotes_changed_at(top) / 1e9
    # Some disks keep only whole seconds.
    has_moved = changed_at >= (int(command.at) if changed_at.is_integer() else command.at)
    if not has_moved and not publishing.pushes(command.command):
        return []
    tips, repository = [], Repository(top)
    for branch in default_branches(repository):
        if has_moved:
            tips += [update.tip for update in updates_since(repository, branch, int(command.at)) if update.is_push]
        spelled = publishing.revisions_pushed_to(command.command, branch.partition("/")[2], branch_of(top))
        tips += filter(None, (commit_id(repository, revision) for revision in spelled))
    return tips
