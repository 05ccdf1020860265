"""An edit whose bytes the house couldn't work out beforehand, or worked out wrongly."""

import pytest

from house_lsp.cli.review.walk import _SingleKeys
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from tests.agents.payloads import landed
from tests.shell.history import waiting

ONE_TEST = "def test_one():\n    assert total() == 1\n"
TWO_TESTS = f"{ONE_TEST}\n\ndef test_two():\n    assert total() == 2\n"


@pytest.fixture
def agent(hooks, ws):
    ws.write("test_tax.py", TWO_TESTS)
    ws.write("house.toml", '[gate]\ntrust = "task"\n')
    started = hooks()
    started.prompt("tidy test_tax.py")
    return started


def loose_edit(agent):
    return agent.edit("test_tax.py", "matches only loosely", "")


def test_it_is_left_to_the_agents_own_prompt_and_recorded(agent, ws):
    assert agent.carry_out(loose_edit(agent), "test_tax.py", f"{TWO_TESTS}# tidy\n") == {}
    assert (landed(ws), ws.pending()) == ([{"test_tax.py": "modified"}], [])


@pytest.mark.parametrize("old", ["matches only loosely", "== 2"])
def test_if_it_turns_out_to_remove_a_test_the_person_keeps_or_reverts_it(agent, ws, old):
    agent.before(call := agent.edit("test_tax.py", old, "== 3"))
    ws.write("test_tax.py", ONE_TEST)
    assert "removes the test test_two" in agent.after(call).shown
    (question,) = ws.pending()
    assert (question.kind, question.reason) == ("observed", "flagged")
    assert question.message.startswith("In an edit by Claude Code, test_tax.py was edited")
    keys = _SingleKeys(console=None).keys_for(ws.house, question)
    assert [key for key in keys if "command" in " ".join(key)] == []
    ws.deny(question.id)
    assert ws.read("test_tax.py") == TWO_TESTS


def test_a_flag_that_the_person_has_already_approved_is_not_asked_about_again(agent, ws):
    asked = agent.carry_out(agent.write("test_tax.py", ONE_TEST), "test_tax.py", ONE_TEST.replace(" == ", "=="))
    assert "removes the test test_two" in asked.told
    assert (landed(ws), ws.pending()) == ([{"test_tax.py": "modified"}], [])


def test_where_flags_ask_nothing_the_review_still_shows_them(agent, ws):
    ws.write("house.toml", "")
    agent.carry_out(loose_edit(agent), "test_tax.py", ONE_TEST)
    assert ws.pending() == []
    assert "test_removed" in ws.cli("diff", "--stat").stdout


def test_a_yes_with_no_diff_to_look_at_leaves_the_change_for_the_review(agent, ws):
    assert agent.carry_out(agent.edit(old="matches only loosely"), "old.py", "a = 10\nb = 2\n").decision == "ask"
    assert "old.py" in ws.cli("diff", "--stat").stdout


SUMS = "import sys\nimport os\n\n\ndef one():\n    return 1\n\n\ndef two():\n    return 2\n\n\nNAMES = {'a':3}\n"


@pytest.fixture
def editing(agent, ws):
    """An edit of sums.py between its two hooks."""
    ws.write("sums.py", SUMS)
    agent.prompt("fix sums.py")
    agent.before(call := agent.edit("sums.py", "return 1", "return [1,1]"))
    return call


def added_lines(ws):
    """Each hunk that isn't formatting, as its new text and whether its writer is unsure."""
    hunks = [hunk for file in unreviewed.files(ws.house) for hunk in file.hunks if not hunk.formatting]
    return [("".join(hunk.lines.added).strip(), hunk.unsure) for hunk in hunks]


@pytest.mark.parametrize("written", ["[1,1]", "[1, 1]"])
@pytest.mark.parametrize("saved", ["return mine()", "return 2\n    # mine"])
def test_a_line_that_is_saved_between_the_two_hooks_is_not_surely_the_agents(agent, editing, ws, written, saved):
    persons = SUMS.replace("return 2", saved)
    ws.write("sums.py", persons.replace("return 1", f"return {written}"))
    agent.after(editing)

    assert added_lines(ws) == [(f"return {written}", False), (saved.splitlines()[-1].strip(), True)]
    undo_selection(ws.house, Selection(session=ws.facts("session.started")[0].session), "test")
    assert ws.read("sums.py") == persons


def test_formatting_between_the_two_hooks_is_the_agents(agent, editing, ws):
    formatted = SUMS.replace("return 1", "return [1, 1]").replace("'a':3", '"a": 3')
    ws.write("sums.py", formatted.replace("import sys\nimport os", "import os\nimport sys"))
    agent.after(editing)

    assert waiting(ws) == [("sums.py", "landed")]


def test_two_edits_of_one_file_that_are_both_written_before_either_returns_are_the_agents(agent, editing, ws):
    agent.before(second := agent.edit("sums.py", "return 2", "return 22"))
    ws.write("sums.py", SUMS.replace("return 1", "return [1,1]").replace("return 2", "return 22"))
    agent.after(editing)
    agent.after(second)

    assert added_lines(ws) == [("return [1,1]", False), ("return 22", False)]


def test_a_test_that_is_removed_beside_the_edit_is_asked_about_and_a_no_spares_the_edit(agent, ws):
    agent.before(call := agent.edit("test_tax.py", "test_one():", "test_one(shop):"))
    ws.write("test_tax.py", ONE_TEST.replace("()", "(shop)", 1))
    agent.after(call)

    ws.deny(ws.pending()[0].id)

    assert ws.read("test_tax.py") == TWO_TESTS.replace("()", "(shop)", 1)
