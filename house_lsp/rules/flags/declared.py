"""The tests that a stretch of code declares."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from house_lsp.rules.flags.languages import Language

# No more of a line than this is kept on each side of a name.
_WIDEST = 400


class Test(NamedTuple):
    """`head` is its line up to the end of its name, which lies at `end`. `line` and `body` are stripped."""

    name: str
    end: int
    head: str
    line: str
    body: str


def code_of(language: Language, text: str) -> str:
    return re.sub(language.comments, "", text, flags=re.MULTILINE)


def tests_in(language: Language, code: str) -> list[Test]:
    names = list(_names(language, code))
    stops = [*(start for _, start, _ in names), len(code)][1:]
    return [_test(code, name, end, stop) for (name, _, end), stop in zip(names, stops, strict=True)]


def names_in(language: Language, code: str) -> Counter[str]:
    return Counter(name for name, _, _ in _names(language, code))


def _names(language: Language, code: str) -> Iterator[tuple[str, int, int]]:
    last = None
    for found in re.finditer(language.declares, code, re.MULTILINE):
        kind = found.lastgroup
        if (kind in ("test", "title") and last != "unless") or (kind == "marked" and last == "mark"):
            yield found[kind].strip("\"'`"), found.start(), found.end()
        last = kind


def _test(code: str, name: str, end: int, stop: int) -> Test:
    head = code[max(0, end - _WIDEST) : end].rpartition("\n")[2]
    rest, *below = code[end:stop].split("\n")
    body = [rest]
    for line in below:
        # A brace or the end of the parameters may stand at the test's own indent.
        if line.strip()[:1] not in "{)" and _indent(line) <= _indent(head):
            break
        body.append(line)
    return Test(
        name, end, head.lstrip(), (head + rest[:_WIDEST]).strip(), "".join(body).replace(" ", "").replace("\t", "")
    )


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
