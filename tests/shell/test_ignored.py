"""Ignored files that no build makes again, whether the command is held or observed."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from house_lsp.workspace.ignore import walk

PRECIOUS = ("dev.db", "NOTES.md", "data/app.sqlite3", "config/settings.local.json")
BUILT = ("a.o", "app", "build/test.db", "node_modules/x/README.md", "env/pyvenv.cfg", "env/LICENSE.txt", "big/0.txt")


@pytest.fixture(params=["hold", "watch"])
def command(request, ws):
    ws.write(".gitignore", "*.db\n*.o\napp\nNOTES.md\ndata/\n*.local.json\nbuild/\nnode_modules/\nenv/\nbig/\n")
    ws.write("config/tracked.txt", "x")
    for path in (*PRECIOUS, *BUILT):
        ws.write(path, f"bytes of {path}")
    ws.sh("cd big && seq 1001 | xargs touch")
    ws.commit()
    return request.getfixturevalue(request.param)


def test_deleting_one_is_asked_about_and_a_no_keeps_it(ws, command):
    command(ws.session(), "rm -r dev.db NOTES.md data config/*.json")
    (question,) = ws.pending()
    assert sorted(question.paths) == sorted(PRECIOUS)
    ws.deny(question.id)
    assert [ws.read(path) for path in PRECIOUS] == [f"bytes of {path}" for path in PRECIOUS]


def test_overwriting_one_asks_nothing_and_can_be_undone(ws, command):
    agent = ws.session()
    command(agent, "rm dev.db && echo fresh | tee dev.db data/app.sqlite3")
    assert (ws.pending(), ws.read("dev.db")) == ([], "fresh\n")
    assert agent.implement("dev.db", "no standing").state == "held"
    undo_selection(ws.house, Selection(paths=["dev.db", "data"], session=agent.id), "test")
    assert (ws.read("dev.db"), ws.read("data/app.sqlite3")) == ("bytes of dev.db", "bytes of data/app.sqlite3")


def test_cleaning_asks_nothing_and_copies_no_build_product(ws, command):
    agent = ws.session()
    command(agent, "echo made > test.db")
    command(agent, "rm -rf a.o app build node_modules env big test.db")
    assert not ws.facts("session.question_asked")
    assert not {*BUILT, "test.db"} & ws.tree().keys()
    stored = set(map(ws.house.contents.get, ws.house.contents.digests()))
    assert not stored & {f"bytes of {path}".encode() for path in BUILT}


def test_the_house_ignores_what_git_ignores(ws):
    ws.write(".gitignore", ".*\n*.o\ncore\ntmp*\n!.gitignore\n!keep.o\n")
    ws.write("sub/.gitignore", "!*.o\n!/core\n*.c\n")
    for folder in ("", "sub/", "sub/in/", "other/"):
        for name in (".hidden", "a.o", "keep.o", "a.c", "core", "cores", "tmp1", "a.old"):
            ws.write(folder + name, "")
    ws.commit()
    assert sorted(walk(str(ws.root))) == sorted(ws.sh("git ls-files").split())


def write_unchecked_row(ws):
    """Leave dev.db as a killed server does, with its table and its row only in the write-ahead log."""
    (ws.root / "dev.db").unlink()
    ws.sh("echo '*.db-*' >> .gitignore")
    statements = "PRAGMA journal_mode = WAL; CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')"
    code = f"import os, sqlite3; (db := sqlite3.connect('dev.db')).executescript({statements!r}); os._exit(0)"
    subprocess.run([sys.executable, "-c", code], cwd=ws.root, check=True)


def rows(ws):
    with closing(sqlite3.connect(ws.root / "dev.db")) as db:
        return db.execute("SELECT text FROM notes").fetchall()


@pytest.mark.parametrize("command", ["watch"], indirect=True)
def test_a_database_is_restored_together_with_its_write_ahead_log(ws, command):
    write_unchecked_row(ws)
    command(ws.session(), "rm dev.db*")
    (question,) = ws.pending()
    assert sorted(question.paths) == ["dev.db", "dev.db-wal"]

    assert ws.cli("deny", question.id, "--path", "dev.db").returncode == 0

    assert (ws.pending(), rows(ws)) == ([], [("kept",)])


@pytest.mark.parametrize("command", ["watch"], indirect=True)
def test_a_log_that_a_later_command_deletes_joins_the_question_about_its_database(ws, command):
    write_unchecked_row(ws)
    agent = ws.session()
    command(agent, "rm dev.db")
    command(agent, "rm dev.db-wal dev.db-shm")
    (question,) = ws.pending()

    ws.deny(question.id)

    assert rows(ws) == [("kept",)]


def test_a_log_that_sqlite_folds_into_its_database_raises_no_question(ws, command):
    write_unchecked_row(ws)
    command(ws.session(), f"""{sys.executable} -c "import sqlite3; sqlite3.connect('dev.db').execute('VACUUM')" """)

    assert not (ws.root / "dev.db-wal").exists()
    assert (ws.pending(), rows(ws)) == ([], [("kept",)])


@pytest.mark.parametrize("command", ["watch"], indirect=True)
def test_undoing_an_overwritten_database_by_its_path_brings_its_log_back_too(ws, command):
    write_unchecked_row(ws)
    command(ws.session(), "rm dev.db* && echo fresh > dev.db")

    undo_selection(ws.house, Selection(paths=["dev.db"]), "test")

    assert rows(ws) == [("kept",)]


@pytest.mark.parametrize("resident", ["on", "off"])
@pytest.mark.parametrize("path", ["made.o", "build/deep/made.o"])
@pytest.mark.parametrize("committing", ["true", "git commit -qm forced"])
def test_a_file_comes_into_view_once_git_tracks_it(ws, watch, resident, path, committing):
    ws.write(".gitignore", "*.o\nbuild/\n")
    for name in (path, "build/deep/other.o"):
        ws.write(name, "first\n")
    ws.commit()
    agent = ws.session()
    watch(agent, "true")
    ws.sh(f"git add -f {path} && {committing}")

    watch(agent, f"echo second | tee {path} build/deep/other.o")

    (question,) = ws.pending()
    assert question.paths == [path]
    ws.deny(question.id)
    assert ws.read(path) == "first\n"


@pytest.mark.parametrize("path", ["made.o", "build/deep/made.o"])
@pytest.mark.parametrize(
    ("away", "back"),
    [("git switch -q main", "git switch -q forced"), ("rm -rf made.o build", "git checkout -q .")],
)
def test_a_tracked_file_that_an_ignore_rule_covers_is_in_view_when_it_comes_back(ws, watch, path, away, back):
    ws.write(".gitignore", "*.o\nbuild/\n")
    ws.commit()
    ws.write(path, "first\n")
    ws.sh(f"git switch -qc forced && git add -f {path} && git commit -qm forced")
    agent = ws.session()
    for by_hand in (away, back):
        watch(agent, "true")
        ws.sh(by_hand)

    watch(agent, f"echo second > {path}")

    assert [question.paths for question in ws.pending()] == [[path]]
