"""Codex's patch format: which files a patch speaks of, and what it makes of their text."""

import re
from collections.abc import Callable, Sequence
from typing import Literal

from house_lsp.errors import CallError
from house_lsp.tuples import NamedTuple

_Action = Literal["add", "update", "delete"]
_HEADERS: dict[str, _Action] = {"*** Add File: ": "add", "*** Update File: ": "update", "*** Delete File: ": "delete"}
_MOVE, _END, _END_OF_FILE = "*** Move to: ", "*** End Patch", "*** End of File"
# What Codex trims. `str.strip` would also take \x1c to \x1f, and so name another file.
_SPACE = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_TO_ASCII = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-") | dict.fromkeys("‘’‚‛", "'") | dict.fromkeys("“”„‟", '"') | dict.fromkeys(_SPACE, " ")
)
# Lines are looked for exactly, and then ever more loosely.
_NORMALIZERS: tuple[Callable[[str], str], ...] = (
    str,
    lambda line: line.rstrip(_SPACE),
    lambda line: line.strip(_SPACE),
    lambda line: line.strip(_SPACE).translate(_TO_ASCII),
)


class FilePatch(NamedTuple):
    """One file's part of a patch. `to` is where an updated file moves."""

    action: _Action
    path: str
    lines: list[str]
    to: str | None = None


class _Chunk(NamedTuple):
    """One run of changes, looked for below its `anchor`. `lines` keep their first character: a space, + or -."""

    anchor: str | None
    lines: list[str]
    at_end: bool = False


def parse(patch: str) -> list[FilePatch]:
    """Every file that a patch speaks of, even if its lines are malformed: each of them must be judged."""
    sections: list[FilePatch] = []
    inside = False
    for line in (line.removesuffix("\r") for line in patch.split("\n")):
        last = sections[-1] if inside else None
        # Among an update's lines, a header that is indented is a line of the file.
        among_changes = last and last.action == "update"
        trimmed = line.rstrip(_SPACE) if among_changes else line.strip(_SPACE)
        if header := next((header for header in _HEADERS if trimmed.startswith(header)), None):
            sections.append(FilePatch(_HEADERS[header], trimmed[len(header) :], []))
            inside = True
        elif trimmed == _END:
            inside = False
        elif last and last.action == "update" and trimmed.startswith(_MOVE) and not any(last.lines):
            sections[-1] = last._replace(to=trimmed[len(_MOVE) :])
        elif last:
            last.lines.append(line)
    if not sections:
        raise CallError("The patch names no file. Begin each file with `*** Add File: `, Update or Delete.")
    return sections


def applied(section: FilePatch, text: str | None) -> str:
    """The text of a file that is added or updated."""
    return _added_text(section) if section.action == "add" else _updated_text(section, text or "")


def _added_text(section: FilePatch) -> str:
    if any(line and not line.startswith("+") for line in section.lines):
        raise CallError(f"Each line of the new {section.path} must begin with +.")
    return "".join(f"{line[1:]}\n" for line in section.lines if line)


def _updated_text(section: FilePatch, text: str) -> str:
    """The text with every chunk applied.

    Lines that stay keep their ends. New ones, and a last one that had none, take the end of the file's first line.
    """
    *parts, rest = re.split(r"(\r\n|\r|\n)", text)
    ending = parts[1] if parts else "\n"
    if rest:
        parts += [rest, ending]
    lines, ends = parts[::2], parts[1::2]
    result: list[str] = []
    appended: list[str] = []
    done = searched = 0
    for chunk in _chunks(section):
        if chunk.anchor is not None:
            searched = _find_lines(section, lines, [chunk.anchor], searched) + 1
        if all(line[0] == "+" for line in chunk.lines):
            appended += [line[1:] + ending for line in chunk.lines]
            continue
        at, changes = _locate_chunk(section, lines, chunk, searched)
        result += map(str.__add__, lines[done:at], ends[done:at])
        if at == len(lines):
            result, appended = result + appended, []
        for line in changes:
            if line[0] == "+":
                result.append(line[1:] + ending)
                continue
            if line[0] == " ":
                result.append(lines[at] + ends[at])
            at += 1
        done = searched = at
    return "".join([*result, *map(str.__add__, lines[done:], ends[done:]), *appended])


def _chunks(section: FilePatch) -> list[_Chunk]:
    chunks = [_Chunk(None, [])]
    for line in section.lines:
        trimmed = line.rstrip(_SPACE)
        if trimmed == "@@" or trimmed.startswith("@@ "):
            chunks.append(_Chunk(trimmed[3:] or None, []))
        elif trimmed == _END_OF_FILE:
            chunks[-1] = chunks[-1]._replace(at_end=bool(chunks[-1].lines))
        elif line[:1] not in " +-":
            raise CallError(f"Each line of the change to {section.path} must begin with a space, + or -.")
        elif trimmed or not chunks[-1].at_end:
            chunks[-1].lines.append(line or " ")
    return chunks


def _locate_chunk(section: FilePatch, lines: Sequence[str], chunk: _Chunk, start: int) -> tuple[int, list[str]]:
    """The line at which a chunk applies, and the chunk's lines as they fit there."""
    old = [line[1:] for line in chunk.lines if line[0] != "+"]
    earliest = max(start, len(lines) - len(old)) if chunk.at_end else start
    try:
        return _find_lines(section, lines, old, earliest), chunk.lines
    except CallError:
        # An empty last line may stand only for the end of the one before it.
        if old[-1]:
            raise
    if chunk.at_end and old[:-1]:
        start = max(start, len(lines) - len(old) + 1)
    return _find_lines(section, lines, old[:-1], start), _without_empty_last_line(chunk)


def _without_empty_last_line(chunk: _Chunk) -> list[str]:
    """A chunk's lines, less an empty last line of the old text, and then of the new."""
    changes = list(chunk.lines)
    for absent, other in ("+-", "-+"):
        last = max((at for at, line in enumerate(changes) if line[0] != absent), default=None)
        if last is not None and len(changes[last]) == 1:
            changes[last : last + 1] = [] if changes[last] == other else [absent]
    return changes


def _find_lines(section: FilePatch, lines: Sequence[str], wanted: Sequence[str], start: int) -> int:
    """The first line from `start` on at which the wanted lines stand."""
    for normalize in _NORMALIZERS:
        # One search in joined text stays quick where many lines are alike.
        text = "\n".join(["", *map(normalize, lines[start:]), ""])
        if (at := text.find("\n".join(["", *map(normalize, wanted), ""]))) >= 0:
            return start + text.count("\n", 0, at)
    raise CallError(f"The patch expects lines that {section.path} doesn't have. Read it again.")
