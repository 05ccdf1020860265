"""What a plugin is sent unasked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from house_lsp.server.editor.client import EditorClient
from house_lsp.server.protocol.messages import DocumentChangedMessage, HunksMovedMessage
from house_lsp.server.protocol.snapshot import HouseSnapshot, PlacedHunks
from house_lsp.server.protocol.uris import identity
from house_lsp.server.protocol.wire import PluginMessage
from house_lsp.server.render.status import review_message, status_message, view_message


class PluginFeed:
    """Keeps a plugin up to date. Each message goes only when it differs from the last of its kind."""

    def __init__(self, client: EditorClient) -> None:
        self._client = client
        self._last_sent: dict[str, PluginMessage] = {}  # by method
        # These three are by a document's `identity`. The URIs are as the plugin spells them.
        self._sent_hunks: dict[str, PlacedHunks] = {}
        self._open_uris: dict[str, str] = {}
        self._fetched_uris: dict[str, str] = {}

    def opened(self, uri: str, snapshots: Sequence[HouseSnapshot]) -> None:
        self._open_uris[identity(uri)] = uri
        if self._client.plugin:
            self._send_hunks(snapshots)

    def fetched(self, uri: str) -> None:
        """From now on, tell the plugin when this document has a new text."""
        self._fetched_uris[identity(uri)] = uri

    def closed(self, uri: str) -> None:
        for by_identity in (self._open_uris, self._fetched_uris, self._sent_hunks):
            by_identity.pop(identity(uri), None)

    def send(self, snapshots: Sequence[HouseSnapshot], changed_documents: Iterable[str]) -> None:
        self._send_hunks(snapshots)
        reviews = [] if any(snapshot.review.is_outline for snapshot in snapshots) else [review_message(snapshots)]
        for message in (*reviews, view_message(snapshots), status_message(snapshots)):
            if message != self._last_sent.get(message.METHOD):
                self._last_sent[message.METHOD] = message
                self._client.tell_plugin(message)
        for document in changed_documents:
            if uri := self._fetched_uris.get(identity(document)):
                self._client.tell_plugin(DocumentChangedMessage(uri))

    def _send_hunks(self, snapshots: Sequence[HouseSnapshot]) -> None:
        before = self._sent_hunks
        self._sent_hunks = {
            document: placed
            for snapshot in snapshots
            for document, placed in snapshot.hunks.items()
            if document in self._open_uris
        }
        for document in before.keys() - self._sent_hunks.keys():
            cleared = replace(before[document].file, uri=self._open_uris[document], hunks=[], actions=[], cut="")
            self._client.tell_plugin(cleared)
        for document, placed in self._sent_hunks.items():
            uri, earlier = self._open_uris[document], before.get(document)
            if not earlier or placed.file != earlier.file:
                self._client.tell_plugin(placed._replace(uri=uri).as_message())
            elif placed.places != earlier.places:
                self._client.tell_plugin(HunksMovedMessage(uri, placed.places))
