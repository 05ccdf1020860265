"""The editor's open files, and which of them hold text that the person hasn't saved."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.server.protocol.uris import Addresses


class Buffer(NamedTuple):
    """`saved` is its text when the editor last reported a save."""

    text: str
    saved: str | None = None


class OpenBuffers(NamedTuple):
    """The editor at one moment, by URI. `modified` is a plugin's own list, if it has sent one."""

    buffers: Mapping[str, Buffer] = {}
    modified: tuple[str, ...] | None = None


class Buffers:
    """`versions` gives the digests that a path has lately had in the ledger."""

    def __init__(self, house: House, versions: Callable[[str], Iterable[str]]) -> None:
        self._house, self._versions = house, versions
        self._addresses = Addresses(house.root)
        self._open = OpenBuffers()
        self._paths: dict[str, str] = {}
        self._clean: dict[str, str] = {}  # each buffer's latest text that wasn't the person's own
        self._edited: set[str] = set()
        self._told: set[str] = set()
        self._uris: dict[str, list[str]] = {}

    def update(self, now: OpenBuffers) -> set[str]:
        """Take the editor's state, and return the paths whose buffers differ."""
        if now.modified != self._open.modified:
            self._told = set(filter(None, map(self._addresses.path, now.modified or ())))
        before, self._open = self._open.buffers, now
        differing = set()
        for uri in before.keys() - now.buffers.keys():
            if path := self._paths.pop(uri, None):
                differing.add(path)
            self._clean.pop(uri, None)
            self._edited.discard(uri)
        for uri, buffer in now.buffers.items():
            if buffer is not before.get(uri) and (path := self._paths.get(uri) or self._addresses.path(uri)):
                self._paths[uri] = path
                if buffer.saved is not None and buffer.saved is not before.get(uri, Buffer("")).saved:
                    self._clean[uri] = buffer.saved
                self._judge(uri)
                differing.add(path)
        self._uris = {}
        for uri, path in self._paths.items():
            self._uris.setdefault(path, []).append(uri)
        return differing

    def compare_with_disk(self, paths: set[str]) -> None:
        """These files changed on disk, perhaps by a save that the editor didn't report."""
        for uri in [uri for uri in self._edited if self._paths[uri] in paths]:
            self._judge(uri)

    @property
    def unsaved(self) -> set[str]:
        return {self._paths[uri] for uri in self._edited} if self._open.modified is None else self._told

    @property
    def paths(self) -> Iterable[str]:
        return self._uris.keys()

    def of(self, path: str) -> list[tuple[str, str]]:
        """The URI and the text of each buffer on a file."""
        return [(uri, self._open.buffers[uri].text) for uri in self._uris.get(path, ())]

    def _judge(self, uri: str) -> None:
        text = self._open.buffers[uri].text
        if self._open.modified is not None or text == self._clean.get(uri) or self._is_known(uri, text):
            self._clean[uri] = text
            self._edited.discard(uri)
        else:
            self._edited.add(uri)

    def _is_known(self, uri: str, text: str) -> bool:
        path = self._paths[uri]
        try:
            if _shows(text, self._house.disk.text_bytes(path) or b""):
                return True
        except (HouseError, OSError):
            return uri not in self._clean  # there is nothing to compare with, so trust it as it was opened
        for digest in () if uri in self._edited else self._versions(path):
            with suppress(HouseError):
                fits = (queries.content_size(self._house, digest) or 0) <= 4 * len(text) + 4
                if fits and (data := queries.content(self._house, digest)) is not None and _shows(text, data):
                    return True
        return False


def _shows(text: str, data: bytes) -> bool:
    """Whether an editor would show these bytes as this text. It may read a byte that isn't UTF-8 as anything."""
    stored, shown = _plain(data.decode(errors="replace")), _plain(text)
    if stored == shown or "\ufffd" not in stored or len(stored) != len(shown):
        return stored == shown
    return all(one == other or one == "\ufffd" for one, other in zip(stored, shown, strict=True))


def _plain(text: str) -> str:
    """Editors add a last line end, drop a byte-order mark and make line ends alike."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
