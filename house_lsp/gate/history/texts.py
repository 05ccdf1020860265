"""The versions of a file as blame reads them: from the stored copies, from the disk or from git."""

import codecs
import hashlib
import stat
from contextlib import suppress

from house_lsp.ledger.contents import Contents
from house_lsp.limits import MIB
from house_lsp.rules.blame.trace import TextVersion
from house_lsp.rules.change import Version
from house_lsp.rules.diff.hunks import split_lines
from house_lsp.rules.text import decode, is_binary
from house_lsp.workspace.disk import Disk

MOST_BYTES = 2 * MIB
NO_FILE = TextVersion("", [])
_UNREADABLE = TextVersion("", None)
# `str.splitlines` is ten times as fast as `split_lines`, and differs only in ending a line at these too.
_OTHER_LINE_ENDS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"


def lines_in(data: bytes) -> list[str] | None:
    """None for what is binary or too large."""
    if len(data) > MOST_BYTES:
        return None
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        with suppress(UnicodeDecodeError):
            return split_lines(data.decode("utf-16"))
    if is_binary(data):
        return None
    text = decode(data)
    return split_lines(text) if any(end in text for end in _OTHER_LINE_ENDS) else text.splitlines(keepends=True)


def version_of(data: bytes) -> TextVersion:
    return TextVersion(hashlib.sha256(data).hexdigest(), lines_in(data))


def stored(contents: Contents, version: Version | None) -> TextVersion:
    if version is None or version.is_link:
        return NO_FILE
    return TextVersion(version.digest, stored_lines(contents, version.digest))


def stored_lines(contents: Contents, digest: str) -> list[str] | None:
    if not digest:
        return []
    data = contents.small(digest) if (contents.size(digest) or 0) <= MOST_BYTES else None
    return None if data is None else lines_in(data)


def on_disk(disk: Disk, path: str) -> TextVersion:
    """A link or a folder counts as no file."""
    try:
        status = disk.status(path)
        if not status or not stat.S_ISREG(status.st_mode):
            return NO_FILE
        return version_of(b"".join(disk.chunks(path, status))) if status.st_size <= MOST_BYTES else _UNREADABLE
    except OSError:
        return _UNREADABLE
