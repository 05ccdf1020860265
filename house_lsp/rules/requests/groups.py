"""Files that a request describes by a noun: "the tests", "the migrations folder". That can ban, but not name."""

import re
from collections.abc import Iterator, Sequence

from house_lsp.rules.requests.outline import Ban, compiled, outline_of, places_in
from house_lsp.rules.requests.passing import places_not_asked_about

_SOME = r"(?:(?:the|any|all|of|my|our|existing|current|unit|integration|e2e|\w+thing|files?|code|in|inside|under) )*+"
_QUOTE = r"[`\"'“”‘]?"
_FOLDER = "(?:folder|directory|dir)"
# The noun is all that the ban is said of, or one thing in its list. "The test runner" and "the tests for x" are not.
_BANNED = (
    r"(?:\A|,|\b(?:and|n?or)\b)\W{{0,8}}+{some}(?:{group})"
    r"(?=\s*+(?:\Z|[^\w\s'-]|(?:and|n?or|to|at all|please|themselves|yet|for now)\b))"
)
_TESTS = r"(?P<noun>tests|test(?= (?:files|suite|cases)))(?: (?:files|suite|cases))?"
_A_FOLDER = rf"(?P<first>{_FOLDER} )?{_QUOTE}(?P<noun>[\w-]++){_QUOTE}(?(first)| {_FOLDER})"
# "Run the tests" and "the tests still fail" ask for no change to them, unless "fix them" follows.
_RUNNING = (
    r"(?:\b(?:re-?)?run(?:ning)? (?:\w+ ){0,3}tests?\b|\btests (?:(?:still|are|all|should|must) ){0,2}(?:pass|fail))"
    r"(?!.{0,80}\b(?:them|they|those)\b)"
)
# "Fix the failing test" isn't among these, since beside a ban it means the code.
_WRITING = r"\b(?:add|write|create|extend|update|rewrite|adjust|new|with)(?: (?!so\b|to\b|until\b)[\w-]++){0,4}? "


def banned_nouns(text: str, bans: Sequence[Ban]) -> Iterator[tuple[str, bool, Ban, int]]:
    """Each noun that a plain ban in a lower-case request is said of: whether it is a folder's, the ban, and where."""
    outline = outline_of(text)
    for ban in (ban for ban in bans if ban.is_plain):
        said = outline[ban.files.start : ban.files.stop]
        for group in (_TESTS, _A_FOLDER):
            for found in compiled(_BANNED.format(some=_SOME, group=group)).finditer(said):
                yield found["noun"], group == _A_FOLDER, ban, ban.files.start + found.start("noun")


def orders_writing(noun: str, text: str, bans: Sequence[Ban]) -> bool:
    """Whether a lower-case request says something like "add tests for it"."""
    orders = compiled(rf"{_WRITING}({_pattern_of(noun)})").finditer(text)
    return bool(_outside(bans, [order.start(1) for order in orders]))


def turns_to(noun: str, text: str, bans: Sequence[Ban]) -> bool:
    """Whether a person's lower-case request speaks of the noun as of something to work on."""
    text = compiled(_RUNNING).sub(lambda running: " " * len(running[0]), text)
    places = [found.start() for found in re.finditer(_pattern_of(noun), text)]
    return bool(places_not_asked_about(text, _outside(bans, places)))


def _pattern_of(noun: str) -> str:
    return rf"\b{noun.removesuffix('s')}s?\b(?!\.\w)"


def _outside(bans: Sequence[Ban], places: Sequence[int]) -> list[int]:
    return sorted(set(places).difference(*(places_in(ban.files, places) for ban in bans)))
