"""The tests that a stretch of code declares."""

import re
from collections import Counter
from collections.abc import Iterator

from house_lsp.rules.flags.languages import Language
from house_lsp.tuples import NamedTuple

# No more of a line than this is kept on each side of a name.
_WIDEST = 400


class DeclaredTest(NamedTuple):
    """A test as it stands in the code.

    `head` is its line up to the end of its name, which lies at `end`. `line` is stripped. `text` is all that
    follows the name, and `body` is that with no spaces.
    """

    name: str
    end: int
    head: str
    line: str
    body: str
    text: str


def code_of(language: Language, text: str) -> str:
    """The text without its comments."""
    return re.sub(language.comments, "", text, flags=re.MULTILINE)


def tests_in(language: Language, code: str) -> list[DeclaredTest]:
    names = list(_declarations(language, code))
    stops = [*(start for _, start, _ in names), len(code)][1:]
    return [_read_test(code, name, end, stop) for (name, _, end), stop in zip(names, stops, strict=True)]


def names_in(language: Language, code: str) -> Counter[str]:
    return Counter(name for name, _, _ in _declarations(language, code))


def _declarations(language: Language, code: str) -> Iterator[tuple[str, int, int]]:
    """The name of each test, and where its declaration starts and ends."""
    last = None
    for found in re.finditer(language.declares, code, re.MULTILINE):
        kind = found.lastgroup
        is_named_as_test = kind in ("test", "title") and last != "unless"
        is_marked_as_test = kind == "marked" and last == "mark"
        if kind and (is_named_as_test or is_marked_as_test):
            yield found[kind].strip("\"'`"), found.start(), found.end()
        last = kind


def _read_test(code: str, name: str, end: int, stop: int) -> DeclaredTest:
    """The test whose name ends at `end`. Its body is what is indented below it, up to `stop`."""
    head = code[max(0, end - _WIDEST) : end].rpartition("\n")[2]
    rest, *below = code[end:stop].split("\n")
    body = [rest]
    for line in below:
        # A brace or the end of the parameters may stand at the test's own indent.
        if line.strip()[:1] not in "{)" and _indent(line) <= _indent(head):
            break
        body.append(line)
    first_line = (head + rest[:_WIDEST]).strip()
    packed_body = "".join(body).replace(" ", "").replace("\t", "")
    return DeclaredTest(name, end, head.lstrip(), first_line, packed_body, "\n".join(body))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
