"""Starting, following and steering a run."""

import re
import sys
from itertools import count
from subprocess import DEVNULL
from threading import Event

import pytest
from playwright.sync_api import expect

from house_lsp.gate.foresight import clearance
from tests.support import scene
from tests.support.project import TAX, TWO_HUNKS
from tests.support.stand_in import StandIn
from tests.support.workspace import HOUSE, call, until

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("vscode-review")]


def test_a_run_is_started_continued_and_undone_while_its_timeline_follows(ws, open_code):
    script = ws.script(*[call("make", path=f"{number}.txt", content="x\n") for number in range(3)], "All made.")
    code = open_code(settings={"house.run.script": str(script), "house.run.steps": 3})

    code.command("House: Start a Run")
    code.reply("What should the agent do?", "make three files")
    code.says("house: paused · leg 1 · 3/3 · 3 to review")
    code.clear_notices()
    code.status.click()
    code.shows("ended after 3 steps")
    code.button("Continue the Run").dblclick()
    code.notice("The agent answered: All made.")
    expect(code.notices.filter(has_text=re.compile("failed|still running"))).to_have_count(0)
    code.shows("no checks ran")

    code.clear_notices()
    code.side_view()
    expect(code.row(re.compile("^prompt"), "Sessions")).to_contain_text(["prompt 1 · leg 1 · 3 steps", "prompt 2"])
    assert [fact.data["steps_cap"] for fact in ws.facts("session.invoked")] == [3, 3]
    code.choose(code.row("make three files", "Sessions"), "Undo All of the Session's Changes…", brings=code.dialog)
    code.confirm("Undo everything", "Undo")
    until(lambda: set(ws.tree()) == {"tax.py"})


def test_a_failed_check_shows_on_its_line_as_the_agent_is_sent_back_and_the_status_says_if_the_files_pass(
    ws, open_code
):
    code = open_code()
    ws.write("check.py", "from tax import RATE\n\nassert RATE == 0.25, 'the rate is wrong'\n")
    ws.cli("init", "--check", f"{sys.executable} -B check.py").check_returncode()
    code.open("check.py")
    seen = Event()

    def edit(find, replace):
        return call("edit", path="tax.py", pairs=[{"find": find, "replace": replace}])

    steps = [edit("0.2", "0.3"), "All done.", lambda _: seen.wait(120) and edit("0.3", "0.25"), "Mended."]
    with StandIn(steps) as model:
        argv = [HOUSE, "--root", ws.root, "run", "Raise the rate in tax.py", *model.options]
        with scene.running(argv, stdout=DEVNULL, stderr=DEVNULL):
            expect(code.status).to_contain_text("leg 2")
            expect(code.editor.locator(".squiggly-error")).to_have_count(1)
            code.press("F8")
            code.cursor_is_on(3)
            expect(code.editor.locator(".marker-widget")).to_contain_text("the rate is wrong")
            code.notice("The house sent the agent back")
            seen.set()
            expect(code.status).to_contain_text("checks passed")
    expect(code.editor.locator(".squiggly-error")).to_have_count(0)

    ws.write("tax.py", TAX)
    expect(code.status).to_contain_text("checks out of date")


def test_the_agents_own_question_is_answered_though_the_server_dies_and_the_run_is_stopped(ws, open_code, start_run):
    code = open_code()
    run = start_run(call("ask", question="Which rate, 7% or 19%?"), TWO_HUNKS, "Done.")

    code.answer_notice("Which rate, 7% or 19%?", "Answer…")
    expect(code.quick).to_be_visible()
    code.type("sev")
    code.server.kill_language_server()
    code.reply("Which rate, 7% or 19%?", "seven")
    expect(code.status).to_contain_text("1 held")
    code.side_view()
    code.act_on_row(
        code.row("tidy up", "Sessions"),
        "Stop the Run",
        brings=code.row(re.compile("tidy up.*(stopped|interrupted)"), "Sessions"),
    )

    assert run.wait(60) == 130
    assert (ws.answers()[0]["answer"], ws.read("tax.py")) == ("seven", TAX)


def test_the_side_view_and_the_status_bar_tell_the_truth_about_runs(ws, open_code):
    ws.write("house.toml", '[[capability]]\nname = "tests"\npaths = ["*.py"]\nrun = ["false"]\n')
    reloaded = Event()
    steps = [call("make", path="new.py", content="x = 1\n"), lambda _: reloaded.wait(120) and "Made.", *["Made."] * 5]
    with StandIn(steps) as model:
        code = open_code(settings={"house.run.baseUrl": model.url})
        code.side_view()
        a_run_with_no_model_offers_the_setting_and_keeps_the_request(ws, code)
        the_end_of_a_run_is_told_after_a_reload_and_is_no_pass(code, reloaded)
    a_fast_run_is_followed_and_a_paused_one_stays_first(ws, code)
    a_broken_configuration_is_in_the_status_bar(ws, code)


def a_run_with_no_model_offers_the_setting_and_keeps_the_request(ws, code):
    code.command("House: Start a Run")
    code.reply("What should the agent do?", "Write the new module")
    code.answer_notice("model", "Set the model…")
    code.reply("Which model?", "stand-in")
    expect(code.row("Write the new module", "Sessions")).to_be_visible()
    until((ws.root / "new.py").exists)


def the_end_of_a_run_is_told_after_a_reload_and_is_no_pass(code, reloaded):
    code.page.reload()
    expect(code.status).to_contain_text("leg 1")
    reloaded.set()
    notice = code.notice(re.compile("Made.*not verified.*tests", re.I))
    expect(notice.locator(".codicon-warning")).to_be_visible()
    code.clear_notices()
    row = code.row("Write the new module", "Sessions")
    expect(row).to_contain_text("not verified")
    expect(row.locator(".codicon-warning")).to_be_visible()
    code.command("House: Dismiss")
    code.pick("Write the new module")


def a_fast_run_is_followed_and_a_paused_one_stays_first(ws, code):
    ws.cli("run", "Look around", "--steps", "1", "--script", ws.script(call("list", path="."), "Done."))
    with StandIn(call("search", pattern=f"word{number}") for number in count()) as model:
        argv = [HOUSE, "--root", ws.root, "run", "Search for ever", "--steps", "100000", *model.options]
        with scene.running(argv, stdout=DEVNULL, stderr=DEVNULL):
            row = code.row("Search for ever", "Sessions")
            for _ in range(3):
                expect(row).to_contain_text("running")
                expect(row).not_to_have_text(row.text_content())
            expect(code.status).to_contain_text("paused")
    expect(row).not_to_contain_text("running")
    expect(code.row(re.compile("agent: "), "Sessions").first).to_contain_text(re.compile("Look around.*paused"))
    expect(code.status).to_contain_text("paused")


def a_broken_configuration_is_in_the_status_bar(ws, code):
    ws.write("house.toml", '[agent]\n\nmode = "fast"\n')
    expect(code.status).to_contain_text("house.toml line 3")
    code.status.click()
    code.at("house.toml")
    code.cursor_is_on(3)


def test_a_command_that_would_discard_the_persons_lines_is_read_and_approved(ws, open_code):
    code, session = open_code(), ws.session()
    ws.write("tax.py", ws.read("tax.py") + "mine = 1\n")
    hazards = clearance.hazards_of(ws.house, session.id, "git checkout -- .", str(ws.root))
    question = clearance.question_before(ws.house, session.id, "git checkout -- .", hazards)

    code.answer_notice("would discard 1 line that you wrote in tax.py", "Go there")
    code.clear_notices()
    code.side_view()
    code.answer_on_row(code.row("Run git checkout", "Questions"), "Approve")

    assert [(answer["question"], answer["answer"]) for answer in until(ws.answers)] == [(question.id, "yes")]

    ws.sh("git branch wip $(git commit-tree -m wip HEAD^{tree})")
    ws.run_in_place("git branch -D wip", session)
    code.answer_notice("1 commit of wip was left on no branch", "Go there")
    code.clear_notices()
    code.side_view()
    code.answer_on_row(code.row("A command dropped commits", "Questions"), "Approve")

    assert until(lambda: ws.answers()[1:])[0]["answer"] == "yes"
