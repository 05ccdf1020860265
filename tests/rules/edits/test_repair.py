"""Which rejected proposal an edit may repair."""

import pytest

from house_lsp.errors import CallError
from house_lsp.rules.change import Change, Version
from house_lsp.rules.edits.repair import Proposal, RejectedSource, bind

OLD, BODY = Version("old", 0o100644), Version("body", 0o100644)
PROPOSAL, SOURCE = Proposal("s1", Change("a.py", OLD, BODY), depth=15, unasked=True), RejectedSource("s1", 7, "body")


def test_a_source_binds_to_its_own_sessions_proposal_and_gives_another_no_standing():
    assert bind(SOURCE, PROPOSAL, "s1", "a.py", OLD) == PROPOSAL
    assert bind(SOURCE, PROPOSAL, "s2", "b.py", None).unasked is False


@pytest.mark.parametrize(
    ("source", "proposal", "path", "now", "said"),
    [
        (SOURCE, None, "a.py", OLD, "^`source` names no rejected proposal. Copy it"),
        (SOURCE._replace(session="s2"), PROPOSAL, "a.py", OLD, "no rejected proposal"),
        (SOURCE._replace(sha256="other"), PROPOSAL, "a.py", OLD, "^`source.sha256` isn't .* digest. Copy it"),
        (SOURCE, PROPOSAL._replace(depth=16), "a.py", OLD, "16 repairs deep"),
        (SOURCE, PROPOSAL, "b.py", OLD, "is for a.py"),
        (SOURCE, PROPOSAL, "a.py", None, "changed since"),
    ],
)
def test_a_source_that_does_not_bind_is_an_error(source, proposal, path, now, said):
    with pytest.raises(CallError, match=said):
        bind(source, proposal, "s1", path, now)
