import pytest

from tests.server.editor import Editor


@pytest.fixture
async def start(ws):
    """`await start(...)` attaches an editor, to the workspace or to the given folders."""
    started = []

    async def attach(*folders, **options):
        started.append(editor := Editor(folders or [ws.root]))
        await editor.start(**options)
        return editor

    yield attach
    for editor in started:
        await editor.quit()


@pytest.fixture
async def editor(start):
    return await start()


@pytest.fixture
async def plugin(start):
    return await start(plugin=True)


@pytest.fixture
async def reviewer(start):
    """A plugin that draws the review."""
    return await start(plugin=True, protocol=2)


@pytest.fixture
def held(ws):
    """A question about src/tax.txt, with a hunk on line 1 and another on lines 8 and 9."""
    old = "".join(f"line {number}\n" for number in range(12))
    ws.write("src/tax.txt", old)
    new = old.replace("line 1\n", "one\n").replace("line 8\nline 9\n", "eight\n")
    return ws.session().implement("src/tax.txt", new)
