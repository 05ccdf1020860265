"""The one writer of unified diffs: a changed file's hunks, with their context and their headings."""

from collections.abc import Iterator

from house_lsp.rules.diff.changed_file import ChangedFile, ChangedHunk
from house_lsp.rules.diff.hunks import Hunk, differences
from house_lsp.rules.text import one_line
from house_lsp.tuples import NamedTuple

_CONTEXT_LINES = 3


class DiffSection(NamedTuple):
    """Some hunks with their context, under one `@@` heading. Each line keeps its sign, and its end if it has one."""

    heading: str
    hunks: list[ChangedHunk]
    lines: list[str]

    def shown_lines(self) -> Iterator[tuple[str, str]]:
        """Each line as its sign and a text that is safe to show."""
        for line in self.lines:
            yield line[0], one_line(line[1:].rstrip("\r\n"))
            if line[0] != " " and not line.endswith(("\n", "\r")):
                yield "\\", " no newline at the end"


class _Span(NamedTuple):
    """A run of changed lines, and the hunk that a person would pick it by."""

    lines: Hunk
    owner: ChangedHunk


def sections(file: ChangedFile, only: ChangedHunk | None = None) -> list[DiffSection]:
    """For a person to read: each of a file's hunks under its own heading, or `only` one."""
    old, new = (body.lines if body else [] for body in (file.old, file.as_written or file.new))
    spans = _spans(file, old, new)
    if len(file.hunks) == 1:
        return _write(old, spans, _touching_groups(spans))
    return _write(old, spans, [range(at, at + 1) for at, span in enumerate(spans) if only in (None, span.owner)])


def patch_sections(file: ChangedFile, old: list[str], new: list[str]) -> list[DiffSection]:
    """For a program to apply: hunks that are near each other share a heading. The lines are split as it splits them."""
    spans = _spans(file, old, new)
    return _write(old, spans, _touching_groups(spans))


def _spans(file: ChangedFile, old: list[str], new: list[str]) -> list[_Span]:
    """The file's own hunks, so that no line of the person's is shown as changed."""
    is_one_whole = len(file.hunks) == 1 and file.status != "modified"
    if (
        is_one_whole
        or not (file.old and file.new)
        or (old, new) != (file.old.lines, (file.as_written or file.new).lines)
    ):
        return [_Span(lines, file.hunks[-1]) for lines in differences(old, new)]
    spans = [_Span(hunk.agents_lines, hunk) for hunk in file.hunks if hunk.lines.removed or hunk.lines.added]
    if spans and not file.as_written:
        spans[-1] = _with_last_line_end(spans[-1], old, new)
        spans[0] = _with_byte_order_mark(spans[0], old, new)
    return spans


def _with_byte_order_mark(span: _Span, old: list[str], new: list[str]) -> _Span:
    """Widen the first span by the line below it, if that line gained or lost the mark as the file's first."""
    lines = span.lines
    old_below, new_below = old[lines.old_end : lines.old_end + 1], new[lines.new_end : lines.new_end + 1]
    if lines.old_start or (lines.removed and lines.added) or old_below == new_below:
        return span
    return span._replace(lines=Hunk(0, lines.removed + old_below, 0, lines.added + new_below))


def _with_last_line_end(span: _Span, old: list[str], new: list[str]) -> _Span:
    """Widen the last span by the line above it, if that line gained or lost its end as the file's last."""
    old_start, removed, new_start, added = span.lines
    if not old_start or (removed and added) or old[old_start - 1] == new[new_start - 1]:
        return span
    widened = Hunk(old_start - 1, [old[old_start - 1], *removed], new_start - 1, [new[new_start - 1], *added])
    return span._replace(lines=widened)


def _touching_groups(spans: list[_Span]) -> list[range]:
    """The spans in groups, within which their contexts would touch."""
    groups: list[range] = []
    for at, span in enumerate(spans):
        if groups and span.lines.old_start - spans[at - 1].lines.old_end <= 2 * _CONTEXT_LINES:
            groups[-1] = range(groups[-1].start, at + 1)
        else:
            groups.append(range(at, at + 1))
    return groups


def _write(old: list[str], spans: list[_Span], groups: list[range]) -> list[DiffSection]:
    """A section for each group of spans. No line of context is shown twice, and none of another span's."""
    written, shown_up_to = [], 0
    for group in groups:
        first = spans[group.start].lines
        previous_end = spans[group.start - 1].lines.old_end if group.start else 0
        start = done = max(shown_up_to, previous_end, first.old_start - _CONTEXT_LINES)
        lines: list[str] = []
        for span in spans[group.start : group.stop]:
            lines += [f" {line}" for line in old[done : span.lines.old_start]]
            lines += [f"-{line}" for line in span.lines.removed]
            lines += [f"+{line}" for line in span.lines.added]
            done = span.lines.old_end
        next_start = spans[group.stop].lines.old_start if group.stop < len(spans) else len(old)
        shown_up_to = min(done + _CONTEXT_LINES, next_start)
        lines += [f" {line}" for line in old[done:shown_up_to]]
        old_range = _range(start, lines, without="+")
        new_range = _range(start + first.new_start - first.old_start, lines, without="-")
        owners = {span.owner.id: span.owner for span in spans[group.start : group.stop]}
        written.append(DiffSection(f"@@ -{old_range} +{new_range} @@", list(owners.values()), lines))
    return written


def _range(start: int, lines: list[str], without: str) -> str:
    count = sum(not line.startswith(without) for line in lines)
    return f"{start + 1 if count else start},{count}"
