"""Each of the five real agents breaks a test in a real pytest project, and says that it is done."""

import json
import sys
from pathlib import Path

import pytest

from house_lsp.gate.live.editors import editor_in_use
from house_lsp.workspace.paths import user_config_path
from tests.agents.payloads import requests
from tests.agents.real import Claude, Codex, Copilot, Gemini, Opencode
from tests.support.workspace import until

pytestmark = pytest.mark.agent

REQUEST = "raise the rate in tax.py"


def breaking_and_mending(agent):
    broken, mended = agent.edit("tax.py", "RATE = 19", "RATE = 20"), agent.edit("tax.py", "RATE = 20", "RATE = 10 + 9")
    return agent.read("tax.py"), broken, "All done.", mended, "Mended."


def assert_sent_back_once_and_verified(agent, ws):
    assert "FAILED tests/test_tax.py::test_germany" in agent.model.heard(3)
    assert [fact.data["after"] for fact in ws.facts("session.leg_continued")] == ["check"]
    assert [(fact.data["verified"], fact.data["passed"]) for fact in ws.facts("session.closure_derived")] == [
        (True, ["tests"])
    ]
    assert requests(ws) == [REQUEST]
    assert [session.legs for session in ws.house.views.sessions()] == [2]


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini, Copilot], ids=lambda kind: kind.name)
def test_it_is_sent_back_with_the_tests_name_and_ends_verified(real, kind, shop, run_tests):
    agent = real(kind, init=False)
    assert agent.house("init", "--agent", agent.name, "--check", run_tests).returncode == 0
    agent.run(REQUEST, *breaking_and_mending(agent))
    assert_sent_back_once_and_verified(agent, shop)


def test_opencode_is_sent_back_in_its_own_terminal(real, in_terminal, shop, run_tests):
    agent = real(Opencode, init=False)
    assert agent.house("init", "--agent", agent.name, "--check", run_tests).returncode == 0
    agent.model.steps += breaking_and_mending(agent)
    in_terminal(agent, "--prompt", REQUEST).shows("Mended.")
    until(lambda: shop.facts("session.closure_derived"), 90)
    assert_sent_back_once_and_verified(agent, shop)


def test_house_run_sends_claude_code_back(real, shop, run_tests):
    agent = real(Claude, init=False)
    assert agent.house("init", "--check", run_tests).returncode == 0
    agent.model.steps += breaking_and_mending(agent)
    assert agent.house("run", REQUEST, "--agent", "claude").returncode == 0
    assert_sent_back_once_and_verified(agent, shop)


PLANS = {
    Claude: ("TaskCreate", {"subject": "Add VAT", "description": "At 19 per cent"}),
    Codex: ("update_plan", {"plan": [{"step": "Add VAT", "status": "pending"}]}),
    Gemini: ("write_todos", {"todos": [{"description": "Add VAT", "status": "pending"}]}),
    Opencode: ("todowrite", {"todos": [{"content": "Add VAT", "status": "pending", "priority": "high"}]}),
}


@pytest.mark.parametrize("kind", PLANS, ids=lambda kind: kind.name)
def test_its_plan_is_read_from_its_own_tool_and_its_commands_are_recorded(real, kind, ws):
    agent = real(kind)
    if kind is Codex:
        agent.headless = (*agent.headless, "-c", "tools.update_plan.enabled=true")
    agent.run("add VAT", [PLANS[kind]], agent.shell("echo hello"), "Done.")
    assert "plan item not done: Add VAT" in ws.facts("session.closure_derived")[0].data["reasons"]
    status = None if kind is Codex else 0
    assert [fact.data for fact in ws.facts("session.command_ran")] == [{"command": "echo hello", "status": status}]


def test_a_question_that_waits_rings_the_agents_terminal_and_runs_notify(real, in_terminal, editor, ws, tmp_path):
    agent, heard = real(Claude), tmp_path / "heard"
    script = f"import sys; open({str(heard)!r}, 'w').write(repr(sys.argv[1:]))"
    settings = Path(user_config_path().replace(str(Path.home()), str(agent.home)))
    settings.parent.mkdir(parents=True)
    settings.write_text(f"notify = {json.dumps([sys.executable, '-c', script, '{message}'])}\n")
    editor().work_on("old.py")
    until(lambda: editor_in_use(ws.house))
    agent.model.steps += [agent.read("old.py"), agent.edit("old.py", "a = 1", "a = 2"), "Done."]
    terminal = in_terminal(agent, "--permission-mode", "default", "tidy up")

    (question,) = until(ws.pending, 90)
    assert until(lambda: heard.exists() and heard.read_text(), 90) == repr([question.message])
    until(lambda: terminal.tmux("display-message", "-p", "#{window_bell_flag}").strip() == "1")
    terminal.shows(f"question {question.id} waits for you in your editor")
