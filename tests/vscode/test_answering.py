"""Approving, denying, keeping, reverting and undoing, from each place that offers it."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.project import TAX
from tests.support.workspace import call, until

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("vscode-questions")]


def test_a_yes_has_the_scope_of_its_lens_and_escape_denies_nothing(ws, open_code):
    ws.write("pay/rates.txt", "v0\n")
    code = open_code()
    code.open("pay/rates.txt")

    for number, title in enumerate(("Approve once", "Approve", "Approve for the folder"), 1):
        ws.session().edit("pay/rates.txt", f"v{number - 1}", f"v{number}")
        expect(code.boxes).to_contain_text(f"+ v{number}")
        code.answer(code.lens(title).click)
        code.shows(f"v{number}")
        expect(code.lens(title)).to_be_hidden()
    assert [answer["scope"] for answer in ws.answers()] == ["once", "file", "folder"]

    ws.session().edit("pay/rates.txt", "v3", "v4")
    code.answer(lambda: code.act_on(code.boxes, "Deny with a Reason…"))
    expect(code.quick).to_be_visible()
    code.press("Escape")
    code.at("rates.txt")
    code.press("Control+Alt+h")
    code.cursor_is_on(1)
    code.answer_with("Control+Alt+n")
    code.reply("Why?", "v3 is right")
    expect(code.boxes).to_have_count(0)
    assert ([answer["reason"] for answer in ws.answers()[3:]], ws.read("pay/rates.txt")) == (["v3 is right"], "v3\n")


def test_an_unasked_change_is_undone_and_an_observed_change_is_reverted_or_kept(ws, open_code):
    code = open_code()
    code.open("tax.py")

    ws.session("fix tax.py").edit("tax.py", "0.2", "0.3")
    code.shows("RATE = 0.3")
    code.badges("tax.py", "waits to be reviewed")
    code.side_view()
    code.act_on_row(code.row(re.compile("^tax.py"), "Review"), "Show the Changes", brings=code.diff)
    code.shows("RATE = 0.2", "original")
    code.answer(lambda: code.click(code.button("Undo File")))
    expect(code.diff).to_be_hidden()
    code.shows("RATE = 0.2")
    assert ws.read("tax.py") == TAX

    ws.run_in_place("sed -i s/0.2/0.5/ tax.py")
    expect(code.boxes).to_contain_text("- RATE = 0.2")
    code.badges("tax.py", "It was changed, and you are asked")
    code.press("Control+Alt+h")
    code.answer_on_row(code.row("observed", "Questions"), "Revert")
    expect(code.boxes).to_have_count(0)
    assert ws.read("tax.py") == TAX

    ws.run_in_place("sed -i s/0.2/0.6/ tax.py")
    code.shows("RATE = 0.6")
    expect(code.boxes).to_contain_text("- RATE = 0.2")
    code.press("Control+Alt+h")
    code.answer(lambda: code.act_on(code.boxes, "Keep"))
    code.says("house")
    assert ("0.6" in ws.read("tax.py"), ws.pending()) == (True, [])


def test_a_file_that_does_not_exist_yet_and_a_change_to_several_files_are_reviewed(ws, open_code, start_run):
    ws.write("cart.py", "TOTAL = 1\n")
    code = open_code()

    run = start_run(call("make", path="pay/new.py", content="x = 1\n"), "Done.", options=["--mode", "ask"])
    code.answer_notice("pay/new.py", "Go there")
    code.at("new.py")
    code.shows("x = 1")
    assert not (ws.root / "pay").exists()
    code.answer(lambda: code.click(code.button("Approve")))
    assert (run.wait(60), ws.read("pay/new.py")) == (0, "x = 1\n")

    ws.run_in_place("sed -i s/1/2/ cart.py; rm tax.py")
    code.says("house: 1 observed")
    code.clear_notices()
    code.side_view()
    code.follow(code.row(re.compile("^tax.py"), "Questions"), "tax.py (observed, file 1 of 2")
    code.shows("RATE = 0.2", "original")
    code.click(code.button("Next File of the Diff"))
    code.at("cart.py (observed, file 2 of 2")
    code.shows("TOTAL = 2", "modified")
    code.command("House: Show Diff")
    expect(code.many).to_contain_text(re.compile("TOTAL.=.2"))
    code.answer(lambda: code.click(code.button("Revert the Whole Change")))
    code.says("house")
    assert (ws.read("cart.py"), ws.read("tax.py")) == ("TOTAL = 1\n", TAX)


def test_odd_names_work_markup_stays_text_and_nothing_is_approved_unseen(ws, open_code):
    name = "a $(bug) [b](c) #1 100% é.txt"
    markup = "``` ![x](x.png) [run](command:workbench.action.closeWindow) <b>bold</b>"
    ws.write(name, "old\n")
    code = open_code()
    ws.session().edit(name, "old", markup)

    notice = code.notice("100% é.txt")
    expect(notice.locator(".notification-list-item-message a")).to_have_count(0)
    code.clear_notices()
    code.command("House: Approve Once")
    code.flashes("no question was under the cursor")
    code.at("#1 100% é.txt")
    assert ws.read(name) == "old\n"
    expect(code.boxes).to_contain_text(markup)
    expect(code.boxes.locator(".comment-body").locator("a, img, b")).to_have_count(0)

    code.answer_with("Control+Alt+y")
    until(lambda: ws.read(name) == f"{markup}\n")
