"""Why a flag needn't ask: the session only undoes its own work, or the person asked for just this."""

import re
from collections.abc import Callable, Iterator

from house_lsp.rules.flags.declared import code_of, tests_in
from house_lsp.rules.flags.languages import language_of
from house_lsp.rules.flags.records import Flag
from house_lsp.rules.flags.stretches import stripped_lines, with_line_feeds
from house_lsp.rules.requests.pasted import own_words

_REMOVE = r"remove|delete|drop|get rid of|rip out|take out|prune|purge"
_REWRITE = r"re-?write|replace|consolidate|merge|dedupe|deduplicate|trim|cut|reduce"
_TESTS = r"tests?|specs?|test (?:cases?|files?|suite)"
# For each flag: the verbs that ask for it, what they may be done to beside the file itself, and their past forms.
_ORDERS = {
    "test_removed": (rf"{_REMOVE}|{_REWRITE}|comment out", _TESTS, "removed|deleted|dropped"),
    "test_skipped": (
        r"skip|disable|xfail|ignore|quarantine|focus|mark(?=.{0,120} (?:skip|xfail|ignored|disabled|pending|expected))",
        _TESTS,
        "skipped|disabled|ignored",
    ),
    "mostly_deleted": (
        rf"{_REMOVE}|{_REWRITE}|shorten|shrink|condense|simplify|slim|strip|empty|clear|truncate|split|summari[sz]e"
        r"|overwrite|redo|regenerate|gut|break up",
        r"file",
        "rewritten|shortened|emptied|replaced|split|shorter",
    ),
    "placeholder": (r"stub out|stub|elide|abbreviate", r"file|code|functions?|methods?|bod(?:y|ies)", "stubbed|elided"),
}
_SENTENCE_END = r"[.!?;](?!\S)|\n|\b(?:but|so|then|just)\b"
_NOT_AN_ORDER = r"n['’]t\b|\b(?:not|dont|never|no|without|avoid|stop|instead of|rather than|why|did|whether|if i)\b"
# What follows one of these is no longer the thing to be removed: "remove the print from the tests".
_OBJECT_END = (
    r"(?:,|\s(?:in|from|of|on|to|into|for|with|that|which|when|if|as|at|inside|because|until|and|or|by|under"
    r"|so|please|now|too|entirely|completely|again|using|since)\b(?!-))"
)
_WHOLE = r"^(?:(?:all|most|some|one|any|both|each|the rest|the contents?) of|everything (?:in|from)) "
_WITH_TESTS = (
    r"\b(?:and|with|including|plus) (?:all )?(?:its|their|the (?:\w+ed|corresponding)|related) (?:\w+ )?tests?\b"
)
_FILE_NAME = r"[\w-]\.[a-z]{1,4}\b"
_TEST_NAME = r"\btest_\w++(?!\.\w|/)"
_ITS_NAME = r"(?: [`'\"].*| \w*test\w++)?"
_PRONOUNS = ("it", "them", "those", "these", "both")
_SAYS_OF = r" (?:is|are|has|have|keeps?|fails?)\b"
_AROUND = "`'\"@()*:"
_LONGEST = 300


def is_own_work(flag: Flag, path: str, original: Callable[[], str | None]) -> bool:
    """Whether the lines that a flag concerns weren't in the file before the session first changed it."""
    if not flag.lines or (text := original()) is None:
        return True
    text = with_line_feeds(text)
    theirs, concerned = set(stripped_lines(text)), set(flag.lines)
    if flag.name in ("mostly_deleted", "placeholder"):
        # Any code shares a few lines, such as a closing brace, with any other.
        return len(theirs & concerned) * 2 <= min(len(theirs), len(concerned))
    if not theirs.isdisjoint(concerned):
        return False
    # A test stays the person's when the session changes its parameters.
    language = language_of(path)
    heads = {test.head for test in tests_in(language, code_of(language, text))} if language else set()
    return not any(line[: found.start()] in heads for line in concerned for found in re.finditer(r"[(,]| do\b", line))


def is_requested(flag: Flag, path: str, request: str) -> bool:
    verbs, things, done = _ORDERS[flag.name]
    name, words = path.rpartition("/")[2].lower(), own_words(request).lower()
    for target, clause in _orders(verbs, done, words):
        if things == _TESTS and re.search(_TEST_NAME, target):
            # The request picks its tests by name, and the change may take no other.
            picked = set(re.findall(_TEST_NAME, words))
            fits = all(picked.intersection(re.findall(_TEST_NAME, line.lower())) for line in flag.lines)
        else:
            here = name in clause or not re.search(_FILE_NAME, clause)
            along = things == _TESTS and re.search(_WITH_TESTS, clause)
            fits = _is_file(target, name) or bool(along or (here and re.search(rf"\b(?:{things}){_ITS_NAME}$", target)))
        if fits:
            return True
    return False


def _orders(verbs: str, done: str, words: str) -> Iterator[tuple[str, str]]:
    """What each order is to be done to, and its whole clause."""
    earlier = ""
    for whole in re.split(_SENTENCE_END, words):
        sentence = whole.strip()[:_LONGEST]
        order = re.split(_NOT_AN_ORDER, sentence)[0]
        for verb in re.finditer(rf"(?<![\w./-])(?:{verbs}) (?:down |out |up )?", order):
            clause = re.sub(_WHOLE, "", order[verb.end() :])
            target = re.split(_OBJECT_END, clause)[0]
            # "These tests are obsolete. Delete them."
            if target in _PRONOUNS:
                clause = order[: verb.start()] if re.search(_SAYS_OF, order[: verb.start()]) else earlier
                subject = re.split(_SAYS_OF, clause)[0]
                target = "" if target == "it" and subject.endswith("tests") else subject
            yield target, clause
        if passive := re.search(rf" (?:should|must|can|needs? to) be (?:{done})\b", order):
            yield re.split(_OBJECT_END, order[: passive.start()])[0], order
        earlier = sentence or earlier


def _is_file(target: str, name: str) -> bool:
    """Whether the last word is the file's name. The README needs no extension."""
    last = target.removesuffix(" file").rpartition(" ")[2].strip(_AROUND).rpartition("/")[2]
    return last in (name, name.partition(".")[0] or name)
