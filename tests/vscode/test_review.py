"""Reviewing what agents changed: in the file, in the side view and in the many-file diff.

VS Code is slow to start, so the test is several scenes in one window.
"""

import re
import time

import pytest
from playwright.sync_api import expect

from house_lsp.gate.live import editors
from tests.support.reviewing import READING_SECONDS, hunk_counts
from tests.support.workspace import until

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("vscode-review")]

LINES = "".join(f"line {number}\n" for number in range(1, 21))


def test_a_person_walks_keeps_undoes_and_comments_on_what_agents_changed(ws, open_code):
    code = open_code()
    code.side_view()

    hunks_are_drawn_in_place_and_walked_across_files(ws, code)
    a_hunk_is_undone_redone_and_kept(ws, code)
    an_undo_spares_unsaved_text(ws, code)
    a_comment_shows_whether_it_was_delivered(ws, code)
    a_file_and_a_prompt_are_kept_or_undone_from_the_side_view(ws, code)
    what_was_kept_can_still_be_undone(ws, code)
    the_mode_is_switched_and_a_grant_is_revoked(ws, code)
    three_hundred_files_are_listed_shown_undone_and_kept(ws, code)
    two_hundred_hunks_follow_typing_in_a_long_file(ws, code)


def hunks_are_drawn_in_place_and_walked_across_files(ws, code):
    for name in ("a.txt", "b.txt"):
        ws.write(name, LINES)
    session = ws.session("Reword a.txt and b.txt")
    session.edit("a.txt", "line 2\n", "draft\n")
    session.edit("a.txt", "draft\n", "second\n")
    session.edit("a.txt", "line 8\n", "")
    session.edit("a.txt", "line 14\n", "line 14\nextra\n")
    session.edit("b.txt", "line 5\n", "fifth\n")
    code.says("house: 2 to review")
    expect(code.row("Reword a.txt and b.txt", "Review")).to_contain_text("2 files")
    expect(code.row(re.compile("^a.txt"), "Review")).to_contain_text("+2 −2")

    code.status.click()
    code.at("a.txt")
    code.cursor_is_on(2)
    until(lambda: code.struck_out("second") == ["line 2"], 60)
    expect(code.boxes).to_contain_text(["- line 8"])
    expect(code.lenses("Keep")).to_have_count(3)
    expect(code.editor.locator(".dirty-diff-glyph")).to_have_count(3)
    expect(code.page.locator('[id="status.problems"]')).to_have_attribute("aria-label", "No Problems")
    for tab, line in (("a.txt", 8), ("a.txt", 14), ("b.txt", 5), ("a.txt", 2)):
        code.press("Control+Alt+j")
        code.at(tab)
        code.cursor_is_on(line)
    code.press("Control+Alt+k")
    code.at("b.txt")


def a_hunk_is_undone_redone_and_kept(ws, code):
    code.open("a.txt")
    code.click_line("second")
    expect(code.lenses("Keep")).to_have_count(3)
    code.answer_with("Control+Alt+n")
    expect(code.line("second")).to_be_hidden()
    code.cursor_is_on(8)
    assert ws.read("a.txt").startswith("line 1\nline 2\n")

    code.command("House: Redo")
    code.shows("second")
    until(lambda: code.struck_out("second") == ["line 2"], 60)
    expect(code.lenses("Keep")).to_have_count(3)
    first = code.editor.locator(".codelens-decoration", has_text="Reword")
    expect(first).to_have_count(1)  # lenses are renewed one by one
    code.answer(lambda: first.get_by_text("Keep", exact=True).click())
    expect(code.lenses("Keep")).to_have_count(2)
    expect(code.editor.locator(".dirty-diff-glyph")).to_have_count(2)

    def keep_in_the_peek():
        code.click_line("extra")
        code.press("Alt+F3")
        time.sleep(1.5 * READING_SECONDS)  # a click that is refused closes it
        code.click(code.editor.locator(".peekview-actions .codicon-check"))

    code.answer(keep_in_the_peek)
    expect(code.lenses("Keep")).to_have_count(1)
    assert (hunk_counts(ws), "extra" in ws.read("a.txt")) == ({"a.txt": 1, "b.txt": 1}, True)


def an_undo_spares_unsaved_text(ws, code):
    code.click_line("line 1")
    code.press("Control+Home")
    code.type("mine\n")
    until(lambda: editors.unsaved_paths(ws.house) == {"a.txt"})
    code.press("Control+Alt+j")
    code.cursor_is_on(9)
    expect(code.editor.locator(".dirty-diff-glyph")).to_have_count(1)
    code.answer(lambda: code.lens("Undo").click())
    code.confirm("a.txt", "Save")
    code.shows("line 8")
    assert ws.read("a.txt") == "mine\n" + LINES.replace("line 2\n", "second\n").replace("14\n", "14\nextra\n")
    expect(code.tab).not_to_have_class(re.compile("dirty"))


def a_comment_shows_whether_it_was_delivered(ws, code):
    code.follow(code.row(re.compile("^b.txt"), "Review"), "b.txt")
    code.press("Control+Alt+c")
    code.reply("", "Use digits")
    thread = code.boxes.filter(has_text="Use digits")
    expect(thread).to_be_visible()
    expect(code.row("Use digits", "Review")).to_contain_text("not delivered yet · b.txt:5")

    code.click_line("line 9")
    code.command("Comments: Add Comment on Current Selection")
    expect(code.editor.locator(".comment-form .monaco-editor.focused")).to_be_visible()
    code.type("And here")
    code.click(code.editor.get_by_role("button", name="Send to the Agent"))
    expect(code.row("And here", "Review")).to_contain_text("b.txt:9")

    session = ws.json("diff")["files"][0]["hunks"][0]["session"]
    ws.cli("run", "--session", session, "--script", ws.script("Noted."), "--", "Go on")
    expect(thread).to_contain_text("Delivered")


def a_file_and_a_prompt_are_kept_or_undone_from_the_side_view(ws, code):
    session = ws.session("Add the three modules")
    for name in ("one.py", "two.py", "three.py"):
        session.make(name, "x = 1\n")
    expect(code.row("Add the three modules", "Review")).to_contain_text("3 files")
    code.answer_on_row(code.row(re.compile("^one.py"), "Review"), "Keep File")
    expect(code.row("Add the three modules", "Review")).to_contain_text("2 files")
    code.answer_on_row(code.row(re.compile("^two.py"), "Review"), "Undo File")
    expect(code.row("Add the three modules", "Review")).to_contain_text("1 file")
    code.answer_on_row(code.row("Add the three modules", "Review"), "Keep a Prompt's Changes")
    code.says("house: 1 to review")
    assert {"one.py", "two.py", "three.py"} & set(ws.tree()) == {"one.py", "three.py"}

    code.answer_on_row(code.row("Reword a.txt and b.txt", "Review"), "Undo a Prompt's Changes")
    code.says("house")
    assert ws.read("b.txt") == LINES


def what_was_kept_can_still_be_undone(ws, code):
    code.command("House: Undo")
    code.pick("three.py")
    until(lambda: "three.py" not in ws.tree())


def the_mode_is_switched_and_a_grant_is_revoked(ws, code):
    expect(code.mode).to_have_text("auto")
    code.mode.click()
    code.pick(re.compile("^review"))
    expect(code.mode).to_have_text("review")
    assert ws.json("mode") == {"mode": "review"}

    session = ws.session()
    session.edit("tax.py", "0.2", "0.3")
    ws.approve(ws.pending()[0].id, "file")
    code.command("House: Show or Revoke Grants")
    code.pick("tax.py")
    until(lambda: ws.facts("house.revoked"))
    session.edit("tax.py", "0.3", "0.4")
    expect(code.status).to_contain_text("1 held")
    ws.deny(ws.pending()[0].id)


def three_hundred_files_are_listed_shown_undone_and_kept(ws, code):
    session = ws.session("Generate the tables")
    for number in range(300):
        session.make(f"tables/{number:03}.txt", f"table {number}\n")
    code.says("house: 300 to review")
    expect(code.row("Generate the tables", "Review")).to_contain_text("300 files")

    code.answer(lambda: code.view_button("Review", "Undo All"))
    code.confirm("300 files", "Undo")
    code.says("house")
    assert not any(path.startswith("tables/") for path in ws.tree())
    code.view_button("Review", "Redo")
    code.says("house: 300 to review")

    code.press("Control+Alt+a")
    expect(code.tab).to_contain_text("300 files")
    expect(code.many).to_contain_text(re.compile(r"table.0"))
    session.make("late.txt", "after the diff was opened\n")
    code.says("house: 301 to review")
    code.answer(lambda: code.click(code.button("Keep These Files")))
    expect(code.many).to_be_hidden()
    assert hunk_counts(ws) == {"late.txt": 1}


def two_hundred_hunks_follow_typing_in_a_long_file(ws, code):
    ws.write("long.txt", "".join(f"row {number}\n" for number in range(10_000)))
    changed = "".join(f"row {number}\n" if number % 50 != 10 else "one\ntwo\n" for number in range(10_000))
    ws.session("Rewrite long.txt").implement("long.txt", changed)
    code.follow(code.row(re.compile("^long.txt"), "Review"), "long.txt")
    code.press("Control+Home")
    code.type("my\nlines\n")
    code.press("Control+End")
    last = code.boxes.filter(has_text="- row 9960")
    expect(last).to_be_attached()
    code.press("Control+Alt+k")
    code.cursor_is_on(9960 + 199 + 3)
    expect(last).to_be_in_viewport()
    code.answer_with("Control+Alt+y")
    until(lambda: hunk_counts(ws)["long.txt"] == 199)

    code.answer(lambda: code.view_button("Review", "Keep All"))
    code.says("house")
    expect(code.boxes).to_have_count(0)
