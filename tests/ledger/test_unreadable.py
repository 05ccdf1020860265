"""Only the facts can't be done without. A mark or an index that can't be read blocks no agent."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from house_lsp.gate.upkeep.gc import MARK_KINDS
from house_lsp.ledger.database import key
from tests.ledger.releases import unattended_claude


@pytest.fixture
def agent(ws):
    """Claude Code, after a prompt that names app/tax.py by its last part."""
    ws.write("app/tax.py", "a = 1\n")
    ws.write("notes.txt", "mine\n")
    ws.commit()
    hooks = unattended_claude(ws, "one")
    hooks.prompt("Change tax.py")
    return hooks


def assert_that_work_goes_on(ws, agent):
    assert agent.carry_out(agent.edit("app/tax.py"), "app/tax.py", "a = 10\n").decision == "allow"
    assert agent.carry_out(agent.call("Bash", command="echo x > notes.txt"), "notes.txt", "x\n").decision is None
    agent.step()
    assert "This prompt changed 1 file" in agent.send("Stop").shown
    assert [question.paths for question in ws.pending()] == [["notes.txt"]]


def doctor(ws):
    return {finding["name"]: finding["state"] for finding in ws.json("doctor")["findings"]}


@pytest.mark.parametrize("stored", ["{cut off", '"abcde"', '{"session": 1, "actor": 2, "process": "3"}', "[7, 7]"])
def test_an_unreadable_mark_of_each_kind_is_no_error(ws, agent, stored):
    (session,) = ws.house.views.sessions(1)
    for kind in MARK_KINDS:
        for name in ("", session.id):
            ws.house.ledger.db.rows("REPLACE INTO marks VALUES (?, ?, ?)", kind.name, key(name), stored)
    assert_that_work_goes_on(ws, agent)
    assert doctor(ws)["marks"] == "note"
    assert [name for kind in MARK_KINDS for name in ws.house.marks.unreadable(kind)] == []


def overwritten(index):
    index.write_bytes(b"no database" * 999)


def changed_by(statement):
    def change(index):
        with closing(sqlite3.connect(index, isolation_level=None)) as db:
            db.execute(statement)

    return change


DAMAGE = {
    "no database": overwritten,
    "a table is missing": changed_by("DROP TABLE folders"),
    "rows are cut off": changed_by("UPDATE folders SET stamps = substr(stamps, 1, 3)"),
    "notes of another shape": changed_by("UPDATE notes SET data = '[1]'"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_unreadable_index_is_built_afresh(ws, agent, damage):
    DAMAGE[damage](Path(ws.house.state, "index-1.sqlite3"))
    assert_that_work_goes_on(ws, agent)


def test_the_person_is_told_if_the_index_is_lost_while_a_command_runs(ws, agent):
    agent.before(command := agent.call("Bash", command="make"))
    overwritten(Path(ws.house.state, "index-1.sqlite3"))
    ended = agent.raw(agent.payload("PostToolUse", **command))
    assert b"has changed so far isn't recorded" in ended.stdout
    agent.step()
    assert_that_work_goes_on(ws, agent)


@pytest.mark.parametrize("command", ["doctor", "gc"])
def test_doctor_and_gc_drop_an_unreadable_index(ws, agent, command):
    overwritten(index := Path(ws.house.state, "index-1.sqlite3"))
    done = ws.cli(command)
    assert done.returncode == 0
    assert command == "gc" or "index couldn't be read" in done.stdout
    assert not index.exists()
