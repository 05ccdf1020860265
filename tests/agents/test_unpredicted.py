"""An edit whose bytes the house couldn't work out beforehand, or worked out wrongly."""

import pytest

from house_lsp.cli.review.walk import _SingleKeys
from tests.agents.payloads import landed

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
    asked = agent.carry_out(agent.write("test_tax.py", ONE_TEST), "test_tax.py", f"{ONE_TEST}# formatted\n")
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
