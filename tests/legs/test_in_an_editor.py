"""A call to the model as the real `house lsp` shows it."""

import threading

import pytest

from tests.legs.strict.chat import DONE, chunk
from tests.server.editor import Editor, eventually
from tests.support.stand_in import Raw, StandIn, Stream
from tests.support.workspace import call


@pytest.fixture
async def plugin(ws):
    editor = Editor([ws.root])
    await editor.start(plugin=True)
    yield editor
    await editor.quit()


async def test_an_editor_shows_the_answer_as_it_comes_a_rate_limit_and_each_legs_tokens(ws, plugin):
    shown = threading.Event()

    def events():
        yield chunk(content="The first half")
        shown.wait(60)
        yield from (chunk("stop", content=" and the rest."), DONE)

    async def leg_says(words):
        def says(status):
            return any(words in leg["text"] for session in status["sessions"] for leg in session["legList"])

        (session,) = (await plugin.latest("status", says))["sessions"]
        return session, (await plugin.request("house/document", uri=session["uri"]))["text"]

    steps = [call("list"), Stream(events()), Raw(429, "slow down", {"Retry-After": "100"})]
    with StandIn(steps, usage=lambda _: 1234) as model:
        await plugin.execute("house.run", request="work", model="stand-in", baseUrl=model.url)
        session, timeline = await leg_says("The first half")
        assert "The first half" in timeline
        shown.set()
        await plugin.latest("notice", lambda notice: notice["kind"] == "ended")
        _, timeline = await leg_says("1,234 tokens in, 10 out")
        assert "1,234 tokens in, 10 out" in timeline
        assert timeline.count("The first half") == 1

        await plugin.execute("house.answer", id=session["id"], text="more")
        try:
            _, timeline = await leg_says("Trying again in 100 s")
            assert "Trying again in 100 s" in timeline
        finally:
            await eventually(lambda: len(model.requests) == 3)
            await plugin.execute("house.stop", id=session["id"])
            await eventually(lambda: ws.facts("session.run_terminated")[1:])
