import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from house_lsp.errors import CallError, HouseError, StaleError, UsageError
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection, undo_trial
from house_lsp.gate.sessions.news import take_news


@pytest.mark.parametrize(
    "before",
    [b"a\r\nold\r\nz\r\n", b"a\r\nold\nz\r\n", b"a\nold", b"\xef\xbb\xbfold\nz\n", b"caf\xe9\nold\n", b"a\x0cb\rold\r"],
)
@pytest.mark.parametrize("mode", [0o755, 0o600])
def test_every_untouched_byte_and_the_mode_survive_an_edit_and_its_undo(ws, before, mode):
    file = ws.write("f.txt", before)
    file.chmod(mode)
    landed = ws.session("fix f.txt").edit("f.txt", "old", "new")
    assert ws.tree() == {"f.txt": (before.replace(b"old", b"new"), stat.S_IFREG | mode)}
    undo_trial(ws.house, landed.trial, "test")
    assert ws.tree() == {"f.txt": (before, stat.S_IFREG | mode)}


@pytest.mark.parametrize(
    "name", ["a b.txt", "100%20.txt", "#1.txt", "说明.txt", "-rf.txt", "caf\udce9.txt", "x" * 246 + ".txt"]
)
def test_an_odd_name_is_named_edited_shown_and_restored(ws, name):
    ws.write(f"d/{name}", "old\n")
    agent = ws.session(f"fix {name}")
    landed = agent.edit(f"d/{name}", "old", "new")
    assert agent.reasons(landed) == ["named"]
    assert name.replace("\udce9", "\\xe9") in ws.cli("show", landed.trial).stdout
    undo_trial(ws.house, landed.trial, "test")
    assert ws.read(f"d/{name}") == "old\n"


@pytest.mark.parametrize("make", ["printf 'a\\0b' > f", "truncate -s 5G f", "mkfifo f", "mkdir f", "ln -s f f"])
def test_a_target_that_is_no_ordinary_text_file_is_an_error_and_changes_nothing(ws, make):
    ws.sh(make)
    agent = ws.session("fix ./f")
    for attempt in (lambda: agent.edit("f", "a", "b"), lambda: agent.implement("f", "b")):
        with pytest.raises(CallError, match=r"^f is"):
            attempt()
    assert not ws.facts("session.trial_run_recorded")


def test_a_deleted_link_comes_back_as_a_link_and_its_target_is_untouched(ws):
    ws.write("real", b"\0binary")
    ws.sh("ln -s real link")
    before = ws.tree()
    deleted = ws.approve(ws.session().delete("link").question)
    assert list(ws.tree()) == ["real"]
    undo_trial(ws.house, deleted.trial, "test")
    assert ws.tree() == before


@pytest.fixture
def held(ws):
    ws.write("f.txt", "1\n2\n3\n4\n5\n")
    agent = ws.session()
    return agent, agent.implement("f.txt", "one\n2\nthree\n4\nfive\n").question


def test_a_persons_edit_while_the_question_waits_makes_it_stale(ws, held):
    agent, question = held
    ws.write("f.txt", "mine\n")
    with pytest.raises(StaleError):
        ws.approve(question)
    assert (ws.read("f.txt"), ws.pending()) == ("mine\n", [])
    assert "Read it again" in take_news(ws.house, agent.id)[0]


def test_a_folder_swapped_for_a_link_makes_a_held_change_stale(ws, tmp_path):
    ws.write("d/f.txt", "a")
    question = ws.session().edit("d/f.txt", "a", "b").question
    ws.sh("mv d .. && ln -s ../d d")
    with pytest.raises(StaleError):
        ws.approve(question)
    assert (tmp_path / "d/f.txt").read_text() == "a"


def at_once(ws, *commands):
    with ThreadPoolExecutor() as pool:
        return sorted(pool.map(lambda command: ws.cli(*command), commands), key=lambda done: done.returncode)


def test_of_two_held_edits_approved_at_once_one_lands_and_one_is_stale(ws, held):
    other = ws.session().edit("f.txt", "2", "two").question
    first, second = at_once(ws, ("approve", held[1]), ("approve", other))
    assert (first.returncode, second.returncode) == (0, 1)
    assert "stale" in second.stderr
    assert ws.read("f.txt") in ("one\n2\nthree\n4\nfive\n", "1\ntwo\n3\n4\n5\n")


def test_of_two_answers_at_once_one_counts_and_the_other_is_told(ws, held):
    first, second = at_once(ws, ("approve", held[1]), ("deny", held[1]))
    assert (first.returncode, second.returncode) == (0, 1)
    assert "already answered" in second.stderr
    (answered,) = ws.facts("session.question_answered")
    assert ws.read("f.txt").startswith("one") == (answered.data["answer"] == "yes")


def test_approving_some_hunks_lands_those_alone_and_tells_the_agent_which(ws, held):
    agent, question = held
    with pytest.raises(UsageError, match="hunks 1 to 3"):
        ws.approve(question, hunks=[4])
    landed = ws.approve(question, hunks=[3, 1])
    assert ws.read("f.txt") == "one\n2\n3\n4\nfive\n"
    assert "only hunk 1, 3" in take_news(ws.house, agent.id)[0]
    assert agent.edit("f.txt", "3", "three").state == "held"
    undo_trial(ws.house, landed.trial, "test")
    assert ws.read("f.txt") == "1\n2\n3\n4\n5\n"


def test_half_of_a_move_cannot_be_approved(ws, held):
    with pytest.raises(UsageError, match="both or of neither"):
        ws.approve(held[0].move("f.txt", "g.txt").question, hunks=[1])
    assert list(ws.tree()) == ["f.txt"]


def test_a_no_with_its_reason_is_told_to_the_agent_once(ws, held):
    agent, question = held
    ws.deny(question, "keep the digits")
    assert take_news(ws.house, agent.id) == ["The person denied the change to f.txt. Their reason: keep the digits"]
    assert take_news(ws.house, agent.id) == []


def test_undo_removes_what_the_trial_added_and_keeps_what_the_person_added(ws):
    agent = ws.session()
    agent.make("a/b/new.txt", "x")
    agent.make("c/d/new.txt", "x")
    ws.write("a/mine.txt", "mine")
    undo_selection(ws.house, Selection(session=agent.id), "test")
    assert sorted(str(path.relative_to(ws.root)) for path in ws.root.rglob("*")) == ["a", "a/mine.txt"]
    assert len(ws.facts("session.trial_undone")) == 2


@pytest.mark.parametrize("then_the_agent_edits", [False, True])
def test_undo_refuses_over_the_persons_save_names_the_path_and_touches_nothing(ws, then_the_agent_edits):
    agent = ws.session("write b.txt")
    agent.make("a.txt", "x")
    agent.make("b.txt", "x")
    ws.write("b.txt", "mine x")
    if then_the_agent_edits:
        agent.edit("b.txt", "x", "y")
    before = ws.tree()
    with pytest.raises(StaleError, match=r"b\.txt"):
        undo_selection(ws.house, Selection(session=agent.id), "test")
    assert ws.tree() == before
    assert not ws.facts("session.trial_undone")


@pytest.mark.parametrize("fault", ["missing", "damaged"])
def test_undo_refuses_if_the_earlier_bytes_are_lost(ws, fault):
    ws.write("b.txt", "old")
    agent = ws.session("fix b.txt")
    agent.make("a.txt", "x")
    earlier = ws.house.views.trial(agent.edit("b.txt", "old", "new").trial).changes[0].before
    if fault == "missing":
        shutil.rmtree(ws.house.contents.folder)
    else:
        ws.write(ws.house.contents.path(earlier.digest), "bad")
    before = ws.tree()
    with pytest.raises(HouseError, match=r"b\.txt are missing"):
        undo_selection(ws.house, Selection(session=agent.id), "test")
    assert ws.tree() == before


def test_a_trial_is_undone_once(ws):
    trial = ws.session().make("a.txt", "x").trial
    undo_trial(ws.house, trial, "test")
    ws.write("a.txt", "x")
    with pytest.raises(HouseError, match="already undone"):
        undo_trial(ws.house, trial, "test")
    assert os.listdir(ws.root) == ["a.txt"]
