"""Agents in a terminal, where the house's question becomes their own dialog."""

import pytest

from house_lsp.gate.live.editors import editor_in_use
from tests.agents.payloads import dropped, landed, reasons
from tests.agents.real import Copilot, Gemini
from tests.support.workspace import until

pytestmark = pytest.mark.agent


def test_claude_codes_dialog_shows_the_houses_reason_and_a_yes_covers_the_file(claude, in_terminal, ws):
    ws.write("other.py", "c = 3\n")
    claude.model.steps += [
        claude.write("new.py", "x = 1\n") + claude.read("old.py") + claude.read("other.py"),
        claude.edit("old.py", "a = 1", "a = 10"),
        claude.edit("old.py", "b = 2", "b = 20"),
        "The first errand is over.",
        claude.edit("other.py", "c = 3", "c = 4"),
        "The second errand is over.",
    ]
    terminal = in_terminal(claude, "--permission-mode", "acceptEdits")
    terminal.shows("accept edits on")
    terminal.type("tidy up")
    screen = terminal.shows("house: Claude Code wants to edit old.py")
    assert "A yes covers" in " ".join(screen.replace("│", "").split())
    assert (ws.read("new.py"), ws.read("old.py")) == ("x = 1\n", "a = 1\nb = 2\n")
    terminal.press("Enter", lambda: "a = 10" in ws.read("old.py"))
    until(lambda: ws.facts("session.closure_derived"), 90)
    assert reasons(ws) == [("new.py", "creates"), ("old.py", "target_not_named"), ("old.py", "approved")]
    assert (ws.read("old.py"), len(landed(ws))) == ("a = 10\nb = 20\n", 3)

    terminal.type("and the rest")
    terminal.shows("house: Claude Code wants to edit other.py")
    terminal.press("Escape", lambda: "Rejected update" in terminal.screen())
    terminal.type("never mind")
    terminal.shows("The second errand is over.")
    assert (ws.pending(), dropped(ws), ws.read("other.py")) == ([], ["withdrawn"], "c = 3\n")


def test_gemini_clis_dialog_comes_back_for_what_the_gate_asks_about(real, in_terminal, ws):
    gemini = real(Gemini)
    gemini.model.steps += [gemini.write("new.py", "x = 1\n"), gemini.edit("old.py", "a = 1", "a = 10"), "done"]
    terminal = in_terminal(gemini, "-m", "gemini-2.5-flash", "--approval-mode", "auto_edit")
    terminal.shows("Type your message")
    terminal.type("tidy up")
    assert "house: Gemini CLI wants to edit old.py" in terminal.shows("Apply this change?")
    assert (ws.read("new.py"), ws.read("old.py")) == ("x = 1\n", "a = 1\nb = 2\n")
    terminal.press("Enter", lambda: len(landed(ws)) == 2)
    assert [fact.data["by"] for fact in ws.facts("session.question_answered")] == ["gemini"]


def test_copilot_clis_dialog_shows_the_houses_reason_and_what_is_allowed_needs_none(real, in_terminal, ws):
    copilot = real(Copilot)
    copilot.model.steps += [copilot.write("new.py", "x = 1\n"), copilot.edit("old.py", "a = 1", "a = 10"), "done"]
    terminal = in_terminal(copilot)
    terminal.shows("Manual Approval")
    terminal.type("tidy up")
    terminal.shows("house: Copilot CLI wants to edit old.py")
    assert (ws.read("new.py"), ws.read("old.py")) == ("x = 1\n", "a = 1\nb = 2\n")
    terminal.press("Enter", lambda: len(landed(ws)) == 2)
    assert [fact.data["by"] for fact in ws.facts("session.question_answered")] == ["copilot"]
    terminal.shows("This prompt changed")


def test_gemini_cli_with_its_task_piped_in_has_no_dialog_and_runs_to_its_end(real, in_terminal, ws):
    gemini = real(Gemini)
    gemini.model.steps += [gemini.edit("old.py", "a = 1", "a = 10"), "The errand is over."]
    piped = 'echo tidy up | "$@"; echo "It has exited."; read _'
    terminal = in_terminal(gemini, "-m", "gemini-2.5-flash", "--approval-mode", "auto_edit", script=piped)
    assert "The errand is over." in terminal.shows("It has exited.")
    assert [question.paths for question in ws.pending()] == [["old.py"]]


def test_a_script_that_waits_for_the_editor_says_so_in_its_terminal(claude, in_terminal, editor, ws):
    person = editor()
    person.work_on("house.toml")
    until(lambda: editor_in_use(ws.house))
    claude.model.steps += [claude.read("old.py"), claude.edit("old.py", "a = 1", "a = 10"), "The errand is over."]
    terminal = in_terminal(claude, *claude.headless, "tidy up", script='"$@" > /dev/null 2>&1; read _')
    (question,) = until(ws.pending, 90)
    screen = until(lambda: question.id in (screen := terminal.tmux("capture-pane", "-p", "-J")) and screen)
    assert ("old.py" in screen, "in your editor" in screen) == (True, True)
    ws.approve(question.id)
    until(lambda: landed(ws), 90)
