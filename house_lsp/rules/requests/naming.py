"""Whether a person's request names a file, or excludes it."""

import enum
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import Protocol

from house_lsp.rules.paths import globs
from house_lsp.rules.requests import symbols
from house_lsp.rules.requests.bans import Bans, find_bans
from house_lsp.rules.requests.outline import Ban
from house_lsp.rules.requests.pasted import naming_words
from house_lsp.rules.requests.tokens import Reference, ends_folder, ends_token, path_tokens, plain, starts_token
from house_lsp.rules.text import fold
from house_lsp.tuples import NamedTuple

_QUOTES = ("`", '"', "'", "“", "‘", "@")


class Mention(enum.Enum):
    """How a request speaks of a file."""

    NONE = enum.auto()
    BROADLY = enum.auto()  # by folder, pattern, symbol or stem, or with a reservation. That covers no deletion
    ITSELF = enum.auto()
    EXCLUDED = enum.auto()


class Request:
    """A person's words. `links` gives the target of each token that led through a link when they wrote it.

    However many files it is asked about, it is read once.
    """

    def __init__(self, text: str, links: Mapping[str, str]) -> None:
        self.text = text
        self.reading_in = cache(lambda root: _reading(text, root, tuple(links.items())))


class _FilesEnding(Protocol):
    def __call__(self, *endings: str) -> Sequence[str]:
        """The workspace's files whose folded path ends with one of the given texts."""


class FileInQuestion(NamedTuple):
    """The file in question. The callables are slow, and called only when the answer turns on them."""

    path: str
    root: str
    files_ending: _FilesEnding
    # The file's text when the request was made.
    source: Callable[[], str]
    # `find_bans`, or something that remembers its answers.
    bans_in: Callable[[str], Sequence[Ban]] = find_bans


class _Reading:
    """What a request says, whatever the file."""

    def __init__(self, request: str, root: str, links: tuple[tuple[str, str], ...]) -> None:
        self.text = plain(request, root, dict(links))
        self.folded = fold(self.text)
        self._bans: Bans | None = None

    @cached_property
    def patterns(self) -> dict[str, list[Reference]]:
        found: dict[str, list[Reference]] = {}
        for at, token in path_tokens(self.folded):
            if globs.is_pattern(token):
                found.setdefault(token, []).append(Reference(at))
        return found

    @cached_property
    def symbols(self) -> dict[str, list[Reference]]:
        found: dict[str, list[Reference]] = {}
        for name, hit in symbols.used_in(self.text):
            found.setdefault(name, []).append(hit)
        return found

    def bans(self, find: Callable[[str], Sequence[Ban]]) -> Bans:
        if self._bans is None:
            self._bans = Bans(self.text, find(self.text))
        return self._bans

    @cached_property
    def naming_words(self) -> str:
        return naming_words(self.text)


# One of the resident's workers reads the same few requests for hook after hook.
_reading = lru_cache(64)(_Reading)


class _Name(NamedTuple):
    """One way in which a request speaks of a file, such as its path or one of its folders, and where it does."""

    hits: list[Reference]
    is_symbol: bool = False


def mention(request: Request, subject: FileInQuestion) -> Mention:
    """Whether a request names a file itself, names it broadly, bans it, or says nothing of it."""
    return _judge(request, subject)[0]


def banning_words(request: Request, subject: FileInQuestion) -> str:
    """The words of a request that ban a file, to be quoted to the person. Empty if it has none."""
    return _judge(request, subject)[1]


def lines_that_count(request: Request, root: str) -> str | None:
    """Of a question with something pasted into it, the lines that can name or ban a file. None of other requests."""
    reading = request.reading_in(root)
    if reading.naming_words == reading.text:
        return None
    is_banned = bytearray(len(reading.text))
    for ban in find_bans(reading.text):
        is_banned[ban.files.start : ban.files.stop] = b"\1" * len(ban.files)
    lines, start = [], 0
    for line in reading.text.split("\n"):
        end = start + len(line)
        if reading.naming_words[start:end].strip() or 1 in is_banned[start:end]:
            lines.append(line)
        start = end + 1
    return "\n".join(lines)


def _judge(request: Request, subject: FileInQuestion) -> tuple[Mention, str]:
    reading = request.reading_in(subject.root)
    path = fold(subject.path)
    # A file's own name outranks a folder around it: "leave src/ alone and fix src/tax.py".
    for verdict, find in ((Mention.ITSELF, _own_name), (Mention.BROADLY, _broad_names)):
        is_named = is_doubtful = False
        for name in find(reading, path, subject):
            if not name.hits:
                continue
            places = sorted(hit.at for hit in name.hits)
            ruling = reading.bans(subject.bans_in).ruling(places, of_symbol=name.is_symbol)
            if ruling.words:
                return Mention.EXCLUDED, ruling.words
            is_doubtful |= ruling.is_doubtful
            is_named |= any(hit.sure and hit.at in ruling.free and _is_persons_own(reading, hit) for hit in name.hits)
        if is_named:
            # "Fix tax.py, but don't delete it" must not let a deletion through.
            return Mention.BROADLY if is_doubtful else verdict, ""
    return Mention.NONE, ""


def _is_persons_own(reading: _Reading, hit: Reference) -> bool:
    """Whether a place counts, as it doesn't in what was pasted into a question."""
    return not reading.naming_words[hit.at].isspace()


def _own_name(reading: _Reading, path: str, subject: FileInQuestion) -> Iterator[_Name]:
    yield _Name(list(_path_hits(reading, path, subject)))


def _path_hits(reading: _Reading, path: str, subject: FileInQuestion) -> Iterator[Reference]:
    """Where the request gives the file's path, or an ending of it."""
    text = reading.folded
    doubtful = []
    for ending, start in _occurrences(text, path):
        if not ends_token(text, start + len(ending)):
            continue
        if ending == path and ("/" in path or text.endswith("./", 0, start)):
            yield Reference(start)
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
            yield Reference(start, alone and not _is_prose(reading.text, start, end, subject.path))


def _is_prose(text: str, start: int, end: int, path: str) -> bool:
    """Whether a name may be only a word, as in "fix the build" beside bin/build or BUILD."""
    word = text[start:end]
    if not (word.isascii() and word.isalpha()) or word.lower() in symbols.DOCUMENTS:
        return False
    return not text.endswith(_QUOTES, 0, start) and (word.islower() or word != posixpath.basename(path))


def _broad_names(reading: _Reading, path: str, subject: FileInQuestion) -> Iterator[_Name]:
    """Each folder around the file, each pattern that matches it, its stem, and the symbols that it defines."""
    folder = path
    while folder := posixpath.dirname(folder):
        yield _Name(list(_folder_hits(reading.folded, folder)))
    for pattern, hits in reading.patterns.items():
        if globs.matches(pattern, path) and not subject.files_ending(pattern.removeprefix("./")):
            yield _Name(hits)
    stem = posixpath.splitext(posixpath.basename(subject.path))[0]
    names = symbols.defined_in(subject.source()) if reading.symbols else set()
    if fold(stem) in symbols.DOCUMENTS:
        yield _Name(list(_document_hits(reading.folded, fold(stem), subject)))
    elif stem in reading.symbols and not (stem.isalpha() and stem.islower()) and _is_meant_by(stem, subject):
        names.add(stem)
    yield _Name([hit for name in names for hit in reading.symbols.get(name, ())], is_symbol=True)


def _document_hits(text: str, stem: str, subject: FileInQuestion) -> Iterator[Reference]:
    """Where the request says "the README" or "the changelog"."""
    places = [start for _, start in _occurrences(text, stem) if ends_token(text, start + len(stem))]
    is_meant = bool(places) and _is_meant_by(stem, subject)
    return (Reference(place, sure=is_meant) for place in places)


def _is_meant_by(stem: str, subject: FileInQuestion) -> bool:
    """Whether the file is the only one with its stem, or the only such one at the root."""
    names = [fold(stem) + extension for extension in ("", *symbols.EXTENSIONS)]
    rivals = [other for other in subject.files_ending(*names) if fold(posixpath.basename(other)) in names]
    is_at_root = "/" not in subject.path
    return all(other == subject.path or (is_at_root and "/" in other) for other in rivals)


def _folder_hits(text: str, folder: str) -> Iterator[Reference]:
    for ending, start in _occurrences(text, folder):
        end = start + len(ending)
        slash = text.startswith("/", end)
        if ends_folder(text, end + slash) and (slash or "/" in ending or text.endswith("./", 0, start)):
            yield Reference(start, sure=ending == folder)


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
