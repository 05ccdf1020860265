"""The house's reading of a patch, compared with Codex's own `apply_patch`."""

import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from house_lsp.rules.edits import codex_patch
from tests.agents.real import Codex

LINE = st.sampled_from(["a", "b", " a", "b ", "", "c — d", "c - d", "@@", "*** Add File: x", "\f", "+"])
CHANGE = st.builds(str.__add__, st.sampled_from(" -+"), LINE) | st.sampled_from(["@@", "@@ a", "", "*** End of File"])


@pytest.mark.agent
@settings(max_examples=300, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(LINE, st.sampled_from(["\n", "\r\n"]))), st.booleans(), st.lists(CHANGE, min_size=1, max_size=5)
)
def test_a_prediction_is_what_codex_itself_writes(tmp_path, require, lines, cut, changes):
    program, text = require(Codex.program(), "codex"), "".join(map("".join, lines)).removesuffix("\n" * cut)
    (tmp_path / "f").write_bytes(text.encode())
    sent = "\n".join(["*** Begin Patch", "*** Update File: f", *changes, "*** End Patch"])
    options = {"executable": program, "cwd": tmp_path, "env": {"HOME": str(tmp_path)}, "capture_output": True}
    if subprocess.run(["apply_patch", sent], **options).returncode == 0:
        assert codex_patch.applied(codex_patch.parse(sent)[0], text).encode() == (tmp_path / "f").read_bytes()
        assert not (tmp_path / "x").exists()
