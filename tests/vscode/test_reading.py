"""A question shows all that a yes would do, and a yes goes only where the person meant it.

VS Code is slow to start, so each test is several scenes in one window.
"""

import re
import time
from datetime import datetime

import pytest
from playwright.sync_api import expect

from house_lsp.gate.live import editors
from house_lsp.gate.trials import drafts
from house_lsp.rules.change import Change
from house_lsp.rules.edits.find_replace import Pair
from tests.support.project import TAX
from tests.support.reviewing import READING_SECONDS, png
from tests.support.workspace import until

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("vscode-questions")]


def test_a_held_change_is_shown_whole_and_only_what_the_person_went_to_is_approved(ws, open_code):
    code = open_code()
    code.side_view()

    the_tick_on_one_hunk_approves_that_hunk(ws, code)
    a_second_click_does_not_approve_the_next_row(ws, code)
    a_long_hunk_says_how_much_is_left_out(ws, code)
    a_change_of_indentation_is_visible(ws, code)
    a_pop_up_and_a_lens_go_with_their_question(ws, code)
    a_deletion_and_a_move_are_said_in_words(ws, code)
    a_picture_is_shown_before_and_after(ws, code)
    a_held_change_is_edited_in_its_diff(ws, code)
    saving_an_unsaved_file_has_its_question_judged_again(ws, code)
    a_command_is_shown_and_answered_file_by_file(ws, code)
    a_command_over_unsaved_text_is_drawn_against_its_own_text(ws, code)
    a_huge_command_shows_its_deletion_first_and_says_what_is_not_listed(ws, code)


def deny_all(ws, code):
    for question in ws.pending():
        ws.deny(question.id)
    expect(code.status).not_to_contain_text(re.compile("held|observed"))


def the_tick_on_one_hunk_approves_that_hunk(ws, code):
    ws.session().propose(drafts.edit(ws.house, "tax.py", [Pair("0.2", "0.25"), Pair("EUR", "USD")]))
    code.go_to_question("tax.py")
    box = code.boxes.filter(has_text="USD")
    expect(code.button("Approve the Whole Change", box)).to_be_visible()
    code.answer(lambda: code.click(box.locator(".head .codicon-check")))
    until(ws.answers)  # the file is written a moment before its question ends
    assert ws.read("tax.py") == TAX.replace("EUR", "USD")
    deny_all(ws, code)


def a_second_click_does_not_approve_the_next_row(ws, code):
    for name in ("first.txt", "second.txt"):
        ws.write(name, "old\n")
        ws.session().edit(name, "old", "new")
    expect(code.row("second.txt", "Questions")).to_be_visible()
    code.follow(code.row("first.txt", "Questions"), "first.txt")
    code.answer_on_row(code.row("first.txt", "Questions"), "Approve")
    code.page.mouse.down()
    code.page.mouse.up()
    answered = datetime.fromisoformat(ws.facts("session.question_answered")[-1].at).timestamp()
    code.catch_up()
    assert ws.pending() or time.time() - answered > READING_SECONDS  # on a slow machine it is no double click
    deny_all(ws, code)


def a_long_hunk_says_how_much_is_left_out(ws, code):
    ws.write("long.txt", "top\nmiddle\nend\n")
    ws.session().edit("long.txt", "middle", "\n".join(f"line {number}" for number in range(257)))
    code.go_to_question("long.txt")
    expect(code.boxes.locator(".comment-title", has_text="57 more")).to_be_in_viewport()
    deny_all(ws, code)


def a_change_of_indentation_is_visible(ws, code):
    ws.write("loop.py", "for x in y:\n    a()\n    b()\n")
    ws.session().edit("loop.py", "    b()", "b()")
    code.go_to_question("loop.py")
    expect(code.boxes).to_contain_text(re.compile(r"whitespace.*-\s····b\(\).*\+\sb\(\)", re.S))
    deny_all(ws, code)


def a_pop_up_and_a_lens_go_with_their_question(ws, code):
    ws.write("elsewhere.txt", "old\n")
    ws.session().edit("elsewhere.txt", "old", "new")
    expect(code.notices.filter(has_text="elsewhere.txt")).to_be_visible()
    ws.session().edit("loop.py", "a()", "c()")
    expect(code.lens("Approve")).to_be_visible()
    code.click_line("for x in y")
    code.answer_on_row(code.row("loop.py", "Questions"), "Approve")
    expect(code.lens("Approve")).to_be_hidden()
    deny_all(ws, code)
    code.show_notices()
    expect(code.notices.filter(has_text="elsewhere.txt")).to_have_count(0)
    code.clear_notices()


def a_deletion_and_a_move_are_said_in_words(ws, code):
    ws.session().delete("long.txt")
    code.go_to_question("long.txt")
    expect(code.boxes).to_contain_text(re.compile("deleted, 3 lines"))
    deny_all(ws, code)

    ws.session().move("long.txt", "short.txt")
    code.go_to_question(".txt")
    expect(code.boxes).to_contain_text(re.compile(r"move. (to short|from long)\.txt"))
    deny_all(ws, code)


def a_picture_is_shown_before_and_after(ws, code):
    ws.write("logo.png", png(120, b"\xd0\x30\x30"))
    before = ws.house.disk.keep("logo.png")
    after = before._replace(digest=ws.house.contents.put(png(160, b"\x30\x60\xd0")))
    ws.session().propose(drafts.of_command("mogrify -resize 160 logo.png", [Change("logo.png", before, after)]))
    expect(code.status).to_contain_text("1 held")
    code.press("Control+Alt+h")
    expect(code.tab).to_contain_text("logo.png")
    code.shows_pictures(120, 160)
    code.answer(lambda: code.click(code.button("Approve")))
    expect(code.tabs.filter(has_text="logo.png")).to_have_count(0)
    assert (ws.root / "logo.png").read_bytes() == png(160, b"\x30\x60\xd0")


def a_held_change_is_edited_in_its_diff(ws, code):
    ws.write("dos.txt", "rate = 1\r\nlast")
    ws.session().edit("dos.txt", "1", "2")
    code.go_to_question("dos.txt")
    code.press("Control+Alt+v")
    code.at("dos.txt (held")
    code.click_line("rate = 2", "modified")
    code.press("End")
    code.type("5")
    code.answer_with("Control+Alt+y")
    expect(code.diff).to_be_hidden()
    code.shows("rate = 25")
    assert ws.read("dos.txt") == "rate = 25\r\nlast"


def saving_an_unsaved_file_has_its_question_judged_again(ws, code):
    ws.write("notes.txt", "mine\n\n\n\n\n\n\n\nold\n")
    code.open("notes.txt")
    code.type("all ")
    until(lambda: editors.unsaved_paths(ws.house) == {"notes.txt"})
    ws.session("update notes.txt").edit("notes.txt", "old", "new")
    expect(code.boxes).to_contain_text("+ new")
    code.press("Control+s")
    code.notice(re.compile("saved.*notes.txt|notes.txt.*saved"))
    code.clear_notices()
    assert ws.pending() or ws.read("notes.txt") == "all mine\n\n\n\n\n\n\n\nnew\n"
    deny_all(ws, code)


def a_command_is_shown_and_answered_file_by_file(ws, code):
    for name in ("kept.txt", "gone.txt", "run.sh"):
        ws.write(name, f"old {name}\n")
    ws.commit()
    ws.run_in_place("sed -i s/old/new/ kept.txt; rm gone.txt; chmod +x run.sh")
    code.go_to_question("gone.txt")
    expect(code.boxes).to_contain_text("sed -i s/old/new/ kept.txt; rm gone.txt")
    expect(code.row("executable", "Questions")).to_contain_text("run.sh")

    code.press("Control+Alt+v")
    expect(code.many).to_contain_text(re.compile(r"\$.sed.-i"))
    expect(code.many).to_contain_text(re.compile(r"run\.sh:.made.executable"))
    expect(code.many).to_contain_text(re.compile(r"old.gone\.txt"))

    code.open("kept.txt")
    code.type("my ")
    code.press("Control+s")
    until(lambda: ws.read("kept.txt") == "my new kept.txt\n")
    code.answer_on_row(code.row(re.compile("^gone.txt"), "Questions"), "Revert This File of the Observed Change")
    expect(code.row(re.compile("^gone.txt"), "Questions")).to_be_hidden()
    assert (ws.read("gone.txt"), ws.read("kept.txt")) == ("old gone.txt\n", "my new kept.txt\n")
    for question in ws.pending():
        ws.approve(question.id)
    expect(code.tabs.filter(has_text="command")).to_have_count(0)
    expect(code.status).not_to_contain_text("observed")


def a_command_over_unsaved_text_is_drawn_against_its_own_text(ws, code):
    ws.write("busy.txt", "a\nb\nc\n")
    ws.commit()
    code.open("busy.txt")
    code.type("typed\n")
    until(lambda: editors.unsaved_paths(ws.house) == {"busy.txt"})
    ws.run_in_place("sed -i s/c/changed/ busy.txt")
    expect(code.status).to_contain_text("1 observed")
    expect(code.boxes).to_have_count(0)

    code.press("Control+Alt+h")
    code.shows("changed")
    expect(code.boxes).to_contain_text(re.compile(r"unsaved text.*-\sc", re.S))
    code.open("busy.txt")
    code.command("File: Revert File")
    until(lambda: not editors.unsaved_paths(ws.house))
    deny_all(ws, code)


def a_huge_command_shows_its_deletion_first_and_says_what_is_not_listed(ws, code):
    for number in range(230):
        ws.write(f"many/{number:03}.txt", "old\n")
    ws.write("zebra.txt", "precious\n")
    ws.commit()
    ws.run_in_place("sed -i s/old/new/ many/*; rm zebra.txt")
    code.go_to_question("zebra.txt")
    expect(code.boxes).to_contain_text("31 more files")
    code.answer_with("Control+Alt+y")
    code.confirm("31 more files", "Keep")
    until(lambda: not ws.pending())
