"""A call to the model while it lasts: what is seen of it, how it is stopped, and how it can end."""

import json
import os
import pty
import select
import signal
import subprocess
import threading
import time
from email.utils import formatdate

import pytest

from house_lsp.agents.builtin.endpoint import Endpoint
from house_lsp.agents.builtin.model import WindowFullError
from house_lsp.agents.builtin.refusals import RefusalCause, RefusalError
from house_lsp.agents.builtin.silent_cut import CutWatch
from house_lsp.errors import HouseError
from house_lsp.gate.sessions import activity
from house_lsp.ledger.mark_kinds import ACTIVITY
from tests.legs.strict.chat import DONE, Vllm, chunk
from tests.support.stand_in import Raw, StandIn, Stream
from tests.support.workspace import HOUSE, call, until

HELLO = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]


def complete(*steps, provider=None):
    with StandIn(steps) as server:
        return Endpoint("m", server.url, provider).complete(HELLO, [])


def without_end(first):
    def events():
        yield chunk(content=first)
        while True:
            time.sleep(0.02)  # the pace of a model
            yield ": still here"

    return Stream(events())


def test_a_terminal_shows_the_reasoning_and_the_answer_as_they_come_and_as_text(ws, children):
    thought, begun = threading.Event(), threading.Event()

    def events():
        yield chunk(reasoning_content="Let me ponder")
        thought.wait(60)
        yield chunk(content="First \x1b]0;owned\x07 [red]half")
        begun.wait(60)
        yield from (chunk("stop", content=", second half."), DONE)

    ours, theirs = pty.openpty()
    seen = bytearray()

    def shows(text):
        while select.select([ours], [], [], 0)[0]:
            seen.extend(os.read(ours, 1 << 16))
        return text.encode() in seen

    with StandIn([Stream(events())]) as server:
        terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "env": os.environ | {"TERM": "xterm"}}
        process = children([HOUSE, "run", "work", "--root", ws.root, *server.options], **terminal)
        until(lambda: shows("Let me ponder"))
        thought.set()
        until(lambda: shows("First \\x1b]0;owned\\x07 [red]half"))
        begun.set()
        until(lambda: shows("half, second half.") and process.poll() == 0)
    os.close(ours)
    os.close(theirs)
    assert b"\x1b]0;" not in seen
    assert ws.house.marks.all(ACTIVITY) == {}


@pytest.mark.parametrize("how", [signal.SIGINT, "stop", signal.SIGKILL])
def test_a_stop_hangs_up_on_a_model_that_is_still_writing(ws, children, how):
    with StandIn([without_end("So far")]) as server:
        process = children([HOUSE, "run", "work", "--root", ws.root, *server.options], stderr=subprocess.DEVNULL)
        session = until(ws.house.views.sessions)[0].id
        until(lambda: activity.of(ws.house, session) == ("writing", "So far"))
        if how == "stop":
            ws.cli("stop", session)
        else:
            process.send_signal(how)
        assert process.wait(60) == (-9 if how == signal.SIGKILL else 130)
        assert server.hung_up.wait(60)
    assert activity.of(ws.house, session) is None
    assert ws.facts("session.step_taken") == []


def test_a_rate_limit_is_waited_out_in_sight_and_can_be_stopped(ws, children):
    with StandIn([Raw(429, "slow down", {"Retry-After": "100"})]) as server:
        process = children([HOUSE, "run", "work", "--root", ws.root, *server.options], stderr=subprocess.PIPE)
        assert b"waiting  The server is limiting requests. Trying again in 100 s, at " in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert len(server.requests) == 1


def test_a_rate_limit_is_tried_again_when_it_says_and_far_more_often_than_a_fault():
    times = []

    def noting(step):
        return lambda _: times.append(time.monotonic()) or step

    limits = [Raw(429, "slow down")] * 6 + [Raw(529, "overloaded")] * 6
    assert complete(*limits, noting(Raw(429, "", {"Retry-After": "1"})), noting("Hi.")).text == "Hi."
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("code", ["server_is_overloaded", "slow_down"])
def test_openais_overload_in_a_stream_is_waited_out(monkeypatch, code):
    waits = []
    monkeypatch.setattr(Endpoint, "_wait", lambda self, seconds, refusal, show: waits.append(seconds))
    error = {"code": code, "message": "Please try again later."}
    failed = Stream([{"type": "response.failed", "response": {"error": error}}])
    whole = Raw(200, {"object": "response", "output": [{"type": "message", "content": [{"text": "Hi."}]}]})
    assert complete(failed, Stream([{"type": "error"} | error]), failed, whole, provider="openai").text == "Hi."
    assert waits == [2, 4, 8]


def test_each_way_of_saying_how_long_to_wait_is_read():
    gemini = json.dumps([{"error": {"details": [{"retryDelay": "17s"}]}}], indent=2)
    assert RefusalError(429, gemini).wait == 17
    assert 0 < RefusalError(429, "", {"retry-after": formatdate(time.time() + 500, usegmt=True)}).wait <= 500
    assert [RefusalError(429, "", {"retry-after": text}).wait for text in ("", "soon", "nan", "-1")] == [None] * 4


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (Raw(429, "later", {"Retry-After": "7200"}), "It asks you to wait 120 minutes"),
        (Raw(429, {"error": {"message": "No quota.", "code": "insufficient_quota"}}), "429: No quota. The account's"),
        (Raw(400, {"error": "m does not support tools"}), "needs tool calls"),
        (Raw(401, "none given"), "none given. Set OPENAI_API_KEY"),
        (Raw(200, {"hello": "world"}), "--base-url"),
        (Raw(200, [1]), "--base-url"),
        (Stream([chunk("content_filter", content="I"), DONE]), "declined to answer"),
    ],
)
def test_what_waiting_would_not_cure_is_said_at_once(answer, said):
    with pytest.raises(HouseError, match=said):
        complete(answer, "never asked for")


@pytest.mark.parametrize(
    "broken",
    [
        [chunk(content="Half an ans")],
        [chunk(content="Half"), {"error": {"message": "upstream died", "code": 502}}],
        [chunk("function_call_filter: MALFORMED_FUNCTION_CALL"), DONE],
        [chunk("insufficient_system_resource", content="Half"), DONE],
    ],
    ids=["ends-early", "error", "gemini", "deepseek"],
)
def test_half_a_reply_is_never_taken_for_the_answer(broken):
    assert complete(Stream(broken), Stream([chunk("eos", content="Whole.")])).text == "Whole."


def test_a_gateways_habits_are_borne_with():
    def events():
        usage = {"prompt_tokens": 5, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 900}}
        yield from ({"type": "ping"}, chunk(content="Hi."), {"usage": usage}, DONE)
        yield from without_end("").events

    reply = complete(Stream(events()))
    assert (reply.text, reply.usage) == ("Hi.", {"input": 905, "cached": 900, "output": 2})


def test_anthropics_and_openais_own_ways_of_ending_are_read():
    def anthropic(reason):
        start = {"type": "message_start", "message": {}}
        return Stream([start, {"type": "message_delta", "delta": {"stop_reason": reason}}])

    overloaded = Stream([{"type": "error", "error": {"type": "api_error", "message": "Internal server error"}}])
    assert complete(overloaded, anthropic("max_tokens"), provider="anthropic").cut
    with pytest.raises(HouseError, match="declined"):
        complete(anthropic("refusal"), provider="anthropic")
    with pytest.raises(WindowFullError):
        complete(anthropic("model_context_window_exceeded"), provider="anthropic")
    unverified = Raw(400, {"error": {"message": "Your organization must be verified to stream this model."}})
    whole = Raw(200, {"object": "response", "output": [{"type": "message", "content": [{"text": "Hi."}]}]})
    assert complete(unverified, whole, provider="openai").text == "Hi."


def test_calls_are_told_apart_however_a_server_numbers_them():
    def calls(*pieces):
        events = [
            chunk(tool_calls=[{**piece, "function": {"name": name, "arguments": a}}]) for piece, name, a in pieces
        ]
        return [(each.name, each.arguments) for each in complete(Stream([*events, DONE])).calls]

    two = [("read", '{"a": 1}'), ("list", "{}")]
    assert calls(({}, "read", '{"a": 1}'), ({}, "list", "{}")) == two
    assert calls(({"index": 0}, "read", '{"a"'), ({"index": 1}, "list", "{}"), ({"index": 0}, None, ": 1}")) == two
    assert calls(({"id": "x"}, "read", '{"a"'), ({"id": "x"}, "read", ": 1}"), ({"id": "y"}, "list", "")) == two


def test_a_reply_cut_by_its_own_limit_is_no_answer_and_no_full_window_and_writes_no_half_file(ws):
    usage = {"usage": {"prompt_tokens": 1000, "completion_tokens": 4000}}
    half = {"index": 0, "id": "a", "function": {"name": "make", "arguments": '{"path": "a.txt", "content": "ha"}'}}
    cut = [Stream([chunk("length", **delta) | usage, DONE]) for delta in ({"tool_calls": [half]}, {"content": "I was"})]
    with Vllm([*cut, "Done."]) as server:
        result = json.loads(ws.cli("run", "work", "--json", *server.options, env=os.environ | server.variables).stdout)
    assert (result["answer"], result["steps"], "wentOn" in result, ws.tree()) == ("Done.", 3, False, {})
    assert ["cut off at the limit" in request["messages"][-1]["content"] for request in server.requests] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "This model's maximum prompt length is 131072 but the request contains 537812 tokens."),
        (400, "The number of tokens to keep from the initial prompt is greater than the context length"),
        (400, "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000"),
        (429, "Request too large for m in organization o on tokens per min (TPM): Limit 30000, Requested 40000."),
        (413, "<html>"),
    ],
    ids=["xai", "lm-studio", "anthropic", "openai-allowance", "a-proxy"],
)
def test_other_words_for_a_request_that_is_too_large(status, said):
    assert RefusalError(status, said).cause is RefusalCause.WINDOW


def test_a_server_that_cuts_in_silence_pauses_the_leg_and_its_reply_is_not_carried_out(ws, run):
    for number in range(3):
        ws.write(f"{number}.txt", "several plain words\n" * 300)
    reads = [call("read", path=f"{number}.txt") for number in range(3)]
    steps = [*reads, call("make", path="guess.txt", content="made blind"), "done"]
    ran = run(steps, usage=lambda request: min(len(json.dumps(request)) // 4, 4800))
    assert (ran.result["answer"], ran.result["wentOn"]["after"]) == ("done", "context_budget_exhausted")
    assert not (ws.root / "guess.txt").exists()
    assert ran.result["tokens"][0]["output"] == 40


def test_a_count_that_falls_for_a_good_reason_is_no_cut():
    read = {"role": "user", "content": "word " * 2000}
    reasoned = {"role": "assistant", "content": "", "carried": {"data": "thinking " * 3000}}
    watch = CutWatch()
    assert not watch.was_cut([*HELLO, read, reasoned], 6000)
    assert not watch.was_cut([*HELLO, read, reasoned, HELLO[1]], 3000)  # the template dropped the reasoning
    assert not watch.was_cut(HELLO, 1000)  # a fold
    assert watch.was_cut([*HELLO, read], 2100)
    assert not CutWatch().was_cut([*HELLO, read], 10)  # a server that doesn't really count
