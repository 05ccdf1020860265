"""A failed check as diagnostics on the lines that its output names."""

from collections.abc import Iterator
from contextlib import suppress

from house_lsp.errors import CallError
from house_lsp.gate.house import House
from house_lsp.rules.runs.failures import headline, places
from house_lsp.rules.text import decode, one_line
from house_lsp.server.buffers.line_map import LineMap
from house_lsp.server.protocol.snapshot import Finding
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.workspace.ignore import Ignore

_MOST_PLACES = 50


def on_their_lines(house: House, traits: ClientTraits, failure: Finding, name: str, output: str) -> Iterator[Finding]:
    """The session's `failure` again at each place in the project's own files. A library's lines are left alone."""
    ignore = Ignore.on_disk(house.root)
    for place in places(output)[:_MOST_PLACES]:
        with suppress(CallError, OSError):
            target = house.locate(place.path)
            if target.outside or ignore.covers(target.path) or not (data := house.disk.text_bytes(target.path)):
                continue
            if 1 <= place.line <= len(data.splitlines()):
                yield failure._replace(
                    uri=traits.addresses.file(target.path),
                    span=LineMap(decode(data), traits.encoding).span(place.line - 1, 1),
                    message=one_line(f"The check {name} failed here: {place.words or headline(output)}"),
                )
