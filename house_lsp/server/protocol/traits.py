"""What a client can show."""

from typing import NamedTuple

from house_lsp.server.protocol.uris import Addresses


class ClientTraits(NamedTuple):
    """How one house is shown to this client: how it spells URIs, how it counts columns, and whether it is a plugin."""

    addresses: Addresses
    encoding: str
    plugin: bool
