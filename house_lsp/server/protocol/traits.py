"""What a client can show."""

from house_lsp.server.protocol.uris import Addresses
from house_lsp.tuples import NamedTuple


class ClientTraits(NamedTuple):
    """How one house is shown to this client: how it spells URIs, how it counts columns, and whether it is a plugin."""

    addresses: Addresses
    encoding: str
    plugin: bool
