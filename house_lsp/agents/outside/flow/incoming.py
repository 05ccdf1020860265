"""An event as it arrives, before the house that it belongs to is known."""

from collections.abc import Sequence

from house_lsp.agents.outside.dialect import Dialect, JsonObject
from house_lsp.agents.outside.events import Event, EventSource
from house_lsp.tuples import NamedTuple


class Incoming(NamedTuple):
    """An event with its sender. `for_run` says that it came through the hooks of a `house run`."""

    dialect: Dialect
    payload: JsonObject
    source: EventSource
    event: Event
    for_run: bool = False
    for_all_projects: bool = False  # whether it came through the hooks of `house init --global`
    roots: Sequence[str] = ()  # the workspaces that it is about, once they are known

    @property
    def agent(self) -> str:
        return self.dialect.NAME
