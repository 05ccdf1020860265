"""A whole session, as a person sees it in VS Code."""

import re

import pytest
from playwright.sync_api import expect

from house_lsp.gate.live import editors
from tests.support.project import TAX, TWO_HUNKS
from tests.support.workspace import call, until

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("vscode-questions")]


def test_a_person_reviews_a_run_from_its_first_leg_to_its_second(ws, open_code, start_run):
    ws.write("NOTES", "first\n")
    code = open_code()
    code.open("NOTES")
    code.press("End")
    code.page.keyboard.type(" and mine")
    until(lambda: editors.unsaved_paths(ws.house) == {"NOTES"})
    making = [call("make", path=f"made{number}.txt", content="x\n") for number in range(11)]
    over_unsaved = call("edit", path="NOTES", pairs=[{"find": "first", "replace": "theirs"}])
    run = start_run(TWO_HUNKS, *making, over_unsaved, "Done.", request="update `NOTES`")

    code.says("house: leg 1 · 1/60 · 1 held")
    expect(code.status).to_have_class(re.compile("warning-kind"))
    code.go_to_question("tax.py")
    expect(code.boxes).to_contain_text(["+ RATE = 0.25", "{amount:.2f} EUR"])
    expect(code.boxes.first).to_contain_text(ws.pending()[0].message)
    assert ws.read("tax.py") == TAX

    code.press("Control+Alt+v")
    code.at("tax.py (held)")
    code.shows("{amount} EUR", "original")
    code.shows("{amount:.2f} EUR", "modified")
    expect(code.button("Approve")).to_be_visible()
    expect(code.button("Deny with a Reason…")).to_be_visible()
    code.click_line(".2f", "modified")
    code.answer(lambda: code.click(code.button("Approve Only This Hunk")))
    expect(code.diff).to_be_hidden()
    code.shows("{amount:.2f} EUR")
    expect(code.boxes).to_have_count(0)
    assert ws.read("tax.py") == TAX.replace("{amount} EUR", "{amount:.2f} EUR")

    code.says("house: leg 2 · 13/60 · 1 held · 11 to review")
    code.notice("The house went on by itself: it ran out of steps after 12 steps.")
    code.side_view()
    expect(code.row("update `NOTES`", "Sessions")).to_contain_text("leg 2 · 13/60")
    expect(code.row(re.compile("^leg"), "Sessions")).to_have_text(
        ["leg 1 · 12 steps · it ran out of steps", "leg 2 · 1 step · running"]
    )
    code.clear_notices()
    code.status.click()
    code.at("NOTES")
    expect(code.boxes).to_contain_text("+ theirs")
    code.answer_with("Control+Alt+y")
    code.notice("Save or discard")
    assert ws.read("NOTES") == "first\n"

    code.answer(lambda: code.click(code.button("Deny with a Reason…")))
    code.reply("Why?", "I am writing these myself")
    assert run.wait(60) == 0
    assert "I am writing these myself" in ws.facts("session.tool_returned")[-1].data["text"]
    code.says("house: 11 to review")
    expect(code.status).not_to_have_class(re.compile("warning-kind"))
    expect(code.boxes).to_have_count(0)
    code.shows("first and mine")
    expect(code.tab).to_have_class(re.compile("dirty"))
    assert ws.read("NOTES") == "first\n"
