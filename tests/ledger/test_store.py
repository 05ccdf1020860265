import json
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from house_lsp.errors import HouseError, LedgerError
from house_lsp.gate import after_reply
from house_lsp.gate.commands import observe
from house_lsp.gate.house import House
from house_lsp.gate.review.undoing.undo import undo_trial
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts, migrations, schema
from house_lsp.ledger.contents import Contents
from house_lsp.ledger.database import keeping_connections
from house_lsp.ledger.facts import FactType
from house_lsp.workspace.paths import find_root

FORMATS = Path(__file__).with_name("formats")


def test_the_state_is_private_outside_the_workspace_and_in_wal_mode(ws):
    ws.session().make("a.txt", "a")
    assert os.listdir(ws.root) == ["a.txt"]
    assert stat.S_IMODE(os.stat(ws.house.state).st_mode) == 0o700
    assert ws.house.ledger.db.value("PRAGMA journal_mode") == "wal"


def test_the_log_does_not_keep_the_size_of_a_large_transaction(ws):
    db = ws.house.ledger.db
    with db.transaction():
        db.rows("INSERT INTO marks VALUES ('large', '', zeroblob(12000000))")
    assert os.path.getsize(f"{db.path}-wal") == 0
    assert db.value("SELECT length(data) FROM marks WHERE kind = 'large'") == 12000000


def test_a_kept_connection_is_used_again_and_sees_what_others_wrote(ws):
    with keeping_connections(ws.house.state):
        with House(str(ws.root)) as first:
            first.ledger.db.rows("CREATE TEMP TABLE only_in_this_connection (value)")
            assert first.views.sessions() == []
        session = ws.session()

        with House(str(ws.root)) as second, House(str(ws.root)) as beside:
            temporary = [house.ledger.db.value("SELECT name FROM sqlite_temp_master") for house in (second, beside)]
            assert temporary == ["only_in_this_connection", None]
            assert [found.id for found in second.views.sessions()] == [session.id]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps no connections, and locks an open database")
@pytest.mark.parametrize("how", ["damaged", "moved aside"])
def test_a_kept_connection_is_not_used_once_its_file_is_another(ws, how):
    ws.session()
    ws.house.close()
    ledger = Path(ws.house.ledger.db.path)
    with keeping_connections(ws.house.state):
        with House(str(ws.root)) as house:
            assert len(house.views.sessions()) == 1

        if how == "damaged":
            ledger.write_bytes(b"no database" * 1000)
            with pytest.raises(LedgerError, match="is damaged"):
                House(str(ws.root))
        else:
            for file in list(ledger.parent.glob(f"{ledger.name}*")):
                file.rename(file.with_name(f"old-{file.name}"))
            with House(str(ws.root)) as house:
                assert house.views.sessions() == []
                started = sessions.start(house, "house")
            with House(str(ws.root)) as house:
                assert [found.id for found in house.views.sessions()] == [started]


# Windows can't delete a database that is open.
MOMENTS = ["before it looks", "as it opens the ledger", *([] if sys.platform == "win32" else ["as it scans"])]


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_sweep_in_the_background_does_not_bring_back_a_deleted_state(ws, monkeypatch, moment):
    ws.write("a.txt", "a")
    with after_reply.put_off() as jobs:
        observe.refresh(ws.house)
    ws.house.close()

    def delete_state_before(owner, name):
        original = getattr(owner, name)

        def late(*arguments, **options):
            shutil.rmtree(ws.house.state, ignore_errors=True)
            return original(*arguments, **options)

        monkeypatch.setattr(owner, name, late)

    if moment == "before it looks":
        shutil.rmtree(ws.house.state)
    elif moment == "as it opens the ledger":
        delete_state_before(House, "__init__")
    else:
        delete_state_before(Contents, "put")
    (sweep,) = jobs
    with suppress(HouseError, OSError):  # nobody hears of it
        sweep()

    assert not os.path.exists(ws.house.state)


@pytest.mark.parametrize("statement", ["UPDATE facts SET data = '{}'", "DELETE FROM facts"])
def test_facts_cannot_be_rewritten(ws, statement):
    ws.session()
    with pytest.raises(LedgerError, match="append-only"):
        ws.house.ledger.db.rows(statement)


def cut_short(data):
    return data[: len(data) // 2]


def scrambled(data):
    return data[:4096] + b"\xff" * (len(data) - 4096)


@pytest.mark.parametrize("damage", [lambda _: b"", lambda _: b"not a database" * 99, cut_short, scrambled])
def test_a_damaged_ledger_is_reported_and_kept_and_nothing_lands(ws, damage):
    ws.session().make("a.txt", "a")
    ws.house.close()
    ledger = Path(ws.house.ledger.db.path)
    ledger.write_bytes(broken := damage(ledger.read_bytes()))
    done = ws.cli("run", "work", "--script", ws.script([{"tool": "make", "args": {"path": "b.txt"}}]))
    assert (done.returncode, done.stderr.count("\n"), list(ws.tree())) == (1, 1, ["a.txt"])
    assert f"{ledger.name} is damaged" in done.stderr
    assert ws.json("doctor")["findings"][0]["state"] == "problem"
    assert ledger.read_bytes() == broken


def test_a_newer_format_is_refused(ws):
    ws.house.ledger.db.rows(f"PRAGMA user_version = {schema.FORMAT + 1}")
    done = ws.cli("status")
    assert done.returncode == 1
    assert "Upgrade house-lsp" in done.stderr


@pytest.fixture(params=range(1, schema.FORMAT + 1))
def released(request, ws):
    """A workspace whose state was written by a release of that format, and the facts that it holds."""
    ws.house.close()
    shutil.copytree(FORMATS / str(request.param), ws.house.state, dirs_exist_ok=True)
    return json.loads((FORMATS / str(request.param) / "log.json").read_text())


def test_a_ledger_of_every_released_format_opens_whole(ws, released):
    assert ws.json("log") == released
    assert len(ws.cli("log").stdout.splitlines()) == len(released)
    ws.write("old.txt", "kept by the person\n")
    ws.write("made.txt", "second\n").chmod(0o644)
    with House(str(ws.root)) as house:
        undo_trial(house, house.history.last_standing("made.txt").trial, "test")
    assert ws.read("made.txt") == "first\n"
    assert ws.json("doctor", "--rebuild")["ok"]


def test_the_fixture_of_the_present_format_holds_every_type_of_fact():
    with closing(sqlite3.connect(f"file:{FORMATS / str(schema.FORMAT)}/ledger.sqlite3?immutable=1", uri=True)) as db:
        held = {name for (name,) in db.execute("SELECT type FROM facts")}
    assert held == {kind.name for kind in vars(facts).values() if isinstance(kind, FactType)}


@pytest.mark.parametrize("then", ["SELECT 1", "not SQL"])
def test_a_migration_runs_once_and_whole_or_not_at_all(ws, released, monkeypatch, then):
    monkeypatch.setattr(
        migrations, "STEPS", [*migrations.STEPS, ["CREATE TABLE added (x)", "DELETE FROM trials", then]]
    )
    monkeypatch.setattr(schema, "FORMAT", schema.FORMAT + 1)
    if then == "not SQL":
        with pytest.raises(LedgerError):
            House(str(ws.root))
    else:
        for _ in range(2):
            House(str(ws.root)).close()
    with closing(sqlite3.connect(ws.house.ledger.db.path)) as db:
        assert (db.execute("PRAGMA user_version").fetchone() == (schema.FORMAT,)) == (then == "SELECT 1")
        assert db.execute("SELECT count(*) FROM trials").fetchone() != (0,)
        assert db.execute("SELECT count(*) FROM facts").fetchone()[0] >= len(released)


@pytest.mark.skipif(os.name != "posix", reason="it sends itself a signal")
def test_ctrl_c_ends_a_wait_for_another_process(ws):
    code = """
import signal, sys
from house_lsp.gate.house import House

from house_lsp.gate.transaction import transaction
house = House(sys.argv[1])
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
with transaction(house):
    pass
"""
    with transaction(ws.house):
        done = subprocess.run([sys.executable, "-c", code, ws.root], capture_output=True, text=True, timeout=30)

    assert done.stderr.splitlines()[-1] == "KeyboardInterrupt"


@pytest.mark.parametrize("make", [Path.mkdir, Path.touch])
def test_an_empty_git_that_an_agents_sandbox_leaves_makes_no_workspace(ws, make):
    (inner := ws.root / "a/b").mkdir(parents=True)
    make(ws.root / "a/.git")
    assert Path(find_root(str(inner))) == inner
    ws.write("house.toml", "")
    assert Path(find_root(str(inner))) == ws.root
