"""Going on after a failed check or an open plan, for the built-in agent and by an outside one's hooks."""

import json

import pytest

from house_lsp import limits
from house_lsp.agents.outside.dialect import HOOK_SECONDS
from house_lsp.legs import checking, continuing, counted
from tests.agents.payloads import requests
from tests.support.workspace import call

GOOD_RATE = "grep -q 19 tax.py || { echo tax.py:1: wrong rate; echo FAILED test_germany; echo 1 failed; exit 1; }"
CLOSING = ("run_terminated", "capability_exercised", "leg_continued", "leg_started", "closure_derived")


def configure(ws, after=("check", "plan"), run=("sh", "-c", GOOD_RATE), more=""):
    capability = f'[[capability]]\nname = "tests"\npaths = ["tax.py"]\nrun = {json.dumps(run)}\n'
    ws.write("house.toml", f"[agent]\ngoOnAfter = {json.dumps(after)}\n{more}\n{capability}")


def order(ws):
    return [name for fact in ws.facts() if (name := fact.type.removeprefix("session.")) in CLOSING]


def rate(old, new):
    return call("edit", path="tax.py", pairs=[{"find": str(old), "replace": str(new)}])


def breaking(ws):
    """A session in its agent's own terminal, which has just broken the test."""
    agent = ws.session()
    counted.record_prompt(ws.house, agent.id, "auto", "change tax.py")
    agent.edit("tax.py", "19", "20")
    return agent


def answer(agent, mode="auto", can_continue=True):
    return counted.record_answer(agent.house, agent.id, "All done.", mode, can_continue=can_continue)


def states(ws):
    return [check.state for check in checking.all_now(ws.house)]


def test_the_built_in_agent_is_sent_back_once_and_the_verdict_comes_after_its_last_leg(shop):
    configure(shop)
    done = shop.cli(
        "run", "change tax.py", "--json", "--script", shop.script(rate(19, 20), "Done.", rate(20, 19), "Now.")
    )
    result = json.loads(done.stdout)
    assert (done.returncode, result["answer"], result["verdict"]["verified"]) == (0, "Now.", True)
    assert result["wentOn"] == {"times": 1, "after": "check", "stepsBefore": 2, "stepsInAll": 4}
    leg = ["leg_started", "run_terminated", "capability_exercised"]
    assert order(shop) == [*leg, "leg_continued", *leg, "closure_derived"]
    assert "FAILED test_germany" in shop.facts("session.noticed")[0].data["text"]


def test_if_it_fails_again_the_run_says_so_and_exits_1(shop):
    configure(shop)
    done = shop.cli("run", "change tax.py", "--script", shop.script(rate(19, 20), "Done.", rate(20, 21), "Now."))
    assert done.returncode == 1
    assert "still fails after the agent was sent back, so the house has stopped" in " ".join(done.stderr.split())


def test_an_outside_agent_is_sent_back_once_for_each_prompt_and_the_notice_is_no_request(shop, hooks):
    configure(shop)
    agent = hooks()
    agent.prompt("change tax.py")
    agent.carry_out(agent.edit("tax.py", "19", "20"), "tax.py", "RATE = 20\n")
    told = agent.send("Stop").told
    assert told.startswith("[house] The check tests failed after your answer. It ran `sh -c ")
    assert "tax.py:1: wrong rate\nFAILED test_germany" in told
    assert agent.prompt(told) == {}
    agent.carry_out(agent.edit("tax.py", "20", "21"), "tax.py", "RATE = 21\n")
    stopped = agent.send("Stop")
    assert (stopped.told, "the check tests still fails" in stopped.shown) == ("", True)
    assert requests(shop) == ["change tax.py"]
    assert [fact.data["verified"] for fact in shop.facts("session.closure_derived")] == [False]

    agent.prompt("try tax.py again")
    agent.carry_out(agent.edit("tax.py", "21", "22"), "tax.py", "RATE = 22\n")
    assert "FAILED test_germany" in agent.send("Stop").told


@pytest.mark.parametrize("why", ["default", "ask", "question", "no continuations", "the agent is ending"])
def test_a_final_answer_stays_an_end(shop, why):
    after = ("steps", "window") if why == "default" else ("check",)
    configure(shop, after, more="continuations = 0" if why == "no continuations" else "")
    agent = breaking(shop)
    if why == "question":
        agent.edit("tests/test_tax.py", "19", "20")
    assert answer(agent, mode="ask" if why == "ask" else "auto", can_continue=why != "the agent is ending") == ""
    assert order(shop)[-2:] == ["capability_exercised", "closure_derived"]


@pytest.mark.parametrize("first", ["another agent", "the person"])
def test_an_agent_is_sent_back_although_someone_else_has_just_run_the_check(shop, first):
    configure(shop, more="continuations = 2")
    other = shop.session()
    counted.record_prompt(shop.house, other.id, "auto", "explain tax.py")
    other.edit("tax.py", "RATE", "# In percent.\nRATE")
    agent = breaking(shop)
    if first == "the person":
        shop.cli("check")
    else:
        answer(other)

    assert "FAILED test_germany" in answer(agent)
    assert answer(agent) == ""  # it has heard of the failure, and changed nothing since


def test_a_prompt_that_changes_nothing_is_not_sent_back_for_an_old_failure(shop):
    configure(shop)
    agent = breaking(shop)
    answer(agent, can_continue=False)
    counted.record_prompt(shop.house, agent.id, "auto", "what is the rate?")
    shop.cli("check")
    assert answer(agent) == ""


@pytest.mark.parametrize(
    ("old", "new"),
    [("def test_germany():\n    assert RATE == 19\n", ""), ("def test_", "@pytest.mark.skip\ndef test_")],
    ids=["removed", "skipped"],
)
def test_an_agent_that_was_sent_back_must_ask_to_remove_or_skip_a_test_even_in_a_named_file(shop, old, new):
    configure(shop)
    agent = breaking(shop)
    agent.say("and tests/test_tax.py")
    assert answer(agent)
    assert agent.reasons(agent.edit("tests/test_tax.py", old, new)) == ["flagged"]
    counted.record_prompt(shop.house, agent.id, "auto", "go on with tests/test_tax.py")
    assert agent.reasons(agent.edit("tests/test_tax.py", old, new)) == ["named"]


def test_claude_codes_tasks_are_a_plan_whose_open_items_send_it_back_unless_it_asks(shop, hooks):
    configure(shop)
    agent = hooks()
    agent.prompt("do both")
    for id, subject in ("1", "Add VAT"), ("2", "Test it"), ("3", "Never mind"):
        agent.after(agent.call("TaskCreate", subject=subject), tool_response={"task": {"id": id}})
    agent.after(agent.call("TaskUpdate", taskId="1", status="completed"))
    agent.after(agent.call("TaskUpdate", taskId="3", status="deleted"))
    assert agent.send("Stop", last_assistant_message="Which rate?").told == ""
    assert "plan item not done: Test it" in shop.facts("session.closure_derived")[-1].data["reasons"]
    agent.prompt("19")
    agent.after(agent.call("TaskUpdate", taskId="2", status="in_progress"))
    assert "still open.\n- Test it\nFinish" in agent.send("Stop", last_assistant_message="Done.").told


def test_a_result_is_about_bytes_and_house_check_counts_for_every_session(shop):
    configure(shop)
    assert states(shop) == ["not run"]
    agent = breaking(shop)
    answer(agent, can_continue=False)
    assert states(shop) == ["failed"]
    shop.write("tax.py", "RATE = 19  # by the person\n")
    assert "The check tests is out of date since a later change." in shop.cli("status").stdout
    assert shop.json("check") == {"ok": True, "checks": [{"name": "tests", "ok": True, "output": "exit 0"}]}
    assert (states(shop), continuing.failures_in_words(shop.house, agent.id)) == (["passed"], [])
    shop.write("tax.py", "RATE = 7\n")
    assert states(shop) == ["out of date"]
    shop.write("tax.py", "RATE = 19  # by the person\n")
    assert states(shop) == ["passed"]


@pytest.mark.parametrize(
    "change", ["chmod -x check.sh", "echo more >> tax.py", "echo more >> build/rates", "echo more >> inner/rates"]
)
def test_a_pass_is_outdated_by_a_mode_and_by_a_tracked_file_that_the_ignore_rules_match(shop, change):
    shop.write("house.toml", '[[capability]]\nname = "tests"\npaths = ["*"]\nrun = ["./check.sh"]\n')
    shop.write("check.sh", "#!/bin/sh\n").chmod(0o755)
    shop.write("build/rates", "19\n")
    shop.commit()
    shop.write(".gitignore", "tax.py\nbuild/\n")
    shop.sh("git init -q inner && cd inner && touch rates && git add rates && echo rates > .gitignore")
    shop.cli("check")
    shop.write("build/untracked", "")
    assert states(shop) == ["passed"]
    shop.sh(change)
    assert states(shop) == ["out of date"]


def test_house_check_shows_a_failure_and_names_the_checks_that_there_are(shop):
    configure(shop, run=("sh", "-c", "echo boom; exit 3"))
    failed, unknown = shop.cli("check", "tests"), shop.cli("check", "lint")
    assert (failed.returncode, failed.stdout.split()) == (1, ["boom", "failed", "the", "check", "tests"])
    assert (unknown.returncode, unknown.stderr) == (2, "house: there is no check lint. house.toml has tests.\n")


def test_a_failure_runs_again_after_a_change_outside_its_paths_and_goes_with_its_check(shop):
    configure(shop, after=(), run=("test", "-f", "tests/mended"))
    agent = breaking(shop)
    answer(agent)
    shop.write("house.toml", "")
    assert continuing.failures_in_words(shop.house, agent.id) == []
    configure(shop, after=(), run=("test", "-f", "tests/mended"))
    agent.make("tests/mended", "x")
    answer(agent)
    assert [fact.data["outcome"] for fact in shop.facts("session.capability_exercised")] == ["threw", "ran"]


@pytest.mark.parametrize(
    ("run", "said"),
    [
        (("sh", "-c", "echo begun; sleep 600"), "stopped at the limit of 1 s"),
        (("yes",), "stopped at the limit of 1 s"),
        (("no-such-program",), "no-such-program"),
    ],
    ids=["hangs", "floods", "can't start"],
)
def test_a_check_that_goes_wrong_ends_within_the_hooks_time_and_has_not_passed(shop, monkeypatch, run, said):
    assert limits.CHECKS_SECONDS < HOOK_SECONDS - 60
    if "limit" in said:
        monkeypatch.setattr(limits, "CHECKS_SECONDS", 1)
    configure(shop, run=run)
    agent = breaking(shop)
    notice = answer(agent)
    assert said in notice
    assert len(notice) < limits.NOTICE_CHARACTERS
    answer(agent)
    assert said in shop.facts("session.closure_derived")[0].data["reasons"][0]


def test_a_broken_house_toml_is_not_verified(shop):
    agent = breaking(shop)
    shop.write("house.toml", "[agent")
    answer(agent)
    (closure,) = shop.facts("session.closure_derived")
    assert closure.data["reasons"] == ["house.toml is broken, so no check could run"]


def test_the_person_hears_that_a_broken_house_toml_has_turned_the_checks_off(shop, hooks):
    configure(shop)
    shop.commit()
    agent = hooks()
    agent.prompt("change tax.py")
    agent.carry_out(agent.edit("tax.py", "19", "20"), "tax.py", "RATE = 20\n")
    shop.write("house.toml", "[agent")

    said = "check can run until this is mended: house.toml:1: "
    assert said in agent.send("Stop").shown
    assert said in shop.cli("status").stdout
    assert shop.json("status")["configError"].startswith("house.toml:1: ")
    assert shop.cli("report").stdout.endswith("\nNothing is known of them, since house.toml is broken.\n")


def test_the_agent_is_sent_back_with_no_secret_from_the_output(shop):
    shop.write(".env", "PASSWORD=correct-horse-battery\n")
    configure(shop, run=("sh", "-c", "cat .env; exit 1"))
    assert ":\n[withheld from agents]\n" in answer(breaking(shop))


def test_the_log_has_every_command_masked_and_says_whether_tests_ran_after_the_last_edit(shop, hooks):
    agent, token = hooks(), "ghp_" + "a1B2c3D4e5F6" * 3
    agent.prompt("change tax.py")
    agent.after(agent.call("Bash", command=f"TOKEN={token} pytest -q"))
    agent.carry_out(agent.edit("tax.py", "19", "20"), "tax.py", "RATE = 20\n")
    agent.send("Stop")
    agent.send("PostToolUseFailure", **agent.call("Bash", command="ls nowhere"), error="Exit code 2\nls: no")
    agent.after(agent.call("Bash", command="pytest -q | tail -3"))
    agent.send("Stop")
    log = shop.cli("log").stdout
    told = [
        "pytest -q (exit 0, the tests passed)",
        "The agent ran no tests after its last edit.",
        "ls nowhere (exit 2)",
        "pytest -q | tail -3 (exit 0, the tests' result isn't known)",
        "The agent ran tests after its last edit, and their result isn't known.",
    ]
    assert sorted(told, key=log.index) == told
    assert token not in log
