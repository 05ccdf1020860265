"""llama.cpp and Ollama themselves, on loopback, with a real model that is too small to be an agent."""

import re
import subprocess

import httpx2
import pytest

from house_lsp.agents.builtin import tools
from house_lsp.agents.builtin.conversation import step_messages
from house_lsp.agents.builtin.endpoint import Endpoint
from house_lsp.agents.builtin.model import WindowFullError
from house_lsp.errors import HouseError
from house_lsp.legs.transcript import RecordedStep
from tests.support.workspace import CHECKOUT, call, until

pytestmark = pytest.mark.agent

TOOLS = CHECKOUT / ".tools/llama"
QUESTION = "What is the capital of France?"
ASKING = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": QUESTION}]
# A token each for this model, which the house's estimate takes for far fewer.
DIGITS = "0123456789" * 450
PAUSE_AND_END = ["context_budget_exhausted", "final_answer"]
MODELFILE = '''
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ range .ToolCalls }}<tool_call>{{ .Function }}</tool_call>{{ end }}<|im_end|>
{{ end }}{{ if .Tools }}{{ end }}<|im_start|>assistant
"""
PARAMETER temperature 0
PARAMETER num_thread 1
PARAMETER stop .
'''


@pytest.fixture
def serve(require, tmp_path, private_home):
    """`serve(argv, **variables)` starts a server on a port of its own choice, and returns its address."""
    require((TOOLS / ".installed").exists(), "llama.cpp, Ollama and their model, which `make tools` installs")
    started = []

    def start(program, *arguments, **variables):
        log = tmp_path / "server.log"
        with log.open("wb") as output:
            argv, environment = (
                [TOOLS / program / "bin" / program, *map(str, arguments)],
                {"HOME": private_home, **variables},
            )
            started.append(subprocess.Popen(argv, env=environment, stdout=output, stderr=output))
        listening = until(lambda: re.search(rb"[Ll]istening on \D*(127.0.0.1:\d+)\s", log.read_bytes()), 120)
        return f"http://{listening[1].decode()}"

    yield start
    for process in started:
        with process:
            process.terminate()  # Ollama then ends the process that holds the model


def overflow_and_go_on(ws, *options):
    """A session that has read too much is resumed with the real model. Returns the run's result."""
    ws.write("digits.txt", DIGITS)
    first = ws.json("run", "Read digits.txt", "--script", ws.script(call("read", path="digits.txt"), "I have read it."))
    result = ws.json("run", QUESTION, "--session", first["session"], *options)
    assert [end.data["reason"] for end in ws.facts("session.run_terminated")[1:]] == PAUSE_AND_END, result
    assert result["answer"]
    assert ws.facts("session.leg_started")[1].data["steps"] == 40
    return result


def streams_and_tells_its_window(model):
    shown = []
    assert model.window(shown.append) == 4096
    reply = model.stream(ASKING, [], shown.append)
    texts = [activity.text for activity in shown if activity.phase == "writing"]
    assert (len(texts) > 3, texts[-1], "Paris" in reply.text) == (True, reply.text, True)


def test_llama_cpp_streams_counts_and_overflows_and_the_run_goes_on(ws, serve):
    options = "--port 0 --ctx-size 4096 --parallel 1 --threads 1 --temp 0 --reverse-prompt . --no-warmup --metrics"
    address = serve("llama-server", "--model", TOOLS / "small.gguf", "--offline", *options.split())

    refused, answered = overflow_and_go_on(ws, "--model", "small", "--base-url", f"{address}/v1")["tokens"]

    metrics = dict(re.findall(r"^llamacpp:(\w+) (\d+)", httpx2.get(f"{address}/metrics").text, re.MULTILINE))
    counted = {"input": int(metrics["prompt_tokens_total"]), "output": int(metrics["tokens_predicted_total"])}
    assert (refused, answered) == (None, {**counted, "cached": 0})
    model = Endpoint("small", f"{address}/v1")
    streams_and_tells_its_window(model)

    # Shown three calls, the model copies them, and the server streams the fourth.
    shown = [ASKING[0]]
    for path in ("README", "LICENSE", "notes"):
        read = {"id": path, "name": "read", "arguments": f'{{"path": "{path}"}}'}
        shown += [{"role": "user", "content": f"Read {path}"}, *step_messages(RecordedStep("", [read]))]
        shown[-1]["content"] = "ok"
    reply = model.complete([*shown, {"role": "user", "content": "Read Makefile"}], tools.definitions())
    assert type(tools.parse(reply.calls[0])) is tools.ReadTool


def test_ollama_is_kept_from_cutting_and_its_silent_cut_is_seen_where_it_cannot_be(ws, serve, tmp_path, private_home):
    address = serve("ollama", "serve", OLLAMA_HOST="127.0.0.1:0", OLLAMA_NO_CLOUD="1", OLLAMA_CONTEXT_LENGTH="4096")
    (tmp_path / "Modelfile").write_text(f"FROM {TOOLS}/small.gguf{MODELFILE}")
    environment = {"HOME": private_home, "OLLAMA_HOST": address}
    subprocess.run(
        [TOOLS / "ollama/bin/ollama", "create", "small"], cwd=tmp_path, env=environment, check=True, capture_output=True
    )

    overflow_and_go_on(ws, "--model", "small", "--base-url", f"{address}/v1")

    streams_and_tells_its_window(Endpoint("small", address, "ollama"))
    with pytest.raises(HouseError, match="Run `ollama pull smal`, or check --model: it has small:latest"):
        Endpoint("smal", address, "ollama").complete(ASKING, [])

    # Taken for another server, it is sent Chat Completions, and drops the long message without a word.
    disguised = Endpoint("small", f"{address}/v1", "vllm")
    answer = {"role": "assistant", "content": disguised.complete(ASKING, []).text}
    long = [{"role": "user", "content": "word " * 5000}, {"role": "assistant", "content": "Yes."}]
    with pytest.raises(WindowFullError) as raised:
        disguised.complete([*ASKING, answer, *long, ASKING[1]], [])
    assert raised.value.usage["input"] < 100
