import pytest

from tests.review.helpers import TEXT


@pytest.fixture
def agent(ws):
    """A session in the mode review, in a repository whose a.txt and b.txt have twenty numbered lines."""
    for path in ("a.txt", "b.txt"):
        ws.write(path, TEXT)
    ws.commit()
    return ws.session(mode="review")
