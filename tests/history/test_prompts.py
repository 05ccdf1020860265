"""Listing the prompts, going back to before one, and what changed since a time."""

import time
from datetime import datetime

import pytest

from house_lsp.errors import UsageError
from house_lsp.gate.history.prompts import list_prompts, since_prompt
from house_lsp.gate.history.times import moment_from
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import redo, undo_selection
from house_lsp.ledger import facts
from house_lsp.ledger.store import timestamp
from tests.history.helpers import TAX, Agent
from tests.review.helpers import ids, shown
from tests.support.workspace import Workspace, until

NOW = datetime(2026, 3, 14, 11, 0)


def append(ws, agent, line):
    agent.prompt(f"Add {line} to tax.py")
    agent.implement("tax.py", f"{ws.read('tax.py')}{line}\n")


def added(ws):
    return ws.read("tax.py").removeprefix(TAX).split()


def a_moment_between_facts(ws):
    last = ws.facts()[-1].at
    return until(lambda: (now := timestamp(time.time())) > last and now)


def test_each_prompt_is_listed_with_what_it_did(ws, agent):
    agent.prompt("Add two constants to tax.py, and a note")
    agent.edit("tax.py", "def rate", "A = 1\nB = 1\ndef rate")
    agent.edit("tax.py", "B = 1", "B = 2")
    agent.edit("tax.py", "amount + tax", "tax + amount")
    agent.make("note.txt", "note\n")
    ws.forge(agent.id, facts.CLOSURE_DERIVED, {"verified": True, "reasons": [], "passed": ["tests"]})
    keep(ws.house, Selection(["note.txt"]), "test")
    agent.prompt("Thanks")

    second, first = ws.json("prompts")

    assert first == {
        "session": agent.id,
        "prompt": 1,
        "at": ws.facts("session.invoked")[0].at,
        "agent": "claude",
        "branch": "main",
        "text": "Add two constants to tax.py, and a note",
        "files": ["note.txt", "tax.py"],
        "added": 4,
        "removed": 1,
        "unreviewed": 1,
        "checked": "verified",
        "undone": False,
        "worktree": None,
    }
    assert (second["prompt"], second["text"], second["files"], second["checked"]) == (2, "Thanks", [], None)
    assert "+4 −1  note.txt, tax.py  1 to review  verified by tests" in ws.cli("prompts").stdout


def test_a_facts_time_is_read_back_to_the_millisecond():
    times = [f"2024-03-14T09:00:00.{milliseconds:03}Z" for milliseconds in range(1000)]
    assert [moment_from(given) for given in times] == times


def test_prompts_and_changes_since_a_time(ws, agent):
    append(ws, agent, "before_lunch")
    lunch = a_moment_between_facts(ws)
    append(ws, agent, "during_lunch")
    append(ws, other := Agent(ws, "codex"), "and_another")

    assert [prompt.text for prompt in list_prompts(ws.house, since=lunch)] == [
        "Add and_another to tax.py",
        "Add during_lunch to tax.py",
    ]
    assert [prompt.session for prompt in list_prompts(ws.house, other.id)] == [other.id]
    keep(ws.house, Selection(session=other.id), "test")
    (file,) = ws.json("diff", "--since", lunch)["files"]
    assert [hunk["added"] for hunk in file["hunks"]] == [["during_lunch\n", "and_another\n"]]

    undo_selection(ws.house, Selection(hunks=ids(ws, "tax.py", since=lunch, reviewed=True)), "test")
    assert shown(ws) == {"tax.py": [("", "before_lunch")]}


def test_going_back_to_before_a_prompt_leaves_other_sessions_and_the_person(ws, agent):
    other = Agent(ws, "codex")
    for writer, line in (agent, "one"), (agent, "two"), (other, "others"), (agent, "three"):
        append(ws, writer, line)
    keep(ws.house, Selection(prompts=[2], session=agent.id), "test")
    ws.write("tax.py", ws.read("tax.py") + "mine\n")

    assert ws.json("undo", "--since", 2)["paths"] == ["tax.py"]
    assert added(ws) == ["one", "others", "mine"]
    assert [prompt.is_undone for prompt in list_prompts(ws.house, agent.id)] == [True, True, False]

    redo(ws.house, "test")
    undo_selection(ws.house, since_prompt(ws.house, other.id, 1), "test")
    assert added(ws) == ["one", "two", "three", "mine"]
    ws.cli("undo", "--session", agent.id, "--prompt", 1, "--prompt", 3)
    assert added(ws) == ["two", "mine"]


def test_each_undo_of_the_last_prompt_steps_back_one_more(ws, agent):
    for writer, line in (agent, "one"), (Agent(ws), "two"), (agent, "three"):
        append(ws, writer, line)
    agent.prompt("This one changes nothing")

    left = []
    for _ in range(3):
        undo_selection(ws.house, Selection(prompts=["last"]), "test")
        left.append(added(ws))

    assert left == [["one", "two"], ["one"], []]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["undo", "--since", "3"], "there is no prompt 3"),
        (["undo", "--since", "2h"], "there is no prompt 2h. Give its number"),
        (["undo", "--since", "1", "--prompt", "1"], "--since picks the prompts by itself"),
        (["diff", "--since", "lunch"], "lunch isn't a time that the house can read. Give one such as 45m"),
        (["prompts", "--session", "s0"], "there is no session s0"),
    ],
)
def test_a_bad_number_or_time_changes_nothing(ws, agent, arguments, said):
    append(ws, agent, "one")
    before = ws.tree(), ws.facts()

    done = ws.cli(*arguments)

    assert (done.returncode, done.stdout, said in done.stderr) == (2, "", True), done.stderr
    assert (ws.tree(), ws.facts()) == before


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("2h", "2026-03-14 09:00"),
        ("1h30m", "2026-03-14 09:30"),
        ("45 minutes ago", "2026-03-14 10:15"),
        ("9:30", "2026-03-14 09:30"),
        ("12:30", "2026-03-13 12:30"),
        ("today", "2026-03-14 00:00"),
        ("Yesterday", "2026-03-13 00:00"),
        ("yesterday 9:30", "2026-03-13 09:30"),
        ("2026-03-01", "2026-03-01 00:00"),
        ("2026-03-01 14:00", "2026-03-01 14:00"),
    ],
)
def test_a_time_as_people_type_it(given, expected):
    assert moment_from(given, NOW) == timestamp(datetime.fromisoformat(expected).timestamp())


@pytest.mark.parametrize("given", ["", "2", "25:00", "-2h", "2 months", "2026-13-01", "2026-03-15", "today 12:30"])
def test_what_is_no_time_in_the_past(given):
    with pytest.raises(UsageError, match="Give one such as"):
        moment_from(given, NOW)


def test_other_worktrees_are_listed_and_pointed_to(ws, agent, tmp_path):
    ws.sh(f"git worktree add -q -b side {tmp_path / 'side'}")
    side = Workspace(tmp_path / "side")
    with side.house:
        Agent(side).adds_rounding()

    assert [(it["text"], it["branch"], it["worktree"]) for it in ws.json("prompts")] == [
        ("Round the tax in tax.py", "side", str(side.root))
    ]
    for command in "diff", "status", "pending", "review":
        done = ws.cli(command)
        assert f"another worktree: house review --root {side.root}" in done.stdout + done.stderr, command


def test_status_and_log_show_dates_and_branches(ws, agent):
    ws.sh("git switch -qc rounding")
    agent.adds_rounding()
    day = f"{datetime.fromisoformat(ws.facts()[-1].at).astimezone():%Y-%m-%d}"

    status, log = ws.cli("status").stdout, ws.cli("log").stdout

    assert day in status
    assert "  rounding  " in status
    assert (day in log, "tax.py, on rounding" in log) == (True, True), log


def test_lines_that_are_put_back_count_as_added_unless_that_prompt_took_them_out(ws, agent):
    agent.adds_rounding()
    whole = ws.read("tax.py")
    agent.prompt("Try tax.py without the total")
    agent.implement("tax.py", whole.partition("def total")[0])
    agent.implement("tax.py", whole)
    agent.prompt("Swap the sum in tax.py")
    agent.edit("tax.py", "amount + tax", "tax + amount")
    agent.prompt("Swap it back in tax.py")
    agent.edit("tax.py", "tax + amount", "amount + tax")

    counts = {prompt["prompt"]: (prompt["added"], prompt["removed"]) for prompt in ws.json("prompts")}
    assert counts == {1: (1, 0), 2: (0, 0), 3: (1, 1), 4: (1, 1)}
