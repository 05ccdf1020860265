"""Who gets a comment, what goes with it, and changing it before it is sent."""

import pytest

from house_lsp.errors import HouseError
from house_lsp.gate.review import comments
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import EVERYTHING
from house_lsp.gate.sessions.news import take_news
from house_lsp.ledger import facts
from tests.review.helpers import TEXT


@pytest.mark.parametrize("is_kept", [False, True], ids=["unreviewed", "kept"])
def test_a_comment_goes_to_the_session_that_wrote_its_hunk(ws, agent, is_kept):
    later = ws.session("fix a.txt")
    agent.edit("a.txt", "line 02", "two")
    agent.edit("a.txt", "line 06\n", "")
    later.edit("a.txt", "line 18", "eighteen")
    if is_kept:
        keep(ws.house, EVERYTHING, "test")

    recipients = {line: comments.comment(ws.house, "a.txt", line, "why?", "test").session for line in (2, 6, 10, 17)}

    assert recipients == {2: agent.id, 6: agent.id, 10: later.id, 17: later.id}


@pytest.mark.parametrize(
    ("edited", "line"),
    [
        ("new\nnew\n" + TEXT, 11),
        (TEXT.replace("line 01\n", ""), 8),
        (TEXT.replace("line 09", "mine\nmine\nline 09"), 11),
        ("new\n" + TEXT.replace("line 09", "rewritten") + "line 09\n", 10),
        ("all\nnew\n", 2),
    ],
    ids=["added above", "removed above", "added just above", "rewritten, with a copy elsewhere", "nothing is left"],
)
def test_a_comment_follows_its_line_and_the_agent_is_told_where_that_is(ws, agent, edited, line):
    agent.edit("a.txt", "line 20\n", "line 20\nlast\n")
    comments.comment(ws.house, "a.txt", 9, "why?", "test")

    ws.write("a.txt", edited)

    assert comments.recent(ws.house)[0].line_in(edited.splitlines()) == line
    assert f"comments on a.txt:9 (now line {line}): why?" in take_news(ws.house, agent.id)[-1]


def test_a_comment_is_edited_or_withdrawn_until_it_is_sent(ws, agent):
    agent.edit("a.txt", "line 09", "nine")
    edited, withdrawn = (comments.comment(ws.house, "a.txt", None, text, "test") for text in ("frist", "second"))

    comments.edit(ws.house, edited.id, "first", "test")
    comments.withdraw(ws.house, withdrawn.id, "test")

    assert [comment.text for comment in comments.recent(ws.house)] == ["first"]
    assert take_news(ws.house, agent.id) == ["The person comments on a.txt: first"]
    with pytest.raises(HouseError, match="has that comment already"):
        comments.withdraw(ws.house, edited.id, "test")
    with pytest.raises(HouseError, match="withdrawn already"):
        comments.edit(ws.house, withdrawn.id, "third", "test")


def test_a_withdrawn_comment_no_longer_names_its_file(ws, agent):
    asking = ws.session()
    ws.approve(asking.edit("a.txt", "line 09", "nine").question, "once")

    comments.withdraw(ws.house, comments.comment(ws.house, "a.txt", 9, "use digits", "test").id, "test")

    assert asking.edit("a.txt", "nine", "9").state == "held"


@pytest.mark.parametrize("path", [".env", "secrets.yaml", "build/token.txt"])
def test_a_comment_on_a_protected_or_ignored_file_goes_without_its_lines(ws, agent, path):
    ws.write(".gitignore", "secrets.yaml\nbuild/\n")
    ws.write(path, "password: hunter2\ndebug: 0\n")
    if question := agent.edit(path, "debug: 0", "debug: 1").question:
        ws.approve(question, "once")
    take_news(ws.house, agent.id)

    comments.comment(ws.house, path, 2, "leave this off", "test")

    assert take_news(ws.house, agent.id) == [f"The person comments on {path}:2: leave this off"]
    assert "hunter2" not in str(ws.facts("session.commented"))


def test_whether_a_comment_carries_its_lines_is_decided_as_it_is_sent(ws, agent):
    ws.write(".env", "PASSWORD=hunter2\n")
    as_0_2_left_it = facts.Commented(
        comment="c1", path=".env", line=1, text="leave this", around="> 1: PASSWORD=hunter2", by="test"
    )
    ws.forge(agent.id, facts.COMMENTED, as_0_2_left_it)
    agent.make("notes.txt", "the door's code is 4711\n")
    comments.comment(ws.house, "notes.txt", 1, "not here", "test")
    ws.write("house.toml", '[gate]\nprotect = [".env", "notes.txt"]\n')

    assert take_news(ws.house, agent.id)[-2:] == [
        "The person comments on .env:1: leave this",
        "The person comments on notes.txt:1: not here",
    ]
