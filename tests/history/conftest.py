import pytest

from tests.history.helpers import TAX, Agent


@pytest.fixture
def agent(ws):
    """A session in the mode review, in a repository with the person's tax.py. Its first prompt is yet to come."""
    ws.write("tax.py", TAX)
    ws.commit()
    return Agent(ws)
