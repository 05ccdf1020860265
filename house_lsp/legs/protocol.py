"""What the invocation loop needs of an agent."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from house_lsp.ledger.facts import Usage
from house_lsp.rules.states import LegReason, Mode


class Leg(NamedTuple):
    """`opening` holds what was just said to the session, a notice before a request, already in the ledger."""

    session: str
    steps: int
    mode: Mode
    wait: bool
    opening: tuple[str, ...]


class LegEnd(NamedTuple):
    """`steps` counts a step that found no room. `detail` is for the person, and `tokens` for the next leg.

    `usage` is what the leg used beyond what its steps record, as for a reply that the window cut short.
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
