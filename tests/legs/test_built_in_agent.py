import os
import socket
import threading

import pytest

from tests.support.stand_in import Raw, StandIn
from tests.support.workspace import call, until


def results(ran):
    return [message["content"] for message in ran.sent[-1] if message["role"] == "tool"]


def test_the_model_gets_a_prompt_and_every_tool_and_the_key(ws):
    with StandIn(["done"]) as model:
        environment = {"HOUSE_MODEL": "m", "OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "made-up-key"}
        assert ws.cli("run", "hello", env=os.environ | environment).stdout == "done\n"
    (request,) = model.requests
    assert [message["role"] for message in request["messages"]] == ["system", "user"]
    tools = {tool["function"]["name"]: tool["function"] for tool in request["tools"]}
    assert " ".join(tools) == "read list search make implement edit move delete run plan ask"
    assert tools["edit"]["parameters"]["properties"]["pairs"]["items"]["required"] == ["find", "replace"]
    assert model.headers[0]["Authorization"] == "Bearer made-up-key"
    assert "made-up-key" not in str(ws.facts())


def test_a_malformed_call_goes_back_to_the_model_and_the_leg_carries_on(ws, run):
    ws.write("a.txt", "a")
    source = {"session": "s", "seq": 1, "sha256": "0"}
    wrong = [
        *call("teleport"),
        {"tool": "read", "raw": '{"path": "a.txt'},
        {"tool": "read", "raw": "[1]"},
        *call("read"),
        *call("make", path=7),
        *call("make", path="a\0b"),
        *call("make", path="x" * 300),
        *call("make", path="a.txt/b"),
        *call("edit", path="a.txt", pairs=[]),
        *call("edit", path="a.txt", pairs=[{"find": "z", "replace": "y"}]),
        *call("implement", path="new.py", content="x = 1", source=source),
        *call("search", pattern="("),
        *call("delete", path="."),
    ]
    ran = run([wrong, "done"])
    assert [text[:7] for text in results(ran)] == ["Error: "] * len(wrong)
    assert ran.sent[-1][2]["tool_calls"][1]["function"]["arguments"] == "{}"
    assert (ran.status, list(ws.tree()), ws.pending()) == (0, ["a.txt"], [])


def test_a_model_can_repair_its_rejected_body_from_the_tools_answer(ws, run):
    def repair(request):
        source = request["messages"][-1]["content"].partition('{"source": ')[2][:-1]
        return [
            {
                "tool": "edit",
                "raw": f'{{"path": "a.py", "pairs": [{{"find": "(", "replace": "1"}}], "source": {source}}}',
            }
        ]

    run([call("make", path="a.py", content="x = (\n"), repair, "done"])
    assert ws.read("a.py") == "x = 1\n"


def test_looking_stays_inside_the_workspace_and_away_from_secrets(ws, run):
    ws.write("src/a.txt", b"\xef\xbb\xbfone\r\ntoken caf\xe9\r\nthree\r\n")
    ws.write(".env", "token=SECRET")
    ws.write("../outside.txt", "token SECRET")
    ws.write(".gitignore", "build/")
    ws.write("build/out.txt", "token")
    ws.sh("ln -s .env alias && ln -s ../outside.txt out && mkfifo pipe")
    refused = [each for path in (".env", "alias", "out", "../outside.txt", "pipe") for each in call("read", path=path)]
    looks = call("read", path="src/a.txt", start=2, end=2) + call("list", path="src") + call("search", pattern="tok.n")
    ran = run([looks + refused, "done"])
    assert results(ran)[:3] == ["[lines 2-2 of 3]\ntoken caf\ufffd\n", "src/a.txt\n", "src/a.txt:2: token caf\ufffd\n"]
    assert "SECRET" not in str(ran.sent)


def test_output_is_bounded_and_says_how_to_go_on(ws, run):
    ws.write("big.txt", "a line of text\n" * 100_000)
    for number in range(400):
        ws.write(f"many/{number:0>100}", "")
    read, found, listed = results(
        run([call("read", path="big.txt") + call("search", pattern="line") + call("list"), "ok"])
    )
    assert max(len(read), len(found)) < 34_000
    assert "read on with start=" in read
    assert "narrow the search" in found
    assert listed.endswith("big.txt\nmany/\n")


def test_a_passing_fault_is_retried(run):
    assert run([Raw(503, "busy"), Raw(429, "slow down"), "done"]).result["steps"] == 1


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        ([Raw(500, "boom")] * 3, "500: boom"),
        ([Raw(401, "who?")], "OPENAI_API_KEY"),
        ([Raw(200, "<html>")], "--base-url"),
    ],
)
def test_an_endpoints_failure_is_one_line_with_the_mend(run, answers, said):
    ran = run(answers)
    assert (ran.status, ran.result["reason"], ran.done.stderr.count("\n")) == (1, "failed", 1)
    assert said in ran.done.stderr


def test_an_unreachable_endpoint_is_one_line(ws):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        done = ws.cli("run", "hi", "--model", "m", "--base-url", f"http://127.0.0.1:{reserved.getsockname()[1]}/v1")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "can't reach" in done.stderr


def test_a_model_that_never_answers_times_out(ws, monkeypatch):
    monkeypatch.setenv("HOUSE_MODEL_TIMEOUT", "0.2")
    over = threading.Event()
    with StandIn([lambda _: over.wait(120) and "late"] * 4) as model:
        done = ws.cli("run", "work", *model.options)
        until(lambda: len(model.requests) >= 3)  # on a busy machine the run may give up before the last is read
        over.set()
    assert (done.returncode, len(model.requests)) == (1, 3)
    assert "didn't answer in time" in done.stderr
