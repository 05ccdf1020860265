"""Cursor and VS Code's agent can't be run here, so these payloads are built from their makers' docs."""

import itertools
import json
import subprocess

import pytest

from tests.agents.payloads import dropped, landed, legs, reasons


class Documented:
    """Runs the hooks of every file that the agent loads, as its settings spell them."""

    def __init__(self, ws):
        self.ws, self.ids = ws, itertools.count()

    def send(self, event, **fields):
        payload = self.encode({"hook_event_name": event} | fields)
        ran = [subprocess.run(line, shell=True, input=payload, capture_output=True) for line in self.commands(event)]
        assert [(one.returncode, one.stderr) for one in ran] == [(0, b"")] * len(ran) != []
        return json.loads(max((one.stdout for one in ran), key=len))

    def commands(self, event):
        for path in filter(lambda path: path.exists(), (self.ws.root / name for name in self.files)):
            hooks = {name.lower(): entries for name, entries in json.loads(path.read_text())["hooks"].items()}
            name = "userpromptsubmit" if "claude" in str(path.parent.name) and "Prompt" in event else event.lower()
            yield from (entry.get("hooks", [entry])[0]["command"] for entry in hooks.get(name, ())[:1])

    def call(self, tool, given, effect=None, **result):
        """The answer before the tool, or with an `effect`, the one after it."""
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"call-{next(self.ids)}"}
        answer = self.send(self.before, **call)
        if effect is None:
            return answer
        assert "deny" not in str(answer)
        self.ws.sh(effect)
        return self.send(self.after, **call, **result)


class Cursor(Documented):
    files, before, after = (".cursor/hooks.json", ".claude/settings.local.json"), "preToolUse", "postToolUse"

    def encode(self, fields):
        common = {"conversation_id": "one", "generation_id": "g", "cursor_version": "3.1.0", "transcript_path": None}
        return json.dumps(common | {"workspace_roots": [str(self.ws.root)], "cwd": ""} | fields).encode("utf-8-sig")


class VsCode(Documented):
    files = ".github/hooks/house-vscode.json", ".github/hooks/house.json", ".claude/settings.local.json"
    before, after = "PreToolUse", "PostToolUse"

    def encode(self, fields):
        common = {"timestamp": f"2026-02-09T10:30:{next(self.ids):02}.000Z", "cwd": str(self.ws.root)}
        return json.dumps(common | {"session_id": "one"} | fields).encode()


@pytest.fixture(autouse=True)
def files(ws):
    for name in ("named", "other", "third"):
        ws.write(f"{name}.py", "a = 1\n")


def test_cursor_is_gated_once_although_it_runs_claude_codes_hooks_too(ws):
    ws.cli("init", "--agent", "cursor", "--agent", "claude")
    settings = json.loads(ws.read(".cursor/hooks.json"))
    assert (settings["version"], settings["hooks"]["preToolUse"][0]["failClosed"]) == (1, True)
    cursor = Cursor(ws)
    assert cursor.send("beforeSubmitPrompt", prompt="fix named.py", attachments=[]) == {"continue": True}
    cursor.call("Write", {"file_path": str(ws.root / "named.py"), "content": "a = 2\n"}, "echo 'a = 2' > named.py")
    denied = cursor.call("Delete", {"file_path": str(ws.root / "other.py")})
    assert (denied["permission"], "wants to delete other.py" in denied["user_message"]) == ("deny", True)
    assert cursor.call("Shell", {"command": "true"}) == {}
    told = cursor.call("Shell", {"command": "pytest"}, "echo > third.py", tool_output='{"exitCode":1,"stdout":""}')
    assert "third.py was edited" in told["additional_context"]
    assert reasons(ws) == [("named.py", "named"), ("other.py", "target_not_named"), ("third.py", "target_not_named")]
    assert (landed(ws)[0], dropped(ws)) == ({"named.py": "modified"}, [])

    ws.cli("comment", "named.py:1", "do as other.py does")
    words = cursor.send("stop", status="completed", loop_count=0)["followup_message"]
    assert "do as other.py does" in words
    cursor.send("beforeSubmitPrompt", prompt=words)
    cursor.send("afterAgentResponse", text="Shall I go on?")
    assert cursor.send("stop", status="completed", loop_count=1) == {}
    assert "the agent's last test run failed" in ws.cli("log").stdout
    cursor.send("beforeSubmitPrompt", prompt="yes")
    cursor.send("stop", status="aborted", loop_count=0)
    requests = [fact.data for fact in ws.facts("session.requested")]
    assert requests == [{"text": "fix named.py"}, {"text": "yes", "agrees_to": "Shall I go on?"}]
    assert [reason for reason, _ in legs(ws)] == ["final_answer", "interrupted"]
    assert [session["agent"] for session in ws.json("status")["sessions"]] == ["cursor"]


def test_vs_codes_agent_is_gated_once_although_it_runs_the_hooks_of_three_agents(ws):
    ws.cli("init", "--agent", "vscode", "--agent", "copilot", "--agent", "claude")
    code = VsCode(ws)
    code.send("UserPromptSubmit", prompt="fix named.py")
    code.call("create_file", {"filePath": str(ws.root / "new.py"), "content": "a = 1\n"}, "echo 'a = 1' > new.py")
    steps = ("new.py", "1", "2"), ("named.py", "1", "3"), ("new.py", "2", "3")
    edits = [{"filePath": str(ws.root / path), "oldString": old, "newString": new} for path, old, new in steps]
    code.call("multi_replace_string_in_file", {"replacements": edits}, "sed -i s/1/3/ new.py named.py")
    assert (landed(ws), dropped(ws)) == ([{"new.py": "added"}, {"new.py": "modified", "named.py": "modified"}], [])
    asked = code.call("insert_edit_into_file", {"filePath": str(ws.root / "other.py"), "code": "// ...\nb"})
    assert asked["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert "VS Code's agent wants to edit other.py" in asked["hookSpecificOutput"]["permissionDecisionReason"]
    told = code.call("run_in_terminal", {"command": "make"}, "echo > third.py", tool_response="")
    assert "third.py was edited" in told["hookSpecificOutput"]["additionalContext"]
    assert [path for path, _ in reasons(ws)] == ["new.py", "new.py", "named.py", "other.py", "third.py"]
    ws.cli("comment", "named.py:1", "why three?")
    stopped = code.send("Stop", stop_hook_active=False)["hookSpecificOutput"]
    assert (stopped["decision"], "why three?" in stopped["reason"]) == ("block", True)
    assert [session["agent"] for session in ws.json("status")["sessions"]] == ["vscode"]


def test_vs_codes_earlier_spelling_of_the_common_fields_is_understood(hooks, ws):
    payload = {"hookEventName": "UserPromptSubmit", "sessionId": "one", "timestamp": "now", "prompt": "hello"}
    assert hooks("vscode").raw(json.dumps(payload).encode(), cwd=ws.root).returncode == 0
    assert [fact.data["text"] for fact in ws.facts("session.requested")] == ["hello"]


def test_a_write_that_cannot_be_understood_is_stopped_in_the_way_that_each_obeys(hooks, ws):
    write = {"tool_input": {"content": ""}, "tool_use_id": "1"}
    cursor = hooks("claude").raw(Cursor(ws).encode({"hook_event_name": "preToolUse", "tool_name": "Write"} | write))
    assert json.loads(cursor.stdout)["permission"] == "deny"
    code = VsCode(ws).encode({"hook_event_name": "PreToolUse", "tool_name": "create_file"} | write)
    assert hooks("copilot").raw(code).returncode == 2
