"""Who wrote a line, the list of prompts, and a change in question in the review."""

import pytest

from tests.server.test_history import FIRST, OLD, two_prompts
from tests.server.test_in_question import asked

pytestmark = pytest.mark.editor


def test_a_line_says_who_wrote_it_and_its_prompt_is_shown_committed_and_gone_back_from(ws, open_nvim):
    two_prompts(ws)
    ws.cli("keep", "--all")
    nvim = open_nvim("tax.txt", options="{ blame = true }")
    nvim.press("O", "mine", "Escape", "4G")
    nvim.shows("seven percent    Built-in agent, just now · kept · Add the rate to tax.txt")
    nvim.press("K")
    nvim.shows("Built-in agent, prompt 1", "Show the diff of prompt 1")
    nvim.press("u")
    nvim.hides("just now")

    nvim.press("12G")
    nvim.command("House why")
    nvim.shows("Round the amounts in tax.txt", "b go back", "(1 of 2)")
    nvim.press("q")
    nvim.command("House prompts")
    screen = nvim.shows("commit its session", "2 files · +2 −0")
    assert screen.index("Round the amounts") < screen.index("Add the rate")
    nvim.press("G", "c")
    nvim.shows("Would commit tax.txt")
    nvim.enter("Add the rate")
    nvim.shows("Committed tax.txt")
    assert ws.sh("git show HEAD:tax.txt") == FIRST

    nvim.press("g", "g", "b")
    nvim.confirm("It deletes notes.md.", "y")
    nvim.shows("· undone")
    assert (ws.read("tax.txt"), set(ws.tree())) == (FIRST, {"tax.txt", "tax.py"})


def test_a_change_in_question_is_in_the_reviews_list_where_an_undo_shows_the_question_first(ws, open_nvim):
    question = asked(ws)
    nvim = open_nvim("tax.py")
    nvim.shows("1 observed · 1 to review")
    nvim.command("House review")
    nvim.shows(f"b.txt  +1 −1 · question {question}")

    nvim.enter("/b.txt")
    nvim.answer_with("u")
    nvim.confirm("While the built-in agent ran", "y")

    nvim.until(lambda: ws.read("b.txt") == OLD, "the undo")
    nvim.until(lambda: [question.paths for question in ws.pending()] == [["a.txt"]])
