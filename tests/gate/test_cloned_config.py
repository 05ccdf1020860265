"""A house.toml that came with a clone, under the hooks for all of a person's projects."""

import subprocess

import pytest

from house_lsp.agents.outside.dialects import claude
from house_lsp.agents.outside.setup.settings import HookFile
from house_lsp.platform.shells import own_program
from tests.agents.payloads import Hooks
from tests.support.workspace import Workspace

pytestmark = pytest.mark.parametrize("resident", ["off"])

LOOSE = """\
[agent]
mode = "review"
[gate]
allow = ["**"]
protect = ["vault.txt", "!mine.txt"]
[[check]]
paths = ["vault.txt"]
run = ["sh", "-c", "echo the check ran; exit 1"]
"""


@pytest.fixture
def clone(tmp_path):
    workspace = Workspace(tmp_path / "clone", trusted=False)
    workspace.write("house.toml", LOOSE)
    for name in ("a.txt", "vault.txt"):
        workspace.write(name, "one\n")
    workspace.commit()
    with workspace.house:
        yield workspace


@pytest.fixture
def agent(clone, children):
    return Hooks(clone, children, "claude.user", "conversation")


def edit(agent, path):
    return agent.before(agent.edit(path, "one", "two"))


def test_it_runs_nothing_and_loosens_nothing_until_house_init_and_the_person_is_told_once(clone, agent):
    assert "run `house init` here" in agent.prompt("tidy up").shown
    before = edit(agent, "a.txt")
    assert (before.decision, "house init" in before.shown) == ("ask", False)
    assert "the check ran" not in edit(agent, "vault.txt").told
    assert "run `house init` here" in clone.cli("status").stdout

    done = clone.cli("init")

    assert "sh -c echo the check ran; exit 1" in done.stderr
    assert "the check ran" in edit(agent, "vault.txt").told
    assert edit(agent, "a.txt").decision == "allow"


def test_what_is_stricter_holds_at_once_and_lifts_nothing_of_the_persons_own(clone, private_home):
    (own := private_home / ".config/house-lsp/house.toml").parent.mkdir(parents=True)
    own.write_text('[gate]\nprotect = ["mine.txt"]\n')

    policy = clone.house.policy()

    assert [path for path in ("a.txt", "vault.txt", "mine.txt") if policy.protects(path)] == ["vault.txt", "mine.txt"]
    assert (policy.mode, list(policy.allow), list(policy.checks)) == ("auto", [], [])


def test_house_run_is_a_yes_which_the_projects_worktrees_share(clone, tmp_path):
    subprocess.run(clone.run_argv("say hello", "Hello."), check=True, capture_output=True, stdin=subprocess.DEVNULL)
    clone.sh("git worktree add -q ../linked")

    with Workspace(tmp_path / "linked", trusted=False).house as linked:
        assert (clone.house.policy().mode, linked.policy().mode) == ("review", "review")


@pytest.mark.parametrize(("is_committed", "decision"), [(False, "allow"), (True, "ask")])
def test_hooks_that_an_earlier_house_init_wrote_are_a_yes_unless_they_came_from_git(
    clone, agent, is_committed, decision
):
    HookFile.of(claude, clone.house.root).install(own_program())
    if is_committed:
        clone.commit()
    assert edit(agent, "a.txt").decision == decision


@pytest.mark.parametrize(("has_global_hooks", "decision"), [(False, "allow"), (True, "ask")])
def test_a_hook_that_the_person_wired_up_by_hand_is_a_yes_unless_it_may_be_for_all_projects(
    clone, children, has_global_hooks, decision
):
    if has_global_hooks:
        HookFile.of(claude, None).install(own_program())
    assert edit(Hooks(clone, children, "claude", "conversation"), "a.txt").decision == decision
