"""What only Windows does to names and files."""

import _winapi
import os
import shutil
import threading

import pytest

from house_lsp.errors import CallError, HouseError
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing import undo
from house_lsp.platform import children
from house_lsp.server.protocol.uris import Addresses, file_path, file_uri
from tests.agents.payloads import Hooks
from tests.platform.helpers import by_command, listing

TAX = {"shop/tax.py": "RATE = 1\n"}


@pytest.fixture(autouse=True)
def shop(ws):
    ws.write("shop/tax.py", TAX["shop/tax.py"])


@pytest.mark.parametrize(
    "path",
    ["shop/tax.py.", "shop/tax.py ", "shop./tax.py", "shop/tax.py::$DATA", "shop/tax.py:x", "NUL", "con.txt", "a?"],
)
def test_a_name_that_windows_would_take_for_another_is_refused(ws, path):
    with pytest.raises(CallError, match="Windows"):
        ws.session().implement(path, "RATE = 2\n")
    assert listing(ws) == TAX


@pytest.mark.parametrize("name", ["tax.py.", "tax.py::$DATA"])
def test_a_hook_denies_such_a_name(ws, children, name):
    hooks = Hooks(ws, children, "claude", "one")
    hooks.common["cwd"] = str(ws.root)
    hooks.prompt("tidy up")
    answer = hooks.before(hooks.call("Write", file_path=f"{ws.root}\\shop\\{name}", content="x"))
    assert (answer.decision, "Windows" in answer.told) == ("deny", True)


def test_every_way_to_spell_a_path_leads_to_one_file(ws):
    whole = str(ws.root / "shop" / "tax.py")
    spellings = [
        "shop\\tax.py",
        ".\\shop/..\\shop\\tax.py",
        whole,
        whole[0].lower() + whole[1:],
        f"\\\\?\\{whole}",
        whole[2:],
    ]
    assert {ws.house.locate(path) for path in spellings} == {("shop/tax.py", "shop/tax.py", False)}
    assert ws.house.locate("Q:\\shop\\tax.py").outside


def test_a_prompt_with_signs_that_no_name_may_hold_is_taken(ws):
    session = ws.session("why? fix shop\\tax.py:12 and <b> | con")
    assert session.edit("shop/tax.py", "1", "2").state == "landed"


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///c%3A/My%20Work/a.py", "c:/My Work/a.py"),
        ("file:///C:/work/a.py", "C:/work/a.py"),
        ("file://server/share/a.py", "//server/share/a.py"),
    ],
)
def test_a_uri_has_a_drive_or_a_server(uri, path):
    assert file_path(uri) == file_path(file_uri(path)) == path


def test_an_editors_uri_leads_to_the_file_and_back(ws):
    addresses = Addresses(ws.house.root)
    assert (
        addresses.path((ws.root / "shop/tax.py").as_uri())
        == addresses.path(addresses.file("shop/tax.py"))
        == "shop/tax.py"
    )


def test_a_landing_waits_for_a_reader_that_soon_lets_go(ws):
    session = ws.session("fix tax.py")
    with open(ws.root / "shop/tax.py") as reader:
        threading.Timer(1, reader.close).start()
        assert session.edit("shop/tax.py", "1", "2").state == "landed"
    assert listing(ws) == {"shop/tax.py": "RATE = 2\n"}


def test_a_file_that_stays_open_stops_the_whole_undo_and_it_can_be_tried_again(ws):
    session = ws.session("fix tax.py")
    session.make("a.py", "a = 1\n")
    session.edit("shop/tax.py", "1", "2")
    changed = listing(ws)
    with open(ws.root / "shop/tax.py"), pytest.raises(HouseError, match=r"shop/tax\.py: another program has it open"):
        undo.undo_selection(ws.house, Selection(session=session.id), "test")
    assert listing(ws) == changed
    undo.undo_selection(ws.house, Selection(session=session.id), "test")
    assert listing(ws) == TAX


def test_a_file_is_read_although_another_program_has_it_to_itself_for_a_moment(ws):
    alone = _winapi.CreateFile(str(ws.write("a.txt", "a\n")), _winapi.GENERIC_READ, 0, 0, 3, 0, 0)
    status = ws.house.disk.status("a.txt")
    threading.Timer(0.1, _winapi.CloseHandle, [alone]).start()
    assert list(ws.house.disk.chunks("a.txt", status)) == [b"a\n"]


def test_a_file_that_a_program_keeps_to_itself_does_not_stop_a_command(ws):
    alone = _winapi.CreateFile(str(ws.write("index.db", "rows")), _winapi.GENERIC_READ, 0, 0, 3, 0, 0)
    try:
        by_command(ws, lambda: os.unlink(ws.root / "shop/tax.py"))
    finally:
        _winapi.CloseHandle(alone)
    assert [question.paths for question in ws.pending()] == [["shop/tax.py"]]


def test_a_read_only_file_is_replaced_and_stays_read_only(ws):
    os.chmod(ws.root / "shop/tax.py", 0o444)
    assert ws.session("fix tax.py").edit("shop/tax.py", "1", "2").state == "landed"
    assert (ws.read("shop/tax.py"), ws.house.disk.version("shop/tax.py").mode & 0o777) == ("RATE = 2\n", 0o444)


def test_a_name_that_looks_executable_changes_no_mode(ws):
    session = by_command(ws, lambda: ws.write("a.cmd", "rem\n"))
    session.make("b.bat", "rem\n")
    session.move("b.bat", "b.txt")
    assert [file.new.mode for file in unreviewed.files(ws.house)] == [0o100644] * 2
    undo.undo_selection(ws.house, Selection(session=session.id), "test")
    assert listing(ws) == TAX


def test_a_program_in_the_workspace_is_never_taken_for_one_on_the_path(ws, monkeypatch):
    monkeypatch.chdir(ws.root)
    shutil.copy(children.program("cmd"), ws.root / "cmd.exe")
    assert os.path.dirname(children.program("cmd")) in os.get_exec_path()
