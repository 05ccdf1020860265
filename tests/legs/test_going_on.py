import pytest

from tests.support.stand_in import OVERFLOW, Raw
from tests.support.workspace import call

WINDOW = ("--window", 200_000)


@pytest.mark.parametrize(
    ("options", "declared", "window_pause", "legs"),
    [
        (WINDOW, "", None, [40, 20]),
        ((), "", None, [12, 12]),
        (WINDOW, "", 16, [16, 40]),
        (WINDOW, "invocationSteps = 20", 16, [16, 4]),
        (WINDOW, "invocationSteps = 20", None, [40]),
        (WINDOW, "continuations = 0", None, [40]),
        (WINDOW, "continuations = 3\ninvocationSteps = 100", None, [40, 40, 20]),
        ((*WINDOW, "--steps", 5), "", None, [5]),
        ((*WINDOW, "--steps", 10), "", 3, [3, 7]),
        ((*WINDOW, "--mode", "ask"), "", None, [12]),
    ],
)
def test_an_agent_that_never_finishes_takes_the_written_steps(ws, run, busy, options, declared, window_pause, legs):
    ws.write("house.toml", f"[agent]\n{declared}")
    ran = run([*busy(window_pause - 1), OVERFLOW, *busy()] if window_pause else busy(), *options)
    assert ran.legs == legs
    assert len(ran.sent) == sum(legs)
    assert (ran.status, ran.result["reason"], ran.result["steps"]) == (4, "steps_exhausted", legs[-1])
    assert ran.result.get("wentOn", {"times": 0})["times"] == len(legs) - 1
    assert ws.json("status")["sessions"][0]["steps"] == sum(legs)


def test_going_on_is_a_fact_a_notice_and_part_of_the_result(ws, run, busy):
    ran = run([*busy(46), "done"], *WINDOW)
    cap = {"continuations": 1, "steps_in_all": 60}
    assert ran.data("leg_continued") == [
        {"after": "steps_exhausted", "steps_before": 40, "steps_left": 20, "time": 1, "cap": cap, "by": "house"}
    ]
    order = ran.order("run_terminated", "leg_continued", "noticed", "requested")
    assert order == ["requested", "run_terminated", "leg_continued", "noticed", "run_terminated"]
    assert ran.result["wentOn"] == {"times": 1, "after": "steps_exhausted", "stepsBefore": 40, "stepsInAll": 47}
    assert (ran.status, ran.result["steps"], ran.result["answer"]) == (0, 7, "done")
    (notice,) = [message for message in ran.sent[40] if message["content"].startswith("[house]")]
    assert notice == ran.sent[40][-1] == {"role": "user", "content": ran.data("noticed")[0]["text"]}
    assert "ran out of steps" in notice["content"]
    assert "leg 2 · step 47 of 60" in ws.cli("status").stdout


def test_with_no_continuations_the_facts_are_those_of_a_lone_leg(ws, run, busy):
    ws.write("house.toml", "[agent]\ncontinuations = 0")
    ran = run(busy())
    assert ran.order("requested", "noticed", "leg_started", "leg_continued", "run_terminated", "closure_derived") == [
        "requested",
        "leg_started",
        "run_terminated",
    ]
    assert set(ran.result) == {"session", "reason", "steps", "answer", "questions"}


@pytest.mark.parametrize(
    ("last", "reason", "status"),
    [
        ("done", "final_answer", 0),
        (call("implement", path="old.txt", content="x"), "confirmation_required", 3),
        (call("ask", question="which?"), "confirmation_required", 3),
        (call("make", path="../out.txt", content="x"), "tool_refused", 3),
        (Raw(401, {"error": "who?"}), "failed", 1),
    ],
)
def test_the_house_never_goes_on_over_these_even_on_the_very_last_step(ws, run, busy, last, reason, status):
    ws.write("old.txt", "old")
    ran = run([*busy(11), last, *busy()])
    assert (ran.result["reason"], ran.status, len(ran.sent)) == (reason, status, 12)
    assert not ran.data("leg_continued")
    assert len(ran.result["questions"]) == (reason == "confirmation_required")


def test_the_house_does_not_go_on_while_an_earlier_question_is_open(ws, run, busy):
    session = run([call("ask", question="which?")]).result["session"]
    ran = run(busy(), "--session", session, request=None)
    assert (ran.legs, ran.status) == ([1, 12], 4)


def test_four_steps_that_only_repeat_stall_the_leg(run, busy):
    (same,) = busy(1)
    ran = run([*[same] * 4, *busy(1), *[same] * 9])
    assert (ran.result["reason"], ran.status, ran.legs) == ("progress_stalled", 3, [9])


def test_an_echo_is_not_stored_and_the_session_is_resumed_once_in_any_mode(ws, run, busy):
    ran = run([*busy(2), "[house] parroted", *busy(11), "done"], "--mode", "ask")
    assert (ran.legs, ran.result["answer"], ran.result["echoResumed"]) == ([3, 12], "done", True)
    assert ran.order("run_terminated", "leg_continued", "closure_derived") == [
        *["run_terminated"] * 2,
        "closure_derived",
    ]
    assert "parroted" not in str(ws.facts()) + str(ran.sent)
    assert ran.sent[3][-1]["content"].startswith("[house]")


def test_a_second_echo_fails(run):
    ran = run(["[house] a", "[house] b", "done"])
    assert [end["reason"] for end in ran.data("run_terminated")] == ["echoed", "failed"]
    assert (ran.status, ran.result["answer"], ran.data("closure_derived")) == (1, None, [])


@pytest.mark.parametrize(("options", "legs"), [(WINDOW, [3, 40, 17]), (("--steps", 10), [3, 7]), (("--steps", 3), [3])])
def test_an_echos_steps_count_toward_the_total_and_use_no_continuation(run, busy, options, legs):
    assert run([*busy(2), "[house] a", *busy()], *options).legs == legs
