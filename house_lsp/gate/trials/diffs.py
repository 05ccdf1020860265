"""A trial as diffs, with its hunks numbered from 1 across its files."""

import stat
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from house_lsp.gate.house import House
from house_lsp.rules.change import Change, Version
from house_lsp.rules.diff.hunks import Hunk, hunks, split_lines
from house_lsp.rules.text import clip, decode, is_binary, one_line

_CONTEXT = 3
_MOST_BRIEF_FILES, _MOST_BRIEF_CHARACTERS = 20, 3000


class FileDiff(NamedTuple):
    """`note` says what lines can't. A change with no lines to show is one empty hunk."""

    change: Change
    before: str
    after: str
    hunks: dict[int, Hunk]
    note: str

    @property
    def divisible(self) -> bool:
        """Whether its hunks can land one by one."""
        return self.change.status == "modified" and not self.change.moved_from and self.before != self.after


def diffs(house: House, changes: Sequence[Change]) -> list[FileDiff]:
    sources = {change.path: change.before for change in changes}
    moves = {change.moved_from: change.path for change in changes}
    found, count = [], 0
    for change in changes:
        start = sources.get(change.moved_from or "") if change.before is None else change.before
        before, after = _text(house, start), _text(house, change.after)
        notes = _notes(change, moves.get(change.path))
        if before is None or after is None:
            notes.append("binary, too large to show, or bytes that the house doesn't hold")
        if before is None or after is None or (change.path in moves and change.after is None):
            before = after = ""
        numbered = dict(enumerate(hunks(before, after) or [Hunk(0, [], 0, [])], count + 1))
        count += len(numbered)
        found.append(FileDiff(change, before, after, numbered, "; ".join(notes)))
    return found


def unified(diff: FileDiff) -> Iterator[tuple[str, str]]:
    """The lines of a unified diff as (sign, text), safe to show. The sign of a hunk's heading is `@`."""
    old, shown = split_lines(diff.before), 0
    for number, hunk in diff.hunks.items():
        if not hunk.removed and not hunk.added:
            continue
        end = hunk.old_start + len(hunk.removed)
        following = diff.hunks[number + 1].old_start if number + 1 in diff.hunks else len(old)
        above = old[max(shown, hunk.old_start - _CONTEXT) : hunk.old_start]
        below = old[end : min(following, end + _CONTEXT)]
        shown = end + len(below)
        sides = (("-", hunk.old_start, hunk.removed), ("+", hunk.new_start, hunk.added))
        spans = [_span(sign, start - len(above), len(above + lines + below)) for sign, start, lines in sides]
        yield "@", f"@ {' '.join(spans)} @@ hunk {number}"
        for sign, lines in ((" ", above), ("-", hunk.removed), ("+", hunk.added), (" ", below)):
            for line in lines:
                yield sign, one_line(line.rstrip("\r\n"))
                if sign != " " and not line.endswith(("\n", "\r")):
                    yield "\\", " no newline at the end"


def as_text(files: Sequence[FileDiff]) -> str:
    lines = []
    for diff in files:
        path = one_line(diff.change.path)
        lines += [
            f"--- {path if diff.change.before else '/dev/null'}",
            f"+++ {path if diff.change.after else '/dev/null'}",
        ]
        lines += [f"# {one_line(diff.note)}"] if diff.note else []
        lines += [sign + text for sign, text in unified(diff)]
    return "\n".join(lines)


def brief(house: House, changes: Sequence[Change]) -> str:
    """A diff for an agent, cut to what a notice can carry."""
    return clip(as_text(diffs(house, changes[:_MOST_BRIEF_FILES])), _MOST_BRIEF_CHARACTERS)


def _span(sign: str, start: int, count: int) -> str:
    return f"{sign}{start + bool(count)},{count}"


def _notes(change: Change, moves_to: str | None) -> list[str]:
    notes = [f"moves to {moves_to}"] if moves_to else []
    if change.moved_from:
        notes.append(f"moves from {change.moved_from}")
    if change.after and change.after.is_link:
        notes.append("a link")
    elif change.before and change.after and change.before.mode != change.after.mode:
        notes.append(f"mode {stat.S_IMODE(change.before.mode):o} to {stat.S_IMODE(change.after.mode):o}")
    return notes


def _text(house: House, version: Version | None) -> str | None:
    if version is None:
        return ""
    data = house.contents.small(version.digest)
    return None if data is None or is_binary(data) else decode(data)
