"""A repository's linked worktrees: each is a house of its own, with the main checkout's settings and hooks."""

import json
import threading

import pytest

from house_lsp.agents.outside.setup import installs
from house_lsp.rules.config.agents import AGENTS
from tests.agents.payloads import Hooks, landed, reasons
from tests.agents.real import Claude, Codex, Copilot
from tests.support.workspace import HOUSE, Workspace


@pytest.fixture
def tree(ws):
    """`tree(path)` adds a worktree as a person would. With `add=False`, the agent makes it."""
    opened = []

    def open_tree(path, *, add=True):
        if add:
            ws.sh(f"git worktree add -q {path}")
        opened.append(Workspace(ws.root / path))
        return opened[-1]

    yield open_tree
    for workspace in opened:
        workspace.house.close()


def unreviewed(workspace):
    return [file["path"] for file in workspace.json("diff")["files"]]


def said(workspace, name):
    return next(
        (entry["state"], entry["message"]) for entry in workspace.json("doctor")["findings"] if entry["name"] == name
    )


@pytest.mark.agent
def test_three_claude_codes_work_in_three_worktrees_at_once_and_each_is_reviewed_apart(real, ws, tree):
    ws.write("docs/a.md", "a\n")
    first = real(Claude, init=False)
    first.house("init", "--agent", "claude")
    ws.write("house.toml", '[gate]\nallow = ["docs/**"]\n')
    beside, inside = tree("../beside"), tree("trees/inside")
    roots = {"beside": beside.root, "inside": inside.root, "own": ws.root / ".claude/worktrees/own"}
    together, agents = threading.Barrier(3, timeout=150), []
    for name, root in roots.items():
        agent = first.another(root)

        def once_all_are_at_work(agent=agent, name=name):
            together.wait()
            return agent.edit("old.py", "a = 1", f"a = '{name}'") + agent.edit("docs/a.md", "a", name)

        reading = agent.read("old.py") + agent.read("docs/a.md")
        agent.model.steps += [reading, once_all_are_at_work, agent.shell(f"echo 1 > {name}.txt"), "done"]
        flags = ("--worktree", name) if name == "own" else ()
        agent.start("claude", *flags, *agent.headless, "change old.py", cwd=ws.root if flags else root)
        agents.append(agent)
    assert [agent.finish().returncode for agent in agents] == [0, 0, 0]
    for name, workspace in zip(roots, (beside, inside, tree(roots["own"], add=False)), strict=True):
        assert reasons(workspace) == [("old.py", "named"), ("docs/a.md", "policy"), (f"{name}.txt", "creates")]
        assert sorted(unreviewed(workspace)) == sorted(["old.py", "docs/a.md", f"{name}.txt"])
        assert f"+a = '{name}'" in workspace.cli("diff").stdout
    assert (ws.facts(), ws.read("old.py")) == ([], "a = 1\nb = 2\n")


@pytest.mark.agent
def test_claude_code_keeps_its_requests_in_a_worktree_and_leaving_it_asks_nothing(real, ws):
    ws.write("other.py", "c = 3\n")
    claude = real(Claude)
    inside, seen = ".claude/worktrees/side", {}

    def leave():
        with (side := Workspace(ws.root / inside)).house:
            seen.update(reasons=reasons(side), unreviewed=unreviewed(side))
        side.sh("git checkout -q old.py")  # or Claude Code wants a yes of its own
        return [("ExitWorktree", {"action": "remove", "discard_changes": True})]

    claude.run(
        "change ./old.py",
        [("EnterWorktree", {"name": "side"})],
        claude.read(f"{inside}/old.py") + claude.read(f"{inside}/other.py"),
        claude.edit(f"{inside}/old.py", "a = 1", "a = 10") + claude.edit(f"{inside}/other.py", "3", "4"),
        leave,
        claude.read("old.py"),
        claude.edit("old.py", "b = 2", "b = 20"),
        "done",
    )
    assert seen == {"reasons": [("old.py", "named"), ("other.py", "target_not_named")], "unreviewed": ["old.py"]}
    assert not (ws.root / inside).exists()
    assert (reasons(ws), ws.facts("session.question_asked")) == ([("old.py", "named")], [])


@pytest.mark.agent
@pytest.mark.parametrize("kind", [Codex, Copilot], ids=lambda kind: kind.name)
def test_one_init_gates_an_agent_in_a_worktree_that_is_made_later(real, ws, tree, kind):
    agent = real(kind, init=False)
    agent.house("init", "--agent", kind.name)
    later = tree("trees/later")
    agent.root = later.root
    agent.run("tidy up", agent.edit("old.py", "a = 1", "a = 10"), "done")
    assert (later.read("old.py"), reasons(later)) == ("a = 1\nb = 2\n", [("old.py", "target_not_named")])
    ws.sh("git worktree remove trees/later")  # git refuses while anything untracked is there


def test_a_conversation_takes_its_words_along_and_is_judged_where_each_path_lies(hooks, ws, tree, children):
    ws.write("tax.py", "t = 1\n")
    ws.commit()
    side, agent = tree("../side"), hooks()
    agent.prompt(f"change {ws.root}/old.py and tax.py")
    agent.carry_out(agent.edit("../side/old.py"), "../side/old.py", "a = 10\nb = 2\n")
    agent.before(command := agent.call("Bash", command="cd ../side && echo 1 > new.txt"))
    side.write("new.txt", "1\n")
    agent.after(command, cwd=str(side.root))
    assert (landed(side), landed(ws)) == ([{"old.py": "modified"}, {"new.txt": "added"}], [])
    assert f"In {side.root}: This prompt changed 2 files" in agent.send("Stop").shown
    assert [entry["state"] for workspace in (ws, side) for entry in workspace.json("status")["sessions"]] == [
        "done"
    ] * 2

    Hooks(side, children, "claude", "one").prompt("Don't touch tax.py")
    ws.sh("git worktree remove --force ../side")
    agent.before(agent.edit("tax.py", "1", "2"))
    assert reasons(ws) == [("tax.py", "excluded")]


def test_a_command_in_the_main_checkout_answers_for_nothing_in_a_worktree_inside_it(hooks, ws, tree):
    ws.commit()
    inside, agent = tree("trees/inside"), hooks()
    agent.prompt("run the tests")
    agent.before(command := agent.call("Bash", command="make test"))
    inside.write("old.py", "another session's\n")
    agent.after(command)
    agent.before(command := agent.call("Bash", command="git worktree remove --force trees/inside"))
    ws.sh("git worktree remove --force trees/inside")
    agent.after(command)
    assert reasons(ws) == []


def test_a_patch_cannot_pass_a_file_of_another_worktree_unjudged(hooks, ws, tree):
    ws.commit()
    tree("../side")
    codex = hooks("codex")
    patch = codex.patch("*** Add File: new.py", "+x", "*** Update File: ../side/old.py", "@@", "-a = 1", "+a = 2")
    assert codex.before(patch).decision == "deny"


def test_a_worktree_has_the_main_checkouts_settings_until_it_has_its_own(ws, tree):
    ws.write("app/old.py", "a = 1\n")
    ws.commit()
    side = tree("../side")
    ws.write("house.toml", '[agent]\nmode = "ask"\n')
    assert (side.json("mode"), str(ws.root) in said(side, "config")[1]) == ({"mode": "ask"}, True)
    side.write("house.toml", "")
    assert side.json("mode") == {"mode": "auto"}
    ws.cli("mode", "review")
    assert side.json("mode") == {"mode": "review"}
    side.cli("mode", "ask")
    assert (side.json("mode"), ws.json("mode")) == ({"mode": "ask"}, {"mode": "review"})
    ws.write("app/house.toml", "")
    assert json.loads(side.sh(f"cd app && {HOUSE} doctor --json"))["root"] == str(side.root / "app")


def test_init_covers_every_worktree_from_any_of_them_and_remove_leaves_nothing(ws, tree):
    ws.commit()
    one, two = tree("../one"), tree("../two")
    before = one.tree(), two.tree()
    assert "2 linked worktrees" in one.cli("init", "--agent", "gemini", "--agent", "codex").stdout
    assert two.read(".gemini/settings.json") == ws.read(".gemini/settings.json")
    assert (one.sh("git status --short"), (ws.root / "house.toml").exists()) == ("", True)
    assert said(ws, "worktrees")[0] == "ok"
    (two.root / ".gemini/settings.json").unlink()
    state, message = said(ws, "worktrees")
    assert (state, f"Gemini CLI isn't behind the gate in {two.root}" in message) == ("problem", True)
    ws.cli("init", "--remove")
    assert ((one.tree(), two.tree()), (ws.root / ".git/hooks/post-checkout").exists()) == (before, False)


@pytest.mark.parametrize("setup", ["echo theirs > .git/hooks/post-checkout", "git config core.hooksPath .husky"])
def test_the_persons_own_git_hooks_are_left_alone_and_what_that_costs_is_said(ws, setup):
    ws.commit()
    ws.sh(setup)
    before = ws.sh("cat .git/hooks/*; git status --short .husky")
    for told in (ws.cli("init", "--agent", "gemini").stdout, said(ws, "worktrees")[1]):
        assert "won't be behind the gate in a new worktree until you run `house init --worktrees`" in told
    assert ws.sh("cat .git/hooks/*; git status --short .husky") == before


def test_the_hook_files_of_every_worktree_are_listed_and_each_is_removed_without_a_trace(ws, tree):
    ws.write("house.toml", "")
    ws.write(".claude/settings.local.json", '{"model": "mine"}')
    ws.commit()
    side, errors = tree("../side"), []
    before = ws.tree(), side.tree()
    ws.cli("init", *(f"--agent={name}" for name in AGENTS))
    side.write(".claude/settings.local.json", "{")
    files = installs.hook_files(str(side.root), errors.append)
    assert {str(ws.root / ".codex/hooks.json"), str(side.root / ".gemini/settings.json")} < {
        entry.path for entry in files
    }
    assert ["isn't valid JSON" in str(error) for error in errors] == [True]
    side.sh("git checkout -q .claude")
    assert all(map(installs.remove_hooks, files))
    assert ((ws.tree(), side.tree()), (ws.root / ".git/hooks/post-checkout").exists()) == (before, False)
