"""Cursor, through the hook runner in its SDK. The tests play the agent, and the runner calls the hooks."""

import itertools
import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from house_lsp.agents.outside.dialect import dialect_of
from house_lsp.agents.outside.events import HookReply
from house_lsp.agents.outside.setup import health
from tests.agents.network import private_network
from tests.agents.payloads import dropped, landed, legs, reasons, requests
from tests.agents.real import INSTALLS
from tests.support.workspace import CHECKOUT, Workspace

SDK = CHECKOUT / ".tools/cursor/node_modules/@cursor/sdk"


class Cursor:
    def __init__(self, runner, root):
        self._runner, self._root, self._ids = runner, root, itertools.count()

    def send(self, step, conversation="main", parent=None, **fields):
        """The answers of all the hooks, as the runner has merged them. None if there is no hook for the step."""
        request = {"conversation_id": conversation, "generation_id": f"g{next(self._ids)}", "model": "m"} | fields
        print(json.dumps({"step": step, "request": request, "parent": parent}), file=self._runner.stdin, flush=True)
        result = json.loads(self._runner.stdout.readline())
        assert result["failures"] == []
        return result["answer"]

    def prompt(self, text, **fields):
        return self.send("beforeSubmitPrompt", prompt=text, attachments=[], **fields)

    def tool(self, name, given, effect, output, **fields):
        """Run a tool, unless a hook denies it. Returns the last answer."""
        call = {"tool_name": name, "tool_input": given, "tool_use_id": f"call-{next(self._ids)}"} | fields
        answer = self.send("preToolUse", **call)
        if answer and answer.get("permission") == "deny":
            self.send("postToolUseFailure", **call, error_message="denied", failure_type="permission_denied")
            return answer
        effect()
        return self.send("postToolUse", **call, tool_output=json.dumps(output), duration=1)

    def write(self, file, content="a = 2\n", **fields):
        given = {"file_path": str(file), "content": content}
        return self.tool("Write", given, lambda: file.write_text(content), {"success": True}, **fields)

    def shell(self, command, cwd="", exit_code=0):
        def run():
            subprocess.run(command, shell=True, cwd=cwd or self._root, check=True)

        output = {"output": "", "exitCode": exit_code}
        return self.tool("Shell", {"command": command, "cwd": str(cwd)}, run, output, cwd=str(cwd))

    def start_subagent(self, task, call_id, conversation="main"):
        ids = {"subagent_id": call_id, "tool_call_id": call_id, "parent_conversation_id": conversation}
        return self.send("subagentStart", conversation, subagent_type="generalPurpose", task=task, **ids)

    def add_to_transcript(self, path, *prompts):
        project = re.sub(r"[^a-zA-Z0-9]+", "-", str(self._root)).strip("-")
        file = Path.home() / ".cursor/projects" / project / "agent-transcripts" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        with open(file, "a") as transcript:
            for prompt in prompts:
                text = f"<attached_files>third.py</attached_files>\n<user_query>\n{prompt}\n</user_query>"
                for role, said in (("user", text), ("assistant", "<user_query>third.py</user_query>")):
                    entry = {"role": role, "message": {"content": [{"type": "text", "text": said}]}}
                    print(json.dumps(entry), file=transcript)


@pytest.fixture
def cursor(ws, children, require):
    """`cursor(*agents)` installs their hooks, and starts the runner. Cursor's CLI uses the transport "heredoc"."""
    require(SDK.exists(), "Cursor's SDK, which `make tools` installs")
    for name in ("named", "other", "third"):
        ws.write(f"{name}.py", "a = 1\n")
    with private_network() as (listener, enter), listener:

        def start(*agents, transport="stdin", more_roots=()):
            ws.cli("init", *(f"--agent={name}" for name in agents or ["cursor"]))
            driver = Path(__file__).with_name("cursor_runner.cjs")
            argv = [*enter, INSTALLS / "node/bin/node", driver, SDK, transport, ws.root, *more_roots]
            env = {name: os.environ[name] for name in ("HOME", "HOUSE_STATE_DIR", "HOUSE_RESIDENT")}
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            return Cursor(children(argv, env=env | {"PATH": "/usr/bin:/bin"}, text=True, **pipes), ws.root)

        yield start


@pytest.mark.parametrize(
    ("agents", "transport"), [(["cursor"], "heredoc"), (["claude"], "heredoc"), (["cursor", "claude"], "stdin")]
)
def test_each_call_is_gated_once_however_the_payload_is_passed_and_whoever_s_hooks_run(cursor, ws, agents, transport):
    agent = cursor(*agents, transport=transport)
    assert agent.prompt("fix named.py") == {"continue": True}
    agent.write(ws.root / "named.py")
    denied = agent.tool("Delete", {"file_path": str(ws.root / "other.py")}, None, {})
    # The runner gives the model `user_message`, and drops `agent_message`.
    assert "wants to delete other.py" in denied["user_message"]
    assert "Don't make it another way" in denied["user_message"]
    assert "third.py was edited" in agent.shell("echo > third.py")["additional_context"]
    assert reasons(ws) == [("named.py", "named"), ("other.py", "target_not_named"), ("third.py", "target_not_named")]
    assert (landed(ws), dropped(ws)) == ([{"named.py": "modified"}], [])
    assert [session["agent"] for session in ws.json("status")["sessions"]] == ["cursor"]


def test_a_comment_keeps_it_going_and_a_go_ahead_agrees_to_its_last_message(cursor, ws):
    agent = cursor()
    agent.prompt("fix named.py")
    agent.write(ws.root / "named.py")
    agent.shell("true || pytest", exit_code=1)
    ws.cli("comment", "named.py:1", "do as other.py does")
    followup = agent.send("stop", status="completed", loop_count=0)["followup_message"]
    assert "do as other.py does" in followup
    agent.prompt(followup)
    agent.send("afterAgentResponse", text="Shall I go on?")
    assert agent.send("stop", status="completed", loop_count=1) == {}
    assert "the agent's last test run failed" in ws.cli("log").stdout
    agent.prompt("yes")
    agent.send("stop", status="aborted", loop_count=0)
    assert ws.facts("session.requested")[-1].data == {"text": "yes", "agrees_to": "Shall I go on?"}
    assert [reason for reason, _ in legs(ws)] == ["final_answer", "interrupted"]


def test_once_the_house_is_gone_a_call_is_blocked_and_the_message_says_what_to_delete(cursor, ws):
    ws.cli("init", "--agent=cursor")
    ws.write("gone.json", ws.read(".cursor/hooks.json").replace("/house hook", "/gone/house hook"))
    ws.cli("init", "--remove")
    ws.sh("mkdir .cursor && mv gone.json .cursor/hooks.json")
    answer = cursor("codex").send("preToolUse", tool_name="Shell", tool_input={"command": "ls"}, tool_use_id="1")
    assert answer["permission"] == "deny"
    assert "delete each hook that runs house hook cursor" in answer["user_message"]


def test_a_payload_may_begin_with_two_byte_order_marks(hooks, ws):
    payload = {"hook_event_name": "beforeSubmitPrompt", "conversation_id": "main", "cursor_version": "3", "prompt": "é"}
    text = "\ufeff\ufeff" + json.dumps(payload | {"workspace_roots": [str(ws.root)]}, ensure_ascii=False)
    assert hooks("cursor").raw(text.encode()).stderr == b""
    assert requests(ws) == ["é"]


@pytest.mark.parametrize("sign", ["subagentStart", "Task", "transcript"])
def test_a_subagent_works_under_the_request_and_the_bans_of_its_parent(cursor, ws, sign):
    agent, task = cursor(), "change other.py and third.py"
    agent.prompt("something else", conversation="beside")
    agent.prompt("fix named.py. Don't touch other.py")
    child = {"conversation": "child"}
    if sign == "subagentStart":
        agent.start_subagent(task, "task-1")
    elif sign == "Task":
        agent.send("preToolUse", tool_name="Task", tool_input={"prompt": task}, tool_use_id="task-1")
    else:
        agent.add_to_transcript("main/subagents/child.jsonl", task)
        child["parent"] = "main"
    for name in ("named.py", "other.py", "third.py"):
        agent.write(ws.root / name, **child)
    assert reasons(ws) == [("named.py", "named"), ("other.py", "excluded"), ("third.py", "target_not_named")]
    assert len(ws.house.views.sessions()) == 2
    ws.cli("comment", "named.py:1", "why two?")
    assert agent.write(ws.root / "new.py", **child) == {}
    assert "why two?" in agent.shell("true")["additional_context"]


def test_a_subagent_that_may_belong_to_either_of_two_sessions_gets_the_permissions_of_neither(cursor, ws):
    agent = cursor()
    for conversation in ("main", "beside"):
        agent.prompt("fix named.py", conversation=conversation)
        agent.start_subagent("help", f"task-{conversation}", conversation)
    agent.write(ws.root / "named.py", conversation="unknown")
    agent.write(ws.root / "named.py", conversation="known", parent_tool_call_id="task-main")
    agent.send("subagentStop", "beside", subagent_id="task-beside", subagent_type="generalPurpose", loop_count=0)
    agent.write(ws.root / "named.py", "a = 3\n", conversation="later")
    assert [reason for _, reason in reasons(ws)] == ["target_not_named", "named", "named"]


def test_with_no_prompt_hook_each_request_is_read_from_the_transcript(cursor, ws):
    agent = cursor()
    agent.prompt("fix third.py", conversation="beside")
    agent.start_subagent("help", "task-1", "beside")
    agent.add_to_transcript("main/main.jsonl", "fix named.py")
    agent.write(ws.root / "named.py")
    agent.write(ws.root / "third.py")
    agent.add_to_transcript("main/main.jsonl", "Don't touch named.py", "now fix other.py")
    agent.write(ws.root / "named.py", "a = 3\n")
    assert [reason for _, reason in reasons(ws)] == ["named", "target_not_named", "excluded"]
    assert requests(ws)[1:] == ["fix named.py", "Don't touch named.py", "now fix other.py"]


@pytest.mark.parametrize("resident", ["off"])
def test_tools_that_run_side_by_side_read_a_request_from_the_transcript_once(hooks, ws, tmp_path):
    entry = {"role": "user", "message": {"content": [{"text": "<user_query>fix old.py</user_query>"}]}}
    (transcript := tmp_path / "main.jsonl").write_text(f"{json.dumps(entry)}\n")
    agent = hooks("cursor")
    agent.common = {"conversation_id": "main", "workspace_roots": [str(ws.root)], "transcript_path": str(transcript)}
    calls = [agent.write(f"new{number}.py", "") for number in range(4)]
    with ThreadPoolExecutor(len(calls)) as pool:
        answers = list(pool.map(lambda call: agent.send("preToolUse", **call), calls))
    assert answers == [{"permission": "allow"}] * 4
    assert requests(ws) == ["fix old.py"]


def test_words_for_the_model_are_cut_to_the_length_that_cursor_passes_on():
    (answer,) = dialect_of("cursor").format_reply("postToolUse", HookReply(to_model="🙂" * 6000))
    assert 0 < len(answer["additional_context"].encode("utf-16-le")) // 2 <= 10_000


def test_a_prompt_that_a_hook_brought_is_not_read_again_from_the_transcript(cursor, ws):
    agent = cursor()
    agent.prompt("fix named.py")
    agent.add_to_transcript("main/main.jsonl", "fix named.py")
    agent.write(ws.root / "named.py")
    assert requests(ws) == ["fix named.py"]


def test_a_first_command_in_another_folder_leaves_the_conversation_in_its_workspace(cursor, ws, tmp_path):
    agent = cursor()
    agent.shell("true", cwd=tmp_path)
    assert agent.write(ws.root / "other.py")["permission"] == "deny"
    assert reasons(ws) == [("other.py", "target_not_named")]


@pytest.mark.parametrize(
    ("agent", "linked"), [("cursor", ".cursor"), ("cursor", ".cursor/hooks.json"), ("claude", ".claude")]
)
def test_doctor_says_that_cursor_loads_no_hooks_through_a_link(cursor, ws, agent, linked):
    ws.cli("init", "--agent", agent)
    ws.sh(f"mv {linked} kept && ln -s {ws.root}/kept {linked}")
    assert cursor(agent).prompt("hello") is None
    fine, said = next((fine, said) for name, fine, said in health.findings(str(ws.root)) if name == "cursor")
    assert f"{linked} is a link" in said
    assert fine is (agent != "cursor")  # someone with only Claude Code's hooks may never use Cursor


@pytest.mark.parametrize("second_has_hooks", [True, False])
def test_each_folder_of_a_window_is_judged_in_its_own_house(cursor, ws, tmp_path, second_has_hooks):
    second = Workspace(tmp_path / "second")
    with second.house:
        for name in ("named", "other", "third"):
            second.write(f"{name}.py", "a = 1\n")
        second.commit()
        if second_has_hooks:
            second.cli("init", "--agent=cursor")
        agent = cursor(more_roots=[second.root])
        agent.prompt(f"fix {second.root}/named.py and {ws.root}/other.py")
        agent.write(second.root / "named.py")
        agent.write(second.root / "other.py")
        agent.write(ws.root / "other.py")
        agent.shell("echo > third.py", cwd=second.root)
        assert reasons(second) == [
            ("named.py", "named"),
            ("other.py", "target_not_named"),
            ("third.py", "target_not_named"),
        ]
        assert landed(second) == [{"named.py": "modified"}]
        assert reasons(ws) == [("other.py", "named")]
        assert len(requests(ws)) == 1
