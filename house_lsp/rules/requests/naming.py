"""Whether a person's request names a file, or excludes it."""

import enum
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from house_lsp.rules.paths import globs
from house_lsp.rules.requests import symbols
from house_lsp.rules.requests.bans_english import any_in, excluded_spans
from house_lsp.rules.requests.pasted import naming_words
from house_lsp.rules.requests.tokens import Hit, ends_folder, ends_token, path_tokens, plain, starts_token
from house_lsp.rules.text import fold

# Names without a dot that are no word of English, and so mean the file in any letter case.
_NO_WORDS = "changelog containerfile dockerfile gemfile jenkinsfile justfile makefile procfile rakefile readme"
_QUOTES = ("`", '"', "'", "“", "‘", "@")


class Mention(enum.Enum):
    """How a request speaks of a file."""

    NONE = enum.auto()
    BROADLY = enum.auto()  # by folder, pattern or symbol
    ITSELF = enum.auto()
    EXCLUDED = enum.auto()


class Request(NamedTuple):
    """A person's words. `links` gives the target of each token that led through a link when they wrote it."""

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


class _Reading(NamedTuple):
    """What a request says, whatever the file."""

    text: str
    folded: str
    patterns: dict[str, list[Hit]]
    symbols: dict[str, list[Hit]]


def mention(request: Request, subject: Subject) -> Mention:
    """Whether a request names a file itself, names it broadly, bans it, or says nothing of it."""
    reading = _reading(request.text, subject.root, tuple(request.links.items()))
    path = fold(subject.path)
    # A file's own name outranks a folder around it: "leave src/ alone and fix src/tax.py".
    for verdict, find in ((Mention.ITSELF, _own_names), (Mention.BROADLY, _broad_names)):
        if hits := list(find(reading, path, subject)):
            places = sorted(hit.at for hit in hits)
            if any(any_in(span, places) for span in _spans(reading.folded)):
                return Mention.EXCLUDED
            if any(hit.sure and not _naming(reading.text)[hit.at].isspace() for hit in hits):
                return verdict
    return Mention.NONE


def _read(request: str, root: str, links: tuple[tuple[str, str], ...]) -> _Reading:
    text = plain(request, root, dict(links))
    reading = _Reading(text, fold(text), {}, {})
    for at, token in path_tokens(reading.folded):
        if globs.is_pattern(token):
            reading.patterns.setdefault(token, []).append(Hit(at))
    for name, hit in symbols.used_in(text):
        reading.symbols.setdefault(name, []).append(hit)
    return reading


def _excluded(folded: str) -> list[range]:
    # The hooks that only need `fold` are spared the words of fifteen languages.
    from house_lsp.rules.requests.bans_translated import banned_spans

    return excluded_spans(folded) + banned_spans(folded)


# A trial of many files asks about each request once a file.
_reading = lru_cache(64)(_read)
_spans = lru_cache(64)(_excluded)
_naming = lru_cache(64)(naming_words)


def _own_names(reading: _Reading, path: str, subject: Subject) -> Iterator[Hit]:
    """Where the request gives the file's path, or an ending of it."""
    text = reading.folded
    doubtful = []
    for ending, start in _occurrences(text, path):
        if not ends_token(text, start + len(ending)):
            continue
        if ending == path and ("/" in path or text.endswith("./", 0, start)):
            yield Hit(start)
        else:
            doubtful.append((ending, start, start + len(ending)))
    others = subject.files_ending(posixpath.basename(path)) if doubtful else []
    shared = {ending for other in others if other != subject.path for ending in _endings(fold(other))}
    lengths = set(map(len, shared))
    for ending, start, end in doubtful:
        # In "release notes.md", the last word doesn't name notes.md.
        earlier = (end - length for length in lengths if len(ending) < length <= end)
        if not any(text[at:end] in shared and starts_token(text, at) for at in earlier):
            alone = ending == path or ending not in shared
            yield Hit(start, alone and not _is_prose(reading.text, start, end, subject.path))


def _is_prose(text: str, start: int, end: int, path: str) -> bool:
    """Whether a name may be only a word, as in "fix the build" beside bin/build or BUILD."""
    word = text[start:end]
    if not (word.isascii() and word.isalpha()) or word.lower() in _NO_WORDS.split():
        return False
    return not text.endswith(_QUOTES, 0, start) and (word.islower() or word != posixpath.basename(path))


def _broad_names(reading: _Reading, path: str, subject: Subject) -> Iterator[Hit]:
    """Where the request gives a folder around the file, a pattern that matches it, or a symbol that it defines."""
    yield from _folders(reading.folded, path)
    for pattern, hits in reading.patterns.items():
        if globs.matches(pattern, path) and not subject.files_ending(pattern.removeprefix("./")):
            yield from hits
    if reading.symbols:
        for name in symbols.defined_in(subject.source()):
            yield from reading.symbols.get(name, ())


def _folders(text: str, path: str) -> Iterator[Hit]:
    folder = path
    while folder := posixpath.dirname(folder):
        for ending, start in _occurrences(text, folder):
            end = start + len(ending)
            slash = text.startswith("/", end)
            if ends_folder(text, end + slash) and (slash or "/" in ending or text.endswith("./", 0, start)):
                yield Hit(start, ending == folder)


def _endings(path: str) -> list[str]:
    """A path, and each shorter path that it ends with."""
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
