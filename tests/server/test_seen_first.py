"""Nothing is approved unseen: a question says what it does, what it leaves out, and lands what the person saw."""

import base64
from pathlib import Path

import pytest

from house_lsp.gate.trials import drafts
from house_lsp.rules.text import decode
from house_lsp.server.buffers.amending import as_edited
from house_lsp.server.protocol.uris import file_path

TAX = "src/tax.txt"


def asked(plugin, outcome):
    view = plugin.latest("view", lambda view: outcome.question in [question["id"] for question in view["questions"]])
    return next(question for question in view["questions"] if question["id"] == outcome.question)


def test_every_cut_says_what_it_leaves_out_and_the_grave_change_comes_first(ws, plugin):
    for number in range(230):
        ws.write(f"many/{number}.txt", "a\n")
    ws.write("zz.txt", "gone\n" * 250)
    ws.run_in_place("sed -i s/a/b/ many/* && rm zz.txt")

    question = plugin.question()

    first = question["files"][0]
    assert (first["path"], first["grave"], first["detail"][:18]) == ("zz.txt", True, "deleted, 250 lines")
    assert first["hunks"][0]["cut"] == "Not shown: 50 more removed lines. The diff has it all."
    assert question["cut"] == "Not listed: 31 more files (31 modified). An answer covers them too."
    assert (question["title"], question["command"]) == (
        "A command deleted zz.txt, and 230 more files",
        "sed -i s/a/b/ many/* && rm zz.txt",
    )
    assert "rm zz.txt" in question["message"]
    assert question["cut"] in plugin.shown(first["uri"], "observed")[0].message

    ws.write("long.txt", old := "".join(f"{number}\nsame {number}\n" for number in range(130)))
    new = "".join(f"{number}!\nsame {number}\n" for number in range(130)).replace("0!", "x" * 1500, 1)
    (file,) = asked(plugin, ws.session().implement("long.txt", new))["files"]
    assert file["cut"] == "Not shown: 30 more hunks (+30 −30). The diff has it all."
    assert file["hunks"][0]["cut"] == "Not shown: 501 characters of long lines. The diff has it all."
    assert file["cut"] in plugin.diagnostics("long.txt", "held")[0].message
    assert ws.read("long.txt") == old


def test_a_deletion_a_move_a_mode_a_picture_and_whitespace_are_each_called_what_they_are(ws, plugin):
    session = ws.session(mode="ask")
    for name in ("gone.py", "old.py", "run.sh", "indent.py"):
        ws.write(name, "if x:\n\ty\n")
    ws.write("logo.png", b"\x89PNG\0old")
    plugin.settle()  # a question from before the server opened the house gets no notice

    deletion = asked(plugin, session.delete("gone.py"))
    assert (deletion["title"], deletion["grave"]) == ("Delete gone.py", True)
    assert "deleted, 2 lines" in plugin.shown("gone.py")[0].message
    assert plugin.latest("notice", lambda notice: notice["kind"] == "question")["id"] == deletion["id"]

    move = asked(plugin, session.move("old.py", "new.py"))
    assert move["title"] == "Move old.py to new.py"
    assert sorted(file["detail"] for file in move["files"]) == ["moved from old.py", "moves to new.py"]

    (hunk,) = asked(plugin, session.edit("indent.py", "\ty", "  y"))["files"][0]["hunks"]
    assert (hunk["removed"], hunk["added"], hunk["note"]) == (["→y"], ["··y"], "Only whitespace changes")
    assert "-→y\n+··y" in plugin.hover("indent.py", 1)

    before, script = ws.house.disk.keep("logo.png"), ws.house.disk.keep("run.sh")
    changes = [
        drafts.Change("logo.png", before, before._replace(digest=ws.house.contents.put(b"\x89PNG\0newer"))),
        drafts.Change("run.sh", script, script._replace(mode=0o100755)),
    ]
    logo, script = asked(plugin, session.propose(drafts.of_command("make", changes)))["files"]
    assert (logo["detail"], logo["editable"]) == ("picture, 8 bytes → 10 bytes", False)
    assert base64.b64decode(plugin.request("house/bytes", uri=logo["afterUri"])["base64"]) == b"\x89PNG\0newer"
    assert "10 bytes" in plugin.text(logo["afterUri"])
    assert script["detail"].startswith("made executable")


def test_a_commands_change_is_answered_file_by_file_and_drawn_against_the_right_text(ws, plugin):
    for name in ("a.txt", "b.txt", "gone.txt"):
        ws.write(name, "one\ntwo\nthree\n")
    plugin.open("a.txt")
    plugin.type("a.txt", typed := "mine\none\ntwo\nthree\n")
    plugin.settle()
    ws.run_in_place("sed -i '1i x\\ny\\nz' a.txt && sed -i s/three/3/ a.txt b.txt && rm gone.txt")

    def files():
        return {file["path"]: file for file in plugin.heard["view"][-1]["questions"][0]["files"]}

    plugin.question()
    first = files()["a.txt"]
    assert (first["uri"], first["holds"]) == (first["afterUri"], "added")
    assert "Your unsaved text of a.txt doesn't have this change" in first["warning"]
    assert [diagnostic.range.start.line for diagnostic in plugin.shown("a.txt")] == [0, 3]

    plugin.write("a.txt", typed)
    plugin.latest("view", lambda _: "written over" in files()["a.txt"]["warning"])
    kept = plugin.act(files()["a.txt"]["actions"], "keepFile")
    assert kept["message"] == "The question is closed. a.txt was written over since, and no longer has this change."
    plugin.act(files()["gone.txt"]["actions"], "revertFile")

    assert (ws.read("gone.txt"), ws.read("a.txt"), ws.read("b.txt")) == ("one\ntwo\nthree\n", typed, "one\ntwo\n3\n")
    assert list(files()) == ["b.txt"]
    assert [notice["kind"] for notice in plugin.heard["notice"]].count("question") == 1


def test_every_approve_lands_what_the_person_typed_in_the_diff(ws, plugin):
    ws.write("win.txt", b"\xef\xbb\xbfcaf\xe9\r\nrate 1\r\nend")
    outcome = ws.session().edit("win.txt", "rate 1", "rate 2")
    (file,) = plugin.question()["files"]
    text = plugin.text(file["afterUri"])

    plugin.notify(
        "house/amend", uri=file["afterUri"], text=text.replace("\r", "").replace("rate 2", "rate 3\nnote") + "\n"
    )

    plugin.latest("view", lambda view: view["questions"][0]["amended"])
    assert plugin.text(file["afterUri"]) == text
    assert plugin.pick("win.txt", "Approve with your edits", 1)["outcome"] == "landed"
    assert (ws.root / "win.txt").read_bytes() == b"\xef\xbb\xbfcaf\xe9\r\nrate 3\r\nnote\r\nend"
    assert "+rate 3" in ws.house.views.question(outcome.question).ending.amendment


def test_a_client_with_no_plugin_edits_a_held_change_in_a_file(ws, editor, held):
    editor.open(TAX)
    editor.diagnostics(TAX, "held")

    copy = editor.pick(TAX, "Edit before approving…", 1)["uri"]
    editor.open(copy, text := Path(file_path(copy)).read_text())
    editor.change(copy, text.replace("eight", "my eight"))
    editor.settle()

    assert "Approve this hunk" not in editor.actions(TAX, 1)
    editor.pick(copy, "Approve with your edits")
    assert ws.read(TAX) == text.replace("eight", "my eight")


@pytest.mark.parametrize(
    ("proposed", "typed", "landed"),
    [
        (b"a\r\nb\nc\r\n", "a\nb\nx\nc\n", b"a\r\nb\nx\r\nc\r\n"),
        (b"a\nb", "a\nb\nc\n", b"a\nb\nc"),
        (b"a\nb", "a\n", b"a"),
        (b"caf\xe9 th\xe8 1\n", "caf\ufffd th\ufffd 2\n", b"caf\xe9 th\xe8 2\n"),
        (b"\xe9\n\xe8 x\n", "\ufffd y\n", b"\xe8 y\n"),
        (b"\x93\x8c\x8b\x9e = 1\n", "\ufffd\ufffd\ufffd\ufffd = 2\n", b"\x93\x8c\x8b\x9e = 2\n"),
        (b"\x1b[0m\nb\n", "\\x1b[0m\nc\n", b"\x1b[0m\nc\n"),
        (b"\xef\xbb\xbfa\n", "b\n", b"\xef\xbb\xbfb\n"),
        (b"", "new\n", b"new\n"),
        (b"a\n", "", b""),
    ],
)
def test_the_persons_version_keeps_the_files_own_kind_of_bytes(proposed, typed, landed):
    assert as_edited(decode(proposed), typed) == landed
