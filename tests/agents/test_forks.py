"""A conversation that goes on under a new id is the same session."""

import json
import re

import pytest

from tests.agents.payloads import reasons
from tests.agents.real import Codex
from tests.support.workspace import until

pytestmark = pytest.mark.agent


def requests(ws):
    return [fact.data["text"] for fact in ws.facts("session.requested")]


def test_a_fork_of_claude_code_keeps_its_requests_its_grants_and_its_own_files(claude, ws):
    ws.write("other.py", "c = 3\n")
    ws.write("tax.py", "t = 1\n")
    ws.write(".claude/commands/team/fix.md", "---\ndescription: like other.py\n---\nMend old.py and $ARGUMENTS\n")
    reading = [call for path in ("old.py", "other.py", "tax.py", "new.py") for call in claude.read(path)]
    claude.run("/team:fix tax.py", claude.write("new.py", "x = 1\n"), reading, claude.edit("other.py", "3", "4"), "ok")
    ws.approve(ws.pending()[0].id, "file")
    changes = {"old.py": "1", "other.py": "4", "new.py": "1", "tax.py": "1"}
    claude.headless = ("--continue", "--fork-session", *claude.headless)
    edits = [call for path, old in changes.items() for call in claude.edit(path, old, "5")]
    claude.run("Please continue. Don't touch tax.py", reading, edits, "done")
    assert reasons(ws)[2:] == list(zip(changes, ("named", "approved", "brought", "excluded"), strict=True))
    assert len(ws.facts("session.started")) == 1


def test_a_plan_approved_with_a_cleared_context_carries_on_and_clear_starts_afresh(claude, in_terminal, ws):
    ws.write("other.py", "c = 3\n")
    ws.write(".claude/settings.json", json.dumps({"showClearContextOnPlanAccept": True}))

    def write_the_plan():
        return claude.write(re.search(r'/[^ "]*/plans/[\w-]+\.md', claude.model.heard())[0], "Change other.py")

    claude.model.steps += [write_the_plan, [("ExitPlanMode", {})], claude.read("old.py") + claude.read("other.py")]
    claude.model.steps += [claude.edit("old.py", "1", "10") + claude.edit("other.py", "3", "4"), "The plan is done."]
    terminal = in_terminal(claude, "--permission-mode", "plan")
    terminal.shows("plan mode")
    terminal.type("plan a change to old.py")
    terminal.shows("Yes, clear context")
    terminal.press("Enter", lambda: len(claude.model.requests) > 2)
    until(lambda: reasons(ws), 90)
    assert reasons(ws)[0] == ("old.py", "named")
    until(lambda: ws.facts("session.closure_derived"), 90)
    assert (reasons(ws)[1], len(ws.facts("session.started"))) == (("other.py", "named"), 1)

    terminal.tmux("send-keys", "-l", "/clear")
    terminal.shows("/clear")
    terminal.press("Enter", lambda: "The plan is done." not in terminal.screen())
    claude.model.steps += [claude.read("old.py"), claude.edit("old.py", "10", "11")]
    terminal.type("tidy up")
    assert until(lambda: reasons(ws)[2:], 90) == [("old.py", "target_not_named")]


def test_a_fork_of_codex_keeps_its_requests(real, ws):
    codex = real(Codex)
    conversation = re.search(r"session id: (\S+)", codex.run("look at old.py", "seen").stderr)[1]
    codex.headless = (*codex.headless, "fork", conversation)
    codex.run("now change it", codex.edit("old.py", "a = 1", "a = 10"), "done")
    assert (reasons(ws), requests(ws)) == ([("old.py", "named")], ["look at old.py", "now change it"])
