"""A review as a unified diff in git's form, which `git apply -R` takes back."""

import base64
import hashlib
import re
import stat
import zlib
from collections.abc import Iterator, Sequence
from string import ascii_lowercase, ascii_uppercase

from house_lsp.gate.house import House
from house_lsp.rules.change import Version
from house_lsp.rules.diff.changed_file import ChangedFile, FileBody
from house_lsp.rules.diff.unified import patch_sections
from house_lsp.rules.text import decode, encode, one_line
from house_lsp.workspace.git.repository import git_mode

_LENGTHS = ascii_uppercase + ascii_lowercase  # each line of a binary patch begins with its length, as a letter


def patch(house: House, files: Sequence[ChangedFile]) -> str:
    return "".join(line for file in files for line in _patch(house, file))


def _patch(house: House, file: ChangedFile) -> Iterator[str]:
    old, new = (_bytes(house, body) for body in (file.old, file.as_written or file.new))
    yield from (f"# {_quoted(file.path)}: you have edited hunk {hunk.id} since\n" for hunk in file.hunks if hunk.edited)
    yield from (f"# {_quoted(file.path)} {flag.words} ({flag.name})\n" for flag in file.flags)
    if file.is_withheld:
        yield f"# {_quoted(file.path)} was {file.status}: {one_line(file.note)}\n"
    elif old is None or new is None:
        yield f"# {_quoted(file.path)} was {file.status}, and is too large to show or no longer stored\n"
    elif file.old and file.new and stat.S_IFMT(file.old.mode) != stat.S_IFMT(file.new.mode):
        yield from _file(file._replace(path=file.old.path, new=None), old, b"")
        yield from _file(file._replace(old=None), b"", new)
    elif file.old and file.new and not file.moved_from and old == new and _mode(file.old) == _mode(file.new):
        yield f"# {_quoted(file.path)}: {file.note}\n"  # permissions that git doesn't keep
    else:
        yield from _file(file, old, new)


def _file(file: ChangedFile, old: bytes, new: bytes) -> Iterator[str]:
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
    if file.is_opaque:
        yield f"index {_blob(file.old, old)}..{_blob(file.new, new)}\nGIT binary patch\n{_literal(new)}{_literal(old)}"
        return
    # The tab tells `patch` and git where a name with spaces ends.
    tab = "\t" if " " in file.path + source else ""
    yield f"--- {names[0] + tab if file.old else '/dev/null'}\n+++ {names[1] + tab if file.new else '/dev/null'}\n"
    lines = [re.findall(r"[^\n]*\n|[^\n]+", decode(data)) for data in (old, new)]
    for section in patch_sections(file, *lines):
        yield f"{section.heading} {' '.join(hunk.id for hunk in section.hunks)}\n"
        yield from (
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in section.lines
        )


def _bytes(house: House, body: FileBody | None) -> bytes | None:
    if not body or not body.digest:
        return encode("".join(body.lines)) if body else b""
    return house.contents.small(body.digest)


def _mode(body: FileBody | None) -> str:
    return git_mode(Version("", body.mode if body else 0))


def _blob(body: FileBody | None, data: bytes) -> str:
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
