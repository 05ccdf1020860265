"""The real jj. Its moves of the working copy are followed, as git's switches are."""

import os

import pytest

from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from house_lsp.workspace.paths import find_root
from tests.support.workspace import CHECKOUT

JJ = CHECKOUT / ".tools/jj/bin/jj"


@pytest.fixture(params=["--colocate", "--no-colocate"], autouse=True)
def repository(request, ws, require, monkeypatch):
    """The person's work is in the change `mine`, and the working copy is a new change on `base`."""
    require(JJ.exists(), "jj, which `make tools` installs")
    monkeypatch.setenv("PATH", f"{JJ.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("JJ_USER", "test")
    monkeypatch.setenv("JJ_EMAIL", "test@example.invalid")
    ws.write("src/a.txt", "base\n")
    ws.sh(f"jj git init {request.param} && jj bookmark create base -r @ && jj new")
    ws.write("src/a.txt", "base\nmine\n")
    ws.write("notes.txt", "mine\n")
    ws.sh("jj bookmark create mine -r @ && jj new base")


def test_moving_the_working_copy_is_no_change_of_the_agents(ws, watch):
    agent = ws.session()
    for command in ("jj edit mine", "jj new base && echo other > src/a.txt", "jj new @ mine", "jj new base"):
        watch(agent, command)

    recorded = [fact.data["command"] for fact in ws.facts("session.trial_run_recorded")]
    assert recorded == ["jj new base && echo other > src/a.txt"]
    assert find_root(str(ws.root / "src")) == ws.house.root


def test_an_edit_after_a_move_is_seen_alone_and_its_undo_spares_the_persons_work(ws, watch):
    agent = ws.session("fix a.txt")
    watch(agent, "jj edit mine && echo agent >> src/a.txt && jj commit -m work")
    assert [file.path for file in unreviewed.files(ws.house)] == ["src/a.txt"]

    undo_selection(ws.house, Selection(session=agent.id), "test")

    assert (ws.read("src/a.txt"), ws.read("notes.txt")) == ("base\nmine\n", "mine\n")


def test_discarding_the_persons_work_is_asked_about_and_can_be_reverted(ws, watch):
    ws.sh("jj edit mine")
    watch(ws.session(), "jj restore")

    ws.deny(ws.pending()[0].id)

    assert (ws.read("src/a.txt"), ws.read("notes.txt")) == ("base\nmine\n", "mine\n")


def test_the_persons_commit_keeps_what_it_holds(ws):
    ws.session().make("made.txt", "by the agent\n")
    ws.sh("jj commit -m work")

    assert unreviewed.files(ws.house) == []
