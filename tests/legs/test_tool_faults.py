"""Calls that can't be carried out as written: the model is told why, and nothing is harmed."""

import sys

import pytest

from house_lsp.agents.builtin.agent import BuiltInAgent
from house_lsp.errors import CallError
from house_lsp.gate.commands.shell import Shell
from house_lsp.gate.trials import drafts
from house_lsp.legs.invocation import Invocation, RunRequest
from tests.support.workspace import call


def results(ws):
    return [fact.data["text"] for fact in ws.facts("session.tool_returned")]


@pytest.mark.parametrize("encoding", ["shift_jis", "gbk"])
def test_a_file_that_is_not_utf_8_takes_ascii_edits_and_is_never_mixed_or_converted(ws, encoding):
    old = "# 大阪\ncity = 1\n".encode(encoding)
    file, agent = ws.write("a.py", old), ws.session("change a.py")
    for attempt in (
        lambda: agent.edit("a.py", "1", "'東京'"),
        lambda: agent.edit("a.py", "# \ufffd", "# a"),
        lambda: agent.implement("a.py", "# 東京\n"),
        lambda: agent.make("a.py", "city = 2\n", force=True),
    ):
        with pytest.raises(CallError, match=r"a\.py isn't UTF-8"):
            attempt()
    assert file.read_bytes() == old
    agent.edit("a.py", "city = 1", "town = 2")
    assert file.read_bytes() == old.replace(b"city = 1", b"town = 2")


def test_an_edit_may_keep_the_letters_that_it_found_in_a_file_with_a_stray_byte(ws):
    file = ws.write("a.txt", "café one\n".encode() + b"\xff")
    ws.session("change a.txt").edit("a.txt", "café one", "café two")
    assert file.read_bytes() == "café two\n".encode() + b"\xff"


def test_what_an_outside_agent_will_write_over_such_a_file_is_still_worked_out(ws):
    ws.write("a.txt", "大阪".encode("gbk"))
    item = drafts.rewrite(ws.house, "implement", "a.txt", lambda _: "東京")
    assert ws.house.contents.get(item.change.after.digest) == "東京".encode()


def test_a_pattern_that_python_cannot_compile_is_a_tool_error(ws):
    patterns = ["a{99999999999}", "(" * 2000 + ")" * 2000, "(?au)a", "a{" + "9" * 5000 + "}"]
    searches = [each for pattern in patterns for each in call("search", pattern=pattern)]
    assert ws.json("run", "look", "--script", ws.script(searches, "done"))["answer"] == "done"
    assert [text[:16] for text in results(ws)] == ["Error: `pattern`"] * len(patterns)


@pytest.mark.parametrize(
    "text",
    [
        'I will look.\n<tool_call>[{"name": "read", "arguments": {"path": "a.txt"}}]</tool_call>',
        '[TOOL_CALLS]read[ARGS]{"path": "a.txt"}',
        "<function=read>\n<parameter=path>a.txt</parameter>\n</function>",
        '```json\n{"name": "read", "parameters": {"path": "a.txt"}}\n```',
    ],
)
def test_a_call_that_the_server_left_as_text_is_no_answer(ws, text):
    assert ws.json("run", "look", "--script", ws.script(text, "done"))["answer"] == "done"
    (notice,) = ws.facts("session.noticed")
    assert "wasn't understood" in notice.data["text"]


def test_an_answer_may_quote_such_a_call_and_a_model_that_can_write_nothing_else_is_stopped(ws):
    call_as_text = '<tool_call>{"name": "read", "arguments": {}}</tool_call>'
    quoting = f'It parses `<tool_call>` tags:\n```\n{call_as_text}\n```\nand {{"name": "read"}}.'
    assert ws.json("run", "explain", "--script", ws.script(quoting))["answer"] == quoting
    assert ws.json("run", "look", "--script", ws.script(*[call_as_text] * 5))["reason"] == "progress_stalled"


def test_an_edit_that_repeats_the_one_just_applied_changes_nothing_until_the_person_asks_again(ws):
    ws.write("tax.py", "RATE = 0.2\n")
    edit = call("edit", path="tax.py", pairs=[{"find": "0.2", "replace": "0.25"}])
    script = ws.script(edit + edit, call("read", path="tax.py"), edit, "done")
    session = ws.json("run", "raise the rate in tax.py", "--script", script)["session"]
    assert ws.read("tax.py") == "RATE = 0.25\n"
    assert results(ws)[1].startswith("Already done")
    ws.cli("run", "add another 5 in tax.py", "--session", session, "--script", ws.script(edit, "done"))
    assert ws.read("tax.py") == "RATE = 0.255\n"


def test_house_debug_shows_the_traceback_of_an_unexpected_failure_in_a_leg(ws, monkeypatch, capsys):
    class Faulty:
        @property
        def launch(self):
            return {}

        def complete(self, messages, tools):
            return 1 / 0

    def fail():
        agent = BuiltInAgent(ws.house, Faulty(), None, Shell(ws.house, False, print))
        assert "HOUSE_DEBUG" in Invocation(ws.house, agent, RunRequest("work")).run().end.detail
        return capsys.readouterr().err

    assert fail() == ""
    monkeypatch.setenv("HOUSE_DEBUG", "1")
    assert "return 1 / 0" in fail()


def test_a_script_that_cannot_rename_a_folder_in_the_sandbox_is_told_to_use_mv(ws, sandbox):
    ws.write("old/a.txt", "a")
    rename = call("run", command=f"{sys.executable} -c \"import os; os.rename('old', 'new')\"")
    ws.cli("run", "move old/ to new/", "--script", ws.script(rename, call("run", command="mv old new"), "done"))
    failed, moved = results(ws)
    assert "Use `mv`" in failed
    assert "Use `mv`" not in moved
    assert moved.startswith("exit 0")
