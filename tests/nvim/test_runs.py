"""Starting, following and steering a run."""

import os
import signal
import sys

import pytest

from house_lsp.gate.foresight import clearance
from tests.nvim.neovim import OLDEST
from tests.support.project import TWO_HUNKS
from tests.support.stand_in import StandIn
from tests.support.workspace import call, until

pytestmark = pytest.mark.editor


def test_a_run_is_started_paused_and_continued_while_its_timeline_follows(ws, open_nvim):
    script = ws.script(*[call("make", path=f"{number}.txt", content="x\n") for number in range(3)], "All made.")
    nvim = open_nvim(options=f"{{ run = {{ script = '{script}', steps = 3 }} }}")

    nvim.command("House run")
    nvim.shows("What should the agent do?")
    nvim.enter("make three files")
    nvim.shows("house: paused · leg 1 · 3/3")
    nvim.press("]h")
    nvim.shows("ended after 3 steps", ":House answer · continue")
    assert nvim.value("[&filetype, getline(1) =~ 'make three files']") == ["houselog", 1]
    nvim.command("House continue")

    nvim.says("The agent answered: All made.")
    nvim.shows("no checks ran")
    nvim.press("q")
    nvim.becomes("len(filter(getwininfo(), {_, window -> bufname(window.bufnr) =~ '^house:'}))", 0)


def test_a_run_with_no_model_asks_for_one_and_keeps_the_request(ws, open_nvim):
    with StandIn(["Nothing to do."]) as model:
        nvim = open_nvim(options=f"{{ run = {{ baseUrl = '{model.url}' }} }}")
        nvim.command("House run look around")
        nvim.shows("The model, until you quit Neovim:")
        nvim.press("C-c")
        nvim.shows("your request is kept")
        nvim.command("House run")
        nvim.shows(": look around")
        nvim.press("Enter")
        nvim.shows("The model, until you quit Neovim:")
        nvim.enter("stand-in")
        nvim.says("The agent answered: Nothing to do.")

    nvim.says("Not verified")
    assert "DiagnosticWarn" in nvim.value("getwinvar(nvim_list_wins()[-1], '&winhighlight')")
    assert [fact.data["text"] for fact in ws.facts("session.requested")] == ["look around"]


def test_an_answer_and_the_runs_end_outlive_the_server(ws, open_nvim):
    script = ws.script(call("ask", question="Which rate?"), "Done.")
    # Neovim's own words about a dead server would wait for Enter.
    nvim = open_nvim(options=f"{{ run = {{ script = '{script}' }} }}", init="vim.notify = function() end")
    nvim.command("House run set the rate")
    nvim.shows("1 asked")
    (server,) = nvim.value("nvim_get_proc_children(getpid())")
    nvim.command("House answer")
    nvim.shows("\nWhich rate?")
    nvim.press("sev")

    os.kill(server, signal.SIGKILL)
    nvim.becomes("v:lua.require'house'.status()", "")
    nvim.enter("en")

    nvim.says("The agent answered: Done.")
    assert ws.answers()[0]["answer"] == "seven"


def test_a_paused_session_stays_in_sight_when_another_ends_and_continues_once(ws, open_nvim):
    script = ws.script(call("list", path="."), "Looked.")
    ws.cli("run", "look around", "--steps", 1, "--script", script)
    ws.cli("run", "say hello", "--script", ws.script("Hello."))
    nvim = open_nvim(options="{ run = { steps = 7 } }", ready="house: paused · leg 1 · 1/1")

    nvim.command("House")
    nvim.shows("agent: look around  (paused", "agent: say hello  (done · not verified")
    assert nvim.screen().index("look around") < nvim.screen().index("say hello")
    nvim.press("q")
    nvim.command("exe 'House continue' | exe 'House continue'")

    nvim.says("The agent answered: Looked.")
    assert [fact.data["steps_cap"] for fact in ws.facts("session.invoked")][2:] == [7]
    assert "failed" not in nvim.screen()


def test_a_run_is_stopped(ws, open_nvim, start_run):
    nvim = open_nvim()
    run = start_run(TWO_HUNKS, "Done.")
    nvim.shows("1 held")

    nvim.command("House stop")

    assert run.wait(60) == 130
    assert ws.facts("session.run_terminated")[0].data["reason"] == "interrupted"


def test_the_agents_own_question_is_read_and_answered(ws, open_nvim, start_run):
    ws.cli("run", "an earlier session", "--script", ws.script("Done."))
    nvim = open_nvim(program=OLDEST)
    run = start_run(call("ask", question="Which rate, 7% or 19%?"), "Done.")
    nvim.says("Which rate, 7% or 19%?")

    nvim.command("House answer")
    nvim.shows("\nWhich rate, 7% or 19%?")
    nvim.enter("seven")

    assert run.wait(60) == 0
    assert ws.facts("session.question_answered")[0].data["answer"] == "seven"


def test_a_failed_capabilitys_output_is_read_and_dismissed(ws, open_nvim, start_run):
    command = f"['{sys.executable}', '-c', 'print(6 * 7, \"apples\"); raise SystemExit(1)']"
    ws.write("house.toml", f"[[capability]]\nname = 'billing'\npaths = ['*.txt']\nrun = {command}\n")
    nvim = open_nvim()
    start_run(call("make", path="bill.txt", content="x\n"), "Done.").wait(60)
    nvim.becomes("v:lua.require'house'.attention()", True)

    nvim.command("House output")
    nvim.becomes("getline(1)", "42 apples")
    nvim.command("House dismiss")

    nvim.becomes("v:lua.require'house'.attention()", False)


def test_a_notice_takes_no_key_from_someone_who_is_typing(ws, open_nvim):
    ws.write("mine.txt", "")
    nvim = open_nvim("mine.txt", size=(60, 20))
    nvim.press("i", "before")
    nvim.shows("before")

    held = ws.session().edit("tax.py", "0.2", "0.3").question
    nvim.says("wants to edit tax.py")
    nvim.press(" after")
    nvim.becomes("[mode(), getline(1)]", ["i", "before after"])

    ws.deny(held)
    nvim.hides("wants to")
    nvim.press("Escape")
    nvim.becomes("mode()", "n")
    nvim.command("House notices")
    nvim.shows("wants to edit tax.py")
    nvim.press("Enter")


def test_notices_go_to_the_notify_option(ws, open_nvim):
    nvim = open_nvim(options="{ notify = function(text, level) vim.g.heard = { text, level } end }")

    ws.session().edit("tax.py", "0.2", "0.3")

    text, level = until(lambda: nvim.value("get(g:, 'heard')"))
    assert ("wants to edit tax.py" in text, level) == (True, 3)
    assert "wants to" not in nvim.screen()


def test_a_request_outlasts_a_broken_house_toml_and_a_failed_check_hides_no_later_run(ws, open_nvim, start_run):
    ws.write("house.toml", "[agent\n")
    nvim = open_nvim(options=f"{{ run = {{ script = '{ws.script(TWO_HUNKS)}' }} }}", ready="is broken")
    nvim.command("House run a long request")
    nvim.says("house.toml")

    ws.write("house.toml", "[[capability]]\nname = 'tests'\npaths = ['*.txt']\nrun = ['false']\n")
    start_run(call("make", path="bill.txt", content="x\n"), "Done.").wait(60)
    nvim.shows("a check failed")
    nvim.command("House run")
    nvim.shows(": a long request")
    nvim.press("Enter")

    nvim.shows("house: a check failed · running · leg 1 · 1/60 · 1 held")
    nvim.command("House stop")
    nvim.hides("running")


def test_a_command_that_would_discard_the_persons_lines_is_read_and_denied(ws, open_nvim):
    nvim, session = open_nvim(), ws.session()
    ws.write("tax.py", ws.read("tax.py") + "mine = 1\n")
    hazards = clearance.hazards_of(ws.house, session.id, "git checkout -- .", str(ws.root))
    question = clearance.question_before(ws.house, session.id, "git checkout -- .", hazards)
    nvim.shows("1 held")

    nvim.press("]h")
    nvim.shows("discard 1 line")
    nvim.answer("House deny not that")

    assert until(ws.answers)[0]["question"] == question.id


def test_commits_that_a_command_dropped_are_read_and_wanted_back(ws, open_nvim):
    nvim = open_nvim()
    ws.sh("git init -q && git commit -qm first --allow-empty && git branch wip $(git commit-tree -m wip HEAD^{tree})")
    ws.run_in_place("git branch -D wip")
    nvim.shows("1 observed")

    nvim.press("]h")
    nvim.shows("rescued-wip")
    nvim.answer("House deny")

    assert until(ws.answers)[0]["answer"] == "no"
