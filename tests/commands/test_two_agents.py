"""Two sessions at work in one checkout."""

import pytest

from house_lsp.gate.sessions.news import take_news


@pytest.fixture
def both(start):
    """The first has changed one line of app.py, and is still at work."""
    first, second = start("Fix app.py"), start("Fix app.py")
    first.edit("app.py", "return 1", "return 10")
    return first, second


def test_only_an_edit_of_the_others_very_lines_collides(ws, both):
    first, second = both
    assert second.edit("app.py", "return 2", "return 20").state == "landed"
    assert second.edit("app.py", "def one():", "def one():\n    pass").state == "landed"
    assert take_news(ws.house, first.id) == []
    held = second.edit("app.py", "return 10", "return 11")
    assert second.reasons(held) == ["collides"]
    lost = f"app.py loses 1 line that the built-in agent (session {first.id}) wrote in a turn that is still running"
    assert lost in ws.pending()[0].message
    ws.deny(held.question)
    assert second.edit("app.py", "return 20", "return 21").state == "landed"
    assert second.reasons(second.implement("app.py", "")) == ["collides"]


def test_lines_of_a_turn_that_has_ended_are_free_and_their_writer_hears_once(ws, both):
    first, second = both
    first.ends_turn()
    assert second.edit("app.py", "return 10", "return 11").state == "landed"
    (told,) = take_news(ws.house, first.id)
    assert "has changed or removed lines that you wrote in app.py" in told
    assert take_news(ws.house, first.id) == []


def test_a_script_that_rewrites_the_others_lines_is_asked_about_afterwards(ws, both):
    first, second = both
    second.runs("sed -i s/10/11/ app.py")
    (question,) = ws.pending()
    assert question.reason == "collides"
    ws.approve(question.id)
    assert len(take_news(ws.house, first.id)) == 1


def test_a_session_hears_of_a_stash_of_its_lines_unless_it_was_popped_at_once(ws, both):
    first, second = both
    second.runs("git stash -q && git stash pop -q")
    assert take_news(ws.house, first.id) == []
    second.runs("git stash -q")
    (told,) = take_news(ws.house, first.id)
    assert "has stashed lines that you wrote in app.py" in told


def test_formatting_the_others_lines_loses_none(ws, start):
    first, second = start("Fix app.py"), start("Format app.py")
    first.edit("app.py", "return 1", "return ['one',]")
    second.runs('sed -i "s/\'one\',/\\"one\\"/" app.py')
    assert 'return ["one"]' in ws.read("app.py")
    assert (ws.pending(), take_news(ws.house, first.id)) == ([], [])
