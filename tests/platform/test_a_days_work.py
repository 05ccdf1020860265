"""The whole product in short, through the installed command, with no shell and no git. It holds on every system."""

import json
import os
import socket
import subprocess
import sys
from urllib.parse import quote

import pytest

from house_lsp.platform import shells
from tests.agents.payloads import Hooks
from tests.platform.helpers import listing
from tests.support.client import Client
from tests.support.workspace import HOUSE, call, until

# Windows' text mode would double the line ends and stop at the Ctrl-Z, and its code page lacks the name.
PATH = "src/税 café.txt"
OLD = "one\r\ntwo\r\n\x1a\nthree\r\nfour\r\n"


@pytest.fixture(autouse=True)
def without_git(monkeypatch, tmp_path):
    monkeypatch.setenv("HOUSE_SANDBOX", "off")
    folders = [
        path for path in os.get_exec_path() if not any(os.path.exists(f"{path}/git{end}") for end in ("", ".exe"))
    ]
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path), *folders]))


@pytest.fixture
def claude(ws, children):
    ws.write(PATH, OLD)
    ws.write("house.toml", "")
    return Hooks(ws, children, "claude", "one")


def test_init_writes_hooks_that_run_and_takes_them_out_again(ws, claude):
    assert ws.cli("init", "--agent", "claude").returncode == 0
    (file,) = (ws.root / ".claude").glob("settings*.json")
    hook = json.loads(file.read_bytes())["hooks"]["PreToolUse"][0]["hooks"][0]
    assert hook.get("shell") == ("powershell" if sys.platform == "win32" else None)
    payload = claude.payload("PreToolUse", **claude.write("house.toml", "x"))
    finished = subprocess.run(shells.words_in(hook["command"]), input=payload, capture_output=True)
    assert b'"ask"' in finished.stdout
    assert ws.cli("init", "--agent", "claude", "--remove").returncode == 0
    assert not file.exists()


def test_an_edit_that_the_prompt_names_lands_is_reviewed_and_is_undone_around_the_persons_own(ws, claude):
    claude.prompt(f'fix "{ws.root / PATH}"')
    new = OLD.replace("one", "1 → 一")
    assert claude.carry_out(claude.edit(PATH, "one", "1 → 一"), PATH, new).decision == "allow"
    ws.write(PATH, new.replace("four", "mine"))
    shown = subprocess.run([HOUSE, "diff"], cwd=ws.root / "src", capture_output=True, check=True).stdout.decode()
    assert PATH in shown
    assert "+1 → 一" in shown
    assert ws.cli("undo", "--path", os.path.normpath(PATH), "--yes").returncode == 0
    assert ws.read(PATH) == OLD.replace("four", "mine")


def test_what_a_command_deletes_is_asked_about_and_brought_back(ws, claude):
    claude.prompt("tidy up")
    claude.before(command := claude.call("Bash", command="tidy"))
    os.unlink(ws.root / PATH)
    ws.write("build/deep/new.bat", "rem\r\n")
    claude.after(command)
    (question,) = ws.pending()
    assert question.paths == [PATH]
    assert ws.cli("deny", question.id).returncode == 0
    assert listing(ws) == {"house.toml": "", PATH: OLD, "build/deep/new.bat": "rem\r\n"}


def test_a_held_change_is_merged_with_the_persons_later_edit(ws):
    ws.write(PATH, OLD)
    held = ws.session().edit(PATH, "one", "1")
    ws.write(PATH, OLD.replace("four", "mine"))
    ws.approve(held.question)
    assert ws.read(PATH) == OLD.replace("four", "mine").replace("one", "1")


def test_a_waiting_hook_is_answered_in_an_editor_and_withdraws_when_its_agent_has_gone(ws, claude, children):
    editor = Client(ws.root, children)
    editor.tell("house/used", {})
    # As VS Code spells it: `file:///c%3A/…`.
    uri = "file://" + quote(("/" + (ws.root / PATH).as_posix().lstrip("/")).replace("/C:", "/c:"))
    editor.tell("textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": "", "version": 1, "text": OLD}})
    claude.prompt("tidy up")
    hook = claude.hold(claude.edit(PATH, "one", "1"))
    until(lambda: editor.diagnostics.get(uri))
    editor.execute("house.approve", {"id": ws.pending()[0].id})
    assert b'"allow"' in hook.stdout.read()
    hook = claude.hold(claude.write("house.toml", "x"))
    until(ws.pending)
    hook.stdout.close()
    assert hook.wait(30) == 2
    assert not ws.pending()


def test_the_built_in_agent_writes_searches_and_runs_a_command(ws):
    write = "open('made.txt', 'w').write('by a command'); print('said so')"
    steps = [
        call("make", path=os.path.join("tools", "go.bat"), content="rem one\n"),
        call("edit", path="tools/go.bat", pairs=[{"find": "one", "replace": "two"}]),
        call("search", pattern="two"),
        call("run", command=f'"{sys.executable}" -c "{write}"'),
        "done",
    ]
    assert ws.cli("run", "go", "--unconfined", "--script", ws.script(*steps)).returncode == 0
    assert listing(ws) == {"tools/go.bat": "rem two\n", "made.txt": "by a command"}
    told = json.dumps([fact.data for fact in ws.facts()])
    assert "tools/go.bat:1: rem two" in told
    assert "exit 0\\nsaid so" in told


def test_a_stop_ends_a_run_whose_model_is_silent(ws, children):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/v1"
        argv = [HOUSE, "run", "go", "--json", "--model", "m", "--window", "32000", "--base-url", address]
        run = children(argv, cwd=ws.root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        while not (connection := server.accept()[0]).recv(4).startswith(b"POST"):
            connection.close()
        with connection:
            assert ws.cli("stop", ws.json("status")["sessions"][0]["id"]).returncode == 0
            assert json.loads(run.communicate(timeout=30)[0])["reason"] == "interrupted"


def test_the_demo_runs():
    finished = subprocess.run([HOUSE, "demo", "--json"], input=b"", capture_output=True, check=True)
    assert json.loads(finished.stdout)["verdict"]["verified"]
