"""Commands of real agents that never report back: one that was declined, and one whose agent was killed."""

import os
import signal

import pytest

from tests.agents.real import Claude, Codex, Gemini
from tests.support.workspace import until

pytestmark = pytest.mark.agent


def test_a_command_declined_in_claude_codes_dialog_changed_nothing(claude, in_terminal, ws):
    claude._keep(".claude/settings.json", {"model": "claude-sonnet-4-5"})
    claude.model.steps += [claude.shell("python3 generate.py"), claude.read("notes.md"), claude.write("notes.md", "x")]
    terminal = in_terminal(claude, "--permission-mode", "acceptEdits")
    terminal.shows("accept edits on")
    terminal.type("tidy up")
    terminal.shows("Do you want to proceed")
    terminal.press("Escape", lambda: "Do you want to proceed" not in terminal.screen())
    # Claude Code writes its transcript a moment later, and only a test types the next prompt sooner.
    until(
        lambda: any(
            b"toolDenialBeforeRun" in transcript.read_bytes() for transcript in claude.home.rglob("projects/*/*.jsonl")
        )
    )
    ws.write("notes.md", "mine")
    ws.write("old.py", "mine")
    terminal.type("never mind")
    until(lambda: any(fact.data["operation"] != "run" for fact in ws.facts("session.trial_run_recorded")), 90)
    assert [(question.kind, question.paths) for question in ws.pending()] == [("held", ["notes.md"])]
    assert len(ws.facts("session.trial_run_recorded")) == 1


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini], ids=lambda kind: kind.name)
def test_once_a_killed_agent_is_found_dead_the_persons_edits_are_theirs(real, kind, ws, hooks):
    agent = real(kind)
    agent.begin("tidy up", agent.shell("touch begun; while test -e begun; do sleep 0.1; done"))
    try:
        until((ws.root / "begun").exists, 90)
        os.killpg(agent.process.pid, signal.SIGKILL)
        agent.process.wait()
        another = hooks(conversation="another")
        assert "isn't known who changed begun" in another.prompt("carry on").shown
    finally:
        (ws.root / "begun").unlink(missing_ok=True)
        agent.finish()
    ws.write("old.py", "mine")
    another.before(call := another.call("Bash", command="make"))
    another.after(call)
    assert (ws.pending(), len(ws.facts("session.trial_run_recorded"))) == ([], 1)
