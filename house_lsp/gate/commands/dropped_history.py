"""Asking about commits that a command turns out to have left on no branch, or deleted with their repository."""

import os
from collections.abc import Iterator
from contextlib import closing

from house_lsp.gate import modes
from house_lsp.gate.commands.hindsight import yes_to
from house_lsp.gate.house import House
from house_lsp.gate.sharing.authors import name_of
from house_lsp.gate.transaction import Transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import RunningCommand
from house_lsp.ledger.records import DroppedHistory, HeldCommand, Observed
from house_lsp.rules.decision.hazards import LostCommits, question_about_history
from house_lsp.rules.shell.publishing import asks_a_forge_to_merge
from house_lsp.workspace.git import uncommitted
from house_lsp.workspace.git.dot_git import enclosing_repository, worktrees
from house_lsp.workspace.git.head import branch_of, branch_tips, head_of
from house_lsp.workspace.git.repository import Repository

_MOST_BRANCHES = 50


def ask_about_dropped_history(tx: Transaction, command: RunningCommand, *, is_sure: bool) -> list[str]:
    """Raise one question about all that a command has dropped. Returns lines for the terminal.

    Unless it `is_sure` that the command was still at work, the person may have tidied their own branches meanwhile, and
    only the loss of the repository counts.
    """
    house = tx.house
    if not os.path.isdir(house.root):
        return []
    with closing(Repository(enclosing_repository(house.root) or house.root)) as repository:
        losses = [loss for loss in _losses(house, repository, command) if is_sure or loss.number is None]
    losses = [loss for loss in losses if not _was_agreed(house, command, loss)]
    if not (losses := [loss for loss in losses if not _is_in_question(house, command, loss)]):
        return []
    message = question_about_history(name_of(house, command.session), command.command, losses)
    if modes.is_paused(house):
        return [f"{message}."]
    question = tx.ask(command.session, DroppedHistory([loss.tip for loss in losses]), "discards", message)
    return [f"{message}. Answer that in the editor, or see `house show {question.id}`."]


def _was_agreed(house: House, command: RunningCommand, loss: LostCommits) -> bool:
    """Whether the person said yes to a question that spoke of this branch, or of deleting the repository."""
    if not (yes := yes_to(house, command)) or not isinstance(yes.topic, HeldCommand):
        return False
    return ".git/config" in yes.paths if loss.number is None else loss.branch in yes.topic.branches


def _is_in_question(house: House, command: RunningCommand, loss: LostCommits) -> bool:
    """Whether a command beside this one is asked about it, or its lines are asked about in their files."""
    was_in_the_files = loss.tip == command.head and loss.number is not None
    for question in house.views.open_questions():
        if isinstance(question.topic, DroppedHistory) and loss.tip in question.topic.tips:
            return True
        if isinstance(question.topic, Observed) and question.seq > command.seq and was_in_the_files:
            decisions = house.views.trial(question.topic.trial).decisions
            if any(decision["reason"] == "discards" for decision in decisions):
                return True
    return False


def _losses(house: House, repository: Repository, command: RunningCommand) -> Iterator[LostCommits]:
    now, head = branch_tips(house.root), head_of(house.root)
    # Whoever works in another worktree moves its branch.
    elsewhere = {branch_of(top) for top in worktrees(repository.top) if top != repository.top}
    earlier = ((branch, tip) for branch, tip in command.branches.items() if branch not in elsewhere)
    moved = {tip: branch for branch, tip in earlier if now.get(branch) != tip}
    if command.head not in ("", head, *command.branches.values()):
        moved[command.head] = ""
    own = {id for fact in house.ledger.of(command.session, facts.COMMITTED) for id in fact.data["commits"]}
    earlier_tips = [tip for tip in (command.head, *command.branches.values()) if tip]
    for tip, branch in list(moved.items())[:_MOST_BRANCHES]:
        if not repository.commit(f"{tip}^{{commit}}"):
            yield LostCommits(branch, tip, None)
            continue
        # A step back on the branch that is checked out is judged by what became of the lines in the files.
        is_step_back = tip == command.head and branch == branch_of(house.root) and _is_ancestor(repository, head, tip)
        if is_step_back or (branch not in now and asks_a_forge_to_merge(command.command)):
            continue
        lost = uncommitted.dropped_with(repository, tip, now.get(branch, "HEAD"), earlier_tips)
        if count := len(set(lost) - own):
            yield LostCommits(branch, tip, count)


def _is_ancestor(repository: Repository, commit: str, of: str) -> bool:
    return bool(commit) and repository.text("merge-base", commit, of) == commit
