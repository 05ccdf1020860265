import json

import pytest

from tests.support.stand_in import OVERFLOW
from tests.support.workspace import call

MAKE = call("make", path="billing/rate.txt", content="good")
CLOSING = ("run_terminated", "leg_continued", "capability_exercised", "closure_derived")


@pytest.fixture
def capability(ws):
    command = "grep -q good billing/rate.txt || { echo first; echo Error: no good rate >&2; exit 1; }"
    ws.write("house.toml", f'[[capability]]\nname = "billing"\npaths = ["billing/**"]\nrun = ["sh", "-c", "{command}"]')


def half_done(messages):
    found = [message["content"] for message in messages if "<half-done>" in message["content"]]
    assert found in ([], [messages[-1]["content"]])
    return json.loads(found[0].partition("<half-done>")[2].removesuffix("</half-done>")) if found else None


def plan(*done):
    return call("plan", items=[{"text": f"item {number}", "done": flag} for number, flag in enumerate(done)])


@pytest.mark.usefixtures("capability")
@pytest.mark.parametrize("pause", ["steps", "window"])
def test_a_pause_is_not_an_end(run, busy, pause):
    ran = run([MAKE, *(busy(11) if pause == "steps" else [OVERFLOW]), "done"])
    assert ran.order(*CLOSING) == ["run_terminated", "leg_continued", "run_terminated", *CLOSING[2:]]
    assert ran.result["verdict"] == {"verified": True, "reasons": []}


@pytest.mark.usefixtures("capability")
@pytest.mark.parametrize("pause", ["steps", "window"])
def test_if_the_next_leg_pauses_too_nothing_runs_at_all(run, busy, pause):
    ran = run([MAKE, *(busy() if pause == "steps" else [OVERFLOW, *busy(1), OVERFLOW])])
    assert ran.order(*CLOSING) == ["run_terminated", "leg_continued", "run_terminated"]
    assert "verdict" not in ran.result


@pytest.mark.usefixtures("capability")
def test_a_failed_capability_stands_half_done_until_a_later_run_passes(run):
    ran = run([call("make", path="billing/rate.txt", content="bad"), "done"])
    assert (ran.status, ran.result["answer"], ran.result["verdict"]["verified"]) == (0, "done", False)
    resume = ("--session", ran.result["session"])
    ran = run([call("make", path="other.txt", content="x"), "done"], *resume)
    (told,) = half_done(ran.sent[0])["failed_checks"]
    assert (told["check"], told["command"][:15], told["output"]) == (
        "billing",
        "sh -c 'grep -q ",
        "first\nError: no good rate",
    )
    assert len(ran.data("capability_exercised")) == 2  # a failure may be mended outside its paths
    ran = run([call("implement", path="billing/rate.txt", content="good"), "done"], *resume)
    assert [each["outcome"] for each in ran.data("capability_exercised")] == ["threw", "threw", "ran"]
    assert half_done(run(["done"], *resume).sent[0]) is None


@pytest.mark.usefixtures("sandbox")
def test_what_a_capability_writes_is_discarded(ws, run):
    ws.write("house.toml", '[[capability]]\nname = "x"\npaths = ["billing/"]\nrun = ["touch", "litter"]')
    assert run([MAKE, "done"]).data("capability_exercised")[0]["outcome"] == "ran"
    assert not (ws.root / "litter").exists()


def test_a_scaffold_stands_half_done_until_someone_writes_it(ws, run, busy):
    def the_person_writes(_):
        ws.write("b.py", "x = 1")
        return busy(1)[0]

    first = call("make", path="a.py") + call("make", path="b.py") + call("make", path="__init__.py", content="")
    ran = run([first, call("implement", path="a.py", content="x = 1"), the_person_writes, "done"])
    listed = [found and found["scaffolded_not_written"] for found in map(half_done, ran.sent)]
    assert listed == [None, ["a.py", "b.py"], ["b.py"], None]
    assert "half-done" not in str(ws.facts())


def test_the_notice_and_what_is_half_done_are_two_messages(run, busy):
    ran = run([call("make", path="a.py"), *busy(11), "done"])
    notice, last = (message["content"] for message in ran.sent[12][-2:])
    assert (notice[:7], last[:7]) == ("[house]", "[house]")
    assert half_done(ran.sent[12])
    assert ran.result["verdict"] == {"verified": False, "reasons": ["a.py was scaffolded and never written"]}


def test_nothing_landed_or_a_plan_item_left_is_unverified(run):
    assert run([plan(True, False), "done"]).result["verdict"]["reasons"] == [
        "nothing was changed",
        "plan item not done: item 1",
    ]


def test_after_the_plan_is_done_the_agent_has_two_more_steps(run, busy):
    ran = run([MAKE, plan(True), *busy()])
    assert (ran.result["reason"], ran.legs, ran.status) == ("epilogue_exhausted", [4], 0)
    assert ran.sent[2][-1]["content"].startswith("[house] Every item")
    assert ran.result["verdict"]["verified"]


@pytest.mark.parametrize(("afresh", "legs"), [(MAKE, [5]), (plan(True, True), [5]), (plan(True), [3])])
def test_a_new_landing_or_a_new_item_starts_the_count_afresh(run, busy, afresh, legs):
    assert run([plan(True), *busy(1), afresh, *busy()]).legs == legs


@pytest.mark.parametrize(("before", "legs"), [(9, [12]), (10, [12, 1])])
def test_running_out_of_epilogue_on_the_last_step_is_an_end_and_the_count_carries_over(run, busy, before, legs):
    ran = run([*busy(before), plan(True), *busy()])
    assert (ran.result["reason"], ran.legs) == ("epilogue_exhausted", legs)


def test_there_is_no_epilogue_while_something_is_half_done(run, busy):
    assert run([call("make", path="a.py"), plan(True), *busy(5), "done"]).result["reason"] == "final_answer"


def test_an_earlier_requests_plan_does_not_cut_a_new_request_short(run, busy):
    session = run([plan(True), "done"]).result["session"]
    assert run([*busy(5), "done"], "--session", session).result["reason"] == "final_answer"
