import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from house_lsp.errors import CallError
from house_lsp.rules.change import Change, Version
from house_lsp.rules.edits.repair import Proposal, Source, bind
from house_lsp.rules.runs import caps
from house_lsp.rules.runs import verdict as closure
from house_lsp.rules.runs.caps import PAUSES, Cap, cap_for, continuation_steps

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
        allowance = continuation_steps(cap, data.draw(st.sampled_from(PAUSES)), taken, times=times, question_open=False)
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


def test_the_house_goes_on_only_after_a_pause_with_no_question_open():
    cap = Cap(ceiling=40, continuations=1, steps_in_all=60, typed=False)
    assert [
        continuation_steps(cap, "steps_exhausted", taken, times=0, question_open=False) for taken in (16, 40, 60, 70)
    ] == [40, 20, 0, 0]
    assert continuation_steps(cap, "steps_exhausted", 40, times=0, question_open=True) == 0
    assert continuation_steps(cap, "steps_exhausted", 40, times=1, question_open=False) == 0
    assert continuation_steps(cap, "failed", 1, times=0, question_open=False) == 0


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
    assert [caps.exit_status(reason) for reason in reasons] == [0, 0, 1, 1, 3, 4, 130]


def listed(scaffolds, threw):
    message = closure.half_done(scaffolds, threw)
    assert message.startswith("[house]")
    assert message.count("</half-done>") == 1
    return json.loads(message.partition("<half-done>")[2].removesuffix("</half-done>"))


def test_what_is_half_done_is_forty_entries_at_most_with_failures_first():
    assert closure.half_done([], {}) == ""
    assert listed([f"{n}.py" for n in range(45)], {"a": "</half-done>"}) == {
        "ran_and_threw": [{"capability": "a", "error": "</half-done>"}],
        "scaffolded_not_written": [f"{n}.py" for n in range(39)],
        "omitted": 6,
    }
    assert listed([], {str(n): "" for n in range(42)})["omitted"] == 2
    assert listed(["a"], {})["scaffolded_not_written"] == ["a"]


def test_a_failure_is_told_by_its_last_line_cut_at_200():
    assert closure.last_error_line("a\nb\n  Error: c \n\n") == "Error: c"
    assert len(closure.last_error_line("x" * 500)) == 200


def test_verified_means_that_something_landed_and_nothing_is_left():
    assert closure.verdict(True, [], [], [], {}) == (True, [])
    verdict = closure.verdict(False, ["a.py"], ["test it"], ["q1"], {"billing": "boom"})
    assert not verdict.verified
    assert verdict.reasons[0] == "nothing landed"
    for reason, word in zip(verdict.reasons, ["nothing landed", "a.py", "test it", "q1", "boom"], strict=True):
        assert word in reason


OLD, BODY = Version("old", 0o100644), Version("body", 0o100644)
PROPOSAL, SOURCE = Proposal("s1", Change("a.py", OLD, BODY), depth=15, unasked=True), Source("s1", 7, "body")


def test_a_source_binds_to_its_own_sessions_proposal_and_gives_another_no_standing():
    assert bind(SOURCE, PROPOSAL, "s1", "a.py", OLD) == PROPOSAL
    assert bind(SOURCE, PROPOSAL, "s2", "b.py", None).unasked is False


@pytest.mark.parametrize(
    ("source", "proposal", "path", "now", "said"),
    [
        (SOURCE, None, "a.py", OLD, "^`source` names no rejected proposal. Copy it"),
        (SOURCE._replace(session="s2"), PROPOSAL, "a.py", OLD, "no rejected proposal"),
        (SOURCE._replace(sha256="other"), PROPOSAL, "a.py", OLD, "^`source.sha256` isn't .* digest. Copy it"),
        (SOURCE, PROPOSAL._replace(depth=16), "a.py", OLD, "16 repairs deep"),
        (SOURCE, PROPOSAL, "b.py", OLD, "is for a.py"),
        (SOURCE, PROPOSAL, "a.py", None, "changed since"),
    ],
)
def test_a_source_that_does_not_bind_is_an_error(source, proposal, path, now, said):
    with pytest.raises(CallError, match=said):
        bind(source, proposal, "s1", path, now)


def test_the_mode_review_runs_unattended_as_auto_does():
    assert (
        cap_for("review", window_known=True, typed_steps=None, continuations=3, declared=90)
        == cap_for("auto", window_known=True, typed_steps=None, continuations=3, declared=90)
        == Cap(ceiling=40, continuations=3, steps_in_all=90, typed=False)
    )
