"""A formatter that runs during a turn, from the agent's own hook or on save, changes nobody's say over a file."""

import subprocess
import sys

import pytest

from house_lsp.gate.commands import observe
from tests.shell.history import waiting

RUFF = f"{sys.executable} -m ruff format --no-cache --quiet"


def test_a_file_that_the_session_made_stays_its_own_however_often_it_is_formatted(ws):
    agent = ws.session()
    agent.make("made.py", "first = {'a':1}\n")
    reasons = []
    for name in ("second", "third"):
        ws.sh(f"{RUFF} made.py")
        reasons += agent.reasons(agent.edit("made.py", "first =", f"{name} = ['b',2]\nfirst ="))

    assert reasons == ["brought", "brought"]


@pytest.mark.parametrize("by_person", ["if ready:\n    go()\nstop()\n", "if ready:\n    go()\n    stop()  # now\n"])
def test_a_rewrite_that_changes_the_meaning_or_adds_a_comment_is_the_persons(ws, by_person):
    agent = ws.session()
    agent.make("made.py", "if ready:\n  go()\n  stop()\n")
    ws.write("made.py", by_person)

    assert agent.edit("made.py", "ready", "set").state == "held"


def test_a_command_that_formats_the_sessions_file_after_a_formatter_did_raises_no_question(ws, watch):
    agent = ws.session()
    agent.make("made.py", "names = {'a':1}\n")
    ws.sh(f"{RUFF} made.py")

    watch(agent, f"""{RUFF} --config 'format.quote-style="single"' .""")

    assert ws.read("made.py") == "names = {'a': 1}\n"
    assert ws.pending() == []


def test_formatting_after_an_edit_is_not_put_down_to_a_command_in_the_background(ws, children):
    agent = ws.session()
    observe.begin(ws.house, agent.id, "server", "./serve", "auto")
    children(["cat"], stdin=subprocess.PIPE, cwd=ws.root)
    observe.end(ws.house, agent.id, "server", in_background=True)
    agent.make("made.py", "names = {'a':1}\n")
    ws.sh(f"{RUFF} made.py")

    assert observe.judge_so_far(ws.house) == []
    assert waiting(ws) == [("made.py", "landed")]
