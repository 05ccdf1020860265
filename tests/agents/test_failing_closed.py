"""A hook that fails blocks the edit, or the prompt that it couldn't record, and only warns at a stop."""

import json
import os
import resource

import pytest

from house_lsp import limits
from house_lsp.rules.config.agents import AGENTS
from tests.agents.payloads import reasons


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
@pytest.mark.parametrize("data", [b"", b"[]", b"{}", b"\xff\x00", b'{"session_id": "one", "tool_in', b"[" * 100_000])
def test_an_unreadable_payload_blocks(hooks, name, data):
    finished = hooks(name).raw(data)
    assert (finished.returncode, finished.stdout, finished.stderr.count(b"\n")) == (2, b"", 1)
    assert finished.stderr.startswith(b"house: the payload")


def test_a_write_that_is_cut_off_blocks_whatever_its_text_says(hooks):
    agent = hooks()
    data = json.dumps(agent.write("new.py", '"hook_event_name": "Stop" and more')).encode()
    assert agent.raw(data[:-40]).returncode == 2
    assert agent.raw(agent.payload("PreToolUse", tool_name="Write", tool_input={"content": ""})).returncode == 2


@pytest.mark.parametrize("resident", ["off"])
def test_a_hook_that_is_started_with_no_standard_error_blocks_nothing(hooks, ws):
    agent = hooks()
    finished = agent.raw(agent.payload("UserPromptSubmit", prompt="Tidy up"), preexec_fn=lambda: os.close(2))
    assert finished.returncode == 0
    assert [fact.data["text"] for fact in ws.facts("session.requested")] == ["Tidy up"]


def test_a_payload_past_the_limit_is_refused_under_a_memory_cap(hooks):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (4 * limits.PAYLOAD_BYTES,) * 2)

    with open("/dev/zero", "rb") as endless:
        finished = hooks().raw(None, stdin=endless, preexec_fn=cap)
    assert (finished.returncode, b"over 64 MiB" in finished.stderr) == (2, True)


@pytest.mark.parametrize("resident", ["on", "off"])
def test_a_damaged_ledger_blocks_edits_commands_and_the_persons_prompts_but_only_warns_at_other_events(hooks, ws):
    agent = hooks()
    ws.house.close()
    with open(ws.house.ledger.db.path, "wb") as ledger:
        ledger.write(b"no ledger" * 1000)
    for call in (agent.write("new.py", ""), agent.call("Bash", command="true")):
        finished = agent.raw(agent.payload("PreToolUse", **call))
        assert (finished.returncode, b"is damaged" in finished.stderr) == (2, True)
    assert agent.raw(agent.payload("UserPromptSubmit", prompt="hello")).returncode == 2
    for data in (
        agent.payload("UserPromptSubmit", prompt="Please continue."),
        agent.payload("Stop"),
        agent.payload("Stop")[:-1],
    ):
        finished = agent.raw(data)
        assert (finished.returncode, list(json.loads(finished.stdout))) == (0, ["systemMessage"])


@pytest.mark.parametrize("resident", ["off"])  # the limit must be that of the process which writes
def test_a_prompt_that_cannot_be_recorded_is_blocked_and_so_is_all_work_until_it_is_sent_again(hooks, ws):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    agent = hooks()
    agent.prompt("fix old.py")
    finished = agent.raw(agent.payload("UserPromptSubmit", prompt="Don't touch old.py"), preexec_fn=fill_the_disk)
    assert finished.returncode == 2
    assert b"your prompt couldn't be recorded" in finished.stderr
    # Not every agent obeys that, and a prompt of the agent's own is no substitute.
    agent.prompt("Please continue.")
    for call in (agent.edit(), agent.call("Bash", command="sed -i s/1/2/ old.py")):
        answer = agent.before(call)
        assert answer.decision == "deny"
        assert "send it again" in answer.told
    agent.prompt("Don't touch old.py")
    assert agent.before(agent.edit()).decision == "ask"
    assert reasons(ws) == [("old.py", "excluded")]


def test_a_hook_that_blocks_for_a_fault_of_its_own_leaves_the_cause_for_doctor(hooks, ws, tmp_path):
    def said_of_hooks():
        return [finding for finding in ws.json("doctor")["findings"] if finding["name"] == "hooks"]

    agent = hooks()
    agent.raw(b"{}", cwd=tmp_path)  # in some other project
    agent.before(agent.call("Bash", command="house approve q1"))  # a denial that is meant
    assert said_of_hooks() == []
    agent.raw(agent.payload("PreToolUse", tool_name="Write", tool_input={}), cwd=ws.root)
    (finding,) = said_of_hooks()
    assert finding["state"] == "note"
    assert "the payload has no text for `file_path`" in finding["message"]


@pytest.mark.parametrize(
    ("name", "event", "tool", "status"),
    [("claude", "preToolUse", "Write", 0), ("copilot", "PreToolUse", "create_file", 2)],
)
def test_a_write_that_cannot_be_understood_is_stopped_as_the_agent_that_borrowed_the_hook_obeys(
    hooks, ws, name, event, tool, status
):
    cursors = {"conversation_id": "one", "cursor_version": "3", "workspace_roots": [str(ws.root)]}
    vs_codes = {"session_id": "one", "timestamp": "now", "cwd": str(ws.root)}
    payload = {"hook_event_name": event, "tool_name": tool, "tool_input": {"content": ""}}
    finished = hooks(name).raw(json.dumps(payload | (cursors if name == "claude" else vs_codes)).encode())
    assert finished.returncode == status
    assert status or json.loads(finished.stdout)["permission"] == "deny"


def test_a_broken_house_toml_allows_nothing(hooks, ws):
    ws.write("house.toml", "[gate]\nalow = []")
    agent = hooks()
    agent.prompt("make new.py")
    answer = agent.before(agent.write("new.py", ""))
    assert (answer.decision, "On line 2: unknown key gate.alow" in answer.told) == ("ask", True)


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_unknown_events_and_fields_are_harmless(hooks, ws, name):
    agent = hooks(name)
    assert (agent.send("SomethingNew", detail=[1]), agent.prompt("hello", mood={"new": True})) == ({}, {})
    assert [fact.data["text"] for fact in ws.facts("session.requested")] == ["hello"]


def test_an_unknown_agent_is_bad_usage(hooks):
    finished = hooks("clippy").raw(b"{}")
    assert (finished.returncode, b"Use one of claude, codex, gemini" in finished.stderr) == (2, True)


@pytest.mark.parametrize("resident", ["off"])  # a hook that the resident serves imports no agent's file
def test_a_hook_imports_no_other_agents_file(hooks):
    agent, env = hooks("codex"), os.environ | {"PYTHONVERBOSE": "1"}
    said = agent.raw(agent.payload("PreToolUse", **agent.patch("*** Add File: a.py", "+x")), env=env).stderr.decode()
    assert [name for name in AGENTS if f"import 'house_lsp.agents.outside.dialects.{name}'" in said] == ["codex"]
