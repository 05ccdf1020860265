"""A keep, an undo or a redo of many files: it does its long work without the lock, and says how far it has come."""

import re
import sqlite3
import sys
from contextlib import closing, contextmanager
from subprocess import Popen
from types import SimpleNamespace

import pytest

from house_lsp import progress
from house_lsp.cli import progress_line
from house_lsp.errors import HouseError, StaleError
from house_lsp.gate import transaction
from house_lsp.gate.committing.commit import commit_lines
from house_lsp.gate.committing.plan import CommitChoice
from house_lsp.gate.house import House
from house_lsp.gate.questions.answer import deny
from house_lsp.gate.questions.in_review import keep_and_answer, undo_and_answer
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.replay import Replay
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import redo
from house_lsp.ledger.store import Ledger
from house_lsp.workspace.disk import Disk
from tests.review.helpers import TEXT, by_hand, ids, shown
from tests.support.workspace import Workspace, until

READING, STAGING, KEEPING = "Reading the changes", "Getting the files ready", "Keeping the changes"
RECORDING = "Recording the result"  # which takes the lock once it has begun


@pytest.fixture(autouse=True)
def all_work_is_long(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_REPORTS", 0)
    monkeypatch.setattr(progress, "_LONGEST_SILENCE_SECONDS", 3600)
    monkeypatch.setattr(transaction, "_MOMENT_SECONDS", 0)


@pytest.fixture
def other(ws, agent):
    """A session on a connection of its own, as another process has, after the first has changed both files."""
    for path in ("a.txt", "b.txt"):
        agent.edit(path, "line 05", "five")
    elsewhere = Workspace(ws.root)
    with elsewhere.house:
        yield elsewhere.session("change a.txt and c.txt", mode="review")


@contextmanager
def meanwhile(stage, *actions):
    """Take the next action each time that a stage comes to its second file."""
    left = list(actions)
    with progress.reported_to(lambda now: left.pop(0)() if left and now and now[:2] == (stage, 1) else None):
        yield
    assert not left


def stages_without_the_lock(ws, work):
    free = {}

    def try_the_lock(now):
        with closing(sqlite3.connect(ws.house.ledger.db.path, timeout=0)) as connection:
            connection.execute("BEGIN IMMEDIATE")
        free[now and now.stage] = True

    with progress.reported_to(try_the_lock):
        work()
    return [stage for stage in free if stage not in (None, RECORDING)]


def test_reading_and_staging_leave_the_lock_free(ws, other):
    house = ws.house
    assert stages_without_the_lock(ws, lambda: undo_and_answer(house, Selection(), "test")) == [READING, STAGING]
    assert stages_without_the_lock(ws, lambda: redo(house, "test")) == [READING, STAGING]
    assert stages_without_the_lock(ws, lambda: keep_and_answer(house, Selection(["a.txt"]), "test")) == [
        READING,
        KEEPING,
    ]
    ws.commit()
    assert stages_without_the_lock(ws, lambda: unreviewed.files(house)) == [READING, KEEPING]
    assert shown(ws) == {}
    ws.run_in_place("sed -i s/five/5/ a.txt b.txt")
    assert stages_without_the_lock(ws, lambda: ws.deny(ws.pending()[0].id)) == [READING, STAGING]
    assert ws.read("a.txt") == TEXT.replace("line 05", "five")


@pytest.mark.parametrize(
    ("answer", "restored", "still_asked"),
    [
        (lambda house, id: undo_and_answer(house, Selection(["a.txt"]), "test"), ["a.txt"], ["b.txt"]),
        (lambda house, id: deny(house, id, "test", paths=["a.txt"]), ["a.txt"], ["b.txt"]),
        (lambda house, id: deny(house, id, "test", whole=True), ["a.txt", "b.txt", "named.txt"], []),
    ],
    ids=["undo of a file", "no to a file", "no to the whole command"],
)
def test_any_part_of_a_commands_change_goes_back_with_the_lock_free(ws, answer, restored, still_asked):
    for path in ("a.txt", "b.txt", "named.txt"):
        ws.write(path, TEXT)
    ws.run_in_place("sed -i s/05/five/ *.txt", ws.session("change named.txt"))
    (question,) = ws.pending()

    assert stages_without_the_lock(ws, lambda: answer(ws.house, question.id)) == [READING, STAGING]

    assert [path for path in sorted(ws.tree()) if ws.read(path) == TEXT] == restored
    assert [path for question in ws.pending() for path in question.paths] == still_asked


def test_a_commit_leaves_the_lock_free_and_starts_git_no_oftener_for_more_files(ws, monkeypatch):
    paths = [f"{number}.txt" for number in range(6)]
    for path in paths:
        ws.write(path, TEXT)
    ws.commit()
    starts, start = [], Popen.__init__
    monkeypatch.setattr(Popen, "__init__", lambda *given, **named: starts.append(given[1]) or start(*given, **named))

    def starts_for_a_commit_of(some):
        session = ws.session(f"change {' and '.join(some)}")
        for path in some:
            session.edit(path, "line 05", "five")
        ws.cli("diff")  # which reads any commit that was made in the same second as those edits
        starts.clear()
        assert KEEPING in stages_without_the_lock(ws, lambda: commit_lines(ws.house, CommitChoice(session.id), "Five"))
        return len(starts)

    assert starts_for_a_commit_of(paths[:1]) >= starts_for_a_commit_of(paths[1:])
    assert (ws.sh("git status --short"), shown(ws)) == ("", {})


def test_an_answer_reads_no_file_of_another_question(ws, monkeypatch):
    session = ws.session()
    for path in ("a.txt", "b.txt", "c.txt"):
        ws.write(path, TEXT)
        session.edit(path, "line 05", "five")
    first, *_ = ws.pending()
    read, version = set(), Disk.version
    monkeypatch.setattr(Disk, "version", lambda disk, path: read.add(path) or version(disk, path))
    ws.approve(first.id)
    assert read == {"a.txt"}


def test_every_stage_of_an_undo_is_shown(ws, other):
    heard = []
    with progress.reported_to(heard.append):
        undo_and_answer(ws.house, Selection(), "test")
    assert list(dict.fromkeys(now.stage for now in heard if now)) == [READING, STAGING, RECORDING]


def test_the_time_that_a_person_took_to_answer_is_not_shown_as_work(monkeypatch):
    heard, clock = [], [0]
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    with progress.reported_to(heard.append):
        clock[0] += 60
        for _ in progress.counting(READING, ["a.txt", "b.txt"]):
            clock[0] += 2
    assert [now.counts for now in heard if now] == ["0 of 2 files, 0 s", "1 of 2 files, 2 s"]


def test_progress_is_shown_while_one_file_takes_long(monkeypatch):
    monkeypatch.setattr(progress, "_LONGEST_SILENCE_SECONDS", 0.01)
    heard = []
    with progress.reported_to(heard.append):
        for _ in progress.counting(READING, ["long.txt"]):
            until(lambda: len(heard) > 2)
    assert {now[:3] for now in heard[:-1]} == {(READING, 0, 1)}
    assert heard[-1] is None
    assert heard[0]._replace(seconds=4).counts == "4 s"


def test_an_edit_during_an_undo_goes_through_and_is_not_lost(ws, agent, other):
    with meanwhile(STAGING, lambda: other.edit("a.txt", "line 15", "fifteen"), lambda: other.make("c.txt", "new\n")):
        undo_and_answer(ws.house, Selection(session=agent.id), "test")
    assert shown(ws) == {"a.txt": [("line 15", "fifteen")], "c.txt": [("", "new")]}
    assert sorted(ws.tree()) == ["a.txt", "b.txt", "c.txt"]


def test_an_undo_that_is_overtaken_every_time_writes_nothing(ws, agent, other):
    edits = [lambda row=row: other.edit("a.txt", f"line {row}", "later") for row in (12, 15, 18)]
    with meanwhile(STAGING, *edits), pytest.raises(StaleError, match=r"a\.txt kept changing, so nothing was done"):
        undo_and_answer(ws.house, Selection(session=agent.id), "test")
    assert (sorted(ws.tree()), shown(ws)["b.txt"]) == (["a.txt", "b.txt"], [("line 05", "five")])


def test_a_keep_leaves_what_an_agent_writes_meanwhile(ws, other):
    with meanwhile(READING, lambda: (other.edit("a.txt", "line 15", "fifteen"), other.make("c.txt", "new\n"))):
        keep_and_answer(ws.house, Selection(), "test")
    assert shown(ws) == {"a.txt": [("line 15", "fifteen")], "c.txt": [("", "new")]}


@pytest.mark.parametrize("command", ["rm .house-*", "echo more >> $(ls .house-*)"])
def test_a_draft_that_a_command_has_touched_is_written_again(ws, other, command):
    with meanwhile(STAGING, lambda: (House(str(ws.root)).close(), ws.sh(command))):
        undo_and_answer(ws.house, Selection(), "test")
    assert {path: data.decode() for path, (data, _) in ws.tree().items()} == {"a.txt": TEXT, "b.txt": TEXT}


def test_an_undos_fact_is_read_once_for_all_of_its_files(ws, other, monkeypatch):
    undo_and_answer(ws.house, Selection(), "test")
    redo(ws.house, "test")
    read, at = [], Ledger.at
    monkeypatch.setattr(Ledger, "at", lambda ledger, seq: read.append(at(ledger, seq).type) or at(ledger, seq))
    with House(str(ws.root)) as house:
        assert len(unreviewed.files(house)) == 2
    assert len(read) == len(set(read)) == 2


def test_a_terminal_shows_the_progress_and_is_left_clean(ws, other, monkeypatch, capsys):
    with progress_line.shown_on_a_terminal():
        unreviewed.files(ws.house)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress_line.shown_on_a_terminal():
        unreviewed.files(ws.house)
    drawn = r"\rReading the changes: 0 of 2 files, \d+ s\rReading the changes: 1 of 2 files, \d+ s\r {38,}\r"
    assert re.fullmatch(drawn, capsys.readouterr().err)


def test_a_hunk_that_has_gone_is_sought_in_every_prompts_diff_with_one_replay(ws, agent, monkeypatch):
    for row in range(10, 20, 2):
        agent.prompt("go on")
        agent.edit("a.txt", f"line {row}", f"row {row}")
    gone = ids(ws, "a.txt")[0]
    by_hand(ws, "a.txt", "row 10", "line 10")
    played, to_now = [], Replay.to_now
    monkeypatch.setattr(Replay, "to_now", lambda replay: played.append(replay.paths) or to_now(replay))
    with pytest.raises(HouseError, match="isn't there any more"):
        keep_and_answer(ws.house, Selection(hunks=[gone]), "test")
    assert played == [["a.txt"]]
