"""Going from one unreviewed hunk to the next, without losing the person's place as files come and go."""

from collections.abc import Sequence

from house_lsp.server.protocol.messages import NextHunkReply
from house_lsp.server.protocol.uris import identity
from house_lsp.tuples import NamedTuple


class FileStops(NamedTuple):
    """The document that shows a file, and the line of each of its hunks there."""

    uri: str
    lines: Sequence[int]
    file_uri: str


def merged_order(earlier: Sequence[str], now: Sequence[str]) -> list[str]:
    """The earlier paths in their order, with each new one before the path that follows it now.

    A file's rank changes as its hunks are kept, which mustn't move it from under the person.
    An empty review starts afresh.
    """
    known, following = set(earlier), list[str]()
    put_before: dict[str, list[str]] = {}
    for path in dict.fromkeys(now):
        if path in known:
            put_before[path], following = following, []
        else:
            following.append(path)
    merged = [path for old in earlier for path in (*put_before.get(old, ()), old)]
    return [*merged, *following] if now else []


class HunkWalk:
    """One editor's walk. From a document that is no part of the review, it goes back to where it last stopped."""

    def __init__(self) -> None:
        self._last_file_uri = ""
        self._last_line = 0

    def next_hunk(
        self, files: Sequence[FileStops], uri: str | None, line: int | None, backwards: bool
    ) -> NextHunkReply | None:
        """Across files, and round again. With no `uri`, the first hunk of all, or the last."""
        stops = [(file_index, hunk_line) for file_index, file in enumerate(files) for hunk_line in file.lines]
        if not stops:
            return None
        here = (self._position(files, uri, line, backwards) if uri else None) or (len(files), 0)
        if backwards:
            index = max((index for index, stop in enumerate(stops) if stop < here), default=len(stops) - 1)
        else:
            index = next((index for index, stop in enumerate(stops) if stop > here), 0)
        file_index, hunk_line = stops[index]
        if uri:
            self._last_file_uri, self._last_line = files[file_index].file_uri, hunk_line
        return NextHunkReply(files[file_index].uri, hunk_line, f"Change {index + 1:,} of {len(stops):,}")

    def _position(
        self, files: Sequence[FileStops], uri: str, line: int | None, backwards: bool
    ) -> tuple[int, int] | None:
        for index, file in enumerate(files):
            if identity(uri) in (identity(file.uri), identity(file.file_uri)):
                return index, -1 if line is None else line
        for index, file in enumerate(files):
            if file.file_uri == self._last_file_uri:
                return index, self._last_line + (1 if backwards else -1)
        return None
