"""The parts of a request that say what not to change. English, by clause; a wrong guess costs a question."""

import re
from bisect import bisect_left
from collections.abc import Iterator

# Whole words only, so that skip.py and not-found.tsx say nothing.
_BEGIN = r"(?<![\w./-])"
_END = r"(?![\w/-]|\.\w)"

_CHANGE = (
    r"(?:touch|chang|modif|edit|alter|updat|delet|remov|renam|mov|rewrit|overwrit|writ|refactor|reformat"
    r"|format|replac|revert|regenerat|mess|fix|add)(?:e|es|ed|y|ying|ied|ing|ting|s|ications?)?"
)
_NEGATION = r"(?:don['’]?t|not|never|no|\w+n['’]t|cannot|without|avoid|stop|refrain)"
_BETWEEN = r"(?:,[a-z ]{1,40},)?(?:\s++(?!forget|hesitate|only|just)[a-z]+){0,3}?"
_FORBIDS = (
    rf"{_NEGATION}{_BETWEEN}\s++{_CHANGE}(?:(?:,|\s++n?or|\s++and){{1,2}}\s++{_CHANGE}{_END})*"
    r"|(?:hands|keep|stay)\s++(?:off|out\s++of|away\s++from)|avoid|skip|ignore|exclude"
    r"|instead\s++of|rather\s++than|(?:do\s++not|don['’]?t|never)(?=:)|out\s++of\s++scope(?=:)"
    r"|(?:(?<=[,(])|(?<=[,.;]\s)|(?<=but\s)|(?<=and\s))not(?!\s++(?:only|sure))"
)
_EXCEPTS = (
    r"except|excluding|besides|other\s++than|(?:apart|aside)\s++from|with\s++the\s++exception\s++of"
    r"|(?:(?<=thing\s)|(?<=all\s)|(?<=files\s)|(?<=file\s)|(?<=/\s))but(?!\s++(?:not|do|don|leave|keep)\b)"
)
_STAYS = (
    r"alone|untouched|unchanged|unmodified|intact|as[ -]is|as\s++(?:it\s++is|they\s++are)|off[ -]limits"
    r"|read[ -]only|out\s++of\s++(?:it|this|scope)|(?:stay|remain)s?\s++the\s++same|for\s++reference"
    rf"|(?:(?:must|should|may|can)(?:\s?not|n['’]t|\s++never)|not\s++to)\s++(?:be\s++{_CHANGE}|change)"
    rf"|(?:needs?\s++no|(?:\s?not|\w+n['’]t)\s++need(?:\s++(?:any|to|be)){{0,2}})\s++{_CHANGE}(?!\s++\w)"
)

_BULLET = r"(?:[-*+•]|\d+[.)])[ \t]"
_PATH = r"(?<!\S)\S*?(?:/|\.\w)"
# A line that stops at one of these words was only wrapped.
_DANGLING = "and or the in to of touch change edit modify"
_LINE_END = "(?<!,)" + "".join(rf"(?<!\b{word})" for word in _DANGLING.split()) + r"\n"
_TURN = (
    r"(?<!\be\.g)(?<!\bi\.e)[.;!?](?=\s|$)|\s(?:but|then|because|while|when|so)\s"
    rf"|(?:,|\sand|\s[-–—])\s++(?:please|just|only|instead|leave|keep|make|use|put|create|implement|{_CHANGE}){_END}"
)
# A line that opens with a path carries on the clause above it.
_CLAUSE_END = rf"{_TURN}|{_LINE_END}(?![ \t]*+(?:{_BULLET})?{_PATH})|\Z"
_CLAUSE_START = rf"{_TURN}|{_LINE_END}|{_BEGIN}(?:leav|keep)(?:e|ing)?\s"

_ANNOUNCES = r"^\W*$|:\W{0,4}$|\b(?:these|following|below)\b"
LIST = rf"(?m)\.?(?:[ \t]*+\n(?:\s*+(?:{_BULLET}|{_PATH}|\S++[ \t]*$)|[ \t]).*)*+"
_PRONOUN = r"(?:it|them|they|either|both|(?:that|this|those|these|the)(?=\s++(?:file|folder|one)|[^\w\s]|\Z))\b"
# "Don't change it" and "(do not edit)" speak of something that came before.
_POINTS_BACK = rf"\s*+(?:(?:with|to|in)\s++)?{_PRONOUN}(?![./-]\w)(?![^\n]{{0,20}}:)|[ \t]*+(?:[).,;!]|\Z)(?![\w./])"

# Spares the hook the cost of compiling the patterns above for a request that forbids nothing.
_HINTS = (
    r"n['’]t|\b(?:no|dont|cannot|never|without|avoid|stop|refrain|off|out|away|skip|ignore|exc|than|from|but|besides"
    r"|instead|alone|untouched|unchanged|unmodified|intact|as\b|read.only|same|reference|(?:must|should|may)not)"
)


def excluded_spans(text: str) -> list[range]:
    """The positions in a lower-case request at which a name is excluded."""
    return [*_forbidden(text), *_left_alone(text)] if re.search(_HINTS, text) else []


def any_in(span: range, places: list[int]) -> bool:
    """`places` are sorted."""
    return bisect_left(places, span.start) < bisect_left(places, span.stop)


def _forbidden(text: str) -> Iterator[range]:
    """What follows words such as "don't touch" and "except"."""
    opening = re.compile(rf"{_BEGIN}(?:(?P<forbids>{_FORBIDS})|{_EXCEPTS}){_END}")
    excepts = re.compile(rf"{_BEGIN}(?:{_EXCEPTS}){_END}")
    at = 0
    while found := opening.search(text, at):
        after = _after(text, found.end())
        if re.match(_POINTS_BACK, text[after.start : after.stop]):
            yield _last_spoken_of(text, at, found.start())
        # "Don't touch anything but tax.py" names tax.py.
        exception = found["forbids"] and excepts.search(text, after.start, after.stop + len(" but "))
        yield range(after.start, exception.start()) if exception else after
        at = max(after.stop, exception.end()) if exception else after.stop


def _left_alone(text: str) -> Iterator[range]:
    """What comes before words such as "alone" and "must not change"."""
    closing = re.compile(rf"{_BEGIN}(?:{_STAYS}){_END}")
    at = 0
    while found := closing.search(text, at):
        before = _before(text, at, found.start())
        subject = text[before.start : before.stop]
        yield before
        if re.match(rf"\s*+{_PRONOUN}", subject) and not text.startswith(":", found.end()):
            yield _last_spoken_of(text, at, before.start)
        at = found.end()
        # "Off limits: tax.py" and "leave these alone" speak of what follows.
        if not re.search(_PATH, subject) and (re.search(_ANNOUNCES, subject) or text.startswith(":", at)):
            after = _after(text, at)
            yield after
            at = after.stop


def _after(text: str, start: int) -> range:
    """The rest of a clause, with the list that it announces."""
    end = next(re.compile(_CLAUSE_END).finditer(text, start)).start()
    line = text[start:end].partition("\n")[0]
    if re.search(_ANNOUNCES, line):
        end = max(end, next(re.compile(LIST).finditer(text, start + len(line))).end())
    return range(start, end)


def _before(text: str, earliest: int, end: int) -> range:
    """A clause up to a position."""
    starts = (boundary.end() for boundary in re.compile(_CLAUSE_START).finditer(text, earliest, end))
    return range(max(starts, default=earliest), end)


def _last_spoken_of(text: str, earliest: int, end: int) -> range:
    """The latest clause that holds a path, as far as that path and all after it."""
    paths = (path.end() for path in re.compile(_PATH).finditer(text, earliest, end))
    return range(_before(text, earliest, max(paths, default=earliest)).start, end)
