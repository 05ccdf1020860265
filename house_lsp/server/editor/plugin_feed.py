"""What a plugin is sent unasked. Each message goes only when it differs from the last of its kind."""

from collections.abc import Iterable, Sequence

from house_lsp.server.editor.client import Client
from house_lsp.server.protocol.snapshot import Json, PlacedHunks, Snapshot
from house_lsp.server.protocol.uris import identity
from house_lsp.server.render import status


class PluginFeed:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._sent: dict[str, Json] = {}
        self._hunks: dict[str, PlacedHunks] = {}
        self._open: dict[str, str] = {}  # every open document, as the plugin spells it, by identity
        self._fetched: dict[str, str] = {}

    def opened(self, uri: str, snapshots: Sequence[Snapshot]) -> None:
        self._open[identity(uri)] = uri
        if self._client.reviews:
            self._send_hunks(snapshots)

    def fetched(self, uri: str) -> None:
        self._fetched[identity(uri)] = uri

    def closed(self, uri: str) -> None:
        for known in (self._open, self._fetched, self._hunks):
            known.pop(identity(uri), None)

    def send(self, snapshots: Sequence[Snapshot], documents: Iterable[str]) -> None:
        """`documents` have a new text."""
        if self._client.reviews:
            self._send_hunks(snapshots)
            self._send("house/review", status.review(snapshots))
        self._send("house/view", status.view(snapshots))
        self._send("house/status", status.status(snapshots, self._client.reviews))
        for uri in filter(None, (self._fetched.get(identity(uri)) for uri in documents)):
            self._client.notify("house/documentChanged", {"uri": uri})

    def _send(self, method: str, params: Json) -> None:
        if params != self._sent.get(method):
            self._sent[method] = params
            self._client.notify(method, params)

    def _send_hunks(self, snapshots: Sequence[Snapshot]) -> None:
        before, notify = self._hunks, self._client.notify
        self._hunks = {key: one for snapshot in snapshots for key, one in snapshot.hunks.items() if key in self._open}
        for key in before.keys() - self._hunks.keys():
            notify("house/hunks", before[key].json | {"uri": self._open[key], "hunks": [], "actions": [], "cut": ""})
        for key, placed in self._hunks.items():
            if key not in before or placed.json != before[key].json:
                notify("house/hunks", placed._replace(uri=self._open[key]).as_json())
            elif placed.places != before[key].places:
                notify("house/hunksMoved", {"uri": self._open[key], "places": [one.as_json() for one in placed.places]})
