"""An event as it arrives, before the house that it belongs to is known."""

from typing import NamedTuple

from house_lsp.agents.outside.dialect import Dialect, JsonObject
from house_lsp.agents.outside.events import Event, EventSource


class Incoming(NamedTuple):
    """An event with its sender. `for_run` says that it came through the hooks of a `house run`."""

    dialect: Dialect
    payload: JsonObject
    source: EventSource
    event: Event
    for_run: bool = False

    @property
    def agent(self) -> str:
        return self.dialect.NAME
