import json
import os
import pty
import subprocess
import sys
import tomllib

import pytest

from tests.support.workspace import HOUSE, call, until

EDIT = call("implement", path="src/old.py", content="a = 10\nb = 2\nc = 30\n")


@pytest.fixture
def held(ws):
    ws.write("src/old.py", "a = 1\nb = 2\nc = 3\n")
    return ws.json("run", "add a file", "--script", ws.script(call("make", path="new.py", content="x = 1\n"), EDIT))


def test_a_question_is_listed_shown_approved_and_undone(ws, held):
    (id,) = held["questions"]
    message = (
        "The built-in agent wants to edit src/old.py (+2 −2). Your prompt didn't mention it. "
        "A yes covers this file for the rest of the session"
    )
    listed = {"id": id, "session": held["session"], "kind": "held", "reason": "target_not_named", "message": message}
    assert (listed | {"paths": ["src/old.py"]}).items() <= ws.json("pending")[0].items()
    assert message in ws.cli("pending").stdout
    assert "@@ -1,2 +1,2 @@ hunk 1\n-a = 1\n+a = 10\n b = 2\n" in ws.cli("show", id).stdout
    assert [(hunk["number"], hunk["line"]) for hunk in ws.json("show", id)["hunks"]] == [(1, 1), (2, 3)]
    approved = ws.json("approve", id, "--hunk", 2)
    assert ws.read("src/old.py") == "a = 1\nb = 2\nc = 30\n"
    assert ws.json("show", id)["state"] == "answered"
    assert ws.json("undo", approved["trial"])["paths"] == ["src/old.py"]
    assert ws.json("pending") == []


def test_review_walks_through_the_questions(ws, held):
    agent = ws.session()
    for name in "abc":
        ws.write(name, "old")
        agent.edit(name, "old", "new")
    done = ws.cli("review", "--json", input="what?\nf\nn too risky\ns\n")
    assert [answered["outcome"] for answered in json.loads(done.stdout)] == ["landed", "denied"]
    assert [fact.data.get("scope") or fact.data["reason"] for fact in ws.facts("session.question_answered")] == [
        "folder",
        "too risky",
    ]
    assert "2 questions still open" in done.stderr


def test_why_says_where_a_file_came_from_and_what_the_gate_would_say(ws, held):
    facts = ws.facts()
    assert {
        "outcome": "allow",
        "reason": "brought",
        "origin": f"was created by session {held['session']}",
    }.items() <= ws.json("why", "new.py").items()
    ws.write("new.py", "mine = 1")
    assert "changed since this session left it" in ws.cli("why", "new.py").stdout
    assert [ws.json("why", path)["reason"] for path in ("absent.py", ".env", "../x")] == [
        "creates",
        "protected",
        "outside",
    ]
    assert ws.facts() == facts


def test_the_workspace_is_found_upward_and_paths_are_taken_from_where_the_person_is(ws, held):
    ws.write("house.toml", "")
    done = subprocess.run([HOUSE, "why", "old.py", "--json"], cwd=ws.root / "src", capture_output=True)
    assert json.loads(done.stdout)["questions"] == held["questions"]


def test_the_log_gives_every_fact_or_one_sessions(ws, held):
    ws.session()
    everything, one = ws.json("log"), ws.json("log", "--session", held["session"])
    assert [fact["seq"] for fact in everything] == list(range(1, len(one) + 3))
    assert set(one[0]) == {"seq", "at", "session", "type", "data"}
    (report,) = next(fact["data"]["report"].values() for fact in one if fact["type"] == "session.trial_run_recorded")
    assert (report["status"], report["before"], len(report["after"])) == ("added", None, 64)


def test_status_gives_the_sessions_newest_first(ws, held):
    second = ws.json("run", "talk", "--script", ws.script("hello"))
    found = ws.json("status")
    assert found["questions"] == 1
    assert [(each["id"], each["state"], each["legs"], each["steps"]) for each in found["sessions"]] == [
        (second["session"], "done", 1, 1),
        (held["session"], "waiting", 1, 2),
    ]


def test_stats_count_reasons_and_offer_a_line_that_really_quiets_the_files(ws, held):
    ws.write("[id] #1.txt", "a")
    agent = ws.session()
    agent.edit("[id] #1.txt", "a", "b")
    agent.make(".env", "")
    found = ws.json("stats")
    assert (found["edits"], found["questions"], found["questionsPer100Edits"]) == (4, 3, 75)
    assert found["decisions"][0] == {"outcome": "ask", "reason": "target_not_named", "count": 2}
    line = "[gate]" + ws.cli("stats").stdout.partition("[gate]")[2]
    assert len(tomllib.loads(line)["gate"]["allow"]) == 2
    ws.write("house.toml", line)
    assert [ws.json("why", path)["reason"] for path in ("[id] #1.txt", "src/old.py")] == ["policy", "policy"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        *(([command, "nope"], "no question nope") for command in ("show", "approve", "deny")),
        (["answer", "nope", "x"], "no question nope"),
        (["undo", "nope"], "no change nope"),
        (["undo"], "say what to undo"),
        (["log", "--session", "\udcff"], "no session"),
        (["approve", "{id}", "--scope", "world"], "no scope world"),
        (["approve", "{id}", "--hunk", "x"], "--hunk"),
        (["answer", "{id}", "x"], "house approve"),
        (["run", "x"], "no model"),
        (["run", "x", "--model", "m"], "no endpoint"),
        (["run", "x", "--model", "m", "--base-url", "localhost:80"], "isn't a web address"),
        (["run", "--script", "{script}"], "no request"),
        (["run", "x", "--script", "{script}", "--mode", "yolo"], "no mode yolo"),
        (["run", "x", "--script", "{script}", "--steps", "0"], "--steps"),
        (["run", "x", "--script", "absent.json"], "can't read the script"),
        (["run", "x", "--script", "src/old.py"], "isn't valid JSON"),
        (["run", "x", "--agent", "other"], "can't drive other"),
        (["status", "--root", "absent"], "--root was given 2 times"),
        (["approve", "{id}", "--scope", "once", "--scope=folder"], "--scope was given 2 times"),
        (["run", "x", "--script", "{script}", "--wait", "--no-wait"], "--wait or --no-wait was given 2 times"),
        (["keep", "--undo", "--all"], "give nothing else"),
        (["why", "src/old.py:2"], "src/old.py has 1 line"),
        (["why", "absent.py:1"], "no file absent.py"),
        (["frobnicate"], "No such command"),
    ],
    ids=lambda value: " ".join(value).encode(errors="replace").decode() if isinstance(value, list) else "",
)
def test_bad_usage_is_one_line_and_status_two_and_changes_nothing(ws, arguments, said):
    ws.write("src/old.py", "a = 1")
    id, script = ws.session().edit("src/old.py", "1", "2").question, ws.script("done")
    before = ws.tree(), ws.facts()
    done = ws.cli(*(argument.format(id=id, script=script) for argument in arguments), "--json")
    assert (done.returncode, done.stderr.count("\n"), (ws.tree(), ws.facts())) == (2, 1, before)
    assert said in done.stderr
    assert said in json.loads(done.stdout)["error"]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("house.toml", "[agent]\nmod = 1", "house.toml:2: unknown key agent.mod"),
        ("script.json", '["a", [{"args": {}}]]', "step 2"),
        ("script.json", "{}", "a JSON list"),
    ],
)
def test_a_broken_house_toml_or_script_starts_no_run(ws, name, text, said):
    ws.write("script.json", '["done"]')
    ws.write(name, text)
    done = ws.cli("run", "x", "--script", "script.json")
    assert (done.returncode, ws.facts()) == (2, [])
    assert said in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_script_saved_on_windows_reads_like_a_clean_one(ws, encoding):
    ws.write("script.json", '[\r\n"café"\r\n]\r\n'.encode(encoding))
    assert ws.json("run", "x", "--script", "script.json")["answer"] == "café"


def on_a_terminal(ws, *arguments, typed=None):
    """What a person sees. `typed` is sent once a question is open."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "200"}
    with subprocess.Popen(
        [HOUSE, *map(str, arguments), "--root", ws.root], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ):
        os.close(theirs)
        seen = b""
        with open(ours, "r+b", buffering=0) as terminal:
            try:
                while chunk := terminal.read(1 << 16):
                    if typed and b"approve" in seen + chunk:
                        typed = terminal.write(typed) and None
                    seen += chunk
            except OSError:
                pass
    return seen.decode()


def test_on_a_terminal_a_run_shows_its_progress_and_a_coloured_diff_and_takes_a_typed_answer(ws):
    ws.write("src/old.py", "a = 1\nb = 2\nc = 3\n")
    seen = on_a_terminal(ws, "run", "work", "--script", ws.script(EDIT, "all done"), typed=b"2\n")
    assert ws.read("src/old.py") == "a = 1\nb = 2\nc = 30\n"
    for text in ("\x1b[32m+a = 10", "\x1b[31m-a = 1", "all done", "leg 1 · step 2 of 60"):
        assert text in seen


def test_escapes_and_markup_in_names_diffs_reasons_and_answers_are_shown_as_text(ws):
    nasty = "\x1b]0;x\x07[bold]:smile:\u202e"
    ws.write(nasty, "old\n")
    script = ws.script(call("implement", path=nasty, content=nasty), call("ask", question=nasty), nasty)
    seen = on_a_terminal(ws, "run", f"{nasty}x", "--script", script, "--no-wait")
    (question,) = until(ws.pending)
    commands = [["pending"], ["show", question.id], ["deny", question.id, "--reason", nasty], ["show", question.id]]
    commands += [
        *[["run", "--session", question.session, "--no-wait"]] * 2,
        ["log"],
        ["status"],
        ["stats"],
        ["why", nasty],
    ]
    for arguments in [*commands, ["show", nasty]]:
        seen += (shown := on_a_terminal(ws, *arguments))
        assert arguments[0] == "deny" or "\\x1b]0;x\\x07[bold]:smile:\\u202e" in shown, arguments
    assert "\x1b]" not in seen
    assert "\u202e" not in seen


def test_the_demo_tells_the_whole_story_and_leaves_nothing(tmp_path, private_home):
    options = {"capture_output": True, "text": True, "input": "", "env": os.environ | {"TMPDIR": str(tmp_path)}}
    story = subprocess.run([HOUSE, "demo"], check=True, **options).stdout
    told = [
        "is this session's own file",
        "wants to edit shop/tax.py",
        "went on by itself",
        "sent the agent back",
        " verified",
        '+CODES = {"SPRING": 0.1',
        "Undid 1 change: shop/cart.py.",
        "Kept 1 hunk in shop/cart.py.",
        "in an editor",
    ]
    assert sorted(told, key=story.index) == told
    assert (os.listdir(tmp_path), os.listdir(private_home / "state")) == ([], [])
    assert json.loads(subprocess.run([HOUSE, "demo", "--json"], **options).stdout)["wentOn"]["times"] == 2


def test_every_module_imports_without_the_modules_that_windows_lacks():
    code = """
import importlib, pkgutil, sys, house_lsp
import argcomplete, httpx2, pygls.lsp.server, watchfiles
sys.modules.update(dict.fromkeys(["fcntl", "termios", "pty", "pwd", "grp", "resource"]))
print(len([importlib.import_module(each.name) for each in pkgutil.walk_packages(house_lsp.__path__, "house_lsp.")]))"""
    assert int(subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout) > 50


def test_an_undo_takes_every_prompt_that_is_given_and_refuses_a_second_session(ws):
    agent = ws.session()
    for name in ("two", "three", "four"):
        agent.prompt(f"Add {name}")
        agent.make(name, "text")
    refused = ws.cli("undo", "--session", ws.session().id, "--session", agent.id)
    assert "--session was given 2 times" in refused.stderr
    assert ws.json("undo", "--prompt", 2, "--prompt", 3)["paths"] == ["three", "two"]
    assert list(ws.tree()) == ["four"]
