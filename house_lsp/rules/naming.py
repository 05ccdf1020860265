"""Whether a person's request names a file, or excludes it."""

import enum
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from house_lsp.rules import symbols
from house_lsp.rules.exclusion import excluded_spans
from house_lsp.rules.tokens import ends_folder, ends_token, path_tokens, plain, starts_token


class Mention(enum.Enum):
    NONE = enum.auto()
    BROADLY = enum.auto()  # by folder, pattern or symbol
    ITSELF = enum.auto()
    EXCLUDED = enum.auto()


class Request(NamedTuple):
    """`links` gives the target of each token that led through a link when the person wrote it."""

    text: str
    links: Mapping[str, str]


class Subject(NamedTuple):
    """The file in question. The callables are slow, and called only when the answer turns on them."""

    path: str
    root: str
    # The workspace's files whose folded path ends with the given text.
    files_ending: Callable[[str], Sequence[str]]
    # The file's text when the request was made.
    source: Callable[[], str]


class _Hit(NamedTuple):
    """A place in the request. One that isn't `sure` is enough to exclude the file, but not to name it."""

    at: int
    sure: bool = True


def fold(text: str) -> str:
    """Drop letter case and Unicode form. Composed text keeps its length, so positions carry over."""
    return unicodedata.normalize("NFC", text).replace("İ", "i").lower().replace("ς", "σ")


def mention(request: Request, subject: Subject) -> Mention:
    text = plain(request.text, subject.root, request.links)
    folded, path = fold(text), fold(subject.path)
    # A file's own name outranks a folder around it: "leave src/ alone and fix src/tax.py".
    for verdict, hits in (
        (Mention.ITSELF, _own_names(folded, path, subject)),
        (Mention.BROADLY, _broad_names(text, path, subject)),
    ):
        if found := list(hits):
            spans = excluded_spans(folded)
            if any(hit.at in span for hit in found for span in spans):
                return Mention.EXCLUDED
            if any(hit.sure for hit in found):
                return verdict
    return Mention.NONE


def _own_names(text: str, path: str, subject: Subject) -> Iterator[_Hit]:
    name = posixpath.basename(path)
    others: list[str] | None = None
    for ending, start in _occurrences(text, path):
        end = start + len(ending)
        if not ends_token(text, end):
            continue
        if ending == path and ("/" in path or text.endswith("./", 0, start)) and " " not in path:
            yield _Hit(start)
            continue
        if others is None:
            others = [fold(other) for other in subject.files_ending(name) if other != subject.path]
        # In "release notes.md", the last word doesn't name notes.md.
        longer = (part for other in others for part in _endings(other) if len(part) > len(ending))
        if not any(text.endswith(part, 0, end) and starts_token(text, end - len(part)) for part in longer):
            yield _Hit(start, ending == path or all(ending not in _endings(other) for other in others))


def _broad_names(text: str, path: str, subject: Subject) -> Iterator[_Hit]:
    folded = fold(text)
    yield from _folders(folded, path)
    for at, token in path_tokens(folded):
        if _matches(token, path) and not subject.files_ending(token.removeprefix("./")):
            yield _Hit(at)
    if said := symbols.said(text):
        defined = symbols.defined(subject.source())
        yield from (_Hit(at) for at, name in said if name in defined)


def _folders(text: str, path: str) -> Iterator[_Hit]:
    folder = path
    while folder := posixpath.dirname(folder):
        for ending, start in _occurrences(text, folder):
            end = start + len(ending)
            slash = text.startswith("/", end)
            if ends_folder(text, end + slash) and (slash or "/" in ending or text.endswith("./", 0, start)):
                yield _Hit(start, ending == folder)


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[index:]) for index in range(len(parts))]


def _occurrences(text: str, path: str) -> Iterator[tuple[str, int]]:
    """Where a token starts with the path or one of its endings. Only the whole path may follow `./`."""
    for ending in _endings(path):
        start = -1
        while (start := text.find(ending, start + 1)) >= 0:
            rooted = ending == path and text.endswith("./", 0, start)
            if starts_token(text, start - 2 if rooted else start):
                yield ending, start


def _matches(token: str, path: str) -> bool:
    """Whether the token is a pattern that says something, as `*.*` doesn't, and matches the path."""
    if not (set(token) & set("*?[") and set(token) & set("./") and re.search(r"[^\W_]", token)):
        return False
    parts = token.removeprefix("./").split("/") if "/" in token else ["**", token]
    return _glob(parts, path.split("/"))


def _glob(parts: list[str], names: list[str]) -> bool:
    from fnmatch import fnmatchcase

    reached = {0}  # how many of the path's names the parts so far can have matched
    for part in parts:
        if part == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            left = [(count, names[count]) for count in reached if count < len(names)]
            reached = {count + 1 for count, name in left if name == part or fnmatchcase(name, part)}
    return len(names) in reached
