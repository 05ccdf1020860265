"""Payloads in the shapes that the agents send, for the real `house hook` with no agent behind it."""

import itertools
import json
import subprocess

from tests.support.workspace import HOUSE


class Hooks:
    def __init__(self, ws, children, name, conversation):
        self.ws, self._children, self._name, self._ids = ws, children, name, itertools.count()
        self.common = {"session_id": conversation, "cwd": str(ws.root), "permission_mode": "default"}

    def raw(self, data, **options):
        return subprocess.run([HOUSE, "hook", self._name], input=data, capture_output=True, timeout=120, **options)

    def payload(self, event, **fields):
        return json.dumps(self.common | {"hook_event_name": event} | fields).encode()

    def send(self, event, **fields):
        finished = self.raw(self.payload(event, **fields))
        assert (finished.returncode, finished.stderr) == (0, b"")
        return Answer(finished.stdout)

    def prompt(self, text, **fields):
        return self.send("BeforeAgent" if self._name == "gemini" else "UserPromptSubmit", prompt=text, **fields)

    def call(self, tool, **given):
        return {"tool_name": tool, "tool_input": given, "tool_use_id": f"call-{next(self._ids)}"}

    def write(self, path, content):
        return self.call("Write", file_path=str(self.ws.root / path), content=content)

    def edit(self, path="old.py", old="a = 1", new="a = 10"):
        return self.call("Edit", file_path=str(self.ws.root / path), old_string=old, new_string=new)

    def patch(self, *lines):
        return self.call("apply_patch", command="\n".join(["*** Begin Patch", *lines, "*** End Patch"]))

    def before(self, call, **fields):
        return self.send("BeforeTool" if self._name == "gemini" else "PreToolUse", **call, **fields)

    def after(self, call, **fields):
        return self.send("AfterTool" if self._name == "gemini" else "PostToolUse", **call, **fields)

    def step(self, **fields):
        return self.send("PostToolBatch", tool_calls=[], **fields)

    def carry_out(self, call, path, content):
        """Both hooks, with the agent's own write between them."""
        answer = self.before(call)
        assert answer.decision != "deny", answer
        self.ws.write(path, content)
        self.after(call)
        return answer

    def hold(self, call):
        """Start a hook that waits."""
        hook = self._children([HOUSE, "hook", self._name], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        with hook.stdin:
            hook.stdin.write(self.payload("PreToolUse", **call))
        return hook


class Answer(dict):
    def __init__(self, output):
        super().__init__(json.loads(output or "{}"))
        specific = self.get("hookSpecificOutput", {})
        self.decision = specific.get("permissionDecision", self.get("decision"))
        self.told = (
            specific.get("permissionDecisionReason") or specific.get("additionalContext") or self.get("reason", "")
        )
        self.shown = self.get("systemMessage", "")


def reasons(ws):
    return [(fact.data["path"], fact.data["reason"]) for fact in ws.facts("session.gate_decided")]


def landed(ws):
    """The report of each landing, as {path: status}."""
    trials = (ws.house.views.trial(fact.data["trial"]) for fact in ws.facts("session.trial_landed"))
    return [{change.path: change.status for change in trial.changes} for trial in trials]


def dropped(ws):
    return [fact.data["why"] for fact in ws.facts("session.trial_dropped")]


def legs(ws):
    return [(fact.data["reason"], fact.data["steps"]) for fact in ws.facts("session.run_terminated")]


def requests(ws):
    return [fact.data["text"] for fact in ws.facts("session.requested")]
