import os
import shutil
import subprocess

import pytest

from house_lsp.errors import ConflictError, HouseError
from house_lsp.gate.live.editors import Editor
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import redo, undo_selection, undo_trial
from house_lsp.gate.sessions.news import take_news
from tests.review.helpers import TEXT, by_hand, ids, shown
from tests.support.workspace import HOUSE


def back(ws, **selection):
    return undo_selection(ws.house, Selection(**selection), "test")


@pytest.mark.parametrize("form", ["trial", "prompt", "session", "path", "hunk"])
def test_every_form_of_undo_spares_the_persons_and_another_agents_lines_with_no_git(ws, agent, form, monkeypatch):
    shutil.rmtree(ws.root / ".git")
    monkeypatch.setenv("PATH", "")
    ws.session("change a.txt").edit("a.txt", "line 04", "four")
    keep(ws.house, Selection(), "test")
    trial = agent.edit("a.txt", "line 05", "five").trial
    by_hand(ws, "a.txt", "line 06", "mine")
    before = ws.read("a.txt")
    given = {"trial": trial, "prompt": "last", "session": agent.id, "path": "a.txt", "hunk": ids(ws, "a.txt")[0]}[form]
    done = ws.json("undo", *([] if form == "trial" else [f"--{form}"]), given)
    assert done == {"trials": [trial], "paths": ["a.txt"], "conflicts": [], "message": "Undid 1 change: a.txt."}
    assert ws.read("a.txt") == TEXT.replace("line 04", "four").replace("line 06", "mine")
    assert (ws.json("redo")["paths"], ws.read("a.txt")) == (["a.txt"], before)
    assert shown(ws) == {"a.txt": [("line 05", "five")]}


@pytest.mark.parametrize(
    "later",
    [
        lambda ws, agent: by_hand(ws, "a.txt", "five", "mine"),
        lambda ws, agent: by_hand(ws, "a.txt", "five\n", "five\nmine\n"),
        lambda ws, agent: (ws.root / "a.txt").unlink(),
        lambda ws, agent: agent.edit("a.txt", "and more", "and less"),
    ],
    ids=["rewritten", "written into", "deleted", "changed by a later prompt"],
)
def test_an_overlap_is_named_and_nothing_is_touched_unless_it_is_skipped(ws, agent, later):
    agent.edit("a.txt", "line 05", "five\nand more")
    agent.edit("b.txt", "line 05", "five")
    agent.prompt("more")
    later(ws, agent)
    before = ws.tree()
    refused = ws.cli("undo", "--prompt", 1, "--json")
    assert (refused.returncode, '"conflicts": [\n    "a.txt"' in refused.stdout, ws.tree()) == (1, True, before)
    assert (ws.json("undo", "--prompt", 1, "--skip-conflicts", "--dry-run")["paths"], ws.tree()) == (["b.txt"], before)
    done = ws.json("undo", "--prompt", 1, "--skip-conflicts")
    assert (done["paths"], done["conflicts"]) == (["b.txt"], ["a.txt"])
    assert (ws.tree().get("a.txt"), ws.read("b.txt")) == (before.get("a.txt"), TEXT)


def test_a_new_file_that_the_person_wrote_in_is_never_deleted(ws, agent):
    agent.make("new.txt", "one\ntwo\n")
    by_hand(ws, "new.txt", "two\n", "two\nmine\n")
    with pytest.raises(ConflictError):
        back(ws, session=agent.id)
    back(ws, paths=["new.txt"])
    assert (ws.read("new.txt"), shown(ws)) == ("mine\n", {})


def test_a_move_goes_back_with_what_the_person_wrote_since_and_never_over_a_new_file(ws, agent):
    agent.move("a.txt", "deep/c.txt")
    by_hand(ws, "deep/c.txt", "line 02", "mine")
    ws.write("a.txt", "new here\n")
    with pytest.raises(ConflictError):
        back(ws, paths=["deep/c.txt"])
    (ws.root / "a.txt").unlink()
    back(ws, hunks=ids(ws, "deep/c.txt"))
    assert (ws.read("a.txt"), (ws.root / "deep").exists(), shown(ws)) == (TEXT.replace("line 02", "mine"), False, {})
    redo(ws.house, "test")
    assert (sorted(ws.tree()), "mine" in ws.read("deep/c.txt")) == (["b.txt", "deep/c.txt"], True)


def test_undos_are_redone_latest_first_across_later_edits_and_not_over_them(ws, agent):
    agent.implement("a.txt", TEXT.replace("line 03", "three").replace("line 13", "thirteen"))
    for id in ids(ws, "a.txt"):
        back(ws, hunks=[id])
    assert ws.read("a.txt") == TEXT
    ws.session("change a.txt").edit("a.txt", "line 12", "twelve")
    by_hand(ws, "a.txt", "line 03", "mine")
    redo(ws.house, "test")
    assert shown(ws) == {"a.txt": [("line 12\nline 13", "twelve\nthirteen")]}
    before = ws.tree()
    with pytest.raises(ConflictError):
        redo(ws.house, "test")
    assert (redo(ws.house, "test", skip_conflicts=True).conflicts, ws.tree()) == (["a.txt"], before)
    with pytest.raises(HouseError, match="no undo"):
        redo(ws.house, "test")


def test_an_undo_of_a_revert_can_be_redone(ws, agent):
    ws.run_in_place("rm a.txt")
    undo_trial(ws.house, ws.deny(ws.pending()[0].id).trial, "test")
    assert "a.txt" not in ws.tree()
    redo(ws.house, "test")
    assert (ws.read("a.txt"), ws.house.history.standing("a.txt")) == (TEXT, [])


def test_neither_undo_nor_redo_costs_unsaved_text(ws, agent):
    agent.edit("a.txt", "line 05", "five")
    editor = Editor(ws.house)
    for action in (lambda: back(ws, paths=["a.txt"]), lambda: redo(ws.house, "test")):
        editor.set_unsaved(["a.txt"])
        with pytest.raises(HouseError, match="unsaved"):
            action()
        editor.set_unsaved([])
        action()


def test_a_deferred_change_earns_nothing_until_it_is_kept_and_its_undo_is_a_no_until_it_is_redone(ws, agent):
    def would(path):
        return ws.json("why", path)["reason"]

    assert agent.reasons(agent.edit("a.txt", "line 05", "five")) == ["deferred"]
    agent.edit("b.txt", "line 05", "five")
    assert would("a.txt") == "target_not_named"
    keep(ws.house, Selection(["a.txt"]), "test")
    back(ws, paths=["b.txt"])
    assert (would("a.txt"), would("b.txt")) == ("approved", "excluded")
    redo(ws.house, "test")
    assert would("b.txt") == "target_not_named"


def test_undoing_a_hunk_of_the_agents_own_file_leaves_the_file_its_own(ws):
    agent = ws.session()
    agent.make("new.txt", TEXT)
    keep(ws.house, Selection(), "test")
    agent.implement("new.txt", TEXT.replace("line 03", "three").replace("line 13", "thirteen"))
    back(ws, hunks=ids(ws, "new.txt")[:1])
    assert agent.reasons(agent.edit("new.txt", "line 20", "twenty")) == ["brought"]


def test_the_session_that_made_a_hunk_hears_once_which_lines_went(ws, agent):
    other = ws.session(mode="review")
    other.edit("a.txt", "line 19", "nineteen")
    agent.implement("a.txt", ws.read("a.txt").replace("line 03", "three").replace("line 13", "thirteen"))
    back(ws, hunks=ids(ws, "a.txt")[:1])
    (news,) = take_news(ws.house, agent.id)
    assert ("-three\n+line 03" in news, "thirteen" in news) == (True, False)
    assert take_news(ws.house, agent.id) == take_news(ws.house, other.id) == []


@pytest.mark.parametrize("typed", ["y", "n"])
def test_on_a_terminal_an_undo_of_several_files_says_which_are_committed_and_asks(ws, agent, typed):
    ws.run_in_place("echo more >> a.txt && git commit -qam more && echo new > new.txt", agent)
    before = ws.tree()
    keys, terminal = os.openpty()
    os.write(keys, f"{typed}\n".encode())
    done = subprocess.run([HOUSE, "undo", "--all"], cwd=ws.root, stdin=terminal, capture_output=True, text=True)
    os.close(keys)
    os.close(terminal)
    assert "a.txt  already committed\n  new.txt  will be deleted\n" in done.stderr
    assert (done.returncode, ws.tree() == before) == ((0, False) if typed == "y" else (1, True))


def test_the_walk_takes_one_key_a_hunk_after_the_questions(ws, agent):
    agent.implement("a.txt", TEXT.replace("line 02\n", "").replace("line 09", "nine").replace("line 17", "seventeen"))
    agent.delete("b.txt")
    walked = ws.cli("review", input="n\nn\nwhat\nc why nine?\ns\ny\n").stdout
    assert "(3/3)" in walked
    assert walked.endswith("1 file left to review.\n")
    assert (shown(ws), "b.txt" in ws.tree()) == ({"a.txt": [("line 09", "nine")]}, True)
    assert ws.read("a.txt") == TEXT.replace("line 09", "nine").replace("line 17", "seventeen")
    assert "comments on a.txt:9: why nine?" in take_news(ws.house, agent.id)[-1]


def test_gc_keeps_what_the_review_still_shows_and_what_a_redo_needs(ws, agent):
    agent.edit("a.txt", "line 05", "five")
    agent.edit("b.txt", "line 05", "five")
    ws.write("b.txt", TEXT)
    for digest in ws.house.contents.digests():
        os.utime(ws.house.contents.path(digest), (0, 0))
    ws.cli("gc", "--days", 0)
    assert shown(ws) == {"a.txt": [("line 05", "five")]}
    back(ws, paths=["a.txt"])
    assert ws.read("a.txt") == TEXT


def test_a_hunk_goes_back_where_the_diff_showed_it_whatever_else_waits_in_the_file(ws, agent):
    ws.write("a.txt", "one\ntwo\n")
    keep(ws.house, Selection(trial=agent.edit("a.txt", "one\n", "one\nkept\n").trial), "test")
    agent.edit("a.txt", "kept\n", "")
    agent.implement("a.txt", "")
    agent.implement("a.txt", "kept\n")
    back(ws, hunks=ids(ws, "a.txt")[1:])
    assert ws.read("a.txt") == "kept\ntwo\n"


def test_a_redo_of_work_that_was_partly_kept_leaves_the_review_as_it_was(ws, agent):
    agent.edit("a.txt", "line 05", "five")
    keep(ws.house, Selection(), "test")
    agent.edit("a.txt", "five", "FIVE")
    back(ws, prompts=[1])
    redo(ws.house, "test")
    assert shown(ws) == {"a.txt": [("five", "FIVE")]}
