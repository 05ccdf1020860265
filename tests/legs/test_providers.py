"""Each provider, against a stand-in that refuses what the provider refuses. Every address is on loopback."""

import json
import os

import pytest

from house_lsp.agents.builtin import tools
from house_lsp.agents.builtin.endpoint import Endpoint
from house_lsp.agents.builtin.providers import PROVIDERS, locate
from house_lsp.errors import HouseError, UsageError
from house_lsp.workspace.sandbox import timed_run
from tests.legs.strict.base import FULL, KEY
from tests.legs.strict.chat import DeepSeek, Gemini, LlamaCpp, LmStudio, Mistral, OpenRouter, Vllm
from tests.legs.strict.own import Anthropic, Ollama, OpenAi
from tests.support.stand_in import Raw, StandIn
from tests.support.workspace import call

ALL = [OpenAi, Anthropic, Gemini, DeepSeek, Mistral, OpenRouter, Ollama, LmStudio, Vllm, LlamaCpp]
each_provider = pytest.mark.parametrize("kind", ALL, ids=lambda kind: kind.name)
HELLO = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]


@pytest.fixture
def connect(monkeypatch):
    """`connect(stand_in)` points the provider's variables at it, and returns the model."""

    def connected(server, model=None, **options):
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        return Endpoint(f"{server.name}:{model or server.model}", None, **options)

    return connected


def foreign_turn():
    """As another model left it: the id of every step is the same, and one that few providers take."""
    called = {"id": "functions.list:0", "type": "function", "function": {"name": "list", "arguments": "{}"}}
    carried = {"model": "chat:another", "data": {"fields": {"reasoning_content": "theirs"}}}
    return [
        {"role": "assistant", "content": "", "tool_calls": [called], "carried": carried},
        {"role": "tool", "tool_call_id": called["id"], "content": "a.txt"},
    ]


def test_every_provider_has_a_stand_in():
    assert [kind.name for kind in ALL] == list(PROVIDERS)


@each_provider
def test_a_session_goes_through_a_question_a_resume_and_a_fold(ws, kind):
    ws.write("old.txt", "a")
    ws.write("big.txt", "some words\n" * 1500)
    steps = [
        call("read", path="big.txt") + call("list") + call("make", path="new.txt"),
        call("edit", path="old.txt", pairs=[{"find": "a", "replace": "b"}]),
        call("search", pattern="nothing"),
        FULL,
        call("implement", path="new.txt", content="né\u2028東京"),
        "All done.",
    ]
    with kind(steps) as server:
        environment = os.environ | server.variables
        first = json.loads(ws.cli("run", "work", "--json", *server.options, env=environment).stdout)
        assert (first["reason"], first.get("detail")) == ("confirmation_required", None)
        ws.approve(*first["questions"])
        done = ws.cli("run", "--session", first["session"], env=environment)

    assert (done.stdout, done.returncode) == ("All done.\n", 0), done.stderr
    assert (ws.read("old.txt"), ws.read("new.txt")) == ("b", "né\u2028東京")
    # Two servers say only by refusing what they need, once in a process.
    assert len(server.refused) == {Anthropic: 1, LlamaCpp: 2}.get(kind, 0), server.refused
    before, folded = map(json.dumps, server.requests[3:5])
    assert ("some words" in before, "some words" in folded, "Step 3." in folded) == (True, False, True)
    if kind is Anthropic:
        assert server.dropped[:4] == [0] * 4

    ends = [fact.data for fact in ws.facts("session.run_terminated")]
    assert [end["reason"] for end in ends] == ["confirmation_required", "context_budget_exhausted", "final_answer"]
    assert ws.facts("session.leg_started")[0].data["steps"] == (40 if kind.window else 12)
    legs = server.counts[:2], server.counts[2:3], server.counts[3:]
    assert [(end["usage"]["input"], end["usage"]["output"]) for end in ends] == [(sum(n), 20 * len(n)) for n in legs]
    assert first["tokens"] == [ends[0]["usage"]]
    assert f"leg 1  {sum(legs[1]):,} tokens in" in done.stderr
    assert f"leg 2  {sum(legs[2]):,} tokens in" in done.stderr
    assert KEY not in str(ws.facts())


@each_provider
def test_a_model_takes_over_a_conversation_that_another_began(connect, kind):
    with kind(["Hello."]) as server:
        model = connect(server)
        assert model.complete([*HELLO, *foreign_turn(), *foreign_turn()], tools.definitions()).text == "Hello."
        assert model.window(print) == kind.window
    assert server.refused == []
    assert "theirs" not in json.dumps(server.requests)


@pytest.mark.parametrize("kind", [kind for kind in ALL if kind is not Anthropic], ids=lambda kind: kind.name)
def test_an_address_alone_is_enough_for_the_house_to_learn_a_servers_ways(monkeypatch, kind):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with kind(["Hello."]) as server:
        model = Endpoint(server.model, f"{server.root}/v1" if kind is Ollama else server.url)
        messages = [*HELLO, *foreign_turn(), {"role": "user", "content": "Go on"}]
        assert model.complete(messages, tools.definitions()).text == "Hello."
        assert model.window(print) == (None if kind is Gemini else kind.window)


@each_provider
def test_a_wrong_key_or_model_is_one_line_with_the_mend(connect, monkeypatch, kind):
    with kind([]) as server:
        with pytest.raises(HouseError, match=f"[Cc]heck --model: it has {server.model}"):
            connect(server, server.model[:-1]).complete(HELLO, [])
        variable = next(iter(server.variables))
        server.variables[variable] = "another-made-up-key"
        with pytest.raises(HouseError, match=rf"^{PROVIDERS[kind.name].title} at .*\. Check {variable}\.$") as raised:
            connect(server).complete(HELLO, [])
    assert "another-made-up-key" not in str(raised.value)
    assert "{" not in str(raised.value)


def test_a_request_outlives_a_wrong_address_a_wrong_model_and_a_change_of_provider(ws):
    with Vllm([]) as first, Anthropic(["Hello."]) as second:
        environment = os.environ | first.variables | second.variables
        failed = ws.cli(
            "run",
            "my long request",
            "--provider",
            "vllm",
            "--model",
            "m",
            "--base-url",
            first.root,
            "--window",
            9000,
            env=environment,
        )
        session = ws.facts()[0].session
        assert failed.stderr.endswith(
            f"is usually http://127.0.0.1:8000/v1. Your request is kept: house run --session {session}\n"
        )
        assert failed.stderr.count("\n") == 1
        assert "it has m-1" in ws.cli("run", "--session", session, "--base-url", first.url, env=environment).stderr
        resumed = ws.cli("run", "--session", session, "--provider", "anthropic", "--model", "m-1", env=environment)
    assert resumed.stdout == "Hello.\n"
    assert "my long request" in json.dumps(second.requests)
    launch = {"model": "m-1", "base_url": None, "provider": "anthropic", "window": None}
    assert ws.facts("session.invoked")[-1].data["launch"] == launch


def test_a_step_that_a_fold_cuts_short_keeps_its_signature_and_its_reasoning_whole(ws):
    ws.write("big.txt", "some words\n" * 1500)
    with Anthropic([call("read", path="big.txt"), call("read", path="big.txt", start=2), FULL, "Done."]) as server:
        server.window = 12_000
        done = ws.cli("run", "work", *server.options, env=os.environ | server.variables)
    assert done.stdout == "Done.\n", done.stderr
    last = server.requests[-1]["messages"]
    assert last[-1]["content"][0]["content"].endswith("…")
    assert last[-2]["content"][0]["signature"] == server.turns["Step 2."].signature


def test_a_signature_that_the_provider_no_longer_takes_is_left_out(connect):
    with Gemini([call("list"), "Done."]) as server:
        model = connect(server)
        said, result = foreign_turn()
        said["carried"] = model.complete(HELLO, []).carried
        assert model.complete([*HELLO, said, result], []).text == "Done."
    assert server.refused == ["Corrupted thought signature."]


def test_a_window_that_is_given_is_asked_of_ollama_and_openrouter_is_told_not_to_cut(connect):
    with Ollama(["Hi."]) as ollama, OpenRouter(["Hi."]) as router:
        assert connect(ollama, window=90_000).window(print) == 90_000
        connect(router).complete(HELLO, [])
    assert router.requests[0]["plugins"] == [{"id": "context-compression", "enabled": False}]


@pytest.mark.parametrize(
    ("model", "base_url", "provider", "sent", "address", "variable"),
    [
        ("gpt-5", None, "openai", "gpt-5", "https://api.openai.com/v1", "OPENAI_API_KEY"),
        ("ft:gpt-5:x", None, "openai", "ft:gpt-5:x", "https://api.openai.com/v1", "OPENAI_API_KEY"),
        ("claude-x", None, "anthropic", "claude-x", "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
        (
            "gemini-x",
            None,
            "gemini",
            "gemini-x",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "GEMINI_API_KEY",
        ),
        ("m", "https://api.deepseek.com/v1", "deepseek", "m", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
        ("m", "https://api.mistral.ai/v1", "mistral", "m", "https://api.mistral.ai/v1", "OPENAI_API_KEY"),
        ("mistral:7b", "http://127.0.0.1:9/v1", "", "mistral:7b", "http://127.0.0.1:9/v1", "OPENAI_API_KEY"),
    ],
)
def test_a_name_or_an_address_picks_the_provider(monkeypatch, model, base_url, provider, sent, address, variable):
    """`locate` connects to nothing."""
    for name in ("OPENAI", "ANTHROPIC", "GEMINI", "DEEPSEEK"):
        monkeypatch.setenv(f"{name}_API_KEY", f"{name}_API_KEY")
    target = locate(model, base_url, None)
    assert (target.provider.name, *target[1:]) == (provider, sent, address, variable, variable)


def test_a_named_provider_has_its_own_address_and_never_gets_anothers_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert locate("ollama:qwen3:8b", None, "ollama")[1:4] == ("qwen3:8b", "http://127.0.0.1:11434", "")
    for host, address in {"box": "box:11434", ":9": "127.0.0.1:9", "[::1]": "[::1]:11434", "box:9": "box:9"}.items():
        monkeypatch.setenv("OLLAMA_HOST", host)
        assert locate("m", None, "ollama").address == f"http://{address}"
    with pytest.raises(UsageError, match="Set OPENROUTER_API_KEY"):
        locate("m", None, "openrouter")
    with pytest.raises(UsageError, match="Use one of openai, anthropic"):
        locate("m", None, "olama")
    monkeypatch.setenv("MISTRAL_API_KEY", "“pasted”")
    with pytest.raises(UsageError, match="Copy the key again"):
        locate("m", None, "mistral")


def test_a_key_follows_no_redirect_to_another_server(connect):
    with (
        StandIn(["Hi."]) as other,
        Anthropic([Raw(307, "", {"Location": other.url})]) as server,
        pytest.raises(HouseError, match="307"),
    ):
        connect(server).complete(HELLO, [])
    assert other.requests == []


def test_no_providers_key_or_address_reaches_a_command(ws, monkeypatch):
    for provider in PROVIDERS.values():
        for variable in {*provider.keys, provider.address_variable} - {"OLLAMA_HOST"}:
            monkeypatch.setenv(variable, KEY)
    output = timed_run.run(["env"], str(ws.root)).output
    assert "PATH=" in output
    assert KEY not in output


def test_openais_own_client_takes_the_request_and_the_stand_ins_events_for_valid(connect):
    from openai.types.responses import ResponseInputItem, ResponseStreamEvent
    from pydantic import TypeAdapter

    with OpenAi([call("list"), "Done."]) as server:
        model = connect(server)
        reply = model.complete(HELLO, tools.definitions())
        said, result = foreign_turn()
        model.complete([*HELLO, said | {"content": reply.text, "carried": reply.carried}, result], tools.definitions())
    assert len(TypeAdapter(list[ResponseInputItem]).validate_python(server.requests[1]["input"])) == 5
    TypeAdapter(list[ResponseStreamEvent]).validate_python(server.speak(server.turns["Step 1."], {}).events)
