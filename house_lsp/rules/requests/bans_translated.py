"""The parts of a request that say what not to change, in the languages of `ban_words`."""

import re
from collections.abc import Iterator
from itertools import filterfalse

from house_lsp.rules.requests.ban_words import BAN_WORDS, BanWords
from house_lsp.rules.requests.outline import Ban, Clauses, list_items, places_in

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


def translated_bans(text: str, outline: str) -> Iterator[Ban]:
    """The bans in a lower-case request."""
    text = text.replace("’", "'")
    ends, exceptions = set(), []
    for language in BAN_WORDS.values():
        # Plain words decide first, so that a request in English compiles nothing.
        forms = [form for form in language.bans if _may_be_in(form, text)]
        if not forms and not _holds(language.excepts, text):
            continue
        clauses = _TranslatedClauses(language, text)
        spared = [found.start() for found in clauses.find(language.spares)]
        for form in forms:
            for found, files in _banned(form, clauses, outline):
                ends.add(files.stop)
                if not places_in(files, spared):
                    yield Ban(range(*found.span()), files, is_plain=True)
        exceptions += [(found, clauses.after(found.end())) for found in clauses.find(language.excepts)]
    for found, files in exceptions:
        # "Change nothing, except tax.py" names tax.py, and "all except tax.py" doesn't.
        if ends.isdisjoint((found.start(), found.start() - len(", "))):
            yield Ban(range(*found.span()), files, is_plain=False)


class _TranslatedClauses(Clauses):
    """A request, parted as one language would part it."""

    def __init__(self, language: BanWords, text: str) -> None:
        self.text, self._spaced = text, language.spaced
        stops = [*re.finditer(_FULL_STOP, text), *self.find(language.turns), *self.find(language.excepts)]
        joins = [*re.finditer("[,，]", text), *self.find(language.joins)]
        super().__init__(
            text, [*stops, *filterfalse(_follows_path, joins)], [*stops, *filterfalse(_leads_to_path, joins)]
        )

    def find(self, words: str) -> list[re.Match[str]]:
        if not words:
            return []
        *places, last = words.replace("~", r"\s").split()
        gap = r"\s++" if self._spaced else r"\s*+"
        pattern = "".join(f"(?:(?:{each[:-1]}){gap})?" if each.endswith("|") else f"(?:{each}){gap}" for each in places)
        begins, ends = (_BEGINS, _ENDS) if self._spaced else (_NOT_AFTER, "")
        return list(re.finditer(f"{begins}{pattern}(?:{last}){ends}", self.text))

    def is_over(self, at: int) -> bool:
        return bool(re.compile(_IDLE).fullmatch(self.text, at, self.after(at).stop))


def _banned(form: str, clauses: _TranslatedClauses, outline: str) -> Iterator[tuple[re.Match[str], range]]:
    """Each place where a request has the words of one form of ban, with where its files stand."""
    opening, _, closing = (part.strip() for part in form.strip("_").partition("_"))
    closings = [found.start() for found in clauses.find(closing) if clauses.is_over(found.end())]
    listed_up_to = 0
    for found in clauses.find(opening):
        after = clauses.after(found.end())
        if closing:
            # In "Vergiss nicht, a.py zu ändern" the two halves belong to different clauses.
            if places_in(after, closings) and not clauses.text.startswith(",", found.end()):
                yield found, after
            continue
        if form.endswith("_"):
            yield found, after
        # With files on either side, those before it are meant only if nothing follows.
        if form.startswith("_") and (not form.endswith("_") or clauses.is_over(found.end())):
            yield found, clauses.before(found.start() - clauses.text.endswith("、", 0, found.start()))
        if after.stop > listed_up_to and clauses.text.endswith((":", "："), 0, after.stop):
            for item in list_items(outline, after.stop):
                listed_up_to = item.stop
                yield found, item


def _leads_to_path(join: re.Match[str]) -> bool:
    return bool(re.compile(_PATH_FOLLOWS).match(join.string, join.end()))


def _follows_path(join: re.Match[str]) -> bool:
    """Chinese ends a clause with its comma, even after a path."""
    return join[0] != "，" and bool(re.compile(_PATH_PRECEDES).search(join.string, join.start() - _REACH, join.start()))


def _may_be_in(form: str, text: str) -> bool:
    """Whether the text holds a word for each place of a form that needs one."""
    return all(place == "_" or place.endswith("|") or _holds(place, text) for place in form.split())


def _holds(choices: str, text: str) -> bool:
    return any(choice in text for choice in choices.replace("~", " ").split("|") if choice)
