"""A trial's changes as diffs, with their hunks numbered from 1 across the files."""

from collections.abc import Iterator, Sequence

from house_lsp.gate.house import House
from house_lsp.rules.change import Change, Version
from house_lsp.rules.diff.changed_file import ChangedFile, ChangedHunk, FileBody
from house_lsp.rules.diff.hunks import Hunk, differences, split_lines
from house_lsp.rules.diff.unified import sections
from house_lsp.rules.text import clip, decode, is_binary, one_line

_MOST_FILES_FOR_AGENT = 20
_MOST_CHARACTERS_FOR_AGENT = 3000


def diffs(house: House, changes: Sequence[Change]) -> list[ChangedFile]:
    """One for each change, in the same order. A moved file's lines are shown where it arrives."""
    earlier = {change.path: change.before for change in changes}
    destinations = {change.moved_from: change.path for change in changes}
    files, count = [], 0
    for change in changes:
        moved_to = destinations.get(change.path)
        old = _body(house, change.path, change.before or earlier.get(change.moved_from or ""))
        new = _body(house, change.path, change.after)
        if any(side and side.digest for side in (old, new)) or (moved_to and not new):
            old, new = (side and side._replace(lines=[]) for side in (old, new))
        runs = differences(old.lines if old else [], new.lines if new else []) or [Hunk(0, [], 0, [])]
        hunks = [ChangedHunk(str(number), lines) for number, lines in enumerate(runs, count + 1)]
        count += len(hunks)
        files.append(ChangedFile(change.path, old, new, hunks, moved_from=change.moved_from, moved_to=moved_to))
    return files


def shown_lines(file: ChangedFile) -> Iterator[tuple[str, str]]:
    """A trial's diff of one file as signs and texts that are safe to show. The sign of a hunk's heading is `@`."""
    for section in sections(file):
        yield "@", f"{section.heading[1:]} hunk {section.hunks[0].id}"
        yield from section.shown_lines()


def as_text(files: Sequence[ChangedFile]) -> str:
    lines = []
    for file in files:
        path = one_line(file.path)
        lines.append(f"--- {path if file.old else '/dev/null'}")
        lines.append(f"+++ {path if file.new else '/dev/null'}")
        if file.note:
            lines.append(f"# {one_line(file.note)}")
        lines += [sign + text for sign, text in shown_lines(file)]
    return "\n".join(lines)


def diff_for_agent(house: House, changes: Sequence[Change]) -> str:
    """A diff that is cut to what a notice can carry, and holds nothing that an agent mustn't see."""
    from house_lsp.gate.trials.agent_view import AgentsView  # a hook seldom needs it

    files = AgentsView(house).files(diffs(house, changes[:_MOST_FILES_FOR_AGENT]))
    return clip(as_text(files), _MOST_CHARACTERS_FOR_AGENT)


def _body(house: House, path: str, version: Version | None) -> FileBody | None:
    if version is None:
        return None
    data = house.contents.small(version.digest)
    if data is None or is_binary(data):
        return FileBody(path, version.mode, [], version.digest)
    return FileBody(path, version.mode, split_lines(decode(data)))
