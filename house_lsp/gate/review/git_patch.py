"""A review as a unified diff in git's form, which `git apply -R` takes back."""

import base64
import hashlib
import re
import stat
import zlib
from collections.abc import Iterator, Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.review.hunks import FileReview, HunkReview
from house_lsp.rules.change import Version
from house_lsp.rules.diff.hunks import Hunk, differences
from house_lsp.rules.diff.lineage import Body
from house_lsp.rules.text import decode, encode
from house_lsp.workspace.git.repository import git_mode

_CONTEXT = 3
_LENGTHS = ascii_uppercase + ascii_lowercase  # each line of a binary patch begins with its length, as a letter

Spans = list[tuple[Hunk, HunkReview]]


class Section(NamedTuple):
    """Some hunks with their context. Each line keeps its sign, and its end if it has one."""

    heading: str
    hunks: list[HunkReview]
    lines: list[str]


def patch(house: House, files: Sequence[FileReview]) -> str:
    return "".join(line for file in files for line in _patch(house, file))


def sections(file: FileReview, only: HunkReview | None = None) -> list[Section]:
    """For a person to read: each of a file's hunks under its own heading, or one alone."""
    old, new = (body.lines if body else [] for body in (file.old, file.new))
    spans = _spans(file, old, new)
    if len(file.hunks) == 1:
        return _sections(old, spans, _near(spans))
    return _sections(old, spans, [(at, at) for at, (_, hunk) in enumerate(spans) if only in (None, hunk)])


def _patch(house: House, file: FileReview) -> Iterator[str]:
    old, new = (_bytes(house, body) for body in (file.old, file.new))
    yield from (f"# {_quoted(file.path)} {flag.words} ({flag.name})\n" for flag in file.flags)
    if old is None or new is None:
        yield f"# {_quoted(file.path)} was {file.status}, and is too large to show or no longer stored\n"
    elif file.old and file.new and stat.S_IFMT(file.old.mode) != stat.S_IFMT(file.new.mode):
        yield from _file(file._replace(path=file.old.path, new=None), old, b"")
        yield from _file(file._replace(old=None), b"", new)
    elif file.old and file.new and not file.moved_from and old == new and _mode(file.old) == _mode(file.new):
        yield f"# {_quoted(file.path)}: {file.note}\n"  # permissions that git doesn't keep
    else:
        yield from _file(file, old, new)


def _file(file: FileReview, old: bytes, new: bytes) -> Iterator[str]:
    source = file.old.path if file.old else file.path
    names = _quoted(f"a/{source}"), _quoted(f"b/{file.path}")
    yield f"diff --git {names[0]} {names[1]}\n"
    if file.old and file.new and _mode(file.old) != _mode(file.new):
        yield f"old mode {_mode(file.old)}\nnew mode {_mode(file.new)}\n"
    elif not (file.old and file.new):
        yield f"{'deleted' if file.old else 'new'} file mode {_mode(file.old or file.new)}\n"
    if file.moved_from and file.new:
        yield f"rename from {_quoted(source)}\nrename to {_quoted(file.path)}\n"
    if old == new:
        return
    if any(body and body.digest and not stat.S_ISLNK(body.mode) for body in (file.old, file.new)):
        yield f"index {_blob(file.old, old)}..{_blob(file.new, new)}\nGIT binary patch\n{_literal(new)}{_literal(old)}"
        return
    # The tab tells `patch` and git where a name with spaces ends.
    tab = "\t" if " " in file.path + source else ""
    yield f"--- {names[0] + tab if file.old else '/dev/null'}\n+++ {names[1] + tab if file.new else '/dev/null'}\n"
    lines = [re.findall(r"[^\n]*\n|[^\n]+", decode(data)) for data in (old, new)]
    spans = _spans(file, *lines)
    for section in _sections(lines[0], spans, _near(spans)):
        yield f"{section.heading} {' '.join(hunk.id for hunk in section.hunks)}\n"
        yield from (
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in section.lines
        )


def _spans(file: FileReview, old: list[str], new: list[str]) -> Spans:
    """The review's own hunks, so that no line of the person's is shown as changed. A file that is one is compared."""
    own = [(hunk.lines, hunk) for hunk in file.hunks if hunk.lines.removed or hunk.lines.added]
    if file.status != "modified" or not (file.old and file.new) or (old, new) != (file.old.lines, file.new.lines):
        return [(lines, file.hunks[-1]) for lines in differences(old, new)]
    last = own[-1][0] if own else Hunk(0, [], 0, [])
    if last.old_start and not (last.removed and last.added) and old[last.old_start - 1] != new[last.new_start - 1]:
        # The line above gained or lost its end as the last one.
        above = last.old_start - 1, last.new_start - 1
        own[-1] = Hunk(above[0], [old[above[0]], *last.removed], above[1], [new[above[1]], *last.added]), own[-1][1]
    return own


def _near(spans: Spans) -> list[tuple[int, int]]:
    """The first and the last of each group of hunks whose contexts would touch."""
    groups: list[tuple[int, int]] = []
    end = 0
    for at, (lines, _) in enumerate(spans):
        joins = groups and lines.old_start - end <= 2 * _CONTEXT
        groups.append((groups.pop()[0] if joins else at, at))
        end = lines.old_start + len(lines.removed)
    return groups


def _sections(old: list[str], spans: Spans, groups: list[tuple[int, int]]) -> list[Section]:
    ends = [lines.old_start + len(lines.removed) for lines, _ in spans]
    found = []
    for first, last in groups:
        start = done = max(ends[first - 1] if first else 0, spans[first][0].old_start - _CONTEXT)
        lines: list[str] = []
        for (hunk, _), end in zip(spans[first : last + 1], ends[first : last + 1], strict=True):
            signed = (" ", old[done : hunk.old_start]), ("-", hunk.removed), ("+", hunk.added)
            lines += [sign + line for sign, some in signed for line in some]
            done = end
        stop = min(done + _CONTEXT, spans[last + 1][0].old_start if last + 1 < len(spans) else len(old))
        lines += [f" {line}" for line in old[done:stop]]
        shift = spans[first][0].new_start - spans[first][0].old_start
        ranges = _range(start, lines, "+"), _range(start + shift, lines, "-")
        hunks = list({hunk.id: hunk for _, hunk in spans[first : last + 1]}.values())
        found.append(Section(f"@@ -{ranges[0]} +{ranges[1]} @@", hunks, lines))
    return found


def _range(start: int, lines: list[str], without: str) -> str:
    count = sum(not line.startswith(without) for line in lines)
    return f"{start + 1 if count else start},{count}"


def _bytes(house: House, body: Body | None) -> bytes | None:
    if not body or not body.digest:
        return encode("".join(body.lines)) if body else b""
    return house.contents.small(body.digest)


def _mode(body: Body | None) -> str:
    return git_mode(Version("", body.mode if body else 0))


def _blob(body: Body | None, data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest() if body else "0" * 40


def _literal(data: bytes) -> str:
    packed = zlib.compress(data)
    chunks = (packed[at : at + len(_LENGTHS)] for at in range(0, len(packed), len(_LENGTHS)))
    lines = (_LENGTHS[len(chunk) - 1] + base64.b85encode(chunk, pad=True).decode() for chunk in chunks)
    return "\n".join([f"literal {len(data)}", *lines, "", ""])


def _quoted(path: str) -> str:
    """As git spells a name that isn't plain text."""
    if path.isprintable() and '"' not in path and "\\" not in path:
        return path
    spelled = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in encode(path))
    return f'"{"".join(spelled)}"'
