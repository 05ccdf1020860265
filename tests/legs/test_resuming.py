import json
import signal
import subprocess
import threading

import pytest

from house_lsp.gate.house import House
from house_lsp.gate.review import comments
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions import news
from tests.support.stand_in import StandIn
from tests.support.workspace import HOUSE, call, until

EDIT = call("edit", path="old.txt", pairs=[{"find": "a", "replace": "b"}])


@pytest.fixture
def start(ws, children):
    ws.write("old.txt", "a")

    def started(*options):
        return children([HOUSE, "run", "work", "--json", "--root", ws.root, *map(str, options)], stdout=subprocess.PIPE)

    return started


def result(process):
    return json.loads(process.communicate(timeout=60)[0])


def test_a_resume_tells_the_agent_the_answer_and_goes_on_with_the_same_model(ws):
    ws.write("old.txt", "a")
    with StandIn([EDIT + call("make", path="skipped.txt"), "done"]) as model:
        first = ws.json("run", "work", *model.options)
        ws.cli("deny", *first["questions"], "--reason", "it is generated")
        second = ws.json("run", "--session", first["session"])
    assert (second["session"], second["answer"]) == (first["session"], "done")
    *_, skipped, notice = model.requests[1]["messages"]
    assert skipped["content"].startswith("Not run")
    assert notice["content"].startswith("[house]")
    assert "it is generated" in notice["content"]
    assert len(ws.facts("session.requested")) == 1


def test_a_resumed_script_goes_on_where_it_stopped_and_ask_mode_stays(ws):
    script = ws.script(call("make", path="a.txt", content="a"), call("make", path="b.txt", content="b"), "done")
    ran = ws.json("run", "work", "--script", script, "--mode", "ask")
    for _ in range(2):
        ws.approve(*ran["questions"])
        ran = ws.json("run", "--session", ran["session"])
    assert (ran["answer"], sorted(ws.tree())) == ("done", ["a.txt", "b.txt"])


def test_a_run_that_waits_holds_the_step_and_carries_on_in_the_same_leg(ws, start):
    with StandIn([EDIT, call("ask", question="which colour?"), "done"]) as model:
        process = start(*model.options, "--wait")
        ws.cli("approve", until(ws.pending)[0].id)
        ws.cli("answer", until(ws.pending)[0].id, "blue")
        assert result(process)["steps"] == 3
    assert ws.read("old.txt") == "b"
    assert "blue" in model.requests[2]["messages"][-1]["content"]


def test_a_waiting_run_hears_that_its_question_went_stale(ws, start):
    with StandIn([EDIT, "done"]) as model:
        process = start(*model.options, "--wait")
        until(ws.pending)
        ws.write("old.txt", "mine")
        assert result(process)["questions"] == []
    assert "Read it again" in model.requests[1]["messages"][-1]["content"]


def test_a_session_runs_in_one_process_at_a_time(ws, start):
    process = start("--script", ws.script(EDIT, "done"), "--wait")
    (question,) = until(ws.pending)
    recorded = len(ws.facts())
    second = ws.cli("run", "more", "--session", question.session)
    assert (second.returncode, len(ws.facts())) == (1, recorded)
    assert "already running" in second.stderr
    ws.approve(question.id)
    assert result(process)["answer"] == "done"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, "stop"])
def test_an_interrupt_in_the_middle_of_a_model_call_ends_the_leg(ws, start, how):
    release = threading.Event()
    with StandIn([call("list"), lambda _: release.wait(60) and "late"]) as model:
        process = start(*model.options)
        until(lambda: len(model.requests) == 2)
        if how == "stop":
            ws.cli("stop", ws.facts()[0].session)
        else:
            process.send_signal(how)
        assert (result(process)["reason"], process.returncode) == ("interrupted", 130)
        release.set()
    assert [fact.data for fact in ws.facts("session.run_terminated")] == [{"reason": "interrupted", "steps": 1}]


def test_a_reply_that_comes_right_after_a_stop_is_not_carried_out(ws, run):
    def stopped_meanwhile(_):
        with House(str(ws.root)) as house:
            sessions.stop(house, house.views.sessions()[0].id, "test")
        return call("make", path="late.txt", content="x")

    assert run([stopped_meanwhile]).result["reason"] == "interrupted"
    assert not (ws.root / "late.txt").exists()


def test_a_crashed_session_is_shown_so_and_resumes_with_its_calls_paired(ws, start):
    with StandIn([EDIT, "done"]) as model:
        process = start(*model.options, "--wait")
        (question,) = until(ws.pending)
        process.kill()
        process.wait()
        assert ws.json("status")["sessions"][0]["state"] == "crashed"
        assert ws.json("run", "--session", question.session)["answer"] == "done"
    assert [message["role"] for message in model.requests[1]["messages"]] == [
        "system",
        "user",
        "assistant",
        "tool",
        "user",
    ]
    assert [fact.data["reason"] for fact in ws.facts("session.run_terminated")] == ["failed", "final_answer"]


def test_a_comment_reaches_a_running_agent_at_its_next_step_even_if_it_has_just_answered(ws, run):
    def commenting(text, step):
        def meanwhile(_):
            with House(str(ws.root)) as house:
                comments.comment(house, "a.txt", None, text, "test")
            return step

        return meanwhile

    first = call("make", path="a.txt", content="x") + call("plan", items=[{"text": "make it", "done": True}])
    looks = [call("search", pattern=word) for word in ("one", "two", "three")]
    steps = [first, looks[0], commenting("too short", looks[1]), looks[2], commenting("and rude", "done")]
    ran = run([*steps, commenting("too late", "mended")], "--steps", 6)
    assert (ran.result["answer"], ran.legs) == ("mended", [6])
    assert ran.sent[3][-1]["content"] == "[house] The person comments on a.txt: too short"
    assert ran.sent[5][-1]["content"] == "[house] The person comments on a.txt: and rude"
    assert news.has_urgent_news(ws.house, ran.result["session"])  # with no step left, it waits for a resume
