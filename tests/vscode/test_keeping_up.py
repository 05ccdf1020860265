"""What is typed is never lost, and what is shown stays true as files and runs move on.

VS Code is slow to start, so the test is several scenes in one window.
"""

import re

import pytest
from playwright.sync_api import expect

from house_lsp.gate.live import editors
from house_lsp.gate.sessions.news import take_news
from house_lsp.gate.transaction import transaction
from tests.support.project import TAX, TWO_HUNKS
from tests.support.workspace import call, until

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("vscode-questions")]


def test_comments_saves_requests_and_reasons_keep_up_with_what_happens(ws, open_code, start_run):
    code = open_code(settings={"house.run.script": str(ws.script(TWO_HUNKS))})
    code.side_view()

    a_comment_follows_its_line_is_edited_or_withdrawn_and_stays_to_be_delivered(ws, code)
    a_hunk_that_was_typed_in_is_undone_after_saving(ws, code)
    a_command_over_unsaved_text_is_reverted_after_saving(ws, code)
    discarding_text_gives_a_question_its_present_reason(ws, code)
    revoking_and_pausing_say_what_is_so(ws, code)
    an_edited_diff_comes_back_as_a_diff_after_a_reload(ws, code)
    a_request_outlasts_a_broken_house_toml_and_a_failed_check_hides_no_later_run(ws, code, start_run)
    the_settings_page_has_the_path(code)


def a_comment_follows_its_line_is_edited_or_withdrawn_and_stays_to_be_delivered(ws, code):
    first, second = ws.session("fix tax.py"), ws.session("fix tax.py too")
    first.edit("tax.py", "0.2", "0.25")
    second.edit("tax.py", "EUR", "USD")
    code.open("tax.py")
    until(lambda: code.struck_out("RATE = 0.25") == ["0.2"], 60)

    code.press("Control+Alt+c")
    expect(code.quick).to_be_visible()
    with transaction(ws.house):  # the first comment has to wait, and the key for the second comes meanwhile
        code.reply("What should the agent know", "wy?")
        code.press("Control+Alt+c", "Control+Alt+c")
        code.flashes("still working on that")  # a third press does repeat the second
    code.reply("What should the agent know", "never mind")
    code.act_on_row(code.row("never mind", "Review"), "Withdraw a Comment")
    code.act_on(code.boxes.filter(has_text="wy?"), "Edit a Comment…")
    code.reply("Enter", "why?")
    thread = code.boxes.filter(has_text="why?")
    expect(thread).to_be_visible()

    ws.write("tax.py", "# one\n# two\n" + ws.read("tax.py"))
    expect(code.row("why?", "Review")).to_contain_text("tax.py:3")
    code.shows("# two")
    code.answer(lambda: code.click(code.button("Keep File")))
    code.says("house")
    assert take_news(ws.house, second.id) == []
    assert "tax.py:1 (now line 3): why?" in take_news(ws.house, first.id)[0]
    expect(thread).to_contain_text("Delivered")
    until(lambda: is_below(thread, code.line("RATE = 0.25")))
    ws.write("tax.py", TAX)


def is_below(lower, upper):
    boxes = lower.bounding_box(), upper.bounding_box()
    return all(boxes) and boxes[0]["y"] > boxes[1]["y"]


def a_hunk_that_was_typed_in_is_undone_after_saving(ws, code):
    ws.write("list.txt", "a\nb\nc\n")
    ws.session("fix list.txt").edit("list.txt", "b\n", "one\ntwo\nthree\n")
    code.open("list.txt")
    expect(code.lens("Undo")).to_be_visible()
    code.press("ArrowDown", "ArrowDown", "End")
    code.type("\nmine")

    code.answer_with("Control+Alt+n")
    code.confirm("list.txt", "Save")

    code.says("house")
    assert sorted(ws.read("list.txt").split()) == ["a", "b", "c", "mine"]


def type_in(ws, code, name):
    ws.write(name, "a\nb\nc\n")
    ws.commit()
    code.open(name)
    code.type("mine\n")
    until(lambda: editors.unsaved_paths(ws.house) == {name})


def a_command_over_unsaved_text_is_reverted_after_saving(ws, code):
    type_in(ws, code, "busy.txt")
    ws.run_in_place("sed -i s/c/changed/ busy.txt")
    code.go_to_question("busy.txt")
    code.shows("changed")  # in a document of the same name, since the buffer lacks the change
    code.at("busy.txt")

    code.answer_with("Control+Alt+n")
    code.confirm("busy.txt", "Save")

    code.flashes("Reverted busy.txt")
    assert (ws.read("busy.txt"), ws.pending()) == ("mine\na\nb\nc\n", [])


def discarding_text_gives_a_question_its_present_reason(ws, code):
    type_in(ws, code, "unnamed.txt")
    ws.session().edit("unnamed.txt", "c", "changed")
    expect(code.boxes).to_contain_text("has unsaved changes")

    code.command("File: Revert File")

    expect(code.boxes).to_contain_text("didn't mention")
    ws.approve(ws.pending()[0].id, "file")


def revoking_and_pausing_say_what_is_so(ws, code):
    code.command("House: Show or Revoke Grants")
    code.pick("Revoke all")
    code.confirm("in the mode review", "Revoke all")
    until(lambda: ws.facts("house.revoked"))

    code.command("House: Pause Asking")
    code.says("house: not asking")
    expect(code.mode).to_have_class(re.compile("warning-kind"))
    code.mode.click()
    code.says("house")


def an_edited_diff_comes_back_as_a_diff_after_a_reload(ws, code):
    ws.session().edit("list.txt", "c", "proposed")
    code.go_to_question("list.txt")
    code.press("Control+Alt+v")
    code.at("list.txt (held")
    code.type("my ")
    expect(code.tab).to_have_class(re.compile("dirty"))
    until(lambda: code.server.has_backed_up("my proposed"), 60)

    code.reload()

    code.says("house: 1 held")
    code.at("list.txt (held")
    expect(code.page.locator(".tab.dirty")).to_have_count(0)
    code.shows("my proposed", "modified")
    code.answer_with("Control+Alt+y")
    until(lambda: "my proposed" in ws.read("list.txt"))


def a_request_outlasts_a_broken_house_toml_and_a_failed_check_hides_no_later_run(ws, code, start_run):
    ws.write("house.toml", "[agent\n")
    code.command("House: Start a Run")
    code.reply("What should the agent do?", "a long request")
    code.notice("house.toml")
    code.clear_notices()

    ws.write("house.toml", "[[capability]]\nname = 'tests'\npaths = ['*.txt']\nrun = ['false']\n")
    start_run(call("make", path="bill.txt", content="x\n"), "Done.").wait(60)
    code.command("House: Start a Run")
    expect(code.quick.locator("input[type=text]")).to_have_value("a long request")
    code.press("Enter")

    expect(code.status).to_contain_text("a check failed · running · leg 1 · 1/60")
    code.command("House: Stop the Run")
    code.pick("a long request")
    expect(code.status).not_to_contain_text("running")


def the_settings_page_has_the_path(code):
    code.command("House: Open Settings")
    expect(code.page.locator('.settings-editor [data-key="house.path"]')).to_be_visible()
    code.click(code.page.locator(".monaco-modal-editor-block .codicon-close:visible").first)
