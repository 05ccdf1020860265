"""The editor's open files, and which of them hold text that the person hasn't saved."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.server.protocol.uris import Addresses
from house_lsp.tuples import NamedTuple


class Buffer(NamedTuple):
    """An open file's text. `saved` is its text when the editor last reported a save."""

    text: str
    saved: str | None = None


class OpenBuffers(NamedTuple):
    """What the editor has open at one moment, by URI. `modified` is a plugin's own list, if it has sent one."""

    buffers: Mapping[str, Buffer] = {}
    modified: tuple[str, ...] | None = None


class Buffers:
    """The open files of one house, and which of them are unsaved.

    A plugin says which are. For any other client, a text is unsaved if it is neither on disk nor one of the file's
    recent `versions`, which are digests in the ledger.
    """

    def __init__(self, house: House, versions: Callable[[str], Iterable[str]]) -> None:
        self._house = house
        self._versions = versions
        self._addresses = Addresses(house.root)
        self._open = OpenBuffers()
        self._paths: dict[str, str] = {}  # by URI
        self._clean_texts: dict[str, str] = {}  # each buffer's latest text that wasn't the person's own
        self._edited_uris: set[str] = set()
        self._modified_paths: set[str] = set()
        self._uris: dict[str, list[str]] = {}  # by path

    def update(self, now: OpenBuffers) -> set[str]:
        """Take the editor's state, and return the paths whose buffers differ."""
        if now.modified != self._open.modified:
            self._modified_paths = set(filter(None, map(self._addresses.path, now.modified or ())))
        before, self._open = self._open.buffers, now
        differing = set()
        for uri in before.keys() - now.buffers.keys():
            if path := self._paths.pop(uri, None):
                differing.add(path)
            self._clean_texts.pop(uri, None)
            self._edited_uris.discard(uri)
        for uri, buffer in now.buffers.items():
            if buffer is before.get(uri):
                continue
            if not (path := self._paths.get(uri) or self._addresses.path(uri)):
                continue
            self._paths[uri] = path
            if buffer.saved is not None and buffer.saved is not before.get(uri, Buffer("")).saved:
                self._clean_texts[uri] = buffer.saved
            self._update_edited(uri)
            differing.add(path)
        self._uris = {}
        for uri, path in self._paths.items():
            self._uris.setdefault(path, []).append(uri)
        return differing

    def compare_with_disk(self, paths: set[str]) -> None:
        """Check again the buffers of files that changed on disk, perhaps by a save that the editor didn't report."""
        for uri in [uri for uri in self._edited_uris if self._paths[uri] in paths]:
            self._update_edited(uri)

    @property
    def unsaved(self) -> set[str]:
        if self._open.modified is not None:
            return self._modified_paths
        return {self._paths[uri] for uri in self._edited_uris}

    @property
    def paths(self) -> Iterable[str]:
        return self._uris.keys()

    def of(self, path: str) -> list[tuple[str, str]]:
        """The URI and the text of each buffer on a file."""
        return [(uri, self._open.buffers[uri].text) for uri in self._uris.get(path, ())]

    def _update_edited(self, uri: str) -> None:
        text = self._open.buffers[uri].text
        if self._open.modified is not None or text == self._clean_texts.get(uri) or self._is_known(uri, text):
            self._clean_texts[uri] = text
            self._edited_uris.discard(uri)
        else:
            self._edited_uris.add(uri)

    def _is_known(self, uri: str, text: str) -> bool:
        """Whether a text is the file on disk, or a recent version of it in a buffer that lags."""
        path = self._paths[uri]
        try:
            if _shows(text, self._house.disk.text_bytes(path) or b""):
                return True
        except (HouseError, OSError):
            return uri not in self._clean_texts  # there is nothing to compare with, so trust it as it was opened
        if uri in self._edited_uris:
            return False
        for digest in self._versions(path):
            with suppress(HouseError):
                fits = (queries.content_size(self._house, digest) or 0) <= 4 * len(text) + 4
                if fits and (data := queries.content(self._house, digest)) is not None and _shows(text, data):
                    return True
        return False


def _shows(text: str, data: bytes) -> bool:
    """Whether an editor would show these bytes as this text. It may read a byte that isn't UTF-8 as anything."""
    stored, shown = _normalized(data.decode(errors="replace")), _normalized(text)
    if stored == shown or "\ufffd" not in stored or len(stored) != len(shown):
        return stored == shown
    return all(in_file in (in_buffer, "\ufffd") for in_file, in_buffer in zip(stored, shown, strict=True))


def _normalized(text: str) -> str:
    """A text without what editors change by themselves: a last line end, a byte-order mark, the kind of line end."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
