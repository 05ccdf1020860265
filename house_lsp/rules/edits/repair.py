"""A rejected whole body stays as a proposal, which `edit` may mend instead of sending it again."""

from house_lsp.errors import CallError
from house_lsp.limits import REPAIR_DEPTH
from house_lsp.rules.change import Change, Version
from house_lsp.tuples import NamedTuple


class RejectedSource(NamedTuple):
    """How a tool call points at a rejected proposal: its session, its fact, and the digest of its body."""

    session: str
    seq: int
    sha256: str


class Proposal(NamedTuple):
    """A whole body that was rejected, and may be repaired.

    `depth` counts the repairs that led to it, and `unasked` is whether the first of them needed no question.
    """

    session: str
    change: Change
    depth: int
    unasked: bool


def bind(source: RejectedSource, proposal: Proposal | None, session: str, path: str, now: Version | None) -> Proposal:
    """The proposal that the source names, with no standing if it is another session's."""
    if proposal is None or proposal.session != source.session:
        raise CallError("`source` names no rejected proposal. Copy it from the rejection, or leave it out.")
    if proposal.change.after is None or proposal.change.after.digest != source.sha256:
        raise CallError("`source.sha256` isn't that proposal's digest. Copy it from the rejection.")
    if proposal.depth >= REPAIR_DEPTH:
        raise CallError(f"That proposal is {REPAIR_DEPTH} repairs deep. Send the whole body with `implement`.")
    if proposal.session != session:
        return proposal._replace(unasked=False)
    if proposal.change.path != path:
        raise CallError(f"That proposal is for {proposal.change.path}. Use that path.")
    if proposal.change.before != now:
        raise CallError(f"{path} changed since that proposal was rejected. Read it again.")
    return proposal
