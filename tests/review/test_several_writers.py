"""A hunk that several sessions wrote, and a change whose question is open, say whose they are."""

from house_lsp.gate.review import comments
from house_lsp.gate.review.tally import summary


def test_a_hunk_of_two_sessions_is_credited_to_both(ws, agent):
    other = ws.session(mode="review")
    agent.edit("a.txt", "line 05", "five")
    other.edit("a.txt", "line 06", "six")

    listing = ws.cli("diff", "--stat").stdout

    assert agent.id in listing
    assert other.id in listing
    assert summary(ws.house, agent.id).startswith("This prompt changed 1 file")


def test_a_comment_on_such_a_hunk_goes_to_the_session_that_wrote_its_line(ws, agent):
    other = ws.session(mode="review")
    agent.edit("a.txt", "line 05", "five")
    other.edit("a.txt", "line 06", "six")

    recipients = {line: comments.comment(ws.house, "a.txt", line, "why?", "test").session for line in (5, 6)}

    assert recipients == {5: agent.id, 6: other.id}


def test_a_comment_reaches_the_session_whose_commands_change_is_in_question(ws, agent):
    asking = ws.session()
    agent.edit("a.txt", "line 05", "five")
    ws.run_in_place("sed -i 's/line 10/ten/' a.txt b.txt", asking)
    assert len(ws.pending()) == 1

    places = [("a.txt", 5), ("a.txt", 10), ("a.txt", None), ("b.txt", 10), ("b.txt", None)]
    recipients = [comments.comment(ws.house, path, line, "why?", "test").session for path, line in places]

    assert recipients == [agent.id, asking.id, asking.id, asking.id, asking.id]
