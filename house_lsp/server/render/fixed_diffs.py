"""Diffs that no single change made, such as a prompt's. Each is shown as it was when it was asked for."""

import hashlib
from collections.abc import Sequence

from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.rules.diff.changed_file import ChangedFile, FileBody
from house_lsp.rules.text import encode, one_line
from house_lsp.server.protocol.messages import FileEntry, FlagEntry, HunkEntry
from house_lsp.server.protocol.snapshot import LineSpan
from house_lsp.server.protocol.uris import Addresses, HouseDocument
from house_lsp.server.render import details

SIDE_KINDS = ("without", "with")
_MOST_DIFFS = 20


class FixedDiffs:
    """Holds both sides of the diffs that were shown last, for their `house:` documents."""

    def __init__(self, house: House, addresses: Addresses) -> None:
        self._house = house
        self._addresses = addresses
        self._diffs: dict[str, dict[str, ChangedFile]] = {}  # by id, and then by a document's name

    def hold(self, files: Sequence[ChangedFile]) -> list[FileEntry]:
        """The id in the URIs comes from the lines, since an editor doesn't fetch a document twice."""
        id = hashlib.sha256(encode(repr([(file.old, file.new) for file in files]))).hexdigest()[:10]
        self._diffs.pop(id, None)
        self._diffs[id] = {one_line(file.path): file for file in files}
        if len(self._diffs) > _MOST_DIFFS:
            del self._diffs[next(iter(self._diffs))]
        return [self._entry(id, file) for file in files]

    def side(self, document: HouseDocument) -> FileBody | None:
        """None if the file doesn't exist on that side."""
        if not (file := self._diffs.get(document.id, {}).get(document.name)):
            raise UsageError("that diff isn't at hand any more. Show it again.")
        return file.old if document.kind == "without" else file.as_written or file.new

    def _entry(self, id: str, file: ChangedFile) -> FileEntry:
        before_uri, after_uri = (self._addresses.document(kind, id, file.path) for kind in SIDE_KINDS)
        outline = details.outline_of(self._house, file)
        flags = [FlagEntry(flag.name, one_line(flag.words)) for flag in file.flags]
        return FileEntry(
            path=one_line(file.path),
            status="modified" if file.status == "moved" else file.status,
            note=one_line(file.note),
            detail=details.change_in_words(outline, flags),
            added=outline.added,
            removed=outline.removed,
            grave=False,
            flags=flags,
            binary=outline.binary,
            file_uri=self._addresses.file(file.path),
            uri=after_uri,
            holds="added",
            warning="",
            before_uri=before_uri,
            after_uri=after_uri,
            editable=False,
            hunks=[_first_hunk(file)],
            cut="",
            actions=[],
        )


def _first_hunk(file: ChangedFile) -> HunkEntry:
    """It tells a plugin where to put the cursor. The sides have the rest."""
    hunk = file.hunks[0].agents_lines
    lines = details.hunk_lines(hunk)
    return HunkEntry(
        number=1,
        range=LineSpan(hunk.new_start, hunk.new_start).as_range(),
        above=False,
        old_start=hunk.old_start,
        new_start=hunk.new_start,
        removed=lines.removed,
        added=lines.added,
        note=lines.note,
        cut=lines.cut,
        actions=[],
    )
