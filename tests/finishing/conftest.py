import sys

import pytest

from tests.agents.conftest import editor, hooks, in_terminal, real

__all__ = ["editor", "hooks", "in_terminal", "real"]


@pytest.fixture
def shop(ws):
    """A project whose one test passes."""
    ws.write("tax.py", "RATE = 19\n")
    ws.write("tests/test_tax.py", "from tax import RATE\n\n\ndef test_germany():\n    assert RATE == 19\n")
    ws.write(".gitignore", "__pycache__/\n")
    return ws


@pytest.fixture
def run_tests():
    return f"{sys.executable} -m pytest -q --disable-plugin-autoload"
