import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from house_lsp.rules.change import Effects
from house_lsp.rules.decision.birth import FileOrigin
from house_lsp.rules.decision.table import Situation, decide
from house_lsp.rules.runs import caps
from house_lsp.rules.runs import verdict as closure
from house_lsp.rules.runs.caps import ENDS, PAUSES, Cap, cap_for, continuation_steps
from house_lsp.rules.runs.failures import FailedCheck, excerpt, headline, notice_of_failures, places
from house_lsp.rules.runs.going_on import EndOfLeg, asks_the_person, cause_to_go_on, notice_of_open_plan
from house_lsp.rules.runs.own_tests import result_of_tests

EVERYTHING = ("steps", "window", "check", "plan")
COUNTS = st.integers(1, 150)


@given(st.sampled_from(["auto", "ask"]), st.booleans(), st.none() | COUNTS, st.integers(0, 6), COUNTS, st.data())
def test_no_sequence_of_pauses_takes_a_continuation_past_the_cap(mode, known, typed, continuations, declared, data):
    cap = cap_for(mode, known, typed, continuations, declared)
    allowance, taken, times = cap.ceiling, 0, -1
    while allowance:
        times += 1
        assert 1 <= allowance <= (typed or (40 if known and mode == "auto" else 12))
        assert times == 0 or taken + allowance <= (typed or declared)
        assert taken + allowance <= cap.shown
        taken += data.draw(st.integers(1, allowance))
        end = EndOfLeg(data.draw(st.sampled_from(PAUSES + ENDS)), has_check_just_failed=True)
        allowance = continuation_steps(cap, taken) if cause_to_go_on(end, EVERYTHING, cap.continuations - times) else 0
    assert times <= (continuations if mode == "auto" else 0)


def test_the_cap_comes_from_the_mode_the_window_and_what_was_typed():
    assert cap_for("auto", window_known=True, typed_steps=None, continuations=1, declared=60) == Cap(
        ceiling=40, continuations=1, steps_in_all=60, typed=False
    )
    assert cap_for("auto", window_known=False, typed_steps=None, continuations=2, declared=60) == Cap(
        ceiling=12, continuations=2, steps_in_all=60, typed=False
    )
    assert cap_for("ask", window_known=True, typed_steps=None, continuations=1, declared=60) == Cap(
        ceiling=12, continuations=0, steps_in_all=60, typed=False
    )
    assert cap_for("auto", window_known=True, typed_steps=5, continuations=1, declared=60) == Cap(
        ceiling=5, continuations=1, steps_in_all=5, typed=True
    )
    assert [
        Cap(ceiling=40, continuations=1, steps_in_all=60, typed=False).shown,
        Cap(ceiling=40, continuations=1, steps_in_all=20, typed=False).shown,
        Cap(ceiling=12, continuations=0, steps_in_all=60, typed=False).shown,
    ] == [60, 40, 12]


def test_a_further_leg_gets_its_ceiling_or_what_is_left():
    cap = Cap(ceiling=40, continuations=1, steps_in_all=60, typed=False)
    assert [continuation_steps(cap, taken) for taken in (16, 40, 60, 70)] == [40, 20, 0, 0]


FAILING = EndOfLeg("final_answer", "All done.", has_check_just_failed=True)
UNFINISHED = EndOfLeg("final_answer", "All done.", has_open_plan=True)


@pytest.mark.parametrize(
    ("end", "key", "cause"),
    [
        (EndOfLeg("steps_exhausted"), "steps", "steps_exhausted"),
        (EndOfLeg("context_budget_exhausted"), "window", "context_budget_exhausted"),
        (FAILING, "check", "check"),
        (FAILING._replace(answer="Shall I go on?"), "check", "check"),
        (FAILING._replace(reason="epilogue_exhausted"), "check", "check"),
        (UNFINISHED, "plan", "plan"),
    ],
)
def test_the_house_goes_on_after_what_is_listed_within_the_cap_and_never_past_a_question_or_a_stop(end, key, cause):
    assert cause_to_go_on(end, [key], times_left=1) == cause
    assert cause_to_go_on(end, [other for other in EVERYTHING if other != key], times_left=1) is None
    assert cause_to_go_on(end, [key], times_left=0) is None
    assert cause_to_go_on(end._replace(has_open_question=True), [key], times_left=1) is None
    assert cause_to_go_on(end._replace(is_stopping=True), [key], times_left=1) is None


@pytest.mark.parametrize("reason", ["interrupted", "failed", "tool_refused", "progress_stalled", "echoed"])
def test_an_agent_that_did_not_finish_is_not_sent_back(reason):
    assert cause_to_go_on(FAILING._replace(reason=reason, has_open_plan=True), EVERYTHING, times_left=1) is None


def test_a_check_goes_before_a_plan_and_a_question_to_the_person_ends_a_plan():
    assert cause_to_go_on(FAILING._replace(has_open_plan=True), EVERYTHING, times_left=1) == "check"
    assert cause_to_go_on(FAILING._replace(has_open_plan=True), ["plan"], times_left=1) == "plan"
    assert cause_to_go_on(UNFINISHED._replace(answer="Which rate?"), EVERYTHING, times_left=1) is None
    assert cause_to_go_on(EndOfLeg("final_answer"), EVERYTHING, times_left=1) is None


@pytest.mark.parametrize(
    ("answer", "asks"),
    [
        ("Shall I go on?", True),
        ("**Shall I go on?**\n", True),
        ("続けますか\uff1f", True),
        ("Two are done.\nShall I go on? Say so and I will.", True),
        ("Done.\n\nWhich one?\n\n1. VAT\n2. Sales tax\n\n", True),
        ("Why did it fail?\n\nThe rate was wrong.\n\nIt is mended.", False),
        ("Why? The rate.\nIt is mended.", False),
        ("It now calls /rates?country=DE.", False),
        ("", False),
    ],
)
def test_an_answer_that_ends_in_a_question_is_for_the_person(answer, asks):
    assert asks_the_person(answer) is asks


def test_an_agent_is_sent_back_with_twenty_of_its_open_items_each_cut_short():
    assert notice_of_open_plan(["Add VAT", "Test it"]) == (
        "You answered, but these items of your plan are still open.\n- Add VAT\n- Test it\n"
        "Finish them, or take them off the plan and tell the person why."
    )
    assert list(map(len, notice_of_open_plan(["x" * 300] * 30).split("\n")[1:-1])) == [202] * 20


def test_dodging_a_check_asks_under_trust_by_file_too():
    file = Situation(Effects(amends=True), FileOrigin(brought=True), flagged="skips x", dodges_check=True)
    assert decide(file).reason == "flagged"


def test_an_echo_has_its_own_ceiling_but_never_passes_typed_steps():
    assert caps.echo_steps(Cap(ceiling=40, continuations=1, steps_in_all=60, typed=False), 59) == 40
    assert caps.echo_steps(Cap(ceiling=10, continuations=1, steps_in_all=10, typed=True), 3) == 7
    assert caps.is_house_voice("\n [house] x")
    assert not caps.is_house_voice("the [house]")


def test_each_ending_has_its_exit_status():
    reasons = (
        "final_answer",
        "epilogue_exhausted",
        "failed",
        "echoed",
        "tool_refused",
        "steps_exhausted",
        "interrupted",
    )
    assert [caps.exit_status(reason, misses_check=False) for reason in reasons] == [0, 0, 1, 1, 3, 4, 130]
    assert [caps.exit_status(reason, misses_check=True) for reason in reasons] == [1, 1, 1, 1, 3, 4, 130]


def listed(scaffolds, failed):
    message = closure.half_done(scaffolds, failed)
    assert message.startswith("[house]")
    assert message.count("</half-done>") == 1
    return json.loads(message.partition("<half-done>")[2].removesuffix("</half-done>"))


def test_what_is_half_done_is_forty_entries_at_most_with_failures_first():
    assert closure.half_done([], []) == ""
    assert listed([f"{n}.py" for n in range(45)], [FailedCheck("a", "make", "</half-done>")]) == {
        "failed_checks": [{"check": "a", "command": "make", "output": "</half-done>"}],
        "scaffolded_not_written": [f"{n}.py" for n in range(39)],
        "omitted": 6,
    }
    many = listed([], [FailedCheck(str(n), "make", "line\n" * 50) for n in range(42)])
    assert (many["omitted"], many["failed_checks"][0]["output"]) == (2, "[…]\nline\nline\nline")
    assert listed(["a"], [])["scaffolded_not_written"] == ["a"]


PYTEST = """\
F.                                                                       [100%]
    def test_germany():
>       assert with_tax(100) == 119
E       assert 120 == 119
E        +  where 120 = with_tax(100)

tests/test_tax.py:5: AssertionError
shop/old.py:3: DeprecationWarning: going
shop/tax.py:2: in with_tax
\x1b[31mFAILED\x1b[0m tests/test_tax.py::test_germany - assert 120 == 119
1 failed, 1 passed in 0.09s
"""


@pytest.mark.parametrize(
    ("output", "line"),
    [
        (PYTEST, "FAILED tests/test_tax.py::test_germany - assert 120 == 119"),
        ("--- FAIL: TestTax (0.00s)\nFAIL\n", "--- FAIL: TestTax (0.00s)"),
        ("test tax::de ... FAILED\nerror: test failed\n", "test tax::de ... FAILED"),
        ("  ● tax adds VAT\nTime: 1 s\n", "● tax adds VAT"),
        ("a\nb\n  Error: c \n\n", "Error: c"),
        ("x" * 500, "x" * 299 + "…"),
        ("", ""),
    ],
)
def test_a_failure_is_told_by_the_first_test_that_it_names_or_else_by_its_last_line(output, line):
    assert headline(output) == line


@pytest.mark.parametrize(
    ("output", "found"),
    [
        (PYTEST, [("tests/test_tax.py", 5, "assert 120 == 119"), ("shop/tax.py", 2, "in with_tax")]),
        ('  File "/my shop/tax.py", line 12, in rate\n', [("/my shop/tax.py", 12, "")]),
        ("src/tax.ts(3,7): error TS2322\n", [("src/tax.ts", 3, "error TS2322")]),
        ("panicked at src/lib.rs:9:5:\n at x (src/lib.rs:9:1) again\n", [("src/lib.rs", 9, "")]),
        ("took 1:30, or 0.09s\n", []),
    ],
)
def test_the_places_that_an_output_names_come_once_each_with_their_words(output, found):
    assert places(output) == found


def test_of_a_long_output_the_agent_hears_what_failed_and_where():
    assert excerpt("a  \n\nb\n", 3) == "a\nb"
    noise = "collecting things\n" * 500
    output = f"E   boom\n{noise}tax.py:3: in rate\n{noise}FAILED test_a\n{noise}one\ntwo\nthree\n"
    assert excerpt(output, 200) == "E   boom\n[…]\ntax.py:3: in rate\n[…]\nFAILED test_a\n[…]\none\ntwo\nthree"
    assert excerpt(output, 44) == "[…]\nFAILED test_a\n[…]\none\ntwo\nthree"
    assert excerpt(output, 43) == "[…]\none\ntwo\nthree"


def test_an_agent_is_sent_back_with_each_command_and_its_output_within_one_limit():
    assert notice_of_failures([FailedCheck("tests", "pytest -q", "boom\n")]) == (
        "The check tests failed after your answer. It ran `pytest -q`:\nboom\n"
        "Mend the cause and answer again. Don't remove or skip a test. If you can't mend it, tell the person why."
    )
    assert 2000 < len(notice_of_failures([FailedCheck("tests", "make", "FAILED test_one\n" * 2000)] * 3)) < 4400


@pytest.mark.parametrize(
    ("command", "status", "result"),
    [
        ("pytest -q", 0, "passed"),
        ("cd shop; pytest -q 2>&1 && echo fine\n", 0, "passed"),
        ("tox -e test,nox,jest,mocha,rspec,phpunit", 0, "passed"),
        ("pytest -q", 1, "failed"),
        ("pytest -q", None, "unknown"),
        ("pytest -q 2>&1 | tail -5", 0, "unknown"),
        ("npm test || true", 0, "unknown"),
        ("tox; echo done", 0, "unknown"),
        ("cargo test &", 0, "unknown"),
        ("grep pytest setup.cfg", 0, None),
        ("ls", 1, None),
    ],
)
def test_an_agents_own_tests_have_passed_only_if_the_status_is_theirs(command, status, result):
    assert result_of_tests(command, status, failed=False) == result
    assert result_of_tests(command, None, failed=True) == (result and "failed")


def test_verified_means_that_something_changed_and_nothing_is_left():
    nothing_left = {"scaffolds": [], "plan_left": [], "questions": [], "failed": []}
    assert closure.verdict(has_changes=True, is_config_broken=False, **nothing_left) == (True, [])
    left = {"scaffolds": ["a.py"], "plan_left": ["test it"], "questions": ["q1"]}
    failed = [FailedCheck("billing", "make", "first\nboom")]
    assert closure.verdict(has_changes=False, is_config_broken=True, failed=failed, **left) == (
        False,
        [
            "nothing was changed",
            "house.toml is broken, so no check could run",
            "a.py was scaffolded and never written",
            "plan item not done: test it",
            "question q1 is open",
            "the check billing failed: boom",
        ],
    )


def test_the_mode_review_runs_unattended_as_auto_does():
    assert (
        cap_for("review", window_known=True, typed_steps=None, continuations=3, declared=90)
        == cap_for("auto", window_known=True, typed_steps=None, continuations=3, declared=90)
        == Cap(ceiling=40, continuations=3, steps_in_all=90, typed=False)
    )
