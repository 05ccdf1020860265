"""The parts of a request that say what not to change. English, by clause; a wrong guess costs a question."""

import re
from collections.abc import Iterator

# Whole words only, so that skip.py and not-found.tsx say nothing.
_BEGIN = r"(?<![\w./-])"
_END = r"(?![\w/-]|\.\w)"

_CHANGE = (
    r"(?:touch|chang|modif|edit|alter|updat|delet|remov|renam|mov|rewrit|overwrit|writ|refactor|reformat"
    r"|format|replac|mess|fix|add)(?:e|es|ed|y|ying|ied|ing|ting|s|ications?)?"
)
_NEGATION = r"(?:don['’]?t|not|never|no|\w+n['’]t|cannot|without|avoid|stop|refrain)"
_BETWEEN = r"(?:\s+(?!forget|hesitate|only|just)[a-z]+){0,3}?"
_FORBIDS = (
    rf"{_NEGATION}{_BETWEEN}\s+{_CHANGE}(?:(?:,|\s+n?or|\s+and)+\s+{_CHANGE}{_END})*"
    r"|(?:hands|keep|stay)\s+(?:off|out\s+of|away\s+from)|avoid|skip|ignore|exclude"
    r"|(?:(?<=[,(])|(?<=,\s)|(?<=but\s)|(?<=and\s))not"
)
_EXCEPTS = (
    r"except|excluding|other\s+than|(?:apart|aside)\s+from|with\s+the\s+exception\s+of"
    r"|(?:(?<=thing\s)|(?<=all\s)|(?<=files\s)|(?<=file\s)|(?<=/\s))but(?!\s+(?:not|do|don|leave|keep)\b)"
)
_STAYS = (
    r"alone|untouched|unchanged|unmodified|intact|as[ -]is|as\s+(?:it\s+is|they\s+are)|off[ -]limits"
    rf"|(?:must|should|may|can)(?:\s?not|n['’]t|\s+never)\s+(?:be\s+{_CHANGE}|change)"
)
_NEXT_CLAUSE = (
    r"[.;!?](?=\s|$)|(?<!:)\n(?![ \t]*[-*•]\s)|\s(?:but|then|because|while|when|so)\s"
    rf"|(?:,|\sand|\s[-–—])\s+(?:please|just|only|instead|leave|keep|make|use|put|create|implement|{_CHANGE}){_END}"
)
# Spares the hook the cost of compiling the patterns above for a request that forbids nothing.
_HINTS = (
    "no n't n’t dont never without avoid stop refrain off out away skip ignore exc than from but alone "
    "untouched unchanged unmodified intact as"
)


def excluded_spans(text: str) -> list[range]:
    """The positions in a lower-case request at which a name is excluded."""
    if not re.search(rf"(?:\b(?:{'|'.join(_HINTS.split())})|n['’]t)", text):
        return []
    return [*_forbidden(text), *_left_alone(text)]


def _forbidden(text: str) -> Iterator[range]:
    opening = re.compile(rf"{_BEGIN}(?:(?P<forbids>{_FORBIDS})|{_EXCEPTS}){_END}")
    at = 0
    while found := opening.search(text, at):
        at = _clause_end(text, found.end())
        exception = re.compile(rf"{_BEGIN}(?:{_EXCEPTS}){_END}").search(text, found.end(), at + 5)
        # "Don't touch anything except tax.py" names tax.py.
        if found["forbids"] and exception:
            yield range(found.end(), exception.start())
            at = max(at, exception.end())
        else:
            yield range(found.end(), at)


def _clause_end(text: str, start: int) -> int:
    found = re.compile(_NEXT_CLAUSE).search(text, start)
    return found.start() if found else len(text)


def _left_alone(text: str) -> Iterator[range]:
    start = 0
    for found in re.finditer(rf"{_BEGIN}(?:{_STAYS}){_END}", text):
        opening = re.compile(rf"{_NEXT_CLAUSE}|\n|{_BEGIN}(?:leav|keep)(?:e|ing)?\s")
        for boundary in opening.finditer(text, start, found.start()):
            start = boundary.end()
        yield range(start, found.start())
        start = found.end()
