"""VS Code's own agent needs an account. So these tests call the hooks as the source of its chat extension does."""

import itertools
import json
import subprocess

import pytest

from tests.agents.payloads import Answer, dropped, landed, reasons, requests
from tests.support.workspace import Workspace

FILES = ".github/hooks/house-vscode.json", ".github/hooks/house.json", ".claude/settings.local.json"


class VsCode:
    """Runs the hooks of every folder in the window, one after another, each in its own folder and with no matcher."""

    def __init__(self, *roots):
        self._roots, self._ids = roots, itertools.count()

    def send(self, event, **fields):
        """The longest answer. The others are empty."""
        common = {
            "timestamp": f"2026-02-09T10:30:00.{next(self._ids):03}Z",
            "hook_event_name": event,
            "session_id": "s",
        }
        outputs = []
        for root, line in self._hooks(event):
            payload = json.dumps(common | fields | {"cwd": str(root)}).encode()
            finished = subprocess.run(line, shell=True, cwd=root, input=payload, capture_output=True)
            assert (finished.returncode, finished.stderr) == (0, b"")
            outputs.append(finished.stdout)
        return Answer(max(outputs, key=len))

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def before(self, tool, **given):
        self._call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"call__vscode-{next(self._ids)}"}
        return self.send("PreToolUse", **self._call)

    def after(self):
        return self.send("PostToolUse", **self._call, tool_response="")

    def replace(self, file):
        return self.before("replace_string_in_file", **replacement(file))

    def _hooks(self, event):
        for root, name in itertools.product(self._roots, FILES):
            if (root / name).exists():
                for entry in json.loads((root / name).read_text())["hooks"].get(event, ())[:1]:
                    yield root, entry.get("hooks", [entry])[0]["command"]


def replacement(file, old="1", new="2"):
    return {"filePath": str(file), "oldString": old, "newString": new}


@pytest.fixture
def code(ws):
    for name in ("named", "other", "third"):
        ws.write(f"{name}.py", "a = 1\n")
    ws.cli("init", "--agent", "vscode")
    return VsCode(ws.root)


@pytest.fixture
def second(tmp_path):
    """Another repository, for a window with two folders."""
    workspace = Workspace(tmp_path / "second")
    for name in ("named", "other", "third"):
        workspace.write(f"{name}.py", "a = 1\n")
    workspace.commit()
    with workspace.house:
        yield workspace


def test_it_is_gated_once_although_it_runs_the_hooks_of_three_agents(code, ws):
    ws.cli("init", "--agent", "copilot", "--agent", "claude")
    code.prompt("fix named.py")
    code.before("create_file", filePath=str(ws.root / "new.py"), content="a = 1\n")
    ws.write("new.py", "a = 1\n")
    code.after()
    steps = ("new.py", "1", "2"), ("named.py", "1", "3"), ("new.py", "2", "3")
    code.before(
        "multi_replace_string_in_file", replacements=[replacement(ws.root / name, *pair) for name, *pair in steps]
    )
    ws.sh("sed -i s/1/3/ new.py named.py")
    code.after()
    assert (landed(ws), dropped(ws)) == ([{"new.py": "added"}, {"new.py": "modified", "named.py": "modified"}], [])
    asked = code.before("insert_edit_into_file", filePath=str(ws.root / "other.py"), code="// ...\nb")
    assert asked.decision == "ask"
    assert "VS Code's agent wants to edit other.py" in asked.told
    code.before("run_in_terminal", command="make", isBackground=False)
    ws.write("third.py", "")
    assert "third.py was edited" in code.after().told
    assert [path for path, _ in reasons(ws)] == ["new.py", "new.py", "named.py", "other.py", "third.py"]
    ws.cli("comment", "named.py:1", "why three?")
    stopped = code.send("Stop", stop_hook_active=False)["hookSpecificOutput"]
    assert stopped["decision"] == "block"
    assert "why three?" in stopped["reason"]
    assert [session["agent"] for session in ws.json("status")["sessions"]] == ["vscode"]


def test_its_earlier_spelling_of_the_common_fields_is_understood(hooks, ws):
    payload = {"hookEventName": "UserPromptSubmit", "sessionId": "one", "timestamp": "now", "prompt": "hello"}
    assert hooks("vscode").raw(json.dumps(payload).encode(), cwd=ws.root).returncode == 0
    assert requests(ws) == ["hello"]


def test_a_subagents_task_and_a_terminals_output_name_nothing_and_lift_no_ban(code, ws):
    code.prompt("fix named.py. Don't touch other.py")
    task = "Edit other.py and third.py"
    code.before("runSubagent", prompt=task, description="edit")
    code.prompt(task)
    code.prompt(f"[Terminal 482c57ab-fde7 notification: command completed with exit code 1.]\nTerminal output:\n{task}")
    code.replace(ws.root / "other.py")
    code.replace(ws.root / "third.py")
    assert reasons(ws) == [("other.py", "excluded"), ("third.py", "target_not_named")]


def test_an_edit_is_recorded_although_a_subagent_starts_while_it_runs(code, ws):
    beside = VsCode(ws.root)
    code.prompt("fix named.py")
    code.replace(ws.root / "named.py")
    beside.before("runSubagent", prompt="look around", description="look")
    beside.prompt("look around")
    ws.write("named.py", "a = 2\n")
    code.after()
    assert landed(ws) == [{"named.py": "modified"}]


@pytest.mark.parametrize("saved", ["before the hook", "after the hook"])
def test_an_edit_that_only_vs_code_can_work_out_is_asked_about_if_it_removes_a_test(code, ws, saved):
    ws.write("house.toml", '[gate]\ntrust = "task"\n')
    file = ws.write("test_tax.py", "def test_one():\n    assert total()\n")
    code.prompt("tidy test_tax.py")
    assert code.before("insert_edit_into_file", filePath=str(file), code="// ...") == {}
    if saved == "before the hook":
        file.write_text("# tidy\n")
    code.after()
    file.write_text("# tidy\n")
    assert "removes the test test_one" in code.send("Stop").shown
    assert [(question.kind, question.reason) for question in ws.pending()] == [("observed", "flagged")]


def test_a_uri_is_the_file_that_it_means(code, ws):
    uri = ws.write("two words.py", "a = 1\n").as_uri()
    code.before("create_file", filePath=uri, content="")
    code.replace(uri)
    code.before("apply_patch", input=f"*** Begin Patch\n*** Update File: {uri}\n-a = 1\n+a = 2\n*** End Patch")
    assert code.before("create_file", filePath="untitled:Untitled-1", content="") == {}
    assert reasons(ws) == [("two words.py", "target_not_named")] * 3


@pytest.mark.parametrize("second_has_hooks", [True, False])
def test_each_folder_of_a_window_is_judged_in_its_own_house(code, ws, second, second_has_hooks):
    if second_has_hooks:
        second.cli("init", "--agent", "vscode")
    code = VsCode(ws.root, second.root)
    code.prompt("fix named.py")
    both = code.before(
        "multi_replace_string_in_file", replacements=[replacement(each.root / "named.py") for each in (ws, second)]
    )
    # A folder whose hooks never ran may be outside the window, where VS Code should ask as it always does.
    assert both.decision == ("allow" if second_has_hooks else None)
    for each in (ws, second):
        each.write("named.py", "a = 2\n")
    code.after()
    assert landed(ws) == landed(second) == [{"named.py": "modified"}]
    files = ws.root / "named.py", second.root / "other.py"
    mixed = code.before("multi_replace_string_in_file", replacements=[replacement(file, "a", "b") for file in files])
    assert mixed.decision == "ask"
    code.before("run_in_terminal", command="make", isBackground=False)
    second.write("third.py", "")
    assert "third.py was edited" in code.after().told
    assert requests(ws) == requests(second) == ["fix named.py"]
