"""Whether the person asked, in English, for just what a flag says: "remove the old tests", "shorten guide.md"."""

import re
from collections.abc import Iterator
from itertools import takewhile

from house_lsp.rules.flags.records import Flag, FlagName
from house_lsp.rules.requests.pasted import own_words
from house_lsp.tuples import NamedTuple


class _Wording(NamedTuple):
    """How a request asks for a flagged change: the verbs, what they are done to beside the file, and past forms."""

    verbs: str
    things: str
    done: str


class _Order(NamedTuple):
    """What an order is to be done to, and all that follows its verb. For "delete it", `about` is what "it" means."""

    target: str
    clause: str
    about: str = ""


_REMOVE = r"remove|delete|drop|get rid of|rip out|take out|prune|purge"
_REWRITE = r"re-?write|replace|consolidate|merge|dedupe|deduplicate|trim|cut|reduce"
_TESTS = r"tests?|specs?|test (?:cases?|files?|suite)"
_REMOVAL = _Wording(_REMOVE, "", "removed|deleted|dropped")
_WORDINGS: dict[FlagName, _Wording] = {
    "test_removed": _Wording(rf"{_REMOVE}|{_REWRITE}|comment out", _TESTS, _REMOVAL.done),
    "test_skipped": _Wording(
        r"skip|disable|xfail|ignore|quarantine|focus|mark(?=.{0,120} (?:skip|xfail|ignored|disabled|pending|expected))",
        _TESTS,
        "skipped|disabled|ignored",
    ),
    "mostly_deleted": _Wording(
        rf"{_REMOVE}|{_REWRITE}|shorten|shrink|condense|simplify|slim|strip|empty|clear|truncate|split|summari[sz]e"
        r"|overwrite|redo|regenerate|gut|break up|compact",
        "file",
        "rewritten|shortened|emptied|replaced|split|shorter",
    ),
    "placeholder": _Wording(
        "stub out|stub|elide|abbreviate", "file|code|functions?|methods?|bod(?:y|ies)", "stubbed|elided"
    ),
}
# What follows a file's name in a plan that cuts it down: "guide.md: shorten", "guide.md — cut to 80 lines".
_CUT_DOWN = (
    r"[^\w.]{1,12}(?:(?:re-?write|shorten|shrink|condense|compact|slim)"
    r"(?: (?:it|from|to|down|by|as|entirely)\b|[ |.]*+(?:\n|\Z))"
    r"|(?:reduce|cut|trim) (?:it |down )*(?:from|to|by) [^\n]{1,30}\blines\b)"
)
_SENTENCE_END = r"[.!?;](?!\S)|\n|\b(?:but|so|then|just)\b"
_NOT_AN_ORDER = r"n['’]t\b|\b(?:not|dont|never|no|without|avoid|stop|instead of|rather than|why|did|whether|if i)\b"
# What follows one of these is no longer the thing to be removed: "remove the print from the tests".
_PREPOSITION = (
    r"\s(?:in|from|of|on|to|into|for|with|that|which|when|if|as|at|inside|because|until|by|under"
    r"|so|please|now|too|entirely|completely|again|using|since)\b(?!-)"
)
_OBJECT_END = rf",|\s(?:and|or)\b(?!-)|{_PREPOSITION}"
_WHOLE = r"^(?:(?:all|most|some|one|any|both|each|the rest|the contents?) of|everything (?:in|from)) "
_WITH_TESTS = (
    r"\b(?:and|with|including|plus) (?:all )?(?:its|their|the (?:\w+ed|corresponding)|related) (?:\w+ )?tests?\b"
)
_FILE_NAME = r"[\w-]\.[a-z]{1,4}\b"
_TEST_NAME = r"\btest_\w++(?!\.\w|/)"
_ITS_NAME = r"(?: [`'\"].*| \w*test\w++)?"
_PRONOUNS = ("it", "them", "those", "these", "both")
_SAYS_OF = r" (?:is|are|has|have|keeps?|fails?)\b"
_WORD_OF_NAME = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_FILLERS = (
    *("the", "a", "all", "whole", "old", "unused", "dead", "deprecated", "obsolete", "code", "function", "method"),
    *("class", "helper", "module", "command", "feature", "option", "flag", "endpoint", "component", "support"),
)
_AROUND = "`'\"@()*:"
_LONGEST = 300


def is_requested(flag: Flag, path: str, request: str) -> bool:
    wording = _WORDINGS[flag.name]
    name, words = path.rpartition("/")[2].lower(), _words_of(request)
    if flag.name == "mostly_deleted" and re.search(rf"(?<![\w.-]){re.escape(name)}{_CUT_DOWN}", words):
        return True
    orders = list(_orders(wording, words))
    if flag.removed_tests and all(_is_listed(test.name.lower(), orders) for test in flag.removed_tests):
        return True
    picked = set(re.findall(_TEST_NAME, words))
    return any(_covers(order, flag, name, picked) for order in orders)


def asks_to_remove(request: str, name: str, path: str) -> bool:
    """Whether a request asks for a piece of code to go: by its name, by its file, or by words of those two.

    So "remove the export command" asks for `run_export` to go, and for all in export.py.
    """
    file = path.rpartition("/")[2]
    known = {word.lower() for word in re.findall(_WORD_OF_NAME, f"{name} {file.partition('.')[0]}")}
    for order in _orders(_REMOVAL, _words_of(request)):
        said = set(re.findall(r"[^\W_]+", order.target)).difference(_FILLERS)
        is_named = name.lower() in re.findall(r"\w+", _listed(order))
        if is_named or _is_file(order.target, file.lower()) or (said and said <= known):
            return True
    return False


def _words_of(request: str) -> str:
    return own_words(request).lower().replace("**", "")


def _covers(order: _Order, flag: Flag, name: str, picked: set[str]) -> bool:
    """Whether one order covers a flag of the file with this name. `picked` are the `test_names` in the request."""
    things = _WORDINGS[flag.name].things
    if things == _TESTS and re.search(_TEST_NAME, order.target):
        # The request picks its tests by name, and the change may take no other.
        return all(picked.intersection(re.findall(_TEST_NAME, line.lower())) for line in flag.lines)
    if _is_file(order.target, name) or (things == _TESTS and re.search(_WITH_TESTS, order.clause)):
        return True
    context = order.about or order.clause
    is_of_this_file = name in context or not re.search(_FILE_NAME, context)
    return is_of_this_file and bool(re.search(rf"\b(?:{things}){_ITS_NAME}$", order.target))


def _is_listed(test: str, orders: list[_Order]) -> bool:
    """Whether an order's objects hold a test's name, as in "remove TestA and TestB", or its title in quotes."""
    title = re.escape(test)
    for order in orders:
        if test.startswith("test") and test in re.findall(r"[\w']+", _listed(order)):
            return True
        if re.match(rf"(?:the )?(?:test )?[`'\"]{title}[`'\"]", order.clause):
            return True
    return False


def _listed(order: _Order) -> str:
    """All the objects of an order, where its target is only the first."""
    if order.about:
        return order.target
    # The list goes on only with single names, so "remove a and rename b" doesn't hold b.
    first, *others = re.split(r",? (?:and|or) |, ", re.split(_PREPOSITION, order.clause)[0])
    return " ".join([first, *takewhile(lambda item: " " not in item.strip(), others)])


def _orders(wording: _Wording, words: str) -> Iterator[_Order]:
    earlier = ""
    for whole in re.split(_SENTENCE_END, words):
        sentence = whole.strip()[:_LONGEST]
        order = re.split(_NOT_AN_ORDER, sentence)[0]
        for verb in re.finditer(rf"(?<![\w./-])(?:{wording.verbs}):? (?:down |out |up )?", order):
            clause = re.sub(_WHOLE, "", order[verb.end() :])
            target = re.split(_OBJECT_END, clause)[0]
            if target not in _PRONOUNS:
                yield _Order(target, clause)
                continue
            # "These tests are obsolete. Delete them."
            about = order[: verb.start()] if re.search(_SAYS_OF, order[: verb.start()]) else earlier
            subject = re.split(_SAYS_OF, about)[0]
            yield _Order("" if target == "it" and subject.endswith("tests") else subject, clause, about)
        if passive := re.search(rf" (?:should|must|can|needs? to) be (?:{wording.done})\b", order):
            subject = order[: passive.start()]
            yield _Order(re.split(_OBJECT_END, subject)[0], order)
        earlier = sentence or earlier


def _is_file(target: str, name: str) -> bool:
    """Whether the last word is the file's name. The README needs no extension."""
    last = target.removesuffix(" file").rpartition(" ")[2].strip(_AROUND).rpartition("/")[2]
    return last in (name, name.partition(".")[0] or name)
