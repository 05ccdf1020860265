"""`house run --agent claude`, with the real Claude Code."""

import json
import threading

import pytest

from tests.agents.payloads import landed, legs, reasons
from tests.agents.real import Claude
from tests.agents.stand_in import TOO_LONG
from tests.support.workspace import until

pytestmark = pytest.mark.agent


def start(claude, *arguments, steps=()):
    claude.model.steps += steps
    claude.start("house", "run", "--agent", "claude", "--json", *arguments)


def result(claude):
    finished = claude.finish()
    return finished.returncode, json.loads(finished.stdout)


def run(claude, *arguments, steps=()):
    start(claude, *arguments, steps=steps)
    return result(claude)


def busy(claude, ws, count):
    """Steps that are each unlike the others, and start no hook of their own."""
    return [claude.read(ws.write(f"part{number}.txt", "text\n").name) for number in range(count)]


def test_an_agent_that_never_finishes_takes_40_steps_goes_on_for_20_and_stops(real, ws):
    claude = real(Claude, init=False)
    ws.write("house.toml", '[[capability]]\nname = "all"\npaths = ["*.py"]\nrun = ["true"]\n')
    status, said = run(claude, "never stop", steps=[claude.write("new.py", "x = 1\n"), *busy(claude, ws, 70)])
    assert (status, said["reason"], said["steps"], len(claude.model.requests)) == (4, "steps_exhausted", 20, 60)
    assert said["wentOn"] == {"times": 1, "after": "steps_exhausted", "stepsBefore": 40, "stepsInAll": 60}
    assert legs(ws) == [("steps_exhausted", 40), ("steps_exhausted", 20)]
    (notice,) = ws.facts("session.noticed")
    assert json.dumps(notice.data["text"]) in claude.model.heard(40)
    assert "part38" in claude.model.heard(40)
    assert [fact.data["text"] for fact in ws.facts("session.requested")] == ["never stop"]
    assert ws.facts("session.closure_derived") == ws.facts("session.capability_exercised") == []


def test_a_window_pause_goes_on_in_a_fresh_conversation_of_the_same_session(claude, ws):
    ws.write("house.toml", '[[capability]]\nname = "all"\npaths = ["*.py"]\nrun = ["true"]\n')
    after = [claude.write("later.py", "x = 1\n"), claude.read("new.py"), claude.edit("new.py", "1", "2"), "finished"]

    def full_until_folded():
        if "was folded" not in claude.model.heard():
            claude.model.steps.insert(0, full_until_folded)
            return TOO_LONG
        return after[0]

    steps = [claude.write("new.py", "x = 1\n"), claude.read("old.py"), full_until_folded, *after[1:]]
    status, said = run(claude, "write the café module", steps=steps)
    assert (status, said["answer"], said["verdict"]["verified"]) == (0, "finished", True)
    assert legs(ws) == [("context_budget_exhausted", 3), ("final_answer", 4)]
    heard = claude.model.heard()
    assert ("write the caf\\u00e9 module" in heard, "You added: new.py" in heard, "b = 2" in heard) == (
        True,
        True,
        False,
    )
    assert reasons(ws) == [("new.py", "creates"), ("later.py", "creates"), ("new.py", "brought")]
    order = ("run_terminated", "leg_continued", "run_terminated", "capability_exercised", "closure_derived")
    assert tuple(name for fact in ws.facts() if (name := fact.type.removeprefix("session.")) in order) == order


def test_a_question_ends_a_run_that_does_not_wait_and_a_resume_hears_the_answer(claude, ws):
    status, said = run(claude, "tidy up", steps=[claude.read("old.py"), claude.edit("old.py", "a = 1", "a = 10")])
    assert (status, said["reason"], said["steps"], ws.read("old.py")) == (
        3,
        "confirmation_required",
        2,
        "a = 1\nb = 2\n",
    )
    ws.approve(*said["questions"])
    assert run(claude, "--session", said["session"], steps=["done"])[1]["answer"] == "done"
    assert "approved the change to old.py" in claude.model.heard()
    assert (ws.read("old.py"), landed(ws)) == ("a = 10\nb = 2\n", [{"old.py": "modified"}])


def test_a_run_that_waits_goes_on_in_the_same_leg(claude, ws):
    start(claude, "tidy up", "--wait", steps=[claude.read("old.py"), claude.edit("old.py", "a = 1", "a = 10"), "done"])
    ws.approve(until(ws.pending, 120)[0].id)
    assert (result(claude)[0], legs(ws), ws.read("old.py")) == (0, [("final_answer", 3)], "a = 10\nb = 2\n")


def test_house_stop_ends_a_run_whose_model_is_thinking(claude, ws):
    over = threading.Event()
    start(claude, "think", steps=[lambda: over.wait(120) and "too late"])
    until(lambda: claude.model.requests, 120)
    ws.cli("stop", ws.house.views.sessions()[0].id)
    assert (result(claude)[0], legs(ws)) == (130, [("interrupted", 0)])
    over.set()


def test_the_steps_of_a_subagent_count_toward_the_cap(claude, ws):
    errand = [("Agent", {"description": "errand", "prompt": "read on", "subagent_type": "general-purpose"})]
    status, _ = run(claude, "delegate", "--steps", "5", steps=[errand, *busy(claude, ws, 20)])
    assert (status, legs(ws), len(claude.model.requests)) == (4, [("steps_exhausted", 5)], 5)


def test_an_agent_that_repeats_itself_has_stalled(claude, ws):
    status, said = run(claude, "look", steps=[claude.read("absent.py")] * 20)
    assert (status, said["reason"], said["steps"]) == (3, "progress_stalled", 5)


def test_a_run_whose_gate_never_saw_the_prompt_stops_before_any_edit(claude, ws):
    ws.write(".claude/settings.json", '{"disableAllHooks": true, "permissions": {"defaultMode": "acceptEdits"}}')
    status, said = run(claude, "write", steps=[claude.write("new.py", "x = 1\n"), "done"])
    assert (status, said["reason"], (ws.root / "new.py").exists()) == (1, "failed", False)
    assert "the gate never saw the prompt" in said["detail"]
