"""`house review`, at a real terminal."""

import os
import pty
import select
import termios

import pytest

from house_lsp.gate.questions.lifecycle import pending
from tests.review.helpers import TEXT, shown
from tests.support.workspace import HOUSE, call, until


class Walk:
    """A running `house review`. A key is pressed once the walk has offered its keys and reads single ones."""

    def __init__(self, ws, children, *arguments):
        self._keyboard, terminal = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        environment = os.environ | {"TERM": "dumb", "COLUMNS": "200"}
        self._process = children([HOUSE, "review", *arguments], cwd=ws.root, env=environment, **streams)
        self._terminal, self._pressed, self._printed = terminal, 0, b""

    @property
    def screen(self):
        while select.select([self._keyboard], [], [], 0)[0]:
            self._printed += os.read(self._keyboard, 1 << 16)
        return self._printed.decode(errors="replace")

    def press(self, keys):
        for key in keys:
            until(lambda: self.screen.count("? help") > self._pressed and not self._reads_lines())
            self._pressed += 1
            os.write(self._keyboard, key.encode())

    def type_line(self, after, line):
        until(lambda: self.screen.endswith(after))
        os.write(self._keyboard, f"{line}\n".encode())

    def end(self):
        until(lambda: self.screen and self._process.poll() is not None)
        screen = self.screen
        os.close(self._keyboard)
        os.close(self._terminal)
        assert self._process.returncode == 0, screen
        return screen

    def _reads_lines(self):
        return termios.tcgetattr(self._terminal)[3] & termios.ICANON


@pytest.fixture
def agent(ws):
    """A session that has changed two lines of a.txt and one of b.txt."""
    for path in ("a.txt", "b.txt"):
        ws.write(path, TEXT)
    session = ws.session(mode="review")
    session.implement("a.txt", TEXT.replace("line 02", "two").replace("line 17", "seventeen"))
    session.edit("b.txt", "line 09", "nine")
    return session


def test_one_key_decides_a_hunk_and_back_takes_the_decision_back(ws, agent, children):
    walk = Walk(ws, children)
    walk.press("?b")
    walk.press("yn")
    walk.press("bb")
    walk.press("sc")
    walk.type_line("Your comment: ", "why seventeen?")
    walk.press("ny")
    screen = walk.end()

    assert "take this hunk out of the file" in screen
    assert "There is nothing to go back to" in screen
    assert screen.endswith("1 file left to review.\r\n")
    assert shown(ws) == {"a.txt": [("line 02", "two")]}
    assert ws.read("a.txt") == TEXT.replace("line 02", "two")
    assert [fact.data["text"] for fact in ws.facts("session.commented")] == ["why seventeen?"]


def test_one_key_answers_a_question_and_asks_for_words_where_they_are_needed(ws, children):
    session = ws.session()
    for path in ("a.txt", "b.txt", "c.txt"):
        ws.write(path, TEXT)
        session.implement(path, TEXT.replace("line 02", "two").replace("line 17", "seventeen"))
    ws.cli("run", "work", "--script", ws.script(call("ask", question="Which one?")))
    walk = Walk(ws, children)
    walk.press("1h")
    walk.type_line("Their numbers: ", "2")
    walk.press("sbr")
    walk.type_line("Your reason: ", "too risky")
    walk.press("ya")
    walk.type_line("Your answer: ", "q")

    assert "that is none of the choices" in walk.end()
    assert [answer["answer"] for answer in ws.answers()] == ["yes", "no", "yes", "q"]
    assert ws.answers()[1]["reason"] == "too risky"
    assert ws.read("a.txt") == TEXT.replace("line 17", "seventeen")


def test_paths_and_a_session_narrow_the_walk(ws, agent):
    ws.write("c.txt", TEXT)
    other = ws.session(mode="review")
    other.make("new.txt", "new\n")
    other.delete("c.txt")

    assert "(1/1)" in ws.cli("review", "b.txt", input="y\ny\n").stdout
    assert list(shown(ws)) == ["a.txt", "new.txt"]
    ws.cli("review", "--session", agent.id, input="y\n" * 4)
    assert list(shown(ws)) == ["new.txt"]
    assert [question.paths for question in pending(ws.house)] == [["c.txt"]]

    ws.cli("review", "--all", "b.txt", input="n\n")
    assert ws.read("b.txt") == TEXT
