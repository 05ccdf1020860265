import os
import time

import pytest

from house_lsp.gate.commands import observe
from house_lsp.gate.review.undoing.undo import undo_trial
from house_lsp.rules.config.agents import AGENTS


def age(ws):
    for digest in ws.house.contents.digests():
        os.utime(ws.house.contents.path(digest), (0, 0))


@pytest.fixture
def long_ago(monkeypatch):
    """Facts recorded until `monkeypatch.undo()` are forty days old."""
    with monkeypatch.context() as patch:
        then = time.time() - 40 * 86_400
        patch.setattr(time, "time", lambda: then)
        yield patch


def test_gc_drops_only_what_no_open_question_recent_undo_or_command_needs(ws, long_ago):
    for name in ("ancient", "open", "late", "recent"):
        ws.write(f"{name}.txt", f"{name} before")
    agent = ws.session("change ancient.txt and recent.txt")
    ancient = agent.edit("ancient.txt", "before", "after")
    still_open, answered_late = (agent.edit(f"{name}.txt", "before", "after").question for name in ("open", "late"))
    ws.cli("keep", "ancient.txt")
    long_ago.undo()
    recent = [ws.approve(answered_late).trial, agent.edit("recent.txt", "before", "after").trial]
    observe.begin(ws.house, agent.id, "call", "x", "auto")
    age(ws)
    young, facts = ws.house.contents.put(b"about to be named"), ws.facts()
    assert ws.json("gc") == {"dropped": 1, "bytes": len("ancient before"), "kept": 8}
    assert (ws.facts(), ws.house.contents.has(young)) == (facts, True)
    assert "missing" in ws.cli("undo", ancient.trial).stderr
    ws.approve(still_open)
    for trial in recent:
        undo_trial(ws.house, trial, "test")
    assert [ws.read(f"{name}.txt") for name in ("open", "late", "recent")] == [
        "open after",
        "late before",
        "recent before",
    ]


def test_gc_with_no_days_still_keeps_an_open_question(ws):
    ws.write("old.txt", "a")
    agent = ws.session()
    agent.make("new.txt", "new")
    ws.cli("keep", "--all")
    question = agent.edit("old.txt", "a", "b").question
    age(ws)
    assert ws.json("gc", "--days", 0)["dropped"] == 1
    assert ws.approve(question).outcome == "landed"


def states(ws):
    done = ws.cli("doctor")
    found = {finding["name"]: finding["state"] for finding in ws.json("doctor")["findings"]}
    assert all(f"{name}: " in done.stdout for name in found.keys() - AGENTS.keys())
    assert done.returncode == ("problem" in found.values())
    return found


def test_doctor_checks_each_part_and_fails_only_on_a_problem(ws, monkeypatch):
    monkeypatch.setenv("HOUSE_SANDBOX", "off")
    ws.session().make("a.txt", "a")
    healthy = states(ws)
    assert {"ledger": "ok", "contents": "ok", "config": "ok", "sandbox": "note"}.items() <= healthy.items()
    assert "watcher" in healthy
    ws.write(ws.house.contents.path(next(ws.house.contents.digests())), "damaged")
    ws.write("house.toml", "[nonsense]")
    assert states(ws) == healthy | {"contents": "problem", "config": "problem"}


def test_doctor_can_rebuild_the_views_from_the_facts(ws):
    agent = ws.session()
    agent.make("a.txt", "a")
    ws.house.ledger.db.rows("DELETE FROM history")
    ws.cli("doctor", "--rebuild")
    assert agent.reasons(agent.edit("a.txt", "a", "b")) == ["brought"]


@pytest.mark.parametrize("left", ["contents/draft-1", "scratch/upper/file", "shown-1/q1.diff"])
def test_gc_removes_what_a_killed_process_left_a_day_ago(ws, left):
    file = ws.write(f"{ws.house.state}/{left}", "x")
    ws.cli("gc")
    assert file.exists()
    for path in (file, file.parent):
        os.utime(path, (0, 0))
    ws.cli("gc")
    assert not file.exists()
