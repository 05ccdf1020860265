"""A hook that fails blocks the edit, and only warns at a prompt or a stop."""

import json
import os
import resource

import pytest

from house_lsp import limits
from house_lsp.rules.config.agents import AGENTS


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


def test_a_payload_past_the_limit_is_refused_under_a_memory_cap(hooks):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (4 * limits.PAYLOAD_BYTES,) * 2)

    with open("/dev/zero", "rb") as endless:
        finished = hooks().raw(None, stdin=endless, preexec_fn=cap)
    assert (finished.returncode, b"over 64 MiB" in finished.stderr) == (2, True)


@pytest.mark.parametrize("resident", ["on", "off"])
def test_a_damaged_ledger_blocks_edits_and_commands_but_only_warns_at_a_prompt_or_a_stop(hooks, ws):
    agent = hooks()
    ws.house.close()
    with open(ws.house.ledger.db.path, "wb") as ledger:
        ledger.write(b"no ledger" * 1000)
    for call in (agent.write("new.py", ""), agent.call("Bash", command="true")):
        finished = agent.raw(agent.payload("PreToolUse", **call))
        assert (finished.returncode, b"is damaged" in finished.stderr) == (2, True)
    for data in (agent.payload("UserPromptSubmit", prompt="hello"), agent.payload("Stop"), agent.payload("Stop")[:-1]):
        finished = agent.raw(data)
        assert (finished.returncode, list(json.loads(finished.stdout))) == (0, ["systemMessage"])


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
