import subprocess

import pytest

from house_lsp.gate.commands import observe
from house_lsp.gate.foresight import clearance
from house_lsp.legs import counted
from tests.agents.conftest import editor, real  # noqa: F401
from tests.support.workspace import Session

BAN = "Fix app.py. Don't touch constants.py."


class Agent(Session):
    """A session in the middle of a turn, whose commands run in the workspace itself."""

    def __init__(self, ws, request):
        super().__init__(ws, "hello", "auto")
        self.ws = ws
        counted.record_prompt(self.house, self.id, self.mode, request)

    def foresees(self, command):
        """The reason and the deed of each of a command's hazards. The command isn't run."""
        hazards = clearance.hazards_of(self.house, self.id, command, self.house.root)
        return list(dict.fromkeys((hazard.reason, hazard.deed) for hazard in hazards))

    def runs(self, command):
        """Run a command as if nothing could have been foreseen of it."""
        observe.begin(self.house, self.id, "call", command, self.mode)
        subprocess.run(["bash", "-ec", command], cwd=self.ws.root, check=True, capture_output=True)
        return observe.end(self.house, self.id, "call")

    def ends_turn(self):
        counted.record_answer(self.house, self.id, "Done.", "auto", can_continue=False)


@pytest.fixture
def start(ws):
    """`start(request)` is an agent at work in a small repository."""
    ws.write("app.py", "def one():\n    return 1\n\n\ndef two():\n    return 2\n")
    ws.write("src/constants.py", "LIMIT = 1\n")
    ws.write("src/util.py", "x = 1\n")
    ws.write(".gitignore", ".env\ndata/\nbuild/\n")
    ws.commit()
    return lambda request=BAN: Agent(ws, request)
