import pytest

from tests.support.editor import Editor


@pytest.fixture
def start(ws):
    """`start(...)` attaches an editor, to the workspace or to the given folders."""
    started = []

    def attach(*folders, **options):
        started.append(editor := Editor(*folders or [ws.root], **options))
        return editor

    yield attach
    for editor in started:
        editor.quit()


@pytest.fixture
def editor(start):
    return start()


@pytest.fixture
def plugin(start):
    return start(plugin=True)


@pytest.fixture
def held(ws):
    """A question about src/tax.txt, with a hunk on line 1 and another on lines 8 and 9."""
    old = "".join(f"line {number}\n" for number in range(12))
    ws.write("src/tax.txt", old)
    new = old.replace("line 1\n", "one\n").replace("line 8\nline 9\n", "eight\n")
    return ws.session().implement("src/tax.txt", new)
