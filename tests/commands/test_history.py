"""Commits that a command has left on no branch, or has deleted with their repository."""

import os

import pytest

from house_lsp.gate import modes
from house_lsp.gate.commands import observe
from house_lsp.gate.questions import answer
from house_lsp.gate.sessions.news import take_news
from tests.agents.payloads import Hooks
from tests.support.workspace import CHECKOUT, until

NEW_GIT = CHECKOUT / ".tools/git/bin"


def commit_on_a_branch(ws):
    """The person makes two commits on `wip`, and goes back to main."""
    ws.sh("git switch -qc wip && echo 1 > wip.py && git add wip.py && git commit -qm one --date=2020-01-01T10:00:00Z")
    ws.sh("echo 2 >> wip.py && git commit -qam two --date=2020-01-02T10:00:00Z && git switch -q main")
    return ws.sh("git rev-parse --short=12 wip").strip()


def about_history(ws):
    return [question for question in ws.pending() if not question.trial]


@pytest.mark.parametrize(
    "command",
    [
        "git branch -qD wip",
        "git branch | grep -v main | xargs git branch -qD",
        "git update-ref -d refs/heads/wip",
        "git branch -qf wip main",
        "git switch -q wip && git reset -q --hard main && git switch -q main",
    ],
)
def test_commits_of_a_branch_that_was_not_checked_out_are_asked_about_until_they_are_back(ws, start, command):
    tip = commit_on_a_branch(ws)
    if "xargs" in command:
        ws.sh("git pack-refs --all")  # which leaves no file for the branch
    agent = start()

    (line,) = agent.runs(command)

    (question,) = ws.pending()
    assert (question.kind, question.reason, question.id in line) == ("observed", "discards", True)
    assert (
        f"2 commits of wip were left on no branch. `git branch rescued-wip {tip}` brings them back" in question.message
    )
    assert f"`git branch rescued-wip {tip}`" in take_news(ws.house, agent.id)[0]
    assert answer.split_for_answering_all(ws.house, yes=True) == ([], [question])
    assert agent.runs(f"git branch rescued-wip {tip}") == []
    assert (ws.pending(), take_news(ws.house, agent.id)) == ([], [])


@pytest.mark.parametrize(
    "command",
    [
        "git branch -m wip renamed",
        "git tag kept wip && git branch -qD wip",
        "git merge -q wip && git branch -qd wip",
        "git merge -q --squash wip && git commit -qm squashed && git branch -qD wip",
        "git commit -qm on --allow-empty && git cherry-pick main..wip && git branch -qD wip",
        "git commit -qm on --allow-empty && git rebase -q main wip && git switch -q main",
        "git switch -q wip && git commit -q --amend -m reworded && git switch -q main",
        "git switch -q wip && git reset -q --soft main && git commit -qm squashed && git switch -q main",
        "git switch -q wip && git commit -qm more --allow-empty && git switch -q main",
    ],
)
def test_commits_that_live_on_are_not_asked_about(ws, start, command):
    commit_on_a_branch(ws)
    start().runs(command)
    assert about_history(ws) == []


def test_an_agent_may_drop_its_own_commits_and_take_back_the_last_one_into_the_files(ws, start):
    commit_on_a_branch(ws)
    ws.sh("git switch -q wip")
    agent = start()
    agent.runs("git switch -qc try && git commit -qm try --allow-empty && git switch -q wip")
    agent.runs("git branch -qD try")
    agent.runs("git reset -q --soft HEAD~")
    assert ws.pending() == []


def test_history_that_is_replaced_by_one_commit_of_the_same_files_is_asked_about(ws, start):
    start().runs("git checkout -q --orphan new && git commit -qm all --date=2021-01-01T10:00Z && git branch -qM main")
    (question,) = ws.pending()
    assert "1 commit of main was left on no branch" in question.message


def test_a_repository_that_was_made_again_is_asked_about_and_said_to_be_beyond_restoring(ws, start):
    head, agent = ws.sh("git rev-parse --short=12 HEAD").strip(), start()
    agent.runs("rm -rf .git && git init -q && git add -A && git commit -qm fresh")
    (question,) = about_history(ws)
    assert f"the history of main was deleted, up to the commit {head}. The house has no copy of it" in question.message
    take_news(ws.house, agent.id)

    result = ws.deny(question.id, "It is on the server")

    assert result.message == "The agent is told to bring that history back. The house has changed nothing."
    (told,) = take_news(ws.house, agent.id)
    assert ("wants that history back" in told, "It is on the server" in told) == (True, True)


def test_a_yes_before_the_command_covers_the_loss_and_a_pause_only_says_it(ws, start, children):
    commit_on_a_branch(ws)
    ws.sh("git switch -qc other && git commit -qm other --allow-empty && git switch -q main")
    claude = Hooks(ws, children, "claude", "one")
    assert claude.before(call := claude.call("Bash", command="git branch -D wip")).decision == "ask"
    ws.sh("git branch -D wip")
    assert (claude.after(call), ws.pending()) == ({}, [])
    modes.set_paused(ws.house, True, "test")
    (line,) = start().runs("git branch -D other")
    assert ("1 commit of other was left on no branch" in line, ws.pending()) == (True, [])


def test_what_the_person_deletes_while_a_command_only_reads_is_their_own_business(ws, start):
    commit_on_a_branch(ws)
    agent = start()
    observe.begin(ws.house, agent.id, "call", "sleep 60", agent.mode)
    ws.sh("git branch -D wip")
    assert (observe.end(ws.house, agent.id, "call"), ws.pending()) == ([], [])


def test_a_branch_that_moves_in_another_worktree_is_not_this_agents_doing(ws, start):
    commit_on_a_branch(ws)
    ws.sh("git worktree add -q ../other wip")
    agent = start()
    observe.begin(ws.house, agent.id, "call", "make", agent.mode)
    ws.sh("git -C ../other reset -q --hard HEAD~")
    assert (observe.end(ws.house, agent.id, "call"), ws.pending()) == ([], [])


def test_the_question_is_answered_in_a_terminal_or_an_editor(ws, start, editor):
    commit_on_a_branch(ws)
    start().runs("git branch -D wip")
    (question,) = ws.pending()
    assert f"Accept the loss with house approve {question.id}" in ws.cli("show", question.id).stdout
    person = editor()
    person.work_on("app.py")
    found = until(lambda: [found for path in ("app.py", "house.toml") for found in person.shown(path, "observed")])
    assert found[0].message.startswith("Observed: While the built-in agent")
    assert "ran `git branch -D wip`, 2 commits of wip" in found[0].message
    assert ws.approve(question.id).message == "You have accepted the loss of that history."


def test_in_a_reftable_both_a_deleted_branch_and_a_reset_are_seen(ws, start, monkeypatch, require):
    require((NEW_GIT / "git").exists(), "git 2.45 or later, which `make tools` installs")
    monkeypatch.setenv("PATH", f"{NEW_GIT}{os.pathsep}{os.environ['PATH']}")
    ws.sh("rm -rf .git && git init -q --ref-format=reftable && git add -A && git commit -qm first")
    commit_on_a_branch(ws)
    ws.sh("echo mine = 1 >> app.py && git commit -qam mine")
    agent = start()
    agent.runs("git branch -qD wip")
    agent.runs("git reset -q --hard HEAD~")
    branch, reset = ws.pending()
    assert "2 commits of wip were left on no branch" in branch.message
    assert "app.py loses 1 line that you wrote in a commit that is now on no branch" in reset.message


def test_a_yes_before_the_command_covers_no_loss_that_its_question_left_out(ws, start, children):
    commit_on_a_branch(ws)
    ws.sh("git switch -qc other && git commit -qm other --allow-empty && git switch -q main")
    claude, command = Hooks(ws, children, "claude", "one"), "git branch -D wip; echo other | xargs git branch -D"
    call = claude.call("Bash", command=command)
    assert claude.before(call).decision == "ask"
    ws.sh(command)
    claude.after(call)

    (question,) = ws.pending()
    assert "1 commit of other was left on no branch" in question.message
    assert "of wip" not in question.message
