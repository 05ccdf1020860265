import resource

import pytest

from house_lsp import limits
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.commands import observe
from tests.support.workspace import call


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))


def run(ws, script, *options):
    done = ws.cli("run", "change ./huge", "--script", script, *options, preexec_fn=capped)
    assert "internal error" not in done.stderr
    return done


@pytest.mark.parametrize(("name", "said"), [("script.json", "is over 64 MiB"), ("house.toml", "is over 1 MiB")])
def test_a_huge_script_or_house_toml_is_refused_under_a_memory_cap(ws, name, said):
    ws.write("script.json", '["done"]')
    ws.sh(f"truncate -s 5G {name}")
    done = run(ws, "script.json")
    assert (done.returncode, done.stderr.count("\n"), ws.facts()) == (2, 1, [])
    assert said in done.stderr


def test_every_tool_turns_down_a_huge_file_under_a_memory_cap(ws, monkeypatch):
    monkeypatch.setenv("HOUSE_SANDBOX", "off")
    ws.sh("truncate -s 5G huge")
    tools = call("read", path="huge") + call("implement", path="huge", content="") + call("delete", path="huge")
    tools += call("move", path="huge", to="there") + call("search", pattern="x") + call("run", command="true")
    assert run(ws, ws.script(tools, "done"), "--unconfined").returncode == 0
    said = [fact.data["text"] for fact in ws.facts("session.tool_returned")]
    assert ["too large" in text for text in said] == [True] * 4 + [False] * 2


def test_a_large_file_is_deleted_and_restored_in_flat_memory(ws):
    ws.sh("truncate -s 100M huge")
    flat = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (95 << 20, 95 << 20))}
    ws.cli("run", "remove ./huge", "--script", ws.script(call("delete", path="huge"), "done"), **flat)
    assert not (ws.root / "huge").exists()
    ws.cli("undo", "--session", ws.facts()[0].session, **flat)
    assert (ws.root / "huge").stat().st_size == 100 << 20


def test_a_huge_request_is_refused_and_not_recorded(ws):
    with pytest.raises(UsageError, match="over 1 MiB"):
        ws.session("x" * (limits.REQUEST_BYTES + 1))
    assert not ws.facts("session.requested")


def test_a_tree_with_too_many_files_is_refused_with_the_mend(ws, monkeypatch):
    monkeypatch.setattr(limits, "INDEX_FILES", 3)
    ws.sh("touch a b c d")
    with pytest.raises(HouseError, match="gitignore"):
        observe.refresh(ws.house)


def test_past_the_copies_of_one_scan_a_change_is_still_seen_and_nothing_else_is(ws, monkeypatch):
    monkeypatch.setattr(limits, "SNAPSHOT_BYTES", 10)
    for name in "ab":
        ws.write(name, name * 20)
    agent = ws.session()
    observe.begin(ws.house, agent.id, "call", "x", "auto")
    ws.write("a", "changed")
    observe.end(ws.house, agent.id, "call")
    assert [question.paths for question in ws.pending()] == [["a"]]
