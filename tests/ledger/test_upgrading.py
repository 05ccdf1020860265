"""An earlier release stops in the middle of a day's work, and this one carries on with the state that it left."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions.conversations import short_digest
from house_lsp.gate.upkeep.gc import MARK_KINDS
from house_lsp.legs.counted import is_new_summary
from tests.ledger import releases
from tests.support.workspace import call

CART = "a = 1\n\n\n\n\n\n\nb = 1\n\n\n\n\n\n\nc = 1\n"
SCHEDULED = "Now rewrite tax.py"


@pytest.fixture
def release(ws, tmp_path, require, monkeypatch):
    """`release(version)` is that release, in a committed workspace that has no record yet."""
    monkeypatch.setenv("HOUSE_SANDBOX", "off")
    ws.house.close()
    shutil.rmtree(ws.house.state)
    ws.write("cart.py", CART)
    ws.write("house.toml", '[gate]\nprotect = ["keys/**"]\n')
    for name in ("tax.py", "notes.txt", "stock.txt"):
        ws.write(name, "old = 1\n")
    ws.commit()

    def unpacked(version):
        require(releases.unpack(version, tmp_path / version), "a clone with its whole history")
        return releases.Release(tmp_path / version, ws)

    return unpacked


def printed(release, *arguments):
    done = release.run(*arguments, "--json")
    assert done.returncode in (0, 3), done.stderr
    return json.loads(done.stdout)


def stored_format(ws):
    with closing(sqlite3.connect(ws.house.ledger.db.path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def marks_that_are_lost(ws):
    """Those of a kind that this release doesn't know, or that it can't read."""
    with House(str(ws.root)) as house:
        stored = {kind for (kind,) in house.ledger.db.rows("SELECT kind FROM marks")}
        return sorted(stored - {kind.name for kind in MARK_KINDS if not house.marks.unreadable(kind)})


def edit_cart(ws, agent, name):
    after = ws.read("cart.py").replace(f"{name} = 1", f"{name} = 2")
    assert agent.carry_out(agent.edit("cart.py", f"{name} = 1", f"{name} = 2"), "cart.py", after).decision == "allow"


def waiting_lines(ws):
    files = (file for file in ws.json("diff")["files"] if not file["hunks"][0]["question"])
    return {file["path"]: [hunk["added"] for hunk in file["hunks"]] for file in files}


@pytest.mark.parametrize(("version", "format"), [("0.1", 1), ("0.2", 2)])
def test_a_conversation_goes_on_with_its_review_its_questions_and_its_open_command(ws, release, version, format):
    old = release(version)
    agent = old.claude("one")
    agent.prompt("Change cart.py")
    for name in "abc":
        edit_cart(ws, agent, name)
    if version == "0.1":
        old.run("undo", printed(old, "why", "cart.py")["landings"][-1]["trial"]).check_returncode()
    else:
        kept, _, undone = printed(old, "diff")["files"][0]["hunks"]
        old.run("keep", "--hunk", kept["id"]).check_returncode()
        old.run("undo", "--hunk", undone["id"]).check_returncode()
    assert agent.before(agent.edit("tax.py", "old", "new")).decision == "deny"
    agent.before(agent.call("CronCreate", prompt=SCHEDULED))
    finished = agent.call("Bash", command="sed -i s/old/new/ notes.txt")
    agent.carry_out(finished, "notes.txt", "new = 1\n")
    left_open = agent.call("Bash", command="sed -i s/old/new/ stock.txt")
    agent.before(left_open)
    ws.write("stock.txt", "new = 1\n")
    if version != "0.1":
        old.run("mode", "ask").check_returncode()
    log, (held, observed) = printed(old, "log"), printed(old, "pending")
    assert stored_format(ws) == format

    # While an agent's command is open, `house log` with no terminal leaves out what facts quote of files.
    assert [fact["seq"] for fact in ws.json("log")] == [fact["seq"] for fact in log]
    with House(str(ws.root)) as house:
        assert [fact._asdict() for fact in queries.log(house)] == log
    assert marks_that_are_lost(ws) == []
    assert [question["id"] for question in ws.json("pending")] == [held["id"], observed["id"]]
    assert ws.json("mode") == {"mode": "auto" if version == "0.1" else "ask"}
    # Version 0.1 had no review, so what it applied counts as reviewed.
    assert waiting_lines(ws) == ({} if version == "0.1" else {"cart.py": [["b = 2\n"]]})
    ws.cli("mode", "--reset").check_returncode()

    agent = releases.unattended_claude(ws, "one")
    agent.after(left_open)
    told = agent.step().told
    assert f"Question {observed['id']}" in told
    assert "undid" in told
    assert [question["paths"] for question in ws.json("pending")] == [["tax.py"], ["notes.txt"], ["stock.txt"]]
    agent.prompt(SCHEDULED)
    assert ws.json("why", "tax.py")["reason"] == "target_not_named"
    assert ws.json("why", "cart.py")["reason"] == "named"
    assert [session["id"] for session in ws.json("status")["sessions"]] == [held["session"]]

    ws.cli("approve", held["id"]).check_returncode()
    ws.cli("deny", "--all").check_returncode()
    assert [ws.read(name) for name in ("tax.py", "notes.txt", "stock.txt")] == ["new = 1\n", "old = 1\n", "old = 1\n"]
    if version != "0.1":
        ws.cli("redo").check_returncode()
        assert ws.read("cart.py") == CART.replace("1", "2")
    ws.cli("undo", "--session", held["session"]).check_returncode()
    assert ws.sh("git status --short") == ""
    assert [finding for finding in ws.json("doctor")["findings"] if finding["state"] == "problem"] == []


@pytest.mark.parametrize("versions", [["0.1"], ["0.1", "0.2"]], ids=" then ".join)
def test_a_command_that_an_earlier_release_left_open_blocks_no_other(ws, release, versions):
    agent = release(versions[0]).claude("one")
    agent.prompt("Tidy up")
    agent.before(agent.call("Bash", command="sleep 1000"))
    for version in versions[1:]:
        stuck = release(version).claude("two")
        assert b"TypeError" in stuck.raw(stuck.payload("PreToolUse", **stuck.call("Bash", command="ls"))).stderr

    other = releases.unattended_claude(ws, "two")
    answer = other.carry_out(other.call("Bash", command="rm notes.txt"), "notes.txt", "")
    assert answer.decision is None
    assert [question["paths"] for question in ws.json("pending")] == [["notes.txt"]]


@pytest.mark.parametrize("version", releases.COMMITS)
def test_a_yes_to_a_command_that_has_run_stays_used(ws, release, version):
    old, command = release(version), call("run", command="echo ran >> ../runs")
    waiting = printed(old, "run", "work", "--script", ws.script(command))
    old.run("approve", *waiting["questions"]).check_returncode()
    printed(old, "run", "--session", waiting["session"], "--script", ws.script(command, "done"))
    assert ws.read("../runs") == "ran\n"

    again = ws.json("run", "again", "--session", waiting["session"], "--script", ws.script(command, "done"))
    assert again["reason"] == "confirmation_required"
    assert ws.read("../runs") == "ran\n"


@pytest.mark.parametrize("version", releases.COMMITS)
def test_an_edit_that_was_under_way_is_recorded_when_it_returns(ws, release, version):
    agent = release(version).claude("one")
    agent.prompt("Change tax.py")
    agent.before(edit := agent.edit("tax.py", "old", "new"))
    ws.write("tax.py", "new = 1\n")

    releases.unattended_claude(ws, "one").after(edit)
    assert waiting_lines(ws) == {"tax.py": [["new = 1\n"]]}
    assert marks_that_are_lost(ws) == []


def test_a_summary_that_the_first_release_has_seen_is_not_taken_for_a_new_one(ws, release):
    release("0.1").claude("one").prompt("Tidy up")
    with closing(sqlite3.connect(ws.house.ledger.db.path, isolation_level=None)) as db:
        ((session,),) = db.execute("SELECT id FROM sessions")
        notes = json.dumps({"summary": short_digest("So far")})  # as its hooks write it for Gemini CLI
        db.execute("REPLACE INTO marks VALUES ('hook-notes', ?, ?)", (session.encode(), notes))
    with House(str(ws.root)) as house:
        assert not is_new_summary(house, session, "So far")
