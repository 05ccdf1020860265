"""`house commit` in the person's terminal, and in an agent's shell."""

import os
import re
import shlex
import sys
import threading

import pytest

from house_lsp.gate.commands import observe
from house_lsp.rules.shell.own_commands import forbidden
from tests.agents.conftest import real  # noqa: F401
from tests.agents.real import Claude, Codex
from tests.committing.helpers import last_commit
from tests.review.helpers import shown
from tests.support.workspace import HOUSE


def test_a_dry_run_prints_the_patch_and_the_commit_takes_paragraphs(ws, agents):
    agents[0].edit("a.txt", "line 05", "first's")
    agents[1].edit("a.txt", "line 06", "second's")

    dry = ws.cli("commit", "--dry-run", "--session", agents[0].id)
    done = ws.json("commit", "-m", "Subject", "--message", "-body", "--prompt", "last")

    assert (" line 04\n-line 05\n+first's\n line 06\n" in dry.stdout, dry.stderr) == (
        True,
        "Would commit a.txt (+1 -1).\n",
    )
    head = ws.sh("git rev-parse HEAD").strip()
    assert done == {"commit": head, "paths": ["a.txt"], "message": f"Committed a.txt (+1 -1) as {head[:7]}."}
    assert (ws.sh("git log -1 --format=%B"), last_commit(ws)) == ("Subject\n\n-body\n\n", ["-line 06", "+second's"])


def test_a_script_of_an_agents_cannot_commit_another_sessions_lines(ws, agents):
    first, second = agents
    first.edit("a.txt", "line 05", "first's")
    observe.begin(ws.house, second.id, "call", f"echo {first.id} | xargs house commit -m all --session", second.mode)

    refused = ws.cli("commit", "-m", "all", "--session", first.id)

    assert (refused.returncode, "an agent may commit only its own lines" in refused.stderr) == (2, True)
    assert ws.sh("git rev-list --count HEAD") == "1\n"


@pytest.mark.parametrize(
    ("line", "verb"),
    [
        ("house commit --session s1 -m 'Add tax'", ""),
        ("pytest && uv run house --json commit -m \"$(cat <<'END'\nAdd tax\nEND\n)\" --session=s1", ""),
        ("house commit -m 'Add tax'", "commit"),
        ("house commit --session s2 -m 'Add tax'", "commit"),
        ("house commit -m --session s1", "commit"),
        ("house commit -m '--session s1' --kept", "commit"),
        ("house commit --session $OTHER -m x", "commit"),
        ("house commit --session s1 -m x; house keep --all", "keep"),
        ("git commit -m 'house commit'", ""),
    ],
)
def test_an_agent_may_run_it_for_its_own_session_only(line, verb):
    assert forbidden(line, "s1") == verb


SHOP = "import unittest\n\n\ndef price():\n    return 10\n\n\nclass Shop(unittest.TestCase):\n    pass\n"


@pytest.mark.agent
def test_two_real_agents_in_one_file_each_commit_their_own_work_and_each_commit_passes_alone(real, ws):  # noqa: F811
    ws.write("shop.py", SHOP)
    claude, codex = real(Claude), real(Codex)
    codex.headless += ("--sandbox", "danger-full-access")  # in its sandbox no command can write to .git
    (codex.home / ".bash_profile").write_text(f"PATH={codex.env['PATH']}\n")  # it starts a login shell
    ws.sh("git config user.name a && git config user.email a@example.com")
    is_thinking, may_go_on = threading.Event(), threading.Event()

    def session_of(agent):
        return next(session.id for session in ws.house.views.sessions() if session.agent == agent.name)

    def feature(agent, name, value):
        return [
            agent.edit("shop.py", "import unittest", f"import unittest\n\n\ndef {name}():\n    return {value}"),
            agent.edit(
                "shop.py", "    pass", f"    pass\n\n    def test_{name}(self):\n        assert {name}() == {value}"
            ),
        ]

    def commit_as_told(agent, text):
        told = agent.model.heard().rpartition("`house commit ")[2].partition("`")[0]
        return agent.shell(f"house commit {told.replace('MESSAGE', text)}")

    def think():
        is_thinking.set()
        may_go_on.wait(170)
        return claude.shell("house commit -m everything")

    steps = claude.read("shop.py"), *feature(claude, "tax", 2), think, lambda: commit_as_told(claude, "Tax"), "Done."
    claude.begin("Add tax to shop.py.", *steps)
    try:
        assert is_thinking.wait(120)
        codex.run(
            "Add shipping to shop.py.",
            *feature(codex, "shipping", 5),
            codex.shell(f"house commit --session {session_of(claude)} -m theirs"),
            codex.shell("git commit -qam all"),
            lambda: commit_as_told(codex, "Shipping"),
            "Done.",
        )
    finally:
        may_go_on.set()
    assert claude.finish().returncode == 0

    assert "You may commit only your own lines" in codex.model.heard()
    assert f"`house commit --session {session_of(codex)} -m MESSAGE` commits your own lines" in codex.model.heard()
    assert (ws.sh("git log -2 --format=%s"), ws.sh("git status --short")) == ("Tax\nShipping\n", "")
    for revision, tests in ("HEAD~", ["test_shipping"]), ("HEAD", ["test_shipping", "test_tax"]):
        run = ws.sh(f"git show {revision}:shop.py > ../alone.py && cd .. && {sys.executable} -m unittest -v alone 2>&1")
        assert [line.split()[0] for line in run.splitlines() if line.endswith("... ok")] == tests
    assert "tax" not in ws.sh("git show HEAD~:shop.py")
    assert ws.pending() == []  # the sweeping command isn't wanted any more
    assert all(name in str(shown(ws)) for name in ("def tax", "def shipping"))


def test_the_advice_for_a_nested_repository_works_as_it_is_given(ws, agents):
    ws.write("my lib/b.txt", "old\n")
    ws.sh("cd 'my lib' && git init -q && git add -A && git commit -qm first")
    agents[0].edit("my lib/b.txt", "old", "new")

    (advice,) = re.findall("`(.*)`", ws.cli("commit", "-m", "Renew").stderr)
    ws.sh(f"PATH={shlex.quote(os.path.dirname(HOUSE))}:$PATH; {advice} -m Renew")

    assert ws.sh("git -C 'my lib' show HEAD:b.txt") == "new\n"
