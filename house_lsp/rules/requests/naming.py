"""Whether a person's request names a file, or excludes it."""

import enum
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import Literal, Protocol

from house_lsp.rules.paths import globs
from house_lsp.rules.paths.companions import is_test
from house_lsp.rules.requests import cues, symbols
from house_lsp.rules.requests.bans import Bans, find_bans, quotation
from house_lsp.rules.requests.outline import Ban
from house_lsp.rules.requests.pasted import naming_words
from house_lsp.rules.requests.tokens import (
    EXCEPTS,
    LOOSE_EXCEPTS,
    Reference,
    ends_folder,
    ends_token,
    path_tokens,
    plain,
    starts_token,
)
from house_lsp.rules.text import fold
from house_lsp.tuples import NamedTuple

_QUOTES = ("`", '"', "'", "“", "‘", "@")
_BEFORE_AN_EXCEPTION = tuple(f" {word} {quote}" for word in EXCEPTS + LOOSE_EXCEPTS for quote in ("", "`"))


class Mention(enum.Enum):
    """How a request speaks of a file."""

    NONE = enum.auto()
    BROADLY = enum.auto()  # by folder, pattern, symbol or stem, or with a reservation. That covers no deletion
    ITSELF = enum.auto()
    EXCLUDED = enum.auto()


class Finding(NamedTuple):
    """What one request says of one file."""

    mention: Mention
    # The words of its ban, to be quoted to the person.
    words: str = ""
    # The ban is plain, and gives the file's own name.
    is_firm: bool = False
    # The ban only describes the file, by a noun such as "tests".
    noun: str = ""
    # Where it names the file, unless only by a folder or a pattern.
    places: Sequence[int] = ()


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
    kind: Literal["own", "symbol", "around"]


def mention(request: Request, subject: FileInQuestion) -> Mention:
    """Whether a request names a file itself, names it broadly, bans it, or says nothing of it."""
    return finding(request, subject).mention


def finding(request: Request, subject: FileInQuestion) -> Finding:
    """The `mention`, with all that says how it bears on earlier and later requests."""
    reading = request.reading_in(subject.root)
    # A file's own name outranks a folder around it: "leave src/ alone and fix src/tax.py".
    by_path = _by_names(_own_name, Mention.ITSELF, reading, subject)
    if by_path.mention is not Mention.NONE:
        return by_path
    broadly = _by_names(_broad_names, Mention.BROADLY, reading, subject)
    return broadly if broadly.words else _ban_by_noun(reading, subject) or broadly


def names_in_passing(request: Request, root: str, found: Finding, *, is_plan: bool) -> bool:
    """Whether it names a file only by a folder or a pattern, in a question, or in a plan that doesn't change it."""
    from house_lsp.rules.requests.passing import is_in_passing  # it matters only if an earlier request named the file

    return not found.places or is_in_passing(request.reading_in(root).folded, found.places, is_plan=is_plan)


def ends_ban_of(noun: str, request: Request, subject: FileInQuestion, *, is_plan: bool) -> bool:
    """Whether a later request turns to what was banned by a noun, as "now fix the tests" does."""
    from house_lsp.rules.requests import groups  # as in `_ban_by_noun`

    reading = request.reading_in(subject.root)
    ends = groups.orders_writing if is_plan else groups.turns_to
    return ends(noun, fold(reading.naming_words), reading.bans(subject.bans_in).found)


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


def _by_names(
    names: Callable[[_Reading, str, FileInQuestion], Iterator[_Name]],
    if_named: Mention,
    reading: _Reading,
    subject: FileInQuestion,
) -> Finding:
    is_named = is_doubtful = False
    places = []
    for hits, kind in names(reading, fold(subject.path), subject):
        if not hits:
            continue
        ruling = reading.bans(subject.bans_in).ruling(sorted(hit.at for hit in hits), of_symbol=kind == "symbol")
        if ruling.words:
            return Finding(Mention.EXCLUDED, ruling.words, is_firm=ruling.is_plain and kind == "own")
        naming = [hit.at for hit in hits if hit.sure and hit.at in ruling.free and _is_persons_own(reading, hit)]
        is_doubtful |= ruling.is_doubtful
        is_named |= bool(naming)
        if kind != "around":
            places += naming
    if not is_named:
        return Finding(Mention.NONE)
    # "Fix tax.py, but don't delete it" must not let a deletion through.
    return Finding(Mention.BROADLY if is_doubtful else if_named, places=sorted(places))


def _ban_by_noun(reading: _Reading, subject: FileInQuestion) -> Finding | None:
    """A ban of "the tests", for a test that was there, or of a folder around the file, in words."""
    text, folders = reading.folded, fold(subject.path).split("/")[:-1]
    may_be_tests = "test" in text and is_test(subject.path)
    may_be_folder = any(noun in text for noun in cues.FOLDER_NOUNS) and any(folder in text for folder in folders)
    if not (may_be_tests or may_be_folder) or not (bans := reading.bans(subject.bans_in).found):
        return None
    from house_lsp.rules.requests import groups  # few requests get this far, and the others compile none of it

    for noun, is_folder, ban, place in groups.banned_nouns(text, bans):
        if noun in folders if is_folder else may_be_tests and subject.source():
            is_ordered = groups.orders_writing(noun, text, bans)
            return None if is_ordered else Finding(Mention.EXCLUDED, quotation(reading.text, ban, place), noun=noun)
    return None


def _is_persons_own(reading: _Reading, hit: Reference) -> bool:
    """Whether a place counts, as it doesn't in what was pasted into a question."""
    return not reading.naming_words[hit.at].isspace()


def _own_name(reading: _Reading, path: str, subject: FileInQuestion) -> Iterator[_Name]:
    yield _Name(list(_path_hits(reading, path, subject)), "own")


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
        hits = list(_folder_hits(reading.folded, folder))
        yield _Name(hits, "around")
        # "Don't touch src/, except for src/pay/" says nothing of src/pay/ by its first half.
        if any(reading.folded.endswith(_BEFORE_AN_EXCEPTION, 0, hit.at) for hit in hits):
            break
    for pattern, hits in reading.patterns.items():
        if globs.matches(pattern, path) and not subject.files_ending(pattern.removeprefix("./")):
            yield _Name(hits, "around")
    stem = posixpath.splitext(posixpath.basename(subject.path))[0]
    names = symbols.defined_in(subject.source()) if reading.symbols else set()
    if fold(stem) in symbols.DOCUMENTS:
        yield _Name(list(_document_hits(reading.folded, fold(stem), subject)), "own")
    elif stem in reading.symbols and not (stem.isalpha() and stem.islower()) and _is_meant_by(stem, subject):
        names.add(stem)
    yield _Name([hit for name in names for hit in reading.symbols.get(name, ())], "symbol")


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
