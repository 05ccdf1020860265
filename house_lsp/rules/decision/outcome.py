"""What the gate decides about one file. A hook that judges nothing imports this, and not the table."""

from typing import Final, Literal

from house_lsp.rules.states import Outcome, Reason
from house_lsp.tuples import NamedTuple

ALLOW: Final = "allow"
ASK: Final = "ask"
REFUSE: Final = "refuse"

# Why a file isn't provably the session's own.
Doubt = Literal["was_here", "changed_since", "another_session", "link", "too_large"]
# What put a file off limits: a request that bans it, a no to it, or a request that allows only other files.
Exclusion = Literal["ban", "denial", "fence"]


class Decision(NamedTuple):
    """The gate's answer for one file.

    `why` follows the path in a sentence. `cause` tells apart the cases that share a reason. For a ban, `quotation`
    gives the person's words, as in: your prompt said "don't touch a.py".
    """

    outcome: Outcome
    reason: Reason
    why: str
    cause: Doubt | Exclusion | Literal[""] = ""
    quotation: str = ""


TAKES_BACK = Decision(ALLOW, "takes_back", "is put back as it was before this session changed it")


def outcome_of(decisions: list[Decision]) -> Outcome:
    """A trial lands whole or not at all, so its strictest decision speaks for it."""
    outcomes = {decision.outcome for decision in decisions}
    if REFUSE in outcomes:
        return REFUSE
    return ASK if ASK in outcomes else ALLOW
