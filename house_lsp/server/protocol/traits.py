"""What a client can show."""

from typing import NamedTuple

from house_lsp.server.protocol.uris import Addresses


class Traits(NamedTuple):
    """How one house is shown to this client. A plugin that `reviews` draws the review, in place of unasked landings."""

    addresses: Addresses
    encoding: str
    plugin: bool
    reviews: bool
