"""Starting, following and steering a run."""

import pytest
from playwright.sync_api import expect

from tests.support.project import TAX, TWO_HUNKS
from tests.support.workspace import call, until

pytestmark = pytest.mark.editor


def test_a_run_is_started_continued_and_undone_while_its_timeline_follows(ws, open_code):
    script = ws.script(*[call("make", path=f"{number}.txt", content="x\n") for number in range(3)], "All made.")
    code = open_code(settings={"house.run.script": str(script), "house.run.steps": 3})
    code.ready()

    code.command("House: Start a Run")
    code.reply("What should the agent do?", "make three files")
    code.says("house: paused · leg 1 · 3/3")
    code.clear_notices()
    code.status.click()
    code.shows("ended after 3 steps")
    code.button("Continue the Run").click()
    code.notice("The agent answered: All made.")
    code.shows("verified")

    code.clear_notices()
    code.side_view()
    code.row("make three files", "Sessions").click(button="right")
    code.menu("Undo All of the Session's Changes…")
    code.page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    until(lambda: set(ws.tree()) == {"tax.py"})


def test_the_agents_own_question_is_answered_and_the_run_is_stopped(ws, open_code, start_run):
    code = open_code()
    code.ready()
    run = start_run(call("ask", question="Which rate, 7% or 19%?"), TWO_HUNKS, "Done.")

    code.act_on(code.notice("Which rate, 7% or 19%?"), "Answer…")
    code.reply("Which rate, 7% or 19%?", "seven")
    expect(code.status).to_contain_text("1 held")
    code.side_view()
    code.act_on(code.row("tidy up", "Sessions"), "Stop the Run")

    assert run.wait(60) == 130
    assert (ws.answers()[0]["answer"], ws.read("tax.py")) == ("seven", TAX)
