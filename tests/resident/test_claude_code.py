"""A real Claude Code session, with the resident process on."""

import sys

import pytest

from house_lsp.workspace.watch import resident_process
from tests.agents.conftest import real  # noqa: F401
from tests.agents.payloads import landed
from tests.agents.real import Claude
from tests.resident.processes import workers_of

pytestmark = [pytest.mark.agent, pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the resident")]


def test_claude_code_ends_while_the_resident_that_served_its_hooks_stays(real, ws):  # noqa: F811
    claude = real(Claude)
    ws.write("other.py", "c = 3\n")
    claude.run(
        "add a module",
        claude.write("new.py", "x = 1\n") + claude.read("other.py"),
        claude.shell("sed -i s/1/100/ old.py"),
        claude.edit("other.py", "c = 3", "c = 4"),
        "done",
    )
    assert workers_of(resident_process.process_of(ws.house.state))

    assert landed(ws)[0] == {"new.py": "added"}
    assert [(question.kind, question.paths) for question in ws.pending()] == [
        ("observed", ["old.py"]),
        ("held", ["other.py"]),
    ]
    assert ws.read("other.py") == "c = 3\n"
