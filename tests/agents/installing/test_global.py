"""`house init --global`, and one event that reaches several hooks."""

import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from house_lsp.agents.outside.dialects import claude, copilot
from house_lsp.agents.outside.events import BeforeTool, RunCommand, TurnAnswered
from house_lsp.agents.outside.flow import claims
from house_lsp.agents.outside.flow.incoming import Incoming
from house_lsp.agents.outside.setup import health
from house_lsp.rules.config.agents import AGENTS
from tests.agents.payloads import reasons
from tests.support.workspace import HOUSE


def init_global(ws, *flags):
    return subprocess.run([HOUSE, "init", "--global", *flags], cwd=ws.root, input="", capture_output=True, text=True)


def test_it_writes_only_user_settings_and_doctor_knows_and_remove_leaves_the_rest(ws, private_home):
    (theirs := private_home / ".cursor/hooks.json").parent.mkdir()
    theirs.write_text(text := json.dumps({"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}}, indent=2))
    done = json.loads(init_global(ws, "--json", *(f"--agent={name}" for name in AGENTS)).stdout)["hooks"]
    assert ([entry["path"].startswith(str(private_home)) for entry in done], ws.tree()) == ([True] * len(AGENTS), {})
    assert health.gated(str(ws.root)) == [agent.title for agent in AGENTS.values()]
    assert "still gate Cursor" in ws.cli("init", "--remove", "--agent", "cursor").stdout
    assert init_global(ws, "--remove").stdout.count("Removed") == len(AGENTS)
    left = {path.name for path in private_home.rglob("*") if path.is_file() and "state" not in path.parts}
    assert (left, theirs.read_text()) == ({".gitconfig", "hooks.json"}, text)


def test_doctor_names_the_global_mend_for_a_users_hook_that_was_changed(ws, private_home):
    init_global(ws, "--agent", "claude")
    settings = private_home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace('"block"', '"continue"'))
    name, fine, said = health.findings(str(ws.root))[0]
    assert (name, fine, "Run `house init --global --agent claude`" in said) == ("claude", False, True)


def test_with_no_agent_named_or_found_it_says_how_to_name_one(ws, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    finished = init_global(ws)
    assert (finished.returncode, "Name one with --agent" in finished.stderr) == (2, True)


def test_the_users_hooks_leave_alone_a_folder_that_is_no_project_and_a_home_that_git_keeps(hooks, ws, monkeypatch):
    agent = hooks("claude.user")
    assert agent.before(agent.edit()) == {}
    ws.commit()
    with monkeypatch.context() as changed:
        for name in ("HOME", "USERPROFILE"):
            changed.setenv(name, str(ws.root))
        assert agent.before(agent.edit()) == {}
    assert (agent.before(agent.edit()).decision, reasons(ws)) == ("ask", [("old.py", "target_not_named")])


def incoming(dialect, payload, event):
    return Incoming(dialect, payload, dialect.read_source(payload), event)


def is_first(hook, call, **ids):
    payload = {"session_id": "one", "cwd": "/"} | ids
    return claims.is_first(hook, incoming(claude, payload, BeforeTool(call, RunCommand("true"))))


def test_each_of_many_like_events_is_taken_by_one_of_the_hooks_that_run_at_once():
    with ThreadPoolExecutor(3) as pool:
        taken = [sum(pool.map(is_first, ("claude", "claude.user", "vscode"), ["same"] * 3)) for _ in range(50)]
    assert taken == [1] * 50


def test_a_hook_takes_over_as_soon_as_the_other_is_no_longer_run():
    assert [is_first("claude", "1"), is_first("claude.user", "1"), is_first("claude.user", "2")] == [True, False, True]
    assert [is_first("claude", "", prompt_id="1"), is_first("claude.user", "", prompt_id="2")] == [True, True]


def test_a_stop_is_taken_once_though_the_transcript_grew_between_two_hooks():
    payload = {"session_id": "one", "cwd": "/", "timestamp": 1}
    hooks = {"copilot.user": "", "copilot": "Shall I go on?"}
    taken = [claims.is_first(hook, incoming(copilot, payload, TurnAnswered(hooks[hook]))) for hook in hooks]
    assert taken == [True, False]


def test_copilot_cli_s_last_message_is_read_though_its_transcript_lags_behind_the_stop(tmp_path):
    def log(*entries):
        with open(tmp_path / "events.jsonl", "a") as file:
            file.writelines(json.dumps({"type": type, "data": data}, separators=",:") + "\n" for type, data in entries)

    log(("user.message", {"content": "go"}), ("assistant.turn_start", {}))
    rest = ("assistant.message", {"content": "Shall I go on?"}), ("hook.start", {"hookType": "agentStop"})
    threading.Timer(0.1, log, rest).start()
    stop = {"hook_event_name": "Stop", "session_id": "one", "cwd": "/"}
    event = copilot.read_event(stop | {"transcript_path": str(tmp_path / "events.jsonl")})
    assert event == TurnAnswered("Shall I go on?", uncounted_steps=1)


def test_claude_code_is_not_taken_for_another_agent_if_its_payloads_gain_a_timestamp(hooks, ws, monkeypatch):
    monkeypatch.setenv("COPILOT_PROJECT_DIR", str(ws.root))
    agent = hooks()
    assert "Claude Code wants to edit" in agent.before(agent.edit(), timestamp="2026-02-09T10:30:00Z").told
