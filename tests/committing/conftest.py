import pytest

from tests.review.helpers import TEXT


@pytest.fixture
def agents(ws):
    """Two sessions in a repository whose a.txt has twenty numbered lines."""
    ws.write("a.txt", TEXT)
    ws.commit()
    return ws.session(mode="review"), ws.session(mode="review")
