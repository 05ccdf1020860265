"""No token is stored, and the built-in agent still works with those of its run."""

import json
import os
import sqlite3
from pathlib import Path
from subprocess import DEVNULL

import pytest

from house_lsp.gate.questions import answer
from house_lsp.gate.reports import queries
from house_lsp.gate.review.comments import comment
from house_lsp.gate.sessions import commands_run
from house_lsp.gate.sessions import lifecycle as sessions
from tests.support.stand_in import StandIn
from tests.support.workspace import HOUSE, call, until

TOKEN = "ghp_" + "q7Zt" * 9
OTHER = "glpat-" + "b4Kw" * 6
KEY_LINES = ["MIIEvQIBADANBgkq" * 4, "hkiG9w0BAQEFAASC" * 4, "Zk9="]
KEY = "\n".join(["-----BEGIN PRIVATE" + " KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----"])


def stored(ws):
    """Every byte of the ledger's files."""
    return b"".join(path.read_bytes() for path in Path(ws.house.state).glob("ledger.sqlite3*"))


def test_no_fact_title_or_mark_holds_a_token(ws):
    ws.write("a.py", "a = 1\n")
    agent = ws.session(f"deploy with {TOKEN} and\n{KEY}")
    ws.deny(agent.edit("a.py", "1", "2").question, f"use {TOKEN}")
    ws.run_in_place(f"echo {TOKEN} >/dev/null; echo new > b.txt", agent)
    comment(ws.house, "b.txt", 1, f"it is {TOKEN}", "test")
    sessions.note_last_message(ws.house, agent.id, f"Shall I use {TOKEN}?")
    commands_run.record_command(ws.house, agent.id, f"A={'a' * 1970} T={TOKEN} pytest", status=1)

    assert [secret for secret in (TOKEN[:20], *KEY_LINES) if secret.encode() in stored(ws)] == []
    assert queries.session(ws.house, agent.id).title.startswith("deploy with [masked GitHub token ")


def test_a_token_that_an_earlier_release_stored_is_masked_when_it_is_read(ws):
    agent = ws.session()
    with sqlite3.connect(ws.house.ledger.db.path) as db:
        row = "2026-01-01T00:00:00.000Z", agent.id, "session.requested", json.dumps({"text": f"use {TOKEN}"})
        db.execute("INSERT INTO facts (at, session, type, data) VALUES (?, ?, ?, ?)", row)
    db.close()

    assert ws.facts("session.requested")[-1].data["text"].startswith("use [masked GitHub token ")


def test_a_file_whose_name_looks_like_a_token_keeps_its_name(ws):
    name = f"sk-{'9f3b' * 8}.js"
    ws.run_in_place(f"echo x > {name}")
    assert [list(fact.data["report"]) for fact in ws.facts("session.trial_run_recorded")] == [[name]]


def test_the_agent_is_sent_what_was_typed_and_read_in_its_run_and_later_cannot_write_a_mask(ws, run):
    ws.write("ci.txt", f"token: {OTHER}\n")
    first = run([call("read", path="ci.txt"), "done"], request=f"use {TOKEN}")

    assert first.sent[-1][1]["content"] == f"use {TOKEN}"
    assert OTHER in first.sent[-1][-1]["content"]
    assert [token for token in (TOKEN, OTHER) if token.encode() in stored(ws)] == []

    mask = first.data("requested")[0]["text"].removeprefix("use ")
    later = run([call("make", path="new.txt", content=mask), "done"], "--session", first.result["session"])

    assert "stands for a secret" in later.sent[-1][-1]["content"]
    assert not (ws.root / "new.txt").exists()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows has no pipe to hand it over through")
def test_an_answer_that_is_typed_in_another_process_reaches_the_running_agent_whole(ws, children):
    with StandIn([call("ask", question="Which token?"), "done"]) as model:
        running = children([HOUSE, "--root", ws.root, "run", "deploy", "--wait", *model.options], stdin=DEVNULL)
        [question] = until(ws.pending, 120)
        answer.reply(ws.house, question.id, "test", TOKEN)
        assert running.wait(120) == 0

    assert model.requests[-1]["messages"][-1]["content"].endswith(f"The person answered: {TOKEN}")
    assert TOKEN.encode() not in stored(ws)
