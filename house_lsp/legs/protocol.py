"""What the invocation loop needs of an agent."""

from collections.abc import Mapping
from typing import Any, Protocol

from house_lsp.ledger.facts import Usage
from house_lsp.rules.states import LegReason, Mode
from house_lsp.tuples import NamedTuple


class Leg(NamedTuple):
    """What an agent is given to run a leg.

    `opening` is what was just said to the session, a notice before a request. It is already in the ledger.
    """

    session: str
    steps: int
    mode: Mode
    wait: bool
    opening: tuple[str, ...]


class LegEnd(NamedTuple):
    """How a leg ended.

    `steps` includes a step that found no room in the window. `detail` is for the person, and `tokens` tells the next
    leg how far to fold. `usage` is what no step records, as for a reply that the window cut short.
    """

    reason: LegReason
    steps: int
    answer: str | None = None
    detail: str = ""
    tokens: int = 0
    usage: Usage | None = None


class Agent(Protocol):
    """Something that runs a leg. It records `session.step_taken` as it goes, and the loop records the rest."""

    @property
    def name(self) -> str: ...

    @property
    def window_known(self) -> bool: ...

    @property
    def launch(self) -> Mapping[str, Any]:
        """The options of `house run` that start this agent again, to resume the session."""

    def run_leg(self, leg: Leg) -> LegEnd: ...
