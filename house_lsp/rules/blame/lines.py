"""A line as blame remembers it: its author and three checksums, and none of its text."""

import re
from collections.abc import Iterable, Sequence
from zlib import crc32

from house_lsp.rules.text import encode
from house_lsp.tuples import NamedTuple

_NO_WORDS = b" \t\r\n\f\v'\"`,;()[]{}\\"
_ONE_QUOTE = bytes.maketrans(b"'", b'"')
_OPTIONAL_MARKS = re.compile(rb"[,;](?=[)\]}]|$)")
_BOM = "\ufeff"
_WORDS_IN_AN_ANCHOR = 4
_FIRST_WORDS = re.compile(r"\W*+(\w*+)" * _WORDS_IN_AN_ANCHOR)
_FEWEST_BYTES_IN_AN_ANCHOR = 6


class Author(NamedTuple):
    """The recorded change that wrote a line: the entry at `position` in the history of `path`."""

    position: int
    path: str = ""
    session: str = ""
    prompt: int = 0
    record: str = ""  # the state folder of another worktree, if the change was made there

    @property
    def is_agent(self) -> bool:
        return self.position > 0

    def is_same_prompt(self, other: "Author") -> bool:
        return (self.session, self.prompt) == (other.session, other.prompt)


PERSON = Author(0)
UNKNOWN = Author(-1)


class Line(NamedTuple):
    """`exact` is of a line's very text. `form` is the same however it is spaced or quoted, and `words` however it is
    punctuated too.

    `length` counts the bytes behind `words`. A line without any, such as a lone bracket, is *bare*. `row` is where the
    line stood in the file as its author left it, from 0.
    """

    exact: int
    form: int
    words: int
    length: int
    author: Author
    row: int

    def credited_as(self, other: "Line") -> "Line":
        return Line(self.exact, self.form, self.words, self.length, other.author, other.row)

    def credited_to(self, author: Author) -> "Line":
        return Line(self.exact, self.form, self.words, self.length, author, self.row)


def words_of(text: str) -> bytes:
    """What is left of a line whichever way it is formatted."""
    return encode(text.replace(_BOM, "")).translate(None, _NO_WORDS)


def words_of_each(texts: Sequence[str]) -> list[bytes]:
    """`words_of` many lines, in one pass where it can be."""
    joined = "\0".join(texts)
    return words_of(joined).split(b"\0") if joined.count("\0") == len(texts) - 1 else list(map(words_of, texts))


def exact_of(text: str) -> int:
    return crc32(encode(text.removeprefix(_BOM).rstrip("\r\n")))


def form_of(text: str) -> int:
    return crc32(_OPTIONAL_MARKS.sub(b"", encode(text.removeprefix(_BOM)).translate(_ONE_QUOTE, b" \t\r\n\f\v")))


def line_of(text: str, author: Author, row: int) -> Line:
    words = words_of(text)
    return Line(exact_of(text), form_of(text), crc32(words), len(words), author, row)


def laid_out_anew(old: Sequence[Line], new: Sequence[Line]) -> list[Line]:
    """The new lines, each credited as the old ones whose words it has. One that joins two writers' is nobody's."""
    if sum(line.length for line in old) != sum(line.length for line in new) or not any(line.length for line in old):
        return [_credited_as_all(line, old) for line in new]
    credited: list[Line] = []
    at, used = 0, 0  # the old line that the next words come from, and how many of its bytes are taken
    for line in new:
        sources, needed = [], line.length
        while needed:
            taken = min(needed, old[at].length - used)
            if taken:
                sources.append(old[at])
            needed, used = needed - taken, used + taken
            if used == old[at].length:
                at, used = at + 1, 0
        if not sources:  # a bracket goes with the words that open the whole
            sources = [next(line for line in old if line.length)]
        credited.append(_credited_as_all(line, sources))
    return credited


def anchors(texts: Sequence[str], rows: Iterable[int]) -> set[int]:
    """Checksums by which these lines can be found in another file, even if they were wrapped or joined on the way."""
    found = set()
    for row in rows:
        if len(words := words_of(texts[row])) >= _FEWEST_BYTES_IN_AN_ANCHOR:
            found.add(crc32(words))
        if words:
            ahead = "".join(texts[row : row + _WORDS_IN_AN_ANCHOR])
            first_words = _FIRST_WORDS.match(ahead)
            assert first_words
            found.add(crc32(encode(" ".join(filter(None, first_words.groups())))))
    return found


def _credited_as_all(line: Line, sources: Sequence[Line]) -> Line:
    """Several changes of one session count as the last of them."""
    writers = {(source.author.session, min(source.author.position, 1)) for source in sources}
    if len(writers) != 1:
        return line.credited_to(UNKNOWN)
    return line.credited_as(max(sources, key=lambda source: source.author.position))
