"""The parts of a request that say what not to change, in the languages of `ban_words`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import filterfalse

from house_lsp.rules.requests.ban_words import BAN_WORDS, BanWords
from house_lsp.rules.requests.bans_english import LIST, any_in

_FULL_STOP = r"[.;!?](?!\S)|[。；！？।\n]"
_PATH = r"[\w-]\.[a-z]|/"
# As far as a path beside a comma is looked for.
_REACH = 200
_SMALL_WORDS = "a|à|al|as|die|den|e|el|em|et|i|il|la|las|le|les|los|nem|ni|no|o|os|und|y|и|ни|và"
_PATH_FOLLOWS = rf"\s*+(?:(?:{_SMALL_WORDS})\s){{0,2}}[!-~]{{0,{_REACH}}}?(?:{_PATH})"
_PATH_PRECEDES = rf"(?:{_PATH})[!-~]{{0,12}}\s*+$"
_IDLE = r"[ \t:：)*了吧]*+"
# Devanagari's vowel signs are no `\w`.
_BEGINS = r"(?<![\w./\u0900-\u0963-])"
_ENDS = r"(?![\w/\u0900-\u0963-]|\.\w)"
# With one of these before it, the first word of a Chinese ban means "separately", "especially" or "whether to".
_NOT_AFTER = r"(?<![分特个個区區级級类類识識])(?<!要(?=不要))(?<!能(?=不能))"


def banned_spans(text: str) -> list[range]:
    """The positions in a lower-case request at which a name is excluded."""
    text = text.replace("’", "'")
    spans, ends, exceptions = [], set(), []
    for language in BAN_WORDS.values():
        # Plain words decide first, so that a request in English compiles nothing.
        bans = [ban for ban in language.bans if all(_may_fill(place, text) for place in ban.split() if place != "_")]
        if bans or _holds(language.excepts, text):
            clauses = _Clauses(language, text)
            banned = {span for ban in bans for span in _banned(ban, clauses)}
            spared = [found.start() for found in clauses.find(language.spares)]
            spans += [span for span in banned if not any_in(span, spared)]
            ends |= {span.stop for span in banned}
            exceptions += [(found.start(), clauses.after(found.end())) for found in clauses.find(language.excepts)]
    # "Change nothing, except tax.py" names tax.py, and "all except tax.py" doesn't.
    return spans + [span for at, span in exceptions if ends.isdisjoint((at, at - len(", ")))]


class _Clauses:
    """A request, parted as one language would part it."""

    def __init__(self, language: BanWords, text: str) -> None:
        self.text, self._spaced = text, language.spaced
        stops = [*re.finditer(_FULL_STOP, text), *self.find(language.turns), *self.find(language.excepts)]
        joins = [*re.finditer("[,，]", text), *self.find(language.joins)]
        self._ends = sorted([*(each.start() for each in (*stops, *filterfalse(_leads_to_path, joins))), len(text)])
        self._starts = sorted([0, *(each.end() for each in (*stops, *filterfalse(_follows_path, joins)))])

    def find(self, words: str) -> list[re.Match[str]]:
        if not words:
            return []
        *places, last = words.replace("~", r"\s").split()
        gap = r"\s++" if self._spaced else r"\s*+"
        pattern = "".join(f"(?:(?:{each[:-1]}){gap})?" if each.endswith("|") else f"(?:{each}){gap}" for each in places)
        begins, ends = (_BEGINS, _ENDS) if self._spaced else (_NOT_AFTER, "")
        return list(re.finditer(f"{begins}{pattern}(?:{last}){ends}", self.text))

    def after(self, at: int) -> range:
        return range(at, self._ends[bisect_left(self._ends, at)])

    def before(self, at: int) -> range:
        return range(self._starts[bisect_right(self._starts, at) - 1], at)

    def is_over(self, at: int) -> bool:
        return bool(re.compile(_IDLE).fullmatch(self.text, at, self.after(at).stop))


def _banned(ban: str, clauses: _Clauses) -> Iterator[range]:
    opening, _, closing = (part.strip() for part in ban.strip("_").partition("_"))
    closings = [found.start() for found in clauses.find(closing) if clauses.is_over(found.end())]
    listed = 0
    for found in clauses.find(opening):
        after = clauses.after(found.end())
        if closing:
            if any_in(after, closings):
                yield after
            continue
        if ban.endswith("_"):
            yield after
        # With files on either side, those before it are meant only if nothing follows.
        if ban.startswith("_") and (not ban.endswith("_") or clauses.is_over(found.end())):
            yield clauses.before(found.start() - clauses.text.endswith("、", 0, found.start()))
        if after.stop > listed and clauses.text.endswith((":", "："), 0, after.stop):
            listed = next(re.compile(LIST).finditer(clauses.text, after.stop)).end()
            yield range(after.stop, listed)


def _leads_to_path(join: re.Match[str]) -> bool:
    return bool(re.compile(_PATH_FOLLOWS).match(join.string, join.end()))


def _follows_path(join: re.Match[str]) -> bool:
    """Chinese ends a clause with its comma, even after a path."""
    return join[0] != "，" and bool(re.compile(_PATH_PRECEDES).search(join.string, join.start() - _REACH, join.start()))


def _may_fill(place: str, text: str) -> bool:
    return place.endswith("|") or _holds(place, text)


def _holds(choices: str, text: str) -> bool:
    return any(choice in text for choice in choices.replace("~", " ").split("|") if choice)
