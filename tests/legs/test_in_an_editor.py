"""A call to the model as the real `house lsp` shows it."""

import threading

import pytest

from tests.legs.strict.chat import DONE, chunk
from tests.support.editor import Editor
from tests.support.stand_in import Raw, StandIn, Stream
from tests.support.workspace import call, until


@pytest.fixture
def plugin(ws):
    editor = Editor(ws.root, plugin=True)
    yield editor
    editor.quit()


def test_an_editor_shows_the_answer_as_it_comes_a_rate_limit_and_each_legs_tokens(ws, plugin):
    shown = threading.Event()

    def events():
        yield chunk(content="The first half")
        shown.wait(60)
        yield from (chunk("stop", content=" and the rest."), DONE)

    def leg_says(words):
        def says(status):
            return any(words in leg["text"] for session in status["sessions"] for leg in session["allLegs"])

        (session,) = plugin.latest("status", says)["sessions"]
        return session, plugin.request("house/document", uri=session["uri"])["text"]

    steps = [call("list"), Stream(events()), Raw(429, "slow down", {"Retry-After": "100"})]
    with StandIn(steps, usage=lambda _: 1234) as model:
        plugin.execute("house.run", request="work", model="stand-in", baseUrl=model.url)
        session, timeline = leg_says("The first half")
        assert "The first half" in timeline
        shown.set()
        plugin.latest("notice", lambda notice: notice["kind"] == "ended")
        _, timeline = leg_says("1,234 tokens in, 10 out")
        assert "1,234 tokens in, 10 out" in timeline
        assert timeline.count("The first half") == 1

        plugin.execute("house.answer", id=session["id"], text="more")
        try:
            _, timeline = leg_says("Trying again in 100 s")
            assert "Trying again in 100 s" in timeline
        finally:
            until(lambda: len(model.requests) == 3)
            plugin.execute("house.stop", id=session["id"])
            until(lambda: ws.facts("session.run_terminated")[1:])
