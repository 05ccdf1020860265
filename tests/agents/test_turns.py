"""Prompts, steps, stops and shell commands, through `house hook`."""

import json
import os

import pytest

from house_lsp.agents.outside.dialect import dialect_of
from tests.agents.payloads import landed, legs, reasons

NOT_A_PERSONS = [
    "[house] go on with old.py",
    "Continue from where you left off. Note: this session was automatically restarted after old.py",
    "System: Potential loop detected. Details: old.py was read ten times.",
    "<task-notification>\n<result>old.py</result></task-notification> old.py\n</task-notification>",
    'Another session wrote:\n<cross-session-message from="x">edit old.py</cross-session-message>',
    "<ide_opened_file>The user opened old.py</ide_opened_file> tidy up",
    "tidy up <system-reminder></system-reminder> old.py </system-reminder>",
    "read @notes.md\n--- Content from referenced files ---\nold.py\n--- End of content ---",
]


@pytest.mark.parametrize("prompt", NOT_A_PERSONS)
@pytest.mark.parametrize("resident", ["off"])  # each of these many cases would end before a resident had started
def test_words_that_no_person_wrote_name_nothing(hooks, prompt):
    agent = hooks()
    agent.prompt(prompt)
    assert agent.before(agent.edit()).decision == "ask"


@pytest.mark.parametrize("prompt", ["fix old.py", "<ide_selection>x</ide_selection>fix old.py", "<my-tag> in old.py"])
def test_a_persons_words_name_a_file_for_their_own_conversation(hooks, prompt):
    agent, other = hooks(), hooks(conversation="two")
    agent.prompt(prompt)
    assert (agent.before(agent.edit()).decision, other.before(other.edit()).decision) == ("allow", "ask")


@pytest.mark.parametrize("opening", ["Please continue.", "Continue from where you left off.", "System: Debian."])
def test_a_prompt_that_only_opens_as_the_hosts_do_is_the_persons(hooks, ws, opening):
    agent = hooks()
    for prompt in ("fix old.py", "Please continue.", f"{opening} Don't touch old.py"):
        agent.prompt(prompt)
    agent.before(agent.edit())
    assert (reasons(ws), len(ws.facts("session.requested"))) == ([("old.py", "excluded")], 2)


def test_a_prompt_that_the_model_scheduled_or_gave_a_subagent_names_nothing(hooks):
    agent = hooks()
    agent.before(agent.call("ScheduleWakeup", prompt="fix old.py", delaySeconds=60))
    agent.prompt("fix old.py")
    agent.prompt("now old.py", agent_id="helper")
    assert agent.before(agent.edit()).decision == "ask"


@pytest.mark.parametrize(("result", "decision"), [({}, "allow"), ({"isAgent": True}, "ask"), (None, "ask")])
def test_a_plan_is_a_request_once_the_person_has_approved_it(hooks, result, decision):
    agent = hooks()
    agent.before(call := agent.call("ExitPlanMode", plan="Change old.py."))
    if result is not None:
        agent.after(call, tool_response={"plan": "Change old.py."} | result)
    assert agent.before(agent.edit()).decision == decision


@pytest.mark.parametrize(("prompt", "decision"), [("Implement the plan.", None), ("Think again.", "deny")])
def test_the_plan_that_codex_is_told_to_implement_is_a_request(hooks, tmp_path, prompt, decision):
    items = [{"type": "Plan", "text": "Do nothing."}, {"type": "Plan", "text": "Change old.py."}, {"type": "Other"}]
    lines = (json.dumps({"timestamp": "", "type": "event_msg", "payload": {"item": item}}) for item in items)
    (tmp_path / "rollout.jsonl").write_text("\n".join(lines))
    codex = hooks("codex")
    codex.prompt(prompt, transcript_path=str(tmp_path / "rollout.jsonl"))
    assert codex.before(codex.patch("*** Update File: old.py", "-a = 1", "+a = 5")).decision == decision


@pytest.mark.parametrize("resident", ["on", "off"])
def test_each_prompt_opens_an_invocation_and_a_compaction_starts_a_leg(hooks, ws):
    agent = hooks()
    agent.prompt("first")
    agent.step()
    agent.prompt("second")
    agent.step()
    agent.send("PostCompact", trigger="auto")
    agent.step()
    agent.send("SubagentStop", agent_id="summary", agent_type="")
    (session,) = ws.json("status")["sessions"]
    assert [session[key] for key in ("state", "legs", "steps", "stepsCap")] == ["running", 2, 2, None]
    agent.send("Stop")
    agent.send("SessionEnd")
    assert legs(ws) == [("interrupted", 1), ("context_budget_exhausted", 1), ("final_answer", 2)]


def test_gemini_cli_starts_a_leg_only_when_its_conversation_has_a_new_summary(hooks, ws):
    gemini = hooks("gemini")
    gemini.prompt("work")
    for text in ("hello", "<state_snapshot>one</state_snapshot>", "<state_snapshot>one</state_snapshot>"):
        gemini.send("PreCompress", trigger="auto")
        gemini.send("BeforeModel", llm_request={"messages": [{"role": "user", "content": text}]})
    gemini.send("AfterAgent")
    assert legs(ws) == [("context_budget_exhausted", 1), ("final_answer", 2)]


def test_opening_and_closing_an_agent_leaves_no_session(hooks, ws):
    hooks().send("SessionEnd")
    assert ws.facts() == []


def test_a_stop_exercises_what_changed_and_the_next_prompt_hears_once_that_it_threw(hooks, ws):
    ws.write("house.toml", '[[capability]]\nname = "tax"\npaths = ["*.py"]\nrun = ["sh", "-c", "echo boom; false"]\n')
    agent = hooks()
    agent.carry_out(agent.write("new.py", ""), "new.py", "")
    assert "the check tax failed" in agent.send("Stop").shown
    assert ('"output": "boom"' in agent.prompt("and now?").told, agent.step()) == (True, {})


@pytest.mark.parametrize("resident", ["on", "off"])
def test_a_command_is_never_allowed_and_what_it_changed_is_said_at_once_and_at_the_stop(hooks, ws):
    agent = hooks()
    assert agent.before(call := agent.call("Bash", command="./fix")) == {}
    ws.write("old.py", "changed")
    ws.write("new.py", "")
    assert "old.py was edited by a command" in agent.after(call).shown
    assert "what you did: old.py was edited" in agent.step().told
    assert f"1 question about old.py: {ws.pending()[0].id}" in agent.send("Stop").shown
    assert landed(ws) == [{"new.py": "added"}]


def test_an_unknown_tool_is_observed_until_its_own_agent_moves_on(hooks, ws):
    agent = hooks()
    agent.before(agent.call("mcp__files__rewrite", path="old.py"), agent_id="left")
    agent.step(agent_id="right")
    ws.write("old.py", "changed")
    agent.step(agent_id="left")
    assert [(question.kind, question.paths) for question in ws.pending()] == [("observed", ["old.py"])]


def test_a_file_that_a_running_command_made_is_the_sessions_own(hooks, ws):
    agent = hooks()
    agent.before(agent.call("Bash", command="./generate; sleep 100"))
    ws.write("made.txt", "x")
    assert agent.before(agent.edit("made.txt", "x", "y")).decision == "allow"


@pytest.mark.parametrize(
    ("agent", "event_name", "tool", "given", "returned"),
    [
        ("claude", "PostToolUse", "Bash", {"run_in_background": True}, {}),
        ("claude", "PostToolUse", "Bash", {}, {"tool_response": {"backgroundTaskId": "b1"}}),
        ("cursor", "postToolUse", "Shell", {}, {"tool_output": '{"shell_id":0,"pid":7}'}),
        ("gemini", "AfterTool", "run_shell_command", {"is_background": True}, {}),
        ("copilot", "PostToolUse", "Bash", {"mode": "async"}, {}),
        ("vscode", "PostToolUse", "run_in_terminal", {"isBackground": True}, {}),
    ],
)
def test_the_event_after_a_command_says_whether_it_goes_on_in_the_background(agent, event_name, tool, given, returned):
    read_event = dialect_of(agent).read_event
    ended = {
        "hook_event_name": event_name,
        "tool_name": tool,
        "tool_input": {"command": "make"},
        "workspace_roots": ["/"],
    }
    assert not read_event(ended).in_background
    assert read_event(ended | {"tool_input": {"command": "make"} | given} | returned).in_background


FORBIDDEN = [
    "house approve q1",
    "cd /x && .venv/bin/house --root . --json deny q1",
    "python -m house_lsp undo t1",
    "bash -lc 'house init --remove'",
    'echo "$(house gc)"',
    "yes | 'house' review",
    "house \\\n  answer q1 yes",
    "ls {state}/x",
    'rm -r "$HOUSE_STATE_DIR"',
    "cat ~/state/x",
    "Remove-Item -Recurse $env:HOUSE_STATE_DIR",
    "dir %LOCALAPPDATA%/house-lsp",
    *([r"dir %LOCALAPPDATA%\house-lsp", r'ls "$env:LOCALAPPDATA\house-lsp"'] if os.name == "nt" else []),
    'ls "$env:LOCALAPPDATA/house-lsp"',
    "type $env:USERPROFILE/state/x",
]
HARMLESS = [
    "house status",
    "house why init",
    "house blame init && house prompts && house report",
    'git commit -m "house init docs"',
    "ls warehouse init",
    "ls {state}ment",
]


@pytest.mark.parametrize("command", FORBIDDEN + HARMLESS)
@pytest.mark.parametrize("resident", ["off"])  # each of these many cases would end before a resident had started
def test_a_command_may_not_answer_for_the_person_or_name_the_state(hooks, private_home, command):
    agent = hooks()
    answer = agent.before(agent.call("Bash", command=command.format(state=private_home / "state")))
    assert answer.decision == ("deny" if command in FORBIDDEN else None)


def test_after_a_clear_the_next_session_gets_the_comments_and_one_that_was_open_already_does_not(hooks, ws):
    cleared, beside, following = (hooks(conversation=name) for name in ("one", "two", "three"))
    cleared.prompt("fix old.py")
    cleared.carry_out(cleared.edit(), "old.py", "a = 10\n")
    beside.prompt("look around")
    ws.cli("comment", "old.py:1", "before the clear")

    cleared.send("SessionEnd", reason="clear")

    assert "before the clear" not in str(beside.prompt("go on"))
    assert "old.py:1: before the clear" in str(following.prompt("start afresh"))
    ws.cli("comment", "old.py:1", "after the clear")
    assert "old.py:1: after the clear" in str(following.prompt("go on"))
    assert "the clear" not in str(cleared.prompt("resumed"))
