"""The review through what a person does all day: format on save, typing, a rename in the explorer, and undo."""

import pytest

from house_lsp.gate.commands import observe
from house_lsp.gate.review.catching_up.hand_changes import take_news
from tests.support.reviewing import hunk_counts

pytestmark = pytest.mark.editor

FORMAT_ON_SAVE = """
vim.api.nvim_create_autocmd("BufWritePre", { pattern = "*.py", command = "silent %!ruff format --isolated -" })
"""
TINTED_ROWS = """luaeval("vim.iter(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))
:map(function(mark) return mark[4].line_hl_group and mark[2] or nil end):totable()")""".replace("\n", "")


def test_a_hunk_outlasts_format_on_save_a_rename_and_an_undo_that_is_taken_back(ws, open_nvim):
    ws.write("cart.py", "TOTAL = 0\n")
    agent = ws.session("add a label to cart.py", mode="review")
    agent.implement("cart.py", "TOTAL = 0\nLABEL  =  'cart'\n")
    nvim = open_nvim("cart.py", init=FORMAT_ON_SAVE)
    nvim.shows("┃ LABEL  =  'cart'")
    nvim.command("write")
    nvim.shows('┃ LABEL = "cart"')

    nvim.command("Explore")
    nvim.enter("/cart.py")
    nvim.press("R")
    nvim.shows("Moving")
    nvim.press(*["BSpace"] * len("cart.py"))
    nvim.enter("basket.py")
    nvim.until(lambda: ws.facts("house.moved"), "the server to follow the rename")
    nvim.command("edit basket.py")
    nvim.shows('┃ LABEL = "cart"')

    nvim.press("G")
    nvim.answer("House undo")
    nvim.holds("TOTAL = 0\n")
    nvim.press("u")
    nvim.command("write")
    nvim.shows('┃ LABEL = "cart"')
    assert hunk_counts(ws) == {"basket.py": 1}
    assert take_news(ws.house, agent.id) == []


def test_an_edited_hunk_says_so_formatting_is_one_entry_and_a_refused_undo_offers_the_rest(ws, open_nvim):
    ws.write("cart.py", "TOTAL = 0\n")
    ws.write("call.py", "if ready:\n    start()\n")
    ws.write("ugly.py", "x  =  1\n")
    agent = ws.session("work on the files", mode="review")
    agent.implement("cart.py", "TOTAL = 0\nLIMIT = 10\nCURRENCY = 1\n")
    agent.implement("call.py", "try:\n    start()\nfinally:\n    stop()\n")
    ws.run_in_place("sed -i 's/  =  / = /' ugly.py", agent)
    nvim = open_nvim("cart.py")
    nvim.shows("┃ LIMIT = 10")

    nvim.press("j", "A", "  # mine", "Escape")
    nvim.command("write")
    nvim.shows("You have edited this change.", "+ LIMIT = 10", "┃ LIMIT = 10  # mine")
    assert nvim.value(TINTED_ROWS) == [2]

    nvim.command("edit call.py")
    nvim.shows("┃ try:")
    nvim.answer("House undo")
    nvim.says("would no longer parse unless 1 more hunk went too")
    nvim.answer("House retry")
    nvim.holds("if ready:\n    start()\n")

    nvim.command("House review")
    screen = nvim.shows("Formatting only", "edited by you")
    assert screen.index("work on the files") < screen.index("Formatting only") < screen.index("ugly.py")
    nvim.enter("/Formatting only")
    nvim.answer_with("a")
    nvim.until(lambda: hunk_counts(ws) == {"cart.py": 1}, "the formatting to be kept")


def test_a_change_whose_writer_is_unknown_says_so(ws, open_nvim):
    agent = ws.session("work on tax.py")
    observe.begin(ws.house, agent.id, "call", "make", agent.mode)
    ws.sh("sed -i s/0.2/0.3/ tax.py")
    observe.end(ws.house, agent.id, "call", "unreported")

    open_nvim("tax.py").shows("It isn't known who wrote this.", "┃ RATE = 0.3")
