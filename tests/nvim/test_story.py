"""A whole session, as a person sees it, in the current Neovim and in the oldest that the plugin supports."""

import pytest

from tests.nvim.neovim import CURRENT, OLDEST
from tests.support.project import TAX, TWO_HUNKS
from tests.support.workspace import call

pytestmark = pytest.mark.editor


@pytest.mark.parametrize("program", [CURRENT, OLDEST], ids=["current", "oldest"])
def test_a_person_reviews_a_run_from_its_first_leg_to_its_second(ws, open_nvim, start_run, program):
    ws.write("NOTES", "first\n")
    nvim = open_nvim("NOTES", program=program)
    nvim.press("A", " and mine", "Escape")
    nvim.shows("first and mine")
    making = [call("make", path=f"made{number}.txt", content="x\n") for number in range(11)]
    over_unsaved = call("edit", path="NOTES", pairs=[{"find": "first", "replace": "theirs"}])
    run = start_run(TWO_HUNKS, *making, over_unsaved, "Done.", request="update `NOTES`")

    nvim.shows("house: leg 1 · 1/60 · 1 held")
    nvim.press("]h")
    nvim.begins("- RATE = 0.2", "+ RATE = 0.25")
    nvim.shows("wants to edit tax.py (+2 −2)")
    assert ws.read("tax.py") == TAX

    nvim.command("House diff")
    nvim.shows("tax.py: modified", "a approve")
    assert nvim.value("map([1, 2], {_, w -> [getwinvar(w, '&diff'), getbufline(winbufnr(w), 1)[0]]})") == [
        [1, "RATE = 0.2"],
        [1, "RATE = 0.25"],
    ]
    nvim.press("G")
    nvim.answer_with("s")
    second_hunk = TAX.replace("{amount} EUR", "{amount:.2f} EUR")
    nvim.holds(second_hunk)
    assert (ws.read("tax.py"), nvim.value("tabpagenr('$')")) == (second_hunk, 1)

    nvim.says("The house went on by itself: it ran out of steps after 12 steps.")
    nvim.shows("house: leg 2 · 13/60 · 1 held")
    nvim.press("]h")
    nvim.shows("+ theirs")
    nvim.answer("House approve")
    nvim.says("Save or discard")
    assert (ws.read("NOTES"), nvim.value("getline(1)")) == ("first\n", "first and mine")
    nvim.answer("House deny")
    nvim.shows("Why?")
    nvim.enter("I am writing these myself")
    assert run.wait(60) == 0
    assert "I am writing these myself" in ws.facts("session.tool_returned")[-1].data["text"]
    nvim.hides("+ theirs")
    assert (ws.read("NOTES"), nvim.value("[getline(1), &modified]")) == ("first\n", ["first and mine", 1])
