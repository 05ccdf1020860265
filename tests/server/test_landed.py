"""Changes that are already on disk: `allowed`, `observed`, and those that no trial made."""

import hashlib
import os

from lsprotocol import types as lsp

from house_lsp.gate.commands import observe
from tests.support.workspace import until


def test_the_latest_unasked_change_is_a_hint_with_its_reason_and_an_undo(ws, editor):
    session = ws.session()
    session.make("notes.md", "a\nb\nc\n")
    edit = session.edit("notes.md", "b", "two")

    (hint,) = until(lambda: [hint for hint in editor.shown("notes.md") if hint.data["id"] == edit.trial])

    assert editor.shown("notes.md") == [hint]
    assert (hint.code, hint.severity, hint.range.start.line) == ("allowed", lsp.DiagnosticSeverity.Hint, 1)
    why = ws.house.views.trial(edit.trial).decisions[0]["why"]
    assert hint.message == f"Applied without asking: notes.md {why}"
    assert list(editor.actions("notes.md", 1)) == ["Undo", "Show diff"]
    assert "-b\n+two" in editor.hover("notes.md", 1)
    assert editor.pick("notes.md", "Undo", 1)["outcome"] == "undone"
    assert ws.read("notes.md") == "a\nb\nc\n"
    assert editor.execute("house.undo", id=session.id)["paths"] == ["notes.md"]
    assert editor.shown("notes.md") == []


def test_a_persons_change_to_a_known_file_is_recorded_and_ends_the_hint(ws, editor):
    ws.session().make("deep/down/notes.md", "a\n")
    editor.diagnostics("deep/down/notes.md", "allowed")
    ws.write("unknown.txt", "x\n")

    ws.write("deep/down/notes.md", "mine\n")

    editor.cleared("deep/down/notes.md")
    assert {fact.data["path"] for fact in ws.facts("house.file_changed")} == {"deep/down/notes.md"}
    (ws.root / "deep").rename(ws.root / "moved")
    until(lambda: ws.facts("house.file_changed")[-1].data["after"] is None)


def test_a_save_of_the_same_bytes_by_rename_is_no_change(ws, editor):
    session = ws.session()
    session.make("same.md", "a\n")
    session.make("other.md", "a\n")
    editor.diagnostics("other.md", "allowed")

    os.replace(ws.write("same.md.tmp", "a\n"), ws.root / "same.md")
    ws.write("other.md", "b\n")

    editor.cleared("other.md")
    assert editor.shown("same.md", "allowed")
    assert {fact.data["path"] for fact in ws.facts("house.file_changed")} == {"other.md"}


def test_a_plugin_gets_no_hint_but_can_undo_from_the_diff_and_is_told_to_reload(ws, plugin):
    plugin.latest("status")
    made = ws.session().make("notes.md", "a\n")

    (change,) = plugin.request("house/history")["changes"]

    assert (change["id"], change["label"]) == (made.trial, "notes.md")
    assert plugin.shown("notes.md") == []
    plugin.act(change["actions"], "showDiff")
    diff = plugin.latest("showDiff")
    assert diff["title"] == "notes.md (applied)"
    assert [action["name"] for action in diff["actions"]] == ["undo"]
    plugin.act(diff["actions"], "undo")
    assert plugin.heard["landed"] == [{"uris": [plugin.uri("notes.md")]}] * 2


def test_an_observed_change_is_kept_or_reverted_from_its_changed_lines(ws, editor):
    for name in ("kept.txt", "reverted.txt"):
        ws.write(name, "a\nb\n")
        ws.run_in_place(f"sed -i 's/b/x\\ny/' {name}")

    (found,) = editor.diagnostics("reverted.txt", "observed")

    assert (found.severity, found.range.start.line, found.range.end.line) == (lsp.DiagnosticSeverity.Warning, 1, 2)
    assert "While the built-in agent ran" in found.message
    assert list(editor.actions("kept.txt", 2)) == ["Keep", "Revert", "Show diff"]
    assert editor.pick("kept.txt", "Keep", 1)["outcome"] == "kept"
    assert editor.pick("reverted.txt", "Revert", 1)["outcome"] == "reverted"
    assert (ws.read("kept.txt"), ws.read("reverted.txt")) == ("a\nx\ny\n", "a\nb\n")
    assert editor.shown("kept.txt") == editor.shown("reverted.txt") == []


def test_a_deleted_file_is_shown_on_its_earlier_text_and_not_reverted_during_a_merge(ws, plugin):
    ws.write("gone.txt", "a\nb\n")
    ws.commit()
    ws.run_in_place("rm gone.txt")
    (file,) = plugin.question()["files"]
    assert file["uri"] == file["beforeUri"]

    def offers_revert(view):
        return "revert" in [action["name"] for action in view["questions"][0]["actions"]]

    merge = ws.write(".git/MERGE_HEAD", ws.sh("git rev-parse HEAD"))
    plugin.latest("view", lambda view: not offers_revert(view))
    merge.unlink()
    plugin.latest("view", offers_revert)

    plugin.pick(file["uri"], "Revert")
    assert ws.read("gone.txt") == "a\nb\n"


def test_a_save_while_a_command_runs_is_the_persons(ws, editor):
    ws.write("mine.txt", "a\n")
    editor.open("mine.txt")
    session = ws.session()
    observe.begin(ws.house, session.id, "call", "make", "auto")

    editor.change("mine.txt", "typed\n")
    ws.write("mine.txt", "typed\n")
    editor.save("mine.txt")
    editor.settle()
    observe.end(ws.house, session.id, "call")

    assert ws.pending() == []


def test_a_question_about_hundreds_of_files_lists_the_first_and_is_answered_whole(ws, plugin):
    for number in range(230):
        ws.write(f"many/{number}.txt", "a\n")
    ws.run_in_place("sed -i s/a/b/ many/*")

    question = plugin.question()

    assert (len(question["files"]), question["moreFiles"]) == (200, 30)
    assert len(plugin.act(question["actions"], "revert")["paths"]) == 230


def test_a_name_that_is_not_utf_8_does_not_end_the_watching(ws, editor):
    session = ws.session()
    for name in ("first.md", "second.md"):
        session.make(name, "a\n")
    editor.diagnostics("second.md", "allowed")

    for name in ("first.md", "second.md"):
        ws.write(os.fsdecode(b"caf\xe9.txt"), "x\n")
        ws.write(name, "mine\n")
        editor.cleared(name)
    assert editor.messages() == []


def test_a_save_does_not_hide_what_a_running_command_did_to_the_file(ws, editor):
    middle = "".join(f"{number}\n" for number in range(10))
    ws.write("both.txt", f"top\n{middle}end\n")
    editor.open("both.txt")
    session = ws.session()
    observe.begin(ws.house, session.id, "call", "make", "auto")

    ws.write("both.txt", commands := f"the command's\n{middle}end\n")
    until(lambda: ws.house.contents.has(hashlib.sha256(commands.encode()).hexdigest()))
    editor.change("both.txt", saved := commands.replace("end", "mine"))
    ws.write("both.txt", saved)
    editor.save("both.txt")
    editor.settle()
    observe.end(ws.house, session.id, "call")

    ws.deny(ws.pending()[0].id)
    assert ws.read("both.txt") == f"top\n{middle}mine\n"
