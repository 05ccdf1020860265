"""Changes in words, and their lines as far as a message can carry them. Every cut says how much it leaves out."""

import stat
from collections.abc import Iterable, Sequence
from mimetypes import guess_type

from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.rules.change import Version
from house_lsp.rules.diff.changed_file import ChangedFile, FileBody
from house_lsp.rules.diff.hunks import Hunk
from house_lsp.rules.edits.find_replace import BOM
from house_lsp.rules.text import clip, counted, encode, one_line
from house_lsp.server.protocol.messages import BinarySizes, FlagEntry
from house_lsp.tuples import NamedTuple

_MOST_LINES = 200
_MOST_CHARACTERS = 1000
_WHITESPACE = str.maketrans({" ": "·", "\t": "→", "\r": "␍", "\xa0": "⍽"})


class ChangeOutline(NamedTuple):
    """What is known of a file before and after, apart from its text. A side that doesn't exist has no mode."""

    old_mode: int | None
    new_mode: int | None
    added: int
    removed: int
    binary: BinarySizes | None = None
    moved_from: str | None = None
    moves_to: str | None = None


class ShownLines(NamedTuple):
    """A hunk's lines as a plugin draws them. `note` says if only whitespace differs, and `cut` what is left out."""

    removed: list[str]
    added: list[str]
    note: str
    cut: str


def change_in_words(outline: ChangeOutline, flags: Iterable[FlagEntry] = ()) -> str:
    """Such as "deleted, 120 lines" or "moved from a.py · made executable"."""
    old_mode, new_mode = outline.old_mode, outline.new_mode
    if outline.moves_to and new_mode is None:
        return one_line(f"moves to {outline.moves_to}")
    parts = []
    if outline.moved_from:
        parts.append(f"moved from {outline.moved_from}")
    if content := _content_in_words(outline):
        parts.append(content)
    if old_mode is not None and new_mode is not None and old_mode != new_mode:
        parts.append(_mode_change_in_words(old_mode, new_mode))
    return one_line(" · ".join([*parts, *(flag.words for flag in flags)]))


def outline_of(house: House, file: ChangedFile) -> ChangeOutline:
    def size(body: FileBody | None) -> int | None:
        if body and body.digest:
            return size_of(house, file.path, Version(body.digest, body.mode))
        return len(encode("".join(body.lines))) if body else None

    added, removed = file.counts
    return ChangeOutline(
        old_mode=file.old.mode if file.old else None,
        new_mode=file.new.mode if file.new else None,
        added=added,
        removed=removed,
        binary=binary_sizes(file.path, size(file.old), size(file.new)) if file.is_opaque else None,
        moved_from=file.moved_from,
    )


def line_counts(added: int, removed: int) -> str:
    return f"+{added:,} −{removed:,}"


def binary_sizes(path: str, before: int | None, after: int | None) -> BinarySizes:
    media_type = guess_type(path)[0] or ""
    return BinarySizes(before, after, picture=media_type.startswith("image/"))


def size_of(house: House, path: str, version: Version | None) -> int | None:
    """A version's size in bytes. If the house holds no copy of it, the file on disk is the best that it knows."""
    if version is None:
        return None
    if (size := queries.content_size(house, version.digest)) is not None:
        return size
    status = house.disk.status(path)
    return status.st_size if status else 0


def changes_only_whitespace(hunk: Hunk) -> bool:
    """Whether the sides differ, and would look alike."""
    return hunk.removed != hunk.added and _without_whitespace(hunk.removed) == _without_whitespace(hunk.added)


def spell_whitespace(line: str) -> str:
    return line.translate(_WHITESPACE)


def hunk_lines(hunk: Hunk) -> ShownLines:
    hunk = _without_lasting_byte_order_mark(hunk)
    only_whitespace = changes_only_whitespace(hunk)
    removed, added = _first_lines(hunk.removed, only_whitespace), _first_lines(hunk.added, only_whitespace)
    left_out = []
    for side, lines in (("removed", hunk.removed), ("added", hunk.added)):
        if len(lines) > _MOST_LINES:
            left_out.append(counted(len(lines) - _MOST_LINES, f"more {side} line"))
    long_lines = [line for line in (*removed, *added) if len(line) > _MOST_CHARACTERS]
    if long_lines:
        characters = sum(len(line) - _MOST_CHARACTERS + 1 for line in long_lines)
        left_out.append(f"{counted(characters, 'character')} of long lines")
    return ShownLines(
        removed=list(map(_shortened, removed)),
        added=list(map(_shortened, added)),
        note="Only whitespace changes" if only_whitespace else "",
        cut=f"Not shown: {' and '.join(left_out)}. The diff has it all." if left_out else "",
    )


def hunks_cut(left_out: Sequence[Hunk]) -> str:
    """The sentence for the hunks that aren't shown, or nothing if all are."""
    if not left_out:
        return ""
    counts = line_counts(sum(len(hunk.added) for hunk in left_out), sum(len(hunk.removed) for hunk in left_out))
    return f"Not shown: {counted(len(left_out), 'more hunk')} ({counts}). The diff has it all."


def bytes_in_words(size: int) -> str:
    return f"{size:,} byte{'' if size == 1 else 's'}"


def _without_lasting_byte_order_mark(hunk: Hunk) -> Hunk:
    """At a file's start it is only how the file was saved, unless the change adds it or takes it away."""
    if hunk.old_start or not all(side[0].startswith(BOM) for side in (hunk.removed, hunk.added) if side):
        return hunk
    removed, added = ([side[0].removeprefix(BOM), *side[1:]] if side else [] for side in (hunk.removed, hunk.added))
    return hunk._replace(removed=removed, added=added)


def _without_whitespace(lines: Sequence[str]) -> str:
    return "".join("".join(lines).split())


def _first_lines(lines: Sequence[str], spelled: bool) -> list[str]:
    if spelled:
        return [spell_whitespace(line.removesuffix("\n")) for line in lines[:_MOST_LINES]]
    return [line.rstrip("\r\n") for line in lines[:_MOST_LINES]]


def _shortened(line: str) -> str:
    return clip(one_line(line[: _MOST_CHARACTERS + 2]), _MOST_CHARACTERS)


def _content_in_words(outline: ChangeOutline) -> str:
    is_link = stat.S_ISLNK(outline.new_mode or outline.old_mode or 0)
    size = _sizes_in_words(outline.binary) if outline.binary else counted(outline.added + outline.removed, "line")
    if outline.new_mode is None:
        return "deleted link" if is_link else f"deleted, {size}"
    if outline.old_mode is None and not outline.moved_from:
        return "new link" if is_link else f"new file, {size}"
    if outline.binary:
        return size
    if not outline.added and not outline.removed:
        return ""
    counts = line_counts(outline.added, outline.removed)
    return f"{counts}, a link" if is_link else counts


def _sizes_in_words(binary: BinarySizes) -> str:
    sizes = [bytes_in_words(size) for size in (binary.before, binary.after) if size is not None]
    return f"{'picture' if binary.picture else 'binary'}, {' → '.join(sizes)}"


def _mode_change_in_words(old: int, new: int) -> str:
    if stat.S_ISLNK(old) != stat.S_ISLNK(new):
        return "becomes a link" if stat.S_ISLNK(new) else "was a link"
    modes = f"mode {stat.S_IMODE(old):o} to {stat.S_IMODE(new):o}"
    if (old ^ new) & stat.S_IXUSR:
        return f"{'made' if new & stat.S_IXUSR else 'no longer'} executable ({modes})"
    return modes
