"""Who wrote a line, the list of prompts, and a change in question in the review."""

import re

import pytest
from playwright.sync_api import expect

from tests.server.test_history import FIRST, OLD, two_prompts
from tests.server.test_in_question import asked
from tests.support.workspace import until

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("vscode-review")]


def test_a_line_says_who_wrote_it_and_its_prompt_is_shown_committed_and_gone_back_from(ws, open_code):
    code = open_code()
    two_prompts(ws)
    ws.cli("keep", "--all")
    code.open("tax.txt")
    code.click_line("rounded to cents")
    blame = "Built-in agent, just now · kept · Round the amounts in tax.txt"
    until(lambda: code.words_after("rounded to cents") == [blame])

    code.click_in_hover("Show the diff of prompt 2")
    expect(code.many).to_contain_text("Round the amounts in tax.txt")
    expect(code.many).to_contain_text("Rounding is half up.")

    code.command("House: Commit a Prompt's or a Session's Lines")
    code.pick("Add the rate")
    code.pick("Commit this prompt's lines")
    code.reply("Would commit tax.txt", "Add the rate")
    code.flashes("Committed tax.txt")
    assert ws.sh("git show HEAD:tax.txt") == FIRST

    code.press("Control+Alt+p")
    code.act_on(code.quick.locator(".monaco-list-row", has_text="Round the amounts"), "Go Back to Before This Prompt…")
    code.confirm("It deletes notes.md.", "Go back")
    until(lambda: (ws.read("tax.txt"), set(ws.tree())) == (FIRST, {"tax.txt", "tax.py"}))


def test_a_change_in_question_is_in_the_review_where_an_answer_shows_the_question_first(ws, open_code):
    code = open_code()
    question = asked(ws)
    code.says("house: 1 observed · 1 to review")
    code.side_view()
    row = code.row(re.compile("^b.txt"), "Review")
    expect(row).to_contain_text(f"question {question}")

    code.act_on_row(row, "Show the Changes", brings=code.diff)
    code.click_line("nine", "modified")
    code.answer_with("Control+Alt+n")
    code.confirm("While the built-in agent ran", "Undo")

    until(lambda: ws.read("b.txt") == OLD)
    until(lambda: [question.paths for question in ws.pending()] == [["a.txt"]])
