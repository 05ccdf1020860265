import json

import pytest

from tests.support.stand_in import OVERFLOW, Raw
from tests.support.workspace import call

REQUEST = "Keep  these words\nexactly, « s'il vous plaît »"


def is_paired(messages):
    called = [each["id"] for message in messages for each in message.get("tool_calls", ())]
    return called == [message["tool_call_id"] for message in messages if message["role"] == "tool"]


@pytest.mark.parametrize(
    "answer",
    [
        Raw(400, {"error": {"message": "Your input exceeds the context window of this model.", "code": None}}),
        Raw(400, {"object": "error", "message": "This model's maximum context length is 2048 tokens. However,"}),
        Raw(400, {"error": {"message": "The prompt (length 9) is longer than the maximum model length of 8."}}),
        Raw(400, {"error": {"type": "exceed_context_size_error", "n_prompt_tokens": 1407, "n_ctx": 256}}),
        Raw(500, {"error": {"code": 500, "message": "the request exceeds the available context size."}}),
        Raw(400, {"error": "the input length exceeds the context length"}),
        Raw(200, {"error": {"code": 400, "type": "exceed_context_size_error"}}),
        Raw(200, {"choices": [{"message": {"content": "I was about to"}, "finish_reason": "length"}]}),
    ],
    ids=["openai", "vllm", "vllm-engine", "llama.cpp", "llama.cpp-500", "ollama", "in-a-200", "cut-short"],
)
def test_a_providers_overflow_is_a_window_pause_whose_step_counts(ws, run, busy, answer):
    ws.write("house.toml", "[agent]\ncontinuations = 0")
    ran = run([*busy(2), *[answer] * 3])
    assert (ran.result["reason"], ran.result["steps"], ran.status) == ("context_budget_exhausted", 3, 4)


def test_the_providers_count_is_believed_over_the_estimate(run, busy):
    ran = run([*busy(2), "done"], "--window", 50_000, usage=lambda request: 12_400 * len(request["messages"]))
    assert ran.data("run_terminated")[0]["reason"] == "context_budget_exhausted"
    assert ran.legs == [3, 1]


def test_the_next_leg_opens_smaller_with_the_request_the_files_and_the_latest_steps(ws, run):
    for number in range(30):
        ws.write(f"big/{number}.txt", f"text {number} " * 200)
    reads = [call("read", path=f"big/{number}.txt") for number in range(30)]
    first = call("make", path="made.txt", content="x") + call("plan", items=[{"text": "read it all", "done": False}])
    ran = run([first, *reads], "--window", 8000, request=REQUEST)
    assert [end["reason"] for end in ran.data("run_terminated")] == ["context_budget_exhausted"] * 2
    last, opening = ran.sent[ran.legs[0] - 2 : ran.legs[0]]
    assert len(json.dumps(opening)) < len(json.dumps(last)) * 0.7
    assert {"role": "user", "content": REQUEST} in opening
    assert "made.txt" in opening[0]["content"]
    assert "read it all" in opening[0]["content"]
    assert f"text {ran.legs[0] - 3} " in opening[-2]["content"]
    assert all(map(is_paired, ran.sent))


def test_a_leg_after_an_early_overflow_still_opens_smaller(run, busy):
    ran = run([*busy(2), OVERFLOW, "done"])
    assert len(json.dumps(ran.sent[3])) < len(json.dumps(ran.sent[2]))


def test_a_file_that_the_fold_mentions_is_not_named_by_it(ws, run, busy):
    ws.write("old.txt", "a")
    plan = call("plan", items=[{"text": "change old.txt", "done": False}])
    ran = run([plan, *busy(3), OVERFLOW, call("implement", path="old.txt", content="b")])
    assert "old.txt" in ran.sent[-1][0]["content"]
    assert ran.result["reason"] == "confirmation_required"


def test_a_request_that_cannot_fit_is_a_clear_error_and_no_call(run):
    ran = run(["done"], "--window", 3000, request="word " * 4000)
    assert (ran.status, ran.sent) == (1, [])
    assert "doesn't fit" in ran.done.stderr


def test_a_provider_that_always_overflows_is_a_clear_error_and_no_loop(ws, run):
    ws.write("house.toml", "[agent]\ncontinuations = 9")
    ran = run([OVERFLOW] * 20)
    assert (ran.status, len(ran.sent)) == (1, 2)
    assert "doesn't fit" in ran.done.stderr
