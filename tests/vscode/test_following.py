"""The review through what a person does all day: format on save, typing, a rename in the explorer, and Ctrl+Z."""

import pytest
from playwright.sync_api import expect

from house_lsp.gate.review.catching_up.hand_changes import take_news
from tests.support.reviewing import hunk_counts
from tests.support.workspace import until
from tests.vscode.window import TRY_MS, insist

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("vscode-review")]

BODY = "body {\n    margin: 0;\n}\n"


def test_a_hunk_outlasts_format_on_save_a_rename_and_ctrl_z_after_an_undo(ws, open_code):
    ws.write("site.css", BODY)
    agent = ws.session("Style the headings in site.css", mode="review")
    agent.implement("site.css", BODY + "\nh1{color:red}\n")
    code = open_code({"editor.formatOnSave": True, "editor.colorDecorators": False, "files.insertFinalNewline": True})
    code.open("site.css")
    expect(code.lenses("Keep")).to_have_count(1)

    def save_once_the_formatter_has_started():
        code.press("Control+s")
        code.line("color: red").wait_for(timeout=TRY_MS)

    insist(save_once_the_formatter_has_started)
    formatted = until(lambda: "color: red" in (text := ws.read("site.css")) and text)
    assert hunk_counts(ws) == {"site.css": 1}

    code.command("File: Reveal Active File in Explorer View")
    expect(code.page.locator(".explorer-folders-view .monaco-list:focus .monaco-list-row.focused")).to_contain_text(
        "site.css"
    )
    code.press("F2")
    name = code.page.locator(".explorer-folders-view input")
    name.fill("theme.css")
    name.press("Enter")
    until(lambda: ws.facts("house.moved"), 60)
    code.open("theme.css")
    expect(code.lenses("Keep")).to_have_count(1)

    code.click_line("color: red")
    code.answer_with("Control+Alt+n")
    expect(code.line("color: red")).to_be_hidden()
    assert ws.read("theme.css") == BODY
    code.click_line("margin")
    code.press("Control+z")
    code.shows("color: red")

    def save():
        code.press("Control+s")
        until(lambda: "color: red" in ws.read("theme.css"), 5)

    insist(save)
    expect(code.lenses("Keep")).to_have_count(1)
    assert ws.read("theme.css") == formatted
    assert take_news(ws.house, agent.id) == []


def test_an_edited_hunk_says_so_formatting_is_one_entry_and_a_refused_undo_offers_the_rest(ws, open_code):
    ws.write("cart.py", "TOTAL = 0\n")
    ws.write("call.py", "if ready:\n    start()\n")
    ws.write("ugly.py", "x  =  1\n")
    code = open_code()
    agent = ws.session("Work on the files", mode="review")
    agent.implement("cart.py", "TOTAL = 0\nLIMIT = 10\nCURRENCY = 1\n")
    agent.implement("call.py", "try:\n    start()\nfinally:\n    stop()\n")
    ws.run_in_place("sed -i 's/  =  / = /' ugly.py", agent)
    code.says("house: 3 to review")
    code.side_view()

    code.open("call.py")
    expect(code.lenses("Undo")).to_have_count(2)
    code.answer(lambda: code.lens("Undo").click())
    code.answer_notice("would no longer parse", "Undo it with 1 more hunk")
    until(lambda: ws.read("call.py") == "if ready:\n    start()\n")

    expect(code.row("", "Review").last).to_contain_text("ugly.py")
    code.answer_on_row(code.row("the code means the same", "Review"), "Keep a Prompt's Changes")
    assert hunk_counts(ws) == {"cart.py": 1}

    code.open("cart.py")
    code.click_line("LIMIT")
    code.press("End")
    code.type("  # mine")
    code.press("Control+s")
    expect(code.boxes).to_contain_text(["You have edited this change."])
    expect(code.boxes).not_to_contain_text(["# mine"])
    expect(code.row("cart.py", "Review")).to_contain_text("edited by you")
